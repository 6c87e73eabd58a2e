"""Runs a search to whatever end, and then lets a fresh race decide what is claimed."""

from dataclasses import dataclass
from statistics import median

from iree_dispatch_py.tuning.candidates import Candidate, Sample
from iree_dispatch_py.tuning.lab import FINAL_ROUNDS, Lab, OutOfTime
from iree_dispatch_py.tuning.racing import bounds
from iree_dispatch_py.tuning.search import Search, Standing

_LOOKS = (FINAL_ROUNDS, 14, 25)
"""The rounds after which the race is judged. It goes on while a gain is likely but not shown."""
_RISK = 0.025 / len(_LOOKS)
_OVERTIME = 0.08
"""The share of the budget by which it may overrun, lest one noisy round cost the whole gain."""


@dataclass(frozen=True)
class Verdict:
    winner: Standing
    finished: bool
    samples: tuple[Sample, Sample]
    """The baseline's and the winner's, with the median time and each kernel's."""
    speedup: float = 1.0
    interval: tuple[float, float] = (1.0, 1.0)


def decide(search: Search, lab: Lab) -> Verdict:
    """The search has chosen its best from noisy times, which flatter it. So none of those count."""
    finished = False
    try:
        search.run()
        finished = True
    except OutOfTime:
        pass
    except KeyboardInterrupt:
        if lab.baseline not in lab.built:
            raise
        search.diagnostics("remark: interrupted; timing the best build so far, or Ctrl-C to quit\n")
    best, machine = search.best, lab.machine
    pair = list(dict.fromkeys([lab.baseline, best.candidate]))
    lab.need_modules(pair, in_any_case=True)
    if not machine.has_module(best.candidate):
        search.diagnostics("remark: an earlier run's winner now fails its build or its check\n")
        pair = [lab.baseline]
    rounds = _final_race(pair, lab, lab.deadline + _OVERTIME * search.budget)
    # Timing each kernel slows a call, and more so one with many kernels.
    samples = [
        _scaled(machine.sample(each, by_kernel=True), median(times[i].seconds for times in rounds))
        for i, each in enumerate(pair)
    ]
    ratios = _ratios(rounds)
    if min(ratios) > 0 and (interval := bounds(ratios, _RISK))[0] > 1:
        return Verdict(best, finished, (samples[0], samples[1]), median(ratios), interval)
    return Verdict(Standing(lab.baseline), finished, (samples[0], samples[0]))


def _final_race(pair: list[Candidate], lab: Lab, deadline: float) -> list[list[Sample]]:
    machine, start = lab.machine, lab.machine.now()
    rounds: list[list[Sample]] = []
    for count in range(1, _LOOKS[-1] + 1 if len(pair) > 1 else 2):
        lab.progress(f"final race, round {count}")
        step = 1 if count % 2 else -1
        rounds.append([machine.sample(each, by_kernel=False) for each in pair[::step]][::step])
        ratios, now = _ratios(rounds), machine.now()
        if count in _LOOKS and (bounds(ratios, _RISK)[0] > 1 or median(ratios) <= 1):
            break
        # One round more, and then the kernels' times, which cost two.
        if count >= FINAL_ROUNDS and now + 3 * (now - start) / count > deadline:
            break
    return rounds


def _ratios(rounds: list[list[Sample]]) -> list[float]:
    return [each[0].seconds / each[-1].seconds for each in rounds]


def _scaled(sample: Sample, seconds: float) -> Sample:
    """One sample has the speed that the machine had just then."""
    return Sample(seconds, {k: t * seconds / sample.seconds for k, t in sample.kernels.items()})
