"""Forming regions does not change what a program computes."""

import numpy as np
import pytest
from fuzzing.cases import OPTION_SETS, Case
from fuzzing.reading import REGION, parse, walk
from fuzzing.runners import run_ours
from generator import UPSTREAM, generate
from generator.inputs import inputs

from iree_dispatch_py.safeguards.fences import remove_fences

pytestmark = pytest.mark.upstream


def with_regions_inlined(text):
    module = parse(text)
    for region in [op for op in reversed(walk(module)) if op.name == REGION]:
        *body, terminator = region.regions[0].blocks[0].operations
        for op in body:
            op.move_before(region)
        for result, value in zip(region.results, terminator.operands, strict=True):
            result.replace_all_uses_with(value)
        region.erase()
    remove_fences(module.operation, lasting=True)
    return module


def observe(text, program):
    """The results, and what the buffers hold afterwards."""
    from execution import execute

    values = inputs(program)
    results = execute(with_regions_inlined(text), "main", values)
    pairs = zip(program.arguments, values, strict=True)
    return results + [value for argument, value in pairs if "memref" in str(argument.type)]


@pytest.mark.parametrize("seed", range(16))
def test_compiled_program_gives_the_same_numbers(seed):
    program = generate(seed, UPSTREAM.runnable())
    cases = [
        Case(program.text, policy, options[seed % len(options)], clone=seed % 3 == 0)
        for policy, options in OPTION_SETS.items()
    ]
    expected = observe(program.text, program)
    for outcome in run_ours(cases, laws=False):
        assert REGION in outcome.text, outcome.detail
        for got, wanted in zip(observe(outcome.text, program), expected, strict=True):
            np.testing.assert_array_equal(got, wanted, strict=True)


def test_execution_computes_what_numpy_does():
    from execution import execute

    module = parse("""
      func.func @main(%a: tensor<?x3xf32>, %b: tensor<3x2xf32>, %c: tensor<?x2xf32>)
          -> tensor<?x2xf32> {
        %0 = linalg.matmul ins(%a, %b : tensor<?x3xf32>, tensor<3x2xf32>)
            outs(%c : tensor<?x2xf32>) -> tensor<?x2xf32>
        return %0 : tensor<?x2xf32>
      }""")
    a, b, c = (
        np.arange(m * n, dtype=np.float32).reshape(m, n) for m, n in [(4, 3), (3, 2), (4, 2)]
    )
    expected = a @ b + c
    np.testing.assert_array_equal(execute(module, "main", [a, b, c])[0], expected)
