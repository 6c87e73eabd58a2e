"""IREE's dispatch region formation, on MLIR's Python bindings."""
