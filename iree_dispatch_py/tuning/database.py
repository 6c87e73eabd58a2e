"""What one tuning keeps on disk for the next: outcomes and times, but no module."""

import copy
import hashlib
import inspect
import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import diskcache
import loky

from iree_dispatch_py.compiler.build import Build
from iree_dispatch_py.compiler.plan_settings import stamp
from iree_dispatch_py.iree_flags import Role
from iree_dispatch_py.paths import files_named
from iree_dispatch_py.runtime.execution import Call
from iree_dispatch_py.runtime.inputs import Input
from iree_dispatch_py.runtime.options import RunOptions
from iree_dispatch_py.tuning.candidates import Candidate

_MOST_BYTES = 2**30


class Database:
    """The records in `folder` of one `workload`. Several processes can use it at once."""

    def __init__(self, folder: Path, setting: str, workload: str = "") -> None:
        self._setting, self._workload = setting, workload
        self._records = diskcache.Cache(folder / "results", size_limit=_MOST_BYTES)
        self.close = self._records.close

    def of(self, workload: str) -> Self:
        """Those of another model or kernel, in the same setting."""
        other = copy.copy(self)
        other._workload = workload
        return other

    def get(self, kind: str, *candidates: Candidate) -> Any:
        return self._records.get(self._key(kind, *candidates))

    def put(self, kind: str, value: object, *candidates: Candidate) -> None:
        self._records[self._key(kind, *candidates)] = value

    def _key(self, kind: str, *candidates: Candidate) -> str:
        return _digest(
            [
                self._setting,
                self._workload,
                kind,
                *((each.optimizes, each.plan.to_toml()) for each in candidates),
            ]
        )


def setting_of(template: Build, run: RunOptions) -> str:
    """A digest of the machine, its threads, the flags and the releases."""
    settings = replace(template.settings, onnx_dims=())
    extensions = (*template.extensions.rewrites, *template.extensions.schedulers)
    words = [*settings.in_roles(Role.SETUP, Role.CHOICE), *run.flags]
    files = files_named(word for word in words if not settings.reads_export(word))
    files += filter(None, (inspect.getsourcefile(type(each)) for each in extensions))
    files += sorted(map(str, Path(__file__).parents[1].rglob("*.py")))
    return _digest(
        [
            (settings, list(map(vars, extensions)), stamp(settings)),
            (run.host, run.tools, run.flags, platform.node(), loky.cpu_count()),
            [_file_digest(each) for each in files],
            metadata.version("iree-base-runtime"),
        ]
    )


def workload_of(template: Build, run: RunOptions, calls: Sequence[Call]) -> str:
    """A digest of the whole model and its calls."""
    values = [each for call in calls for each in (*call.inputs, None, *call.expected, None)]
    files = files_named(each for each in (*values, str(template.model)) if isinstance(each, str))
    contents = [*map(_value_digest, values), *map(_file_digest, files)]
    return _digest([run.function, run.rtol, run.atol, contents])


def _value_digest(value: Input | None) -> object:
    if value is None or isinstance(value, str):
        return value
    return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()


def _file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
