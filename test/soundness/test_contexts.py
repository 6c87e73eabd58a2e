"""The API works in whatever context the user has. A fault here aborts, so each gets a process."""

import subprocess
import sys

import pytest
from sketches import function, matmul, negating

from iree_dispatch_py import InvalidIRError, form_dispatch_regions

SCRIPT = """
import sys
from iree_dispatch_py import form_dispatch_regions
from iree_dispatch_py.bindings import load_bindings

ir = load_bindings().ir
module = ir.Module.parse(sys.stdin.read(), ir.Context({arguments}))
form_dispatch_regions(module)
module.operation.verify()
print(module)
"""
PROGRAM = function(matmul("m"), negating("c", "m"), returns="c")


@pytest.mark.parametrize("arguments", ["", "load_on_create_dialects=[]"], ids=["default", "lazy"])
def test_context_as_it_is_made(arguments):
    command = [sys.executable, "-c", SCRIPT.format(arguments=arguments)]
    done = subprocess.run(command, input=PROGRAM, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("flow.dispatch.region") == 1


def test_context_that_emits_its_errors(ir):
    module = ir.Module.parse(PROGRAM, ir.Context())
    module.context.emit_error_diagnostics = True
    producer, consumer, _ = module.body.operations[0].regions[0].blocks[0]
    consumer.move_before(producer)
    with pytest.raises(InvalidIRError):
        form_dispatch_regions(module)
