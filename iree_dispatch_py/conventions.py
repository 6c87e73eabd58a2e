"""How a release of IREE searches, places regions, computes sizes, cleans up and clones.

These are the differences between releases that are not fusion rules. A policy names its record.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, slots=True)
class Conventions:
    # The search.
    groups_span_blocks: bool
    """A consumer in a later or nested block may join."""
    seeks_producers_twice: bool
    """Each group seeks producers again after all groups of its sweep have sought consumers."""

    # Placement.
    root_is_last_member: bool
    """A region replaces its last op and keeps the text's order. Otherwise it replaces its first
    root and keeps the order of joining."""
    moves_early_users: bool
    """An outside user that would run before a region moves below it."""

    # Dynamic sizes.
    traces_sizes_through_inits: bool
    """A result's size is that of its init, followed up to the first tensor that has none."""
    skips_cast_chains: bool
    """A size is taken from before all of a chain of `tensor.cast` ops, not only the last."""
    trusts_output_shape: bool
    """`tensor.expand_shape` has the sizes that it states. Otherwise they are quotients."""
    padding_as_symbols: bool
    """In the `affine.apply` for a padded size, the paddings are symbols and not dims."""
    counts_workloads: bool
    """A region whose size is read from a tensor gets a workload and a count region."""

    # After forming.
    cleans_up: bool
    """Dead ops and unused results are removed, and dims are folded."""

    # Cloning.
    clones_to_fixed_point: bool
    """Cloning into a region repeats until nothing more is copied."""
    erases_dead_chains: bool
    """Dead ops are erased last first. Otherwise what only dead ops use survives, and is wrapped."""
    wraps_after_cloning: tuple[str, ...]
    """The ops that get a region of their own if they are still outside."""
    has_aggressive_cloning: bool
    """The clone pass has the option `aggressive`."""


IREE_3_1 = Conventions(
    groups_span_blocks=True,
    seeks_producers_twice=False,
    root_is_last_member=True,
    moves_early_users=False,
    traces_sizes_through_inits=False,
    skips_cast_chains=False,
    trusts_output_shape=False,
    padding_as_symbols=True,
    counts_workloads=True,
    cleans_up=False,
    clones_to_fixed_point=False,
    erases_dead_chains=False,
    wraps_after_cloning=("linalg.generic",),
    has_aggressive_cloning=False,
)

IREE_3_14 = Conventions(
    groups_span_blocks=False,
    seeks_producers_twice=True,
    root_is_last_member=False,
    moves_early_users=True,
    traces_sizes_through_inits=True,
    skips_cast_chains=True,
    trusts_output_shape=True,
    padding_as_symbols=False,
    counts_workloads=False,
    cleans_up=True,
    clones_to_fixed_point=True,
    erases_dead_chains=True,
    wraps_after_cloning=("linalg.generic", "iree_linalg_ext.gather"),
    has_aggressive_cloning=True,
)
