"""Checks a pipeline and divides it into steps: our passes, and the native ones between them."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from iree_dispatch_py.bindings import Context, native_passes
from iree_dispatch_py.cli.pipeline_syntax import Nest, PassSpec, PipelineError, parse_pipeline
from iree_dispatch_py.errors import OptionError
from iree_dispatch_py.passes import PASSES
from iree_dispatch_py.passes.base import Pass
from iree_dispatch_py.passes.options import (
    did_you_mean,
    parse_options,
    split_options,
    unknown_option,
)

_MODULE = "builtin.module"
# Only for suggestions: the bindings cannot list their passes.
_COMMON_NATIVE_PASSES = (
    "canonicalize",
    "cse",
    "inline",
    "linalg-fuse-elementwise-ops",
    "symbol-dce",
)


class PythonStep(NamedTuple):
    anchors: tuple[str, ...]
    """The ops to descend through, below the top-level module."""
    pass_: Pass


class NativeStep(NamedTuple):
    pipeline: str
    """Anchored on the top-level module."""


Step = PythonStep | NativeStep


class Planner(NamedTuple):
    context: Context
    policy: Callable[[], object]
    flags: Sequence[str] = ()
    """The flags of the command, which an unknown pass may be a misspelling of."""

    def plan_text(self, text: str) -> list[Step]:
        """The steps of a `--pass-pipeline`."""
        root = parse_pipeline(text)
        if root.anchor not in (_MODULE, "any"):
            raise PipelineError(
                f"the input is a module, so write '{_MODULE}({root.anchor}(...))'", 0
            )
        return list(self._steps(self._resolve_all(root.elements, _MODULE), ()))

    def plan_flags(self, flags: Iterable[PassSpec]) -> list[Step]:
        """The steps of passes given as flags."""
        return list(self._steps(self._resolve_all(map(self._nested, flags), _MODULE), ()))

    def _nested(self, flag: PassSpec) -> PassSpec | Nest:
        if flag.name in PASSES:
            return flag
        anchor = native_passes.required_anchor(self._expand(flag), _MODULE, self.context)
        return Nest(anchor, (flag,)) if anchor else flag

    def _resolve_all(
        self, elements: Iterable[PassSpec | Nest], anchor: str
    ) -> tuple[PassSpec | Nest, ...]:
        """Checks the native passes, and opens each named pipeline that holds a pass of ours."""
        resolved: list[PassSpec | Nest] = []
        for element in elements:
            if isinstance(element, Nest):
                inner = self._resolve_all(element.elements, element.anchor)
                resolved.append(Nest(element.anchor, inner))
            elif element.name in PASSES:
                resolved.append(element)
            else:
                try:
                    resolved.extend(self._resolve_native(element, anchor))
                except OptionError as error:
                    raise PipelineError(error.message, element.offset) from None
        return tuple(resolved)

    def _resolve_native(self, spec: PassSpec, anchor: str) -> tuple[PassSpec | Nest, ...]:
        if hidden := _our_pass_in(spec.options):
            raise OptionError(
                f"'{spec.name}' would run the C++ '{hidden}' from its options; "
                "put that pass in the pipeline itself"
            )
        expansion = self._expand(spec)
        if required := native_passes.required_anchor(expansion, anchor, self.context):
            raise OptionError(f"'{spec.name}' runs on '{required}', not on '{anchor}'")
        if native_passes.hides_region_formation(spec.name, expansion):
            raise OptionError(
                f"'{spec.name}' would form dispatch regions in C++, and these bindings cannot "
                "open it; list its passes instead, or use iree-dispatch-compile"
            )
        if not _our_pass_in(expansion):
            return (spec,)
        opened = parse_pipeline(f"{anchor}({expansion})")
        return self._resolve_all(_relocated(opened, spec.offset).elements, anchor)

    def _expand(self, spec: PassSpec) -> str:
        try:
            return native_passes.expand(str(spec), self.context)
        except native_passes.UnknownPassError:
            raise _unknown_pass(spec, self.flags) from None
        except OptionError as error:
            if unknown := re.search(r"no such option (\S*)", error.message):
                raise unknown_option(spec.name, unknown[1], self._option_names(spec)) from None
            raise

    def _option_names(self, spec: PassSpec) -> list[str]:
        expansion = native_passes.expand(spec.name, self.context)
        if not expansion.startswith(f"{spec.name}{{"):
            return []
        return [name for name, _ in split_options(expansion[len(spec.name) + 1 : -1])]

    def _steps(
        self, elements: Iterable[PassSpec | Nest], anchors: tuple[str, ...]
    ) -> Iterator[Step]:
        for ours, run in groupby(elements, _holds_our_pass):
            if not ours:
                yield NativeStep(_anchored(tuple(run), anchors))
                continue
            for element in run:
                if isinstance(element, Nest):
                    yield from self._steps(element.elements, (*anchors, element.anchor))
                else:
                    yield PythonStep(anchors, self._create(element, anchors))

    def _create(self, spec: PassSpec, anchors: tuple[str, ...]) -> Pass:
        pass_class = PASSES[spec.name]
        try:
            if pass_class.scope == "module" and anchors and anchors[-1] not in (_MODULE, "any"):
                raise OptionError(f"'{spec.name}' runs on '{_MODULE}', not on '{anchors[-1]}'")
            arguments = parse_options(pass_class, spec.options)
            if any(field.name == "policy" for field in dataclasses.fields(pass_class)):
                arguments["policy"] = self.policy()
            return pass_class(**arguments)
        except OptionError as error:
            raise PipelineError(error.message, spec.offset) from None


def _unknown_pass(spec: PassSpec, flags: Sequence[str]) -> OptionError:
    names = [*PASSES, *_COMMON_NATIVE_PASSES]
    if spec.offset is None:
        flag = f"--{spec.name}"
        hint = did_you_mean(flag, [*flags, *(f"--{name}" for name in names)])
        return OptionError(f"unknown flag or pass '{flag}'{hint}")
    return OptionError(f"unknown pass '{spec.name}'{did_you_mean(spec.name, names)}")


def _our_pass_in(text: str) -> str | None:
    return next((word for word in re.findall(r"[\w-]+", text) if word in PASSES), None)


def _holds_our_pass(element: PassSpec | Nest) -> bool:
    if isinstance(element, Nest):
        return any(map(_holds_our_pass, element.elements))
    return element.name in PASSES


def _relocated(nest: Nest, offset: int | None) -> Nest:
    return nest._replace(
        elements=tuple(
            _relocated(element, offset)
            if isinstance(element, Nest)
            else element._replace(offset=offset)
            for element in nest.elements
        )
    )


def _anchored(elements: tuple[PassSpec | Nest, ...], anchors: tuple[str, ...]) -> str:
    for anchor in reversed(anchors):
        elements = (Nest(anchor, elements),)
    return str(Nest(_MODULE, elements))
