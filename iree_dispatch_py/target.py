"""What rewrites and schedulers may ask of the device."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """For any back end but `llvm-cpu`, all fields are empty."""

    triple: str = ""
    cpu: str = ""
    """LLVM's name for it, such as `znver3`."""
    features: frozenset[str] = frozenset()
    """Such as `avx2`."""
    vector_bytes: int = 0

    @property
    def vector_registers(self) -> int:
        return 16 if self.triple.startswith("x86") and "avx512f" not in self.features else 32
