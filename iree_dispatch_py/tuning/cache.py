"""What one tuning keeps on disk for the next. Several processes can use it at once."""

import hashlib
import platform
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, Self

import diskcache

from iree_dispatch_py.compiler.stock import host_cpu
from iree_dispatch_py.compiler.trial import Trial
from iree_dispatch_py.paths import files_named
from iree_dispatch_py.runtime.inputs import Input
from iree_dispatch_py.tuning.candidates import Candidate

_MOST_BYTES = 2**30


class Cache:
    """The part of the cache in `folder` that belongs to one `setting`. It holds no module."""

    def __init__(self, folder: Path, setting: str) -> None:
        self._setting = setting
        self._results = diskcache.Cache(folder / "results", size_limit=_MOST_BYTES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._results.close()

    def get(self, kind: str, *candidates: Candidate) -> Any:
        return self._results.get(self._key(kind, *candidates))

    def put(self, kind: str, value: object, *candidates: Candidate) -> None:
        self._results[self._key(kind, *candidates)] = value

    def _key(self, kind: str, *candidates: Candidate) -> str:
        return _digest([self._setting, kind, *(each.plan.to_toml() for each in candidates)])


def setting_of(trial: Trial, baseline: Candidate, expected: Sequence[Input]) -> str:
    """A digest of all that a build, its results or its time depend on, besides the candidate."""
    call, package = trial.call, Path(__file__).parents[1]
    values = [*call.inputs, *expected]
    words = [*trial.flags.inputs, *call.flags, *(each for each in values if isinstance(each, str))]
    return _digest(
        [
            _file_digest(trial.path),
            trial.model if isinstance(trial.model, str) else None,  # Its name is in the module.
            (trial.flags, baseline, trial.tolerance),
            (call.entry.name, call.flags, list(map(_input_digest, values))),
            list(map(_file_digest, files_named(words))),
            (platform.node(), host_cpu(trial.flags)),
            [metadata.version(f"iree-base-{part}") for part in ("compiler", "runtime")],
            [_file_digest(source) for source in sorted(package.rglob("*.py"))],
        ]
    )


def _input_digest(value: Input) -> object:
    if isinstance(value, str):
        return value
    return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()


def _file_digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
