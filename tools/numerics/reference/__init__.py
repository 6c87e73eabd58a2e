"""Evaluates a generated program with NumPy, op by op. It has no buffers, and fuses nothing."""

from numerics.reference import control, linalg, linalg_ext, scalars, tensors
from numerics.reference.machine import UnsupportedError, evaluate

__all__ = ["UnsupportedError", "control", "evaluate", "linalg", "linalg_ext", "scalars", "tensors"]
