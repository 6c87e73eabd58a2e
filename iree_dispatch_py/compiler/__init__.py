"""Runs IREE's compiler with our passes in the place of its own."""
