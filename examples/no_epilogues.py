"""Keeps epilogues out of matmuls: `--policy=examples/no_epilogues.py:NoEpilogues`."""

from iree_dispatch_py import Classic, refuse

MATMULS = ("linalg.matmul", "linalg.batch_matmul")


class NoEpilogues(Classic):
    def decide_consumer(self, use, group):
        if group.founder.name in MATMULS:
            return refuse("matmul-epilogue", "{} is left to a library call", group.founder)
        return super().decide_consumer(use, group)
