"""The search against a stand-in, where a build takes 10 s and a sample 1 s."""

import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

pytest.importorskip("diskcache")

from stand_in import EARLY, IM2COL, LAYERS, O3, PREPROCESSING, REASSOCIATE, TILING, StandIn, peeling

from iree_dispatch_py.iree_flags import STRIP_ASSERTIONS
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.runtime.intervals import bounds
from iree_dispatch_py.tuning.candidates import Built, Candidate, Choice, Failed, Sample
from iree_dispatch_py.tuning.choices import Choices
from iree_dispatch_py.tuning.database import Database
from iree_dispatch_py.tuning.kernels import improvements
from iree_dispatch_py.tuning.measurer import Measurer, OutOfTime
from iree_dispatch_py.tuning.racing import race
from iree_dispatch_py.tuning.search import Search

BASELINE = Candidate("iree-3.14")


def convnet(layer, flags, is_peeled):
    """4 s by default, 2 s with im2col and tiling, and 1.25 s at best."""
    if not {TILING, IM2COL} <= flags:
        return 1.5 if O3 in flags else 1.0
    return 0.5 * ((0.5, 0.5, 0.5, 3)[layer] if is_peeled else 1)


BEST = {"0", "1", "2"}


class SlowToTime(StandIn):
    def sample(self, candidate, *, by_kernel, warm_up=True):
        self.wait(11)
        return super().sample(candidate, by_kernel=by_kernel)


@pytest.fixture
def tuned(tmp_path):
    def run(machine, budget=600, given=(), setting="", for_cpu=False):
        with closing(Database(tmp_path, setting)) as database:
            measurer = Measurer(machine, machine, database, BASELINE, budget, len, machine.now)
            choices = Choices(given, for_cpu=for_cpu)
            search = Search(measurer, choices, machine.findings, budget, run.remarks.append)
            run.search, finished = search, search.run()
            return SimpleNamespace(**search.confirm()._asdict(), finished=finished)

    run.remarks = []
    return run


def changes_of(verdict):
    return set(dict(verdict.winner.schedules))


def flags_of(verdict):
    return set(dict(verdict.winner.flags)) - {STRIP_ASSERTIONS}


def test_it_finds_the_flags_and_then_confirms_the_changes_of_kernels(tuned):
    machine = StandIn(convnet)
    verdict = tuned(machine)
    assert (flags_of(verdict), changes_of(verdict)) == ({TILING, IM2COL}, BEST)
    assert verdict.finished
    assert verdict.speedup == pytest.approx(4 / 1.25)
    assert verdict.winner.gains[0] == ("im2col with data tiling", 2)
    assert verdict.winner.speedup == pytest.approx(verdict.speedup)
    assert [title for title, _ in verdict.winner.gains[1:]] == ["peel 0", "peel 1", "peel 2"]


def test_a_kernel_that_gains_only_when_it_is_alone_does_not_cost_the_others_gain(tuned):
    verdict = tuned(StandIn(convnet, found_alone={0: 0.2, 1: 0.1, 2: 0.05, 3: 0.02}))
    assert changes_of(verdict) == {"0", "1"}


def test_a_saving_too_small_to_show_in_a_race_is_not_built(tuned):
    machine = StandIn(convnet, found_alone={0: 0.01})
    tuned(machine)
    assert not [each for each in machine.builds if each.schedules]


def test_what_was_found_before_the_time_ran_out_is_confirmed(tuned):
    class Hurried(StandIn):
        def findings(self, *arguments):
            yield next(super().findings(*arguments))
            raise OutOfTime

    verdict = tuned(Hurried(convnet))
    assert (changes_of(verdict), verdict.finished) == ({"0"}, False)


def test_flags_are_not_tried_where_our_schedules_hold_most_of_the_time(tuned):
    machine = StandIn(lambda layer, flags, is_peeled: 0.5 if is_peeled else 1, scheduled=LAYERS)
    assert changes_of(tuned(machine)) == BEST
    assert not [each for each in machine.builds if each.flags]


def test_a_variant_that_wins_only_with_other_tiles_is_found(tmp_path):
    direct = Choice("direct", variants={("convolution", "conv"): "direct"})
    narrow = Choice("narrow", schedules={"conv": Schedule(distribution=(1,))})

    class OneKernel(StandIn):
        def outcome(self, candidate):
            self.modules.add(candidate)
            choices = (narrow,) if candidate.variants else (direct, peeling("matmul"))
            return Built(repr(candidate), candidate.plan, self.report(), choices)

        def sample(self, candidate, **options):
            times = (1.1, 0.5) if candidate.variants else (1, 0.9)
            return Sample(times[bool(candidate.schedules)])

    machine = OneKernel(None)
    with closing(Database(tmp_path, "")) as database:
        measurer = Measurer(machine, machine, database, BASELINE, 600, len, machine.now)
        *_, best = improvements(measurer, print)
    assert (best, best.speedup) == (BASELINE.choosing(direct).choosing(narrow), pytest.approx(2))


def test_the_choices_left_out_are_those_that_the_winner_lacks(tuned):
    winner = tuned(StandIn(convnet)).winner
    assert dict(tuned.search.left_out_of(winner)) == {
        "channels last": 1,
        "O3": pytest.approx(1 / 1.5),
        "O3 with data tiling": pytest.approx(1 / 1.5),
        "early data tiling": 1,
    }


def test_noise_and_drift_do_not_mislead_it(tuned):
    verdict = tuned(StandIn(convnet, noise=0.03, drift=0.002))
    assert changes_of(verdict) == BEST
    assert verdict.interval[0] < 3.2 < verdict.interval[1]


def test_what_o3_includes_is_not_tried_on_top_of_it(tuned):
    machine = StandIn(lambda layer, flags, is_peeled: 0.5 if O3 in flags else 1.0)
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
    verdict = tuned(StandIn(lambda layer, flags, is_peeled: 0.5 if {TILING, O3} <= flags else 1.0))
    assert flags_of(verdict) == {TILING, O3}


def test_choices_that_pay_by_themselves_are_combined(tuned):
    def seconds(layer, flags, is_peeled):
        return 0.5 ** len({PREPROCESSING, O3} & flags) * (1.1 if TILING in flags else 1)

    assert flags_of(tuned(StandIn(seconds))) == {PREPROCESSING, O3}


def test_a_close_race_leaves_time_for_the_choices_after_it(tuned):
    def seconds(layer, flags, is_peeled):
        if flags == {TILING}:
            return 1.05 if machine.samples % 8 in (1, 2) else 0.96  # Twelve rounds would decide it.
        return 0.2 if IM2COL in flags else 1.0

    machine = SlowToTime(seconds)
    assert IM2COL in flags_of(tuned(machine))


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
    assert {each for each in second.builds if not each.schedules} == {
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
    other = tuned(StandIn(lambda layer, flags, is_peeled: 0.5 if O3 in flags else 1.0), setting="x")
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


def test_a_baseline_that_is_slow_to_time_leaves_time_to_beat_it(tuned):
    class SlowBaseline(StandIn):
        def sample(self, candidate, **options):
            self.wait(1 if candidate.optimizes else 30)
            return Sample(1 if candidate.optimizes else 10)

        def outcome(self, candidate):
            return replace(super().outcome(candidate), digest=repr(candidate))

    assert tuned(SlowBaseline(None), budget=300, for_cpu=True).winner.optimizes
