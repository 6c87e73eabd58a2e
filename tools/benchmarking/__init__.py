"""The inputs and the stopwatch of `tools/benchmark.py`."""
