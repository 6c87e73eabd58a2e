import pytest
from sketches import layout

from iree_dispatch_py import CloneProducers, form_dispatch_regions


@pytest.fixture(scope="session")
def parse(ir):
    """As the shared fixture, but in one context: making one costs more than most tests here."""
    context = ir.Context()
    context.allow_unregistered_dialects = True
    return lambda text: ir.Module.parse(text, context)


@pytest.fixture
def form(parse, mode):
    """Gives the layout of the verified result, once a second run has been seen to keep it."""

    def run(text, then_clone=False):
        module = parse(text)
        form_dispatch_regions(module, **mode._asdict())
        module.operation.verify()
        first = layout(module)
        form_dispatch_regions(module, **mode._asdict())
        assert layout(module) == first
        if then_clone:
            CloneProducers(policy=mode.policy).apply(module)
        module.operation.verify()
        return layout(module)

    return run
