"""A PyTorch model as an ONNX file, which PyTorch's own exporter writes."""

import importlib
import inspect
import logging
import os
import shutil
import sys
import tempfile
import warnings
import weakref
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from iree_dispatch_py.errors import CompileError, OptionError, RunError, needing_extra
from iree_dispatch_py.frontends.source import Model
from iree_dispatch_py.runtime.elements import Array, as_array, as_tensor

_MOST_LINES = 12


def is_pytorch(model: object) -> bool:
    if isinstance(model, str | os.PathLike):
        return os.fsdecode(model).lower().endswith(".pt2")
    torch = sys.modules.get("torch")
    return bool(torch and isinstance(model, torch.nn.Module | torch.export.ExportedProgram))


def exported(model: Model, example_args: object = None, dynamic_shapes: object = None) -> Model:
    """A `TorchModel` for a module, an `ExportedProgram` or a .pt2 file; any other as it is."""
    torch = sys.modules.get("torch")
    if torch and isinstance(model, torch.nn.Module):
        if example_args is None:
            raise OptionError("a torch.nn.Module needs example_args: a tuple, or a dictionary")
        return TorchModel(model, *_in_order_of_forward(model, example_args, dynamic_shapes))
    if example_args is not None or dynamic_shapes is not None:
        raise OptionError("example_args and dynamic_shapes are only for a torch.nn.Module")
    if not is_pytorch(model):
        return model
    program: Any = _load(os.fsdecode(model)) if isinstance(model, str | os.PathLike) else model
    if not program.example_inputs:
        raise CompileError("the ExportedProgram has lost its example inputs; export it again")
    args, kwargs = program.example_inputs
    return TorchModel(program, args, kwargs, None)


