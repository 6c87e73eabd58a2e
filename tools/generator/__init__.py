"""Generates small, valid MLIR functions that reach the rules of dispatch formation.

`generate(seed, flavour)` makes one; `generator.strategy.programs` is the Hypothesis strategy.
"""

from generator.flavours import IREE_3_1, IREE_3_12, IREE_3_14, UPSTREAM, Flavour
from generator.program import Program, generate

__all__ = ["IREE_3_1", "IREE_3_12", "IREE_3_14", "UPSTREAM", "Flavour", "Program", "generate"]
