"""Turns models that are not MLIR into MLIR that IREE compiles."""
