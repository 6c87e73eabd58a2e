"""Checks plans on real networks, and fails if one does not hold.

Each network is compiled to the flow phase under a policy that departs from IREE's, and again, with
its lines moved, under the plan that was saved. That needs the `iree` extra. Then a seeded sample of
the entries that reports offer is pasted, one at a time.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from commands import print_header, print_row
from compare_compile import TO_FLOW_FOR_CPU

import iree_dispatch_py as idp
from iree_dispatch_py.bindings import Module, load_bindings
from iree_dispatch_py.bindings.context_cache import ContextCache
from iree_dispatch_py.bindings.operations import functions
from iree_dispatch_py.fusion.formation import Outcome
from iree_dispatch_py.passes.base import Listener
from iree_dispatch_py.passes.form_dispatch_regions import DecideOnly
from iree_dispatch_py.plans.places import Places
from iree_dispatch_py.plans.replay import replay
from iree_dispatch_py.report.model import FunctionReport


class Departing(idp.Iree314):
    """Splits some epilogues off, and lets the producers of inputs join."""

    def input_producer(self, use, group):
        return None

    def decide_consumer(self, use, group):
        if idp.describe(group.founder).loops > 2:
            return idp.refuse("bare-root", "{} takes no epilogue", group.founder)
        return super().decide_consumer(use, group)


def save_and_replay(text: str) -> tuple[int, bool]:
    """The number of entries in the saved plan, and whether it gives the same flow IR."""
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.toml")
        saved = idp.compile_model(
            text.encode(), TO_FLOW_FOR_CPU, policy=Departing(), save_plan=plan
        )
        moved = text.replace("\n", "\n\n").encode()
        replayed = idp.compile_model(moved, TO_FLOW_FOR_CPU, plan=plan)
        return len(idp.Plan.load(plan).entries), saved == replayed


class Offer(NamedTuple):
    entry: str
    function: int
    dispatches: set[int]
    """Two for a split, and one for a fusion."""


def offers(reports: list[FunctionReport]) -> Iterator[Offer]:
    for number, function in enumerate(reports):
        for split in function.splits:
            if split.reversal:
                ends = {split.producer.dispatch, split.consumer.dispatch}
                yield Offer(split.reversal, number, ends)
        for dispatch in function.dispatches:
            entries = filter(None, (op.reversal for op in dispatch.ops))
            yield from (Offer(entry, number, {dispatch.id}) for entry in entries)


def paste(module: Module, policy: str, count: int) -> int:
    """How many of `count` offered entries do what they say at each place, and nothing else."""
    reports: list[FunctionReport] = []
    deciding = DecideOnly(policy=policy)
    with ContextCache(module.context) as cache:
        bodies = [each for each in functions(module.operation) if len(each.regions[0].blocks)]
        outcomes = deciding.decide(cache, bodies, Listener(report=reports.append))
        places = Places([outcome.partition.graph for outcome in outcomes])

        def holds(offer: Offer) -> bool:
            plan = idp.Plan.from_toml(f'format = 1\npolicy = "{policy}"\n{offer.entry}')
            try:
                edited = replay(plan.entries, outcomes, deciding.chosen_policy, lambda *_: None)
            except idp.PlanError as error:
                print(error, file=sys.stderr)
                return False
            gone, made = groups(outcomes) - groups(edited), groups(edited) - groups(outcomes)
            repeats = len(places.find(plan.entries[0]))
            named = outcomes[offer.function].partition.groups
            return (
                gone >= {frozenset(named[number].members) for number in offer.dispatches}
                and len(gone) == repeats * len(offer.dispatches)
                and len(made) == 3 * repeats - len(gone)
                and frozenset().union(*gone) <= frozenset().union(*made)
            )

        return sum(map(holds, random.Random(0).sample(list(offers(reports)), count)))


def groups(outcomes: list[Outcome]) -> set[frozenset[idp.Node]]:
    return {frozenset(g.members) for outcome in outcomes for g in outcome.partition.groups}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="+", type=Path)
    parser.add_argument("--pastes", type=int, default=25, help="for each network (default: 25)")
    parser.add_argument("--no-replay", action="store_true")
    args = parser.parse_args()
    ir, holds = load_bindings().ir, True
    print_header("Network", "Entries saved", "Same flow IR", f"Right pastes, of {args.pastes}")
    for network in args.networks:
        text = network.read_text()
        entries, is_same = ("", "") if args.no_replay else save_and_replay(text)
        right = paste(ir.Module.parse(text, ir.Context()), "iree-3.14", args.pastes)
        print_row(f"`{network.stem}`", entries, is_same, right)
        holds &= is_same is not False and right == args.pastes
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
