"""Tells a gain from noise. A machine's speed drifts, so only the times of one round compare."""

import math
from collections.abc import Callable, Sequence
from statistics import median

from iree_dispatch_py.runtime.intervals import bounds
from iree_dispatch_py.tuning.candidates import Candidate, Sample

Round = Callable[[Sequence[Candidate], int], Sequence[Sample]]
"""Times each candidate once, in the round with that number."""

LEAST_GAIN = 1.015
_USUAL_ROUNDS, _MOST_ROUNDS = 4, 14
_RISK = 0.1
"""Of taking a step that gains nothing. The final race is stricter."""
_CLEAR = 1.3
"""A ratio that noise hardly gives twice running."""
FINAL_ROUNDS = 7
_LOOKS = (FINAL_ROUNDS, 14, 25)
"""The rounds after which the final race is judged."""
FINAL_RISK = 0.025 / len(_LOOKS)


def race(
    holder: Candidate,
    challengers: Sequence[Candidate],
    time_round: Round,
    is_overdue: Callable[[], bool] = lambda: False,
) -> tuple[dict[Candidate, float], list[Candidate]]:
    """Each challenger's speed over the holder's, and those that beat it, the quickest first.

    The speed is 0 if any of its runs has failed.
    A challenger leaves the race as soon as it is decided. One that is far behind a winner is not
    waited for: one good round will do, since it can only be taken after another race.
    """
    ratios: dict[Candidate, list[float]] = {each: [] for each in challengers}
    running, winners = list(ratios), []
    for number in range(_MOST_ROUNDS):
        if not running or (number >= _USUAL_ROUNDS and is_overdue()):
            break
        held, *samples = time_round([holder, *running], number)
        for each, sample in zip(list(running), samples, strict=True):
            ratios[each].append(held.seconds / sample.seconds if held.seconds < math.inf else 1.0)
            if (verdict := _verdict(ratios[each])) is not None:
                running.remove(each)
                winners += [each] * verdict
        lead = max((median(ratios[each]) for each in winners), default=0)
        for each in [each for each in running if _CLEAR * max(ratios[each]) < lead]:
            running.remove(each)
            winners += [each] * (max(ratios[each]) > LEAST_GAIN)
    speeds = {each: min(values) and median(values) for each, values in ratios.items()}
    return speeds, sorted(winners, key=speeds.__getitem__, reverse=True)


def final_race(
    pair: Sequence[Candidate],
    sample: Callable[[Candidate], Sample],
    now: Callable[[], float],
    deadline: float,
) -> list[list[float]]:
    """The seconds of each in each round. It goes on while a gain is likely but not shown."""
    start, rounds = now(), list[list[float]]()
    for count in range(1, _LOOKS[-1] + 1 if len(pair) > 1 else 2):
        step = 1 if count % 2 else -1
        rounds.append([sample(each).seconds for each in pair[::step]][::step])
        ratios = [times[0] / times[-1] for times in rounds]
        if count in _LOOKS and (bounds(ratios, FINAL_RISK)[0] > 1 or median(ratios) <= 1):
            break
        # One round more, and then the kernels' times, which cost two.
        if count >= FINAL_ROUNDS and now() + 3 * (now() - start) / count > deadline:
            break
    return rounds


def _verdict(ratios: list[float]) -> bool | None:
    if not min(ratios):
        return False  # It has crashed or hung.
    if len(ratios) >= 2 and (min(ratios) > _CLEAR or max(ratios) < 1 / _CLEAR):
        return min(ratios) > 1
    if len(ratios) >= _USUAL_ROUNDS and median(ratios) < LEAST_GAIN:
        return False
    return True if bounds(ratios, _RISK)[0] > 1 else None
