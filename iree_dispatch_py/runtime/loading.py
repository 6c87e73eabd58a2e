"""`load_module`: a compiled module as a Python function."""

import os
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from iree_dispatch_py.errors import OptionError, RunError, did_you_mean
from iree_dispatch_py.runtime.calls import named_sizes
from iree_dispatch_py.runtime.declarations import declared_entry_points, iree_runtime, open_module
from iree_dispatch_py.runtime.elements import as_array, as_tensor
from iree_dispatch_py.runtime.inputs import choose_entry_point, require_fit
from iree_dispatch_py.runtime.memory import HAS_GLIBC, reusing_memory
from iree_dispatch_py.runtime.programs import without_noise
from iree_dispatch_py.runtime.signature import EntryPoint, TensorType


def load_module(
    module: bytes | str | os.PathLike[str],
    function: str | None = None,
    *,
    device: str = "local-task",
    parameters: Mapping[str, str | os.PathLike[str]] | None = None,
    results_on_device: bool = False,
    keep_memory: bool = True,
) -> "LoadedFunction":
    """Loads a module's bytes or its file into this process, and gives its function.

    `function` chooses among several. `device` is as for `iree-run-module`, and `parameters` gives
    the files of external weights by their scopes. With `results_on_device`, results are IREE's
    `DeviceArray`s, which a later call takes without a copy, and which `to_host()` reads.
    `keep_memory` has this process's `malloc` keep up to 1 GiB of freed memory for later calls.
    """
    runtime = iree_runtime()
    instance = runtime.VmInstance()
    opened = open_module(module, instance)
    entry = choose_entry_point(declared_entry_points(opened), function)
    try:
        hardware = runtime.get_device(device)
        providers = []
        for scope, path in (parameters or {}).items():
            (index := runtime.ParameterIndex()).load(os.fspath(path))
            providers.append(index.create_provider(scope=scope))
        weights = runtime.create_io_parameters_module(instance, *providers)
        modules = [weights, runtime.create_hal_module(instance, hardware), opened]
        context = runtime.VmContext(instance, modules)
    except (ValueError, RuntimeError, IndexError) as error:
        raise RunError(f"cannot load the module: {without_noise(str(error))}") from None
    invoker = runtime.FunctionInvoker(context, hardware, opened.lookup_function(entry.name))
    return LoadedFunction(
        entry,
        reusing_memory()(invoker) if keep_memory and HAS_GLIBC else invoker,
        results_on_device,
    )


class LoadedFunction:
    """Takes NumPy arrays or PyTorch tensors, and gives the same kind: one result, or a tuple."""

    def __init__(self, entry: EntryPoint, invoker: Any, results_on_device: bool) -> None:
        self._entry, self._invoker, self._results_on_device = entry, invoker, results_on_device

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        values, torch = self._in_order(args, kwargs), sys.modules.get("torch")
        gives_tensors = bool(torch and any(map(torch.is_tensor, values)))
        arguments = list(map(self._argument, range(len(values)), values))
        named_sizes(self._entry, arguments, {})
        try:
            results = self._invoker(*arguments)
        except (ValueError, RuntimeError, IndexError) as error:
            # Not beforehand, since a flag of the build may have changed the declared types.
            for position in range(len(self._entry.arguments)):
                require_fit(self._entry, position, np.asarray(_on_host(arguments[position])))
            raise RunError(f"running @{self._entry.name}: {without_noise(str(error))}") from None

        def fetched(result: Any) -> Any:
            if self._results_on_device or not hasattr(result, "to_host"):
                return result
            # A copy stays valid when the device's buffer is gone.
            return as_tensor(result.to_host()) if gives_tensors else np.array(result.to_host())

        return tuple(map(fetched, results)) if isinstance(results, tuple) else fetched(results)

    def _in_order(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        entry, rest = self._entry, self._entry.names[len(args) :]
        takes = f"@{entry.name} takes {', '.join(entry.names) or f'{len(entry.arguments)} inputs'}"
        if kwargs and not entry.names:
            raise OptionError(f"the inputs of @{entry.name} have no names; pass them in order")
        for name in kwargs.keys() - rest:
            hint = " twice" if name in entry.names else did_you_mean(name, rest)
            raise OptionError(f"{takes}, but got '{name}'{hint}")
        values = [*args, *(kwargs[name] for name in rest if name in kwargs)]
        if entry.arguments and len(values) != len(entry.arguments):
            raise OptionError(f"{takes}, but got {len(values)}")
        return values

    def _argument(self, position: int, value: Any) -> Any:
        declared = self._entry.arguments[position] if self._entry.arguments else None
        if isinstance(value, int | float) and not isinstance(declared, TensorType):
            return value
        return value if hasattr(value, "to_host") else np.asarray(as_array(value), order="C")


def _on_host(value: Any) -> Any:
    return value.to_host() if hasattr(value, "to_host") else value
