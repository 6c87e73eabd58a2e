"""Regions to functions and calls, for pipelines that know nothing of IREE."""
