"""Fits a plan to a model that has changed, by dropping what no longer applies."""

import tempfile
from dataclasses import replace

from iree_dispatch_py.compiler.build import LAST_DECISION, Build
from iree_dispatch_py.compiler.worker import ignore
from iree_dispatch_py.errors import PlanError
from iree_dispatch_py.plans.entries import Entry
from iree_dispatch_py.plans.plan import Plan


def without_stale_entries(plan: Plan, template: Build) -> tuple[Plan, list[str]]:
    """What `template` can still follow of `plan`, and a line about each part that was dropped.

    It builds as far as the schedules. Other faults of the plan, such as a flag that contradicts the
    command's, are raised.
    """
    settings = replace(template.settings, compile_to=LAST_DECISION, export=None)
    dropped: list[str] = []
    while True:
        trial = replace(
            template, plan=plan, settings=settings, with_report=False, diagnostics=ignore
        )
        try:
            with tempfile.TemporaryFile() as output:
                trial.run(output)
            break
        except PlanError as error:
            stale = [entry for entry, _ in error.faults]
            if not any(entry in plan.entries for entry in stale):
                raise
            dropped += [_about(entry, why) for entry, why in error.faults]
            plan = replace(plan, entries=tuple(e for e in plan.entries if e not in stale))
    rewrites = {}
    for name, places in plan.rewrites.items():
        found = trial.findings.rewritten.get(name, {})
        rewrites[name] = {place: places[place] for place in places if place in found}
        dropped += [
            f'the rewrite {name} for "{p}": it matches nothing' for p in places if p not in found
        ]
    scheduled = {each.place for each in trial.findings.scheduled.values()}
    schedules = {place: each for place, each in plan.schedules.items() if place in scheduled}
    dropped += [
        f'the schedule for "{p}": it matches nothing' for p in plan.schedules if p not in scheduled
    ]
    return replace(plan, rewrites=rewrites, schedules=schedules), dropped


def _about(entry: Entry, why: str) -> str:
    ops = " and ".join(f'"{end}"' for end in entry.pattern.ends)
    place = f" at {entry.source.file}:{entry.source.line}" if entry.source else ""
    return f"the {entry.action} entry{place} for {ops}: {why.partition(';')[0]}"