class TorchModel(os.PathLike[str]):
    """It is the path of the ONNX file, which lasts as long as it does."""

    def __init__(
        self, model: Any, args: tuple[Any, ...], kwargs: dict[str, Any], dynamic_shapes: object
    ) -> None:
        torch = self._torch = _import_torch()
        is_module = isinstance(model, torch.nn.Module)
        name = type(model).__name__
        folder = tempfile.mkdtemp(prefix="iree-dispatch-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._model, self._path = model, os.path.join(folder, f"{name}.onnx")
        with _quiet(), _evaluating(model), _blaming(f"PyTorch cannot export the {name}"):
            args, kwargs = torch.utils._pytree.tree_map_only(torch.Tensor, _copy, (args, kwargs))
            options = {"kwargs": kwargs, "dynamic_shapes": dynamic_shapes} if is_module else {}
            written = torch.onnx.export(model, args, dynamo=True, verbose=False, **options)
            _name_sizes(written, dynamic_shapes)
            written.save(self._path, external_data=True)
        program = written.exported_program
        if changed := list(program.graph_signature.buffers_to_mutate.values()):
            raise CompileError(
                f"the {name} changes its buffer '{changed[0]}', but a module keeps nothing from "
                "one call to the next; make that state an argument and a result"
            )
        self._leaves, self._structure = torch.utils._pytree.tree_flatten(program.example_inputs)
        specs = [s for s in program.graph_signature.input_specs if s.kind.name == "USER_INPUT"]
        kinds = [type(spec.arg).__name__ for spec in specs]
        self._inputs = [place for place, kind in enumerate(kinds) if kind != "ConstantArgument"]
        """Which of the leaves are inputs of the file."""

    def __fspath__(self) -> str:
        return self._path

    @property
    def example(self) -> list[Array]:
        return [as_array(self._leaves[place]) for place in self._inputs]

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        """What PyTorch itself computes, in the order of the module's results."""
        torch, leaves = self._torch, list(self._leaves)
        try:
            for place, value in zip(self._inputs, inputs, strict=True):
                is_tensor = torch.is_tensor(old := leaves[place])
                leaves[place] = (
                    as_tensor(value).view(old.dtype).to(old.device) if is_tensor else value.item()
                )
            args, kwargs = torch.utils._pytree.tree_unflatten(leaves, self._structure)
            with _quiet(), _evaluating(self._model), torch.no_grad():
                is_module = isinstance(self._model, torch.nn.Module)
                results = (self._model if is_module else self._model.module())(*args, **kwargs)
        except Exception as error:  # It may be any of the model's own.
            raise RunError(f"{type(error).__name__}: {error}") from error
        flat = torch.utils._pytree.tree_leaves(results)
        return [as_array(each) for each in flat if each is not None]


def _in_order_of_forward(
    module: Any, example: object, shapes: object
) -> tuple[tuple[Any, ...], dict[str, Any], object]:
    """The exporter pairs arguments and shapes by their order, which becomes that of the inputs."""
    parameters = list(inspect.signature(module.forward).parameters)
    args, kwargs = tuple(example if isinstance(example, tuple | list) else [example]), {}
    if isinstance(example, Mapping):
        args, kwargs = (), {name: example[name] for name in parameters if name in example}
        kwargs |= example
    if isinstance(shapes, Mapping):
        names = [*parameters[: len(args)], *kwargs]
        for name in shapes.keys() - names:
            raise OptionError(
                f"dynamic_shapes has '{name}', but the example has {', '.join(names)}"
            )
        shapes = {name: shapes.get(name) for name in names}
    return args, kwargs, shapes


def _name_sizes(written: Any, shapes: object) -> None:
    """The exporter does not, if any argument is a constant."""
    names, by_input = {}, shapes if isinstance(shapes, Mapping) else {}
    for value in written.model.graph.inputs:
        axes = by_input.get(value.name) or {}
        for axis, name in axes.items() if isinstance(axes, Mapping) else enumerate(axes):
            if isinstance(name, str) and not isinstance(value.shape[axis], int):
                names[value.shape[axis].value] = name
    written.rename_axes(names)


def _import_torch() -> Any:
    with needing_extra("torch"):
        torch, _ = map(importlib.import_module, ("torch", "onnxscript"))
    return torch


def _load(path: str) -> Any:
    try:
        with Path(path).open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise CompileError(f"'{path}' is not a whole file of torch.export.save")
            file.seek(0)
            torch = _import_torch()
            with (
                _quiet(),
                _blaming(f"PyTorch cannot load '{path}', which torch.export.save must write"),
            ):
                return torch.export.load(file)
    except OSError as error:
        raise CompileError(f"cannot open the input file '{path}': {error.strerror}") from None


def _copy(tensor: Any) -> Any:
    """The exporter would take one tensor that is passed twice for a single input."""
    return tensor.detach().clone()


@contextmanager
def _evaluating(model: Any) -> Iterator[None]:
    """Turns off dropout and the like, and leaves the user's module as it was."""
    modes = {each: each.training for each in getattr(model, "modules", tuple)()}
    try:
        if any(modes.values()):
            model.eval()
        yield
    finally:
        for each, mode in modes.items():
            each.training = mode


@contextmanager
def _quiet() -> Iterator[None]:
    """PyTorch warns of its own deprecations, of the names of sizes, and of torchvision."""
    loggers = [logging.getLogger(name) for name in ("torch.onnx", "torch.export")]
    levels = [each.level for each in loggers]
    for each in loggers:
        each.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            warnings.filterwarnings("ignore", r"# The axis name: (\w+) will not be used.*: \1\.")
            warnings.filterwarnings("ignore", "# ONNX model has different number of inputs")
            yield
    finally:
        for each, level in zip(loggers, levels, strict=True):
            each.setLevel(level)


@contextmanager
def _blaming(failure: str) -> Iterator[None]:
    """The first cause says more than the page of advice that PyTorch wraps it in."""
    try:
        yield
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        lines = f"{type(cause).__name__}: {cause}".strip().splitlines()[:_MOST_LINES]
        raise CompileError("\n".join([f"{failure}:", *lines])) from error
