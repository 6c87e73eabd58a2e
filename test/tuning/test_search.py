"""The search against a stand-in, where a build takes 10 s and a sample 1 s."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle
from types import SimpleNamespace

import pytest

pytest.importorskip("diskcache")

from stand_in import EARLY, IM2COL, O3, PREPROCESSING, REASSOCIATE, TILING, StandIn, change, ops_of

from iree_dispatch_py.iree_flags import STRIP_ASSERTIONS
from iree_dispatch_py.plans.entries import Action
from iree_dispatch_py.runtime.intervals import bounds
from iree_dispatch_py.tuning.candidates import Candidate, Failed, Sample
from iree_dispatch_py.tuning.choices import Choices
from iree_dispatch_py.tuning.database import Database
from iree_dispatch_py.tuning.measurer import Measurer
from iree_dispatch_py.tuning.racing import race
from iree_dispatch_py.tuning.search import Search

BASELINE = Candidate("iree-3.14")


def convnet(layer, flags, actions):
    """4 s by default, 2 s with im2col and tiling, and 1.25 s at best."""
    if not {TILING, IM2COL} <= flags:
        return 1.5 if O3 in flags else 1.0
    factors = {Action.SPLIT: (0.5, 0.5, 1.5, 1.5), Action.NO_DATA_TILE: (2, 2, 0.5, 2)}
    return 0.5 * math.prod(factors[action][layer] for action in actions)


BEST = {"split 0", "split 1", "no-data-tile 2"}


class SlowToTime(StandIn):
    def sample(self, candidate, *, by_kernel, warm_up=True):
        self.wait(11)
        return super().sample(candidate, by_kernel=by_kernel)


@pytest.fixture
def tuned(tmp_path):
    def run(machine, budget=600, given=(), setting="", for_cpu=False):
        with closing(Database(tmp_path, setting)) as database:
            measurer = Measurer(machine, machine, database, BASELINE, budget, len, machine.now)
            search = Search(measurer, Choices(given, for_cpu=for_cpu), budget, run.remarks.append)
            run.search, finished = search, search.run()
            return SimpleNamespace(**search.confirm()._asdict(), finished=finished)

    run.remarks = []
    return run


def changes_of(verdict):
    return {each.title for each in verdict.winner.changes}


def flags_of(verdict):
    return set(dict(verdict.winner.flags)) - {STRIP_ASSERTIONS}


def test_it_finds_the_flags_and_then_the_best_change_of_each_place(tuned):
    machine = StandIn(convnet)
    verdict = tuned(machine)
    assert (flags_of(verdict), changes_of(verdict)) == ({TILING, IM2COL}, BEST)
    assert verdict.finished
    assert verdict.speedup == pytest.approx(4 / 1.25)
    assert verdict.winner.gains[0] == ("im2col with data tiling", 2)
    assert verdict.winner.speedup == pytest.approx(verdict.speedup)
    # Eight changes in two builds, the three best together, and the three that this leaves open.
    assert len([each for each in machine.builds if each.changes]) <= 4


def test_the_choices_left_out_are_those_that_the_winner_lacks(tuned):
    winner = tuned(StandIn(convnet)).winner
    assert dict(tuned.search.left_out_of(winner)) == {
        "channels last": 1,
        "O3": pytest.approx(1 / 1.5),
        "O3 with data tiling": pytest.approx(1 / 1.5),
        "early data tiling": 1,
    }


def test_kernels_are_timed_only_to_judge_places(tuned):
    class Recording(StandIn):
        def sample(self, candidate, *, by_kernel, warm_up=True):
            if by_kernel:
                profiled.add(candidate.flags)
            return super().sample(candidate, by_kernel=by_kernel)

    profiled = set()
    winner = tuned(Recording(convnet)).winner
    assert profiled == {BASELINE.flags, winner.flags}


def test_noise_and_drift_do_not_mislead_it(tuned):
    verdict = tuned(StandIn(convnet, noise=0.03, drift=0.002))
    assert changes_of(verdict) == BEST
    assert verdict.interval[0] < 3.2 < verdict.interval[1]


@pytest.mark.parametrize("early", [1.1, 0.95])
def test_tiling_that_loses_as_a_whole_can_win_by_place(tuned, early):
    def seconds(layer, flags, actions):
        if EARLY in flags:
            return early
        is_tiled = TILING in flags and Action.NO_DATA_TILE not in actions
        return (2.5 if layer == 3 else 0.6) if is_tiled else 1.0

    verdict = tuned(StandIn(seconds))
    assert (flags_of(verdict), changes_of(verdict)) == ({TILING}, {"no-data-tile 3"})
    assert verdict.speedup == pytest.approx(4 / 2.8)


def test_a_gain_of_the_back_end_does_not_put_the_tiled_build_out_of_reach(tuned):
    def seconds(layer, flags, actions):
        is_tiled = TILING in flags and Action.NO_DATA_TILE not in actions
        tiling = 2 if EARLY in flags else (2.5 if layer == 3 else 0.6) if is_tiled else 1
        return tiling * (0.5 if REASSOCIATE in flags else 1)

    verdict = tuned(StandIn(seconds), for_cpu=True)
    assert (flags_of(verdict), changes_of(verdict)) == ({TILING, REASSOCIATE}, {"no-data-tile 3"})
    assert verdict.winner.speedup == pytest.approx(4 / 1.4)


def test_what_o3_includes_is_not_tried_on_top_of_it(tuned):
    machine = StandIn(lambda layer, flags, actions: 0.5 if O3 in flags else 1.0)
    assert flags_of(tuned(machine, for_cpu=True)) == {O3}
    assert not [each for each in machine.builds if REASSOCIATE in dict(each.flags)]


@pytest.mark.parametrize("level", [O3, "iree-llvmcpu-mlir-opt-level"])
def test_a_given_level_fixes_the_order_of_sums(level):
    assert REASSOCIATE in str(Choices([], for_cpu=True).minor())
    assert REASSOCIATE not in str(Choices([level], for_cpu=True).minor())


def test_the_choices_that_the_budget_leaves_untried_are_named(tuned):
    tuned(StandIn(convnet), budget=300)
    (remark,) = tuned.remarks
    assert remark.startswith("remark: a larger budget would also try: ")
    assert "the policy classic" in remark


def test_a_choice_that_pays_only_with_tiling_is_found(tuned):
    verdict = tuned(StandIn(lambda layer, flags, actions: 0.5 if {TILING, O3} <= flags else 1.0))
    assert flags_of(verdict) == {TILING, O3}


def test_choices_that_pay_by_themselves_are_combined(tuned):
    def seconds(layer, flags, actions):
        return 0.5 ** len({PREPROCESSING, O3} & flags) * (1.1 if TILING in flags else 1)

    assert flags_of(tuned(StandIn(seconds))) == {PREPROCESSING, O3}


def test_a_close_race_leaves_time_for_the_choices_after_it(tuned):
    def seconds(layer, flags, actions):
        if flags == {TILING}:
            return 1.05 if machine.samples % 8 in (1, 2) else 0.96  # Twelve rounds would decide it.
        return 0.2 if IM2COL in flags else 1.0

    machine = SlowToTime(seconds)
    assert IM2COL in flags_of(tuned(machine))


def test_tiling_whose_race_was_cut_short_gets_the_time_that_is_left(tuned):
    def seconds(layer, flags, actions):
        if flags == {TILING}:
            return 1.05 if machine.samples == 2 else 0.9  # One bad round takes seven to outweigh.
        return 1.0 if flags == set() else 2.0

    machine = SlowToTime(seconds)
    assert flags_of(tuned(machine, budget=1400)) == {TILING}


@pytest.mark.parametrize(("slow_call", "kept"), [(1.5, {"split 0"}), (math.inf, set())])
def test_a_gain_of_kernels_outlives_a_noisy_call_but_not_a_crash(tuned, slow_call, kept):
    class Disturbed(SlowToTime):
        def sample(self, candidate, *, by_kernel, warm_up=True):
            sample = super().sample(candidate, by_kernel=by_kernel)
            calls.extend([sample] * (bool(candidate.changes) and not by_kernel))
            return Sample(slow_call * 4) if calls[2:] and calls[2] is sample else sample

    def seconds(layer, flags, actions):
        return 2.0 if flags else 0.5 if (layer, actions) == (0, {Action.SPLIT}) else 1.0

    calls = []
    assert changes_of(tuned(Disturbed(seconds), budget=1500)) == kept
    assert any("together': it crashed" in each for each in tuned.remarks) == (not kept)


def test_a_gain_of_kernels_that_a_whole_race_does_not_show_is_not_taken(tuned):
    class Erratic(StandIn):
        def sample(self, candidate, *, by_kernel, warm_up=True):
            sample = super().sample(candidate, by_kernel=by_kernel)
            return Sample(next(calls)) if candidate.changes and not by_kernel else sample

    def seconds(layer, flags, actions):
        return 2.0 if flags else 0.5 if (layer, actions) == (0, {Action.SPLIT}) else 1.0

    calls = cycle([3.5, 4.1])
    tuned(Erratic(seconds))
    assert tuned.search.best == BASELINE


def test_a_failure_that_may_be_the_machines_is_tried_again(tuned):
    def failure(candidate):
        return IM2COL in dict(candidate.flags) and Failed("killed", lasting=False)

    assert tuned(StandIn(convnet, failure=failure)).speedup == 1
    assert changes_of(tuned(StandIn(convnet))) == BEST


@pytest.mark.parametrize(("small", "flags"), [(1.04, {O3}), (1.06, set())])
def test_a_gain_in_the_mean_may_cost_no_call_more_than_a_twentieth(tuned, small, flags):
    class TwoCalls(StandIn):
        def sample(self, candidate, **options):
            calls = (small, 0.5) if O3 in dict(candidate.flags) else (1, 1)
            return Sample(math.prod(calls) ** 0.5, calls=calls)

    assert flags_of(tuned(TwoCalls(None))) == flags


def test_no_gain_is_claimed_where_there_is_none(tuned):
    machines = (StandIn(lambda *_: 1.0, noise=0.1, drift=0.001, seed=seed) for seed in range(20))
    verdicts = [tuned(each, setting=str(each.seed)) for each in machines]
    honest = [each for each in verdicts if each.speedup == 1]
    assert len(honest) >= 18
    assert all(each.winner == BASELINE and not each.winner.gains for each in honest)


def test_the_final_race_is_fresh(tuned):
    tuned(StandIn(convnet))
    verdict = tuned(StandIn(lambda *_: 1.0))
    assert (verdict.winner, verdict.speedup) == (BASELINE, 1)


def test_a_burst_of_noise_in_the_final_race_costs_no_gain(tuned):
    def disturbed(*arguments):
        return convnet(*arguments) * (10 if machine.samples == 2 else 1)

    tuned(StandIn(convnet))
    machine = StandIn(disturbed)
    assert tuned(machine).speedup == pytest.approx(3.2)


def test_a_final_race_that_meets_noise_at_the_end_of_the_budget_gets_overtime(tuned):
    def disturbed(*arguments):
        return convnet(*arguments) * (10 if machine.samples == 2 else 1)

    tuned(StandIn(convnet))
    machine = StandIn(disturbed, clock=584)
    assert tuned(machine).speedup == pytest.approx(3.2)
    assert 600 < machine.clock < 660


def test_a_given_flag_is_fixed(tuned):
    machine = StandIn(convnet)
    tuned(machine, given=["iree-dispatch-creation-data-tiling", O3, "policy"])
    tried = {name for each in machine.builds for name, _ in each.flags}
    assert IM2COL in tried
    assert not tried & {TILING, O3, EARLY}
    assert {each.policy for each in machine.builds} == {BASELINE.policy}


@pytest.mark.parametrize(
    ("blame", "failures"),
    [
        ({"ops": ops_of(1)}, 1),
        ({"suspects": ops_of(1)}, 1),
        ({"suspects": ops_of(0) | ops_of(1)}, 2),
        ({}, 3),
    ],
    ids=["named", "located", "located with another", "unnamed"],
)
def test_a_change_that_fails_is_dropped_and_the_others_of_its_build_are_not(tuned, blame, failures):
    def failure(candidate):
        return change(Action.SPLIT, 1) in candidate.changes and Failed("it crashed\nlog", **blame)

    machine = StandIn(convnet, failure=failure)
    assert changes_of(tuned(machine)) == BEST - {"split 1"}
    assert tuned.remarks == ["remark: dropped 'split 1': it crashed\n"]
    assert sum(map(bool, map(failure, machine.builds))) == failures


def test_a_choice_that_fails_to_build_or_to_run_is_dropped(tuned):
    def failure(candidate):
        return dict(candidate.flags).keys() & {O3, TILING} == {O3} and Failed(
            'no\n?:0: error: loc("a"): too big'
        )

    machine = StandIn(convnet, failure=failure, crashes=lambda each: IM2COL in dict(each.flags))
    assert tuned(machine).winner == BASELINE
    assert tuned.remarks == [
        "remark: dropped 'O3': no: too big\n",
        "remark: dropped 'im2col with data tiling': it crashed or hung while it was timed\n",
    ]


@pytest.mark.parametrize("budget", range(40, 200, 13))
def test_it_ends_within_the_budget(tuned, budget):
    machine = StandIn(convnet)
    verdict = tuned(machine, budget)
    assert machine.clock <= 1.1 * budget
    assert not verdict.finished or changes_of(verdict) == BEST


def test_a_budget_too_small_for_anything_gives_the_baseline(tuned):
    for _ in range(2):
        verdict = tuned(StandIn(convnet), budget=1)
        assert (verdict.winner, verdict.finished) == (BASELINE, False)


def test_an_interruption_gives_the_best_so_far_and_the_next_run_resumes(tuned):
    first, second = StandIn(convnet, interrupt_at=155), StandIn(convnet)
    verdict = tuned(first)
    assert (verdict.speedup, verdict.finished, changes_of(verdict)) == (2, False, set())
    assert tuned.remarks[-1].startswith("remark: interrupted")
    assert changes_of(tuned(second)) == BEST
    assert {each for each in second.builds if not each.changes} == {
        BASELINE,
        verdict.winner,
    }


def test_an_interruption_before_the_baseline_is_passed_on(tuned):
    with pytest.raises(KeyboardInterrupt):
        tuned(StandIn(convnet, interrupt_at=5))


def test_a_rerun_builds_only_what_it_races(tuned):
    first, second = StandIn(convnet, noise=0.03), StandIn(convnet, noise=0.03, seed=1)
    verdict = tuned(first)
    assert tuned(second).winner == verdict.winner
    assert second.builds == [BASELINE, verdict.winner]
    assert second.clock < first.clock / 4


def test_an_earlier_winner_that_fails_now_is_not_handed_over(tuned):
    winner = tuned(StandIn(convnet)).winner
    second = StandIn(convnet, failure=lambda each: Failed("wrong") if each == winner else None)
    assert tuned(second).winner == BASELINE
    assert "now fails its build or its check" in tuned.remarks[-1]


def test_two_runs_can_share_the_cache(tuned):
    with ThreadPoolExecutor() as pool:
        verdicts = pool.map(tuned, [StandIn(convnet), StandIn(convnet)])
        assert list(map(changes_of, verdicts)) == [BEST, BEST]


def test_another_setting_shares_nothing(tuned):
    tuned(StandIn(convnet))
    other = tuned(StandIn(lambda layer, flags, actions: 0.5 if O3 in flags else 1.0), setting="x")
    assert flags_of(other) == {O3}


def test_a_race_does_not_wait_for_those_far_behind_a_winner():
    seconds, rounds = {"holder": 1.0, "quick": 0.2, "fair": 0.9, "slow": 1.1}, []

    def time_round(names, number):
        rounds.append(number)
        return [Sample(seconds[name]) for name in names]

    assert race("holder", ["slow", "fair", "quick"], time_round)[1] == ["quick", "fair"]
    assert rounds == [0, 1]


@pytest.mark.parametrize(("count", "rank"), [(6, 1), (8, 1), (9, 2), (12, 3), (15, 4), (20, 6)])
def test_bounds_are_those_of_the_sign_tests_table(count, rank):
    assert bounds(range(count, 0, -1), 0.025) == (rank, count + 1 - rank)


def test_five_values_bound_nothing():
    assert bounds(range(5), 0.025) == (-math.inf, math.inf)
