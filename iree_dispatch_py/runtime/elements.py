"""MLIR's element types as NumPy's, and as IREE's tools spell them."""

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_IN_NPY_FILES = {
    "i1": "bool",
    **{f"{sign}{bits}": f"int{bits}" for sign in ("i", "si") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "index": "int64",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}
# A .npy file cannot name these types, so they travel as raw bytes.
_IN_RAW_FILES = {
    "bf16": "bfloat16",
    **{
        f"f8{kind}": f"float8_{kind.lower()}" for kind in ("E4M3FN", "E4M3FNUZ", "E5M2", "E5M2FNUZ")
    },
}


def numpy_type(element: str) -> "np.dtype[Any] | None":
    """`None` for a type that NumPy lacks, such as the packed `i4`."""
    if element in _IN_RAW_FILES:
        _more_types()
    name = _IN_NPY_FILES.get(element) or _IN_RAW_FILES.get(element)
    return np.dtype(name) if name else None


def fits_npy(element: str) -> bool:
    return element in _IN_NPY_FILES


def raw_element(array: Array) -> str | None:
    """The element type of an array that a .npy file cannot hold."""
    return next((key for key, name in _IN_RAW_FILES.items() if name == array.dtype.name), None)


def element_of(dtype: "np.dtype[Any]") -> str:
    """MLIR's name for it, or else NumPy's."""
    names = {**_IN_NPY_FILES, **_IN_RAW_FILES}
    return next((key for key, name in names.items() if name == dtype.name), dtype.name)


def as_array(value: Any) -> Array:
    """It takes a PyTorch tensor too, even of a type such as bfloat16 that NumPy lacks."""
    if not hasattr(value, "detach"):
        return np.asarray(value)
    tensor, name = value.detach().cpu(), str(value.dtype).removeprefix("torch.")
    if name not in _IN_RAW_FILES.values():
        return np.asarray(tensor.numpy())
    bits = getattr(sys.modules["torch"], f"int{8 * tensor.element_size()}")
    return np.asarray(tensor.view(bits).numpy().view(getattr(_more_types(), name)))


def as_tensor(array: Array) -> Any:
    """A copy, for a caller that has imported PyTorch."""
    torch, copy = sys.modules["torch"], np.array(array)
    if not raw_element(copy):
        return torch.from_numpy(copy)
    return torch.from_numpy(copy.view(f"i{copy.itemsize}")).view(getattr(torch, copy.dtype.name))


def _more_types() -> Any:
    """It comes with IREE's runtime, and importing it adds its types' names to NumPy."""
    return importlib.import_module("ml_dtypes")
