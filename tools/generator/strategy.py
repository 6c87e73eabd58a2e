"""The generator as a Hypothesis strategy."""

from hypothesis import strategies as st

from generator.flavours import Flavour
from generator.program import MAX_STEPS, MIN_STEPS, Program, assemble


def programs(flavour: Flavour) -> st.SearchStrategy[Program]:
    """Programs that shrink by losing steps."""
    seeds = st.integers(0, 2**32 - 1)
    steps = st.lists(seeds, min_size=MIN_STEPS, max_size=MAX_STEPS, unique=True)
    return st.builds(assemble, st.just(flavour), seeds, steps)
