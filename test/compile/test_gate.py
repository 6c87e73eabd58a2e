"""`iree-dispatch-diff` on two modules. No test depends on how long a call takes."""

import random

import pytest

from iree_dispatch_py.cli.diff import main
from iree_dispatch_py.diff.race import race
from iree_dispatch_py.runtime import execution

needs_runtime = pytest.mark.iree("3.14")


def noisy_race(seed, slowdown, limit):
    """The machine drifts, each time is off by some percent, and one in ten meets a burst."""
    chance, speed = random.Random(seed), 1.0

    def time(cost):
        nonlocal speed
        speed *= chance.lognormvariate(0, 0.02)
        return cost * speed * chance.lognormvariate(0, 0.05) * (2 if chance.random() < 0.1 else 1)

    return race(lambda: time(1), lambda: time(1 + slowdown / 100), limit)


def test_noise_seldom_fails_equal_modules():
    assert sum(noisy_race(seed, 0, limit=0).least > 0 for seed in range(200)) <= 5


def test_noise_does_not_hide_a_slowdown():
    assert all(noisy_race(seed, 25, limit=10).least > 10 for seed in range(200))


@pytest.fixture(scope="module")
def module(stock, networks):
    return stock(networks / "tiny_dynamic_batch.mlir")


@pytest.fixture
def gate(module, tmp_path, monkeypatch, capsys):
    """Each module really runs each call once. Its time is then `seconds(name, rows)`."""
    monkeypatch.chdir(tmp_path)
    for name in "old.vmfb", "new.vmfb":
        (tmp_path / name).write_bytes(module)
    sample, ran = execution.sample, set()

    def run(*arguments, seconds=lambda name, rows: 1.0):
        def made_up(path, call, *others, **options):
            if (path, call.name) not in ran:
                sample(path, call, 1, 0.001, by_kernel=False)
                ran.add((path, call.name))
            return [seconds(path.stem, len(call.inputs[0]))], None

        monkeypatch.setattr(execution, "sample", made_up)
        return main(arguments), "".join(capsys.readouterr())

    return run


@needs_runtime
def test_one_slow_call_fails_the_gate(gate):
    def seconds(name, rows):
        return 1.25 if (name, rows) == ("new", 9) else 1.0

    race = "old.vmfb", "new.vmfb", "--call=9x32xf32", "--call=1x32xf32"
    code, printed = gate(*race, "--max-slowdown=10", seconds=seconds)
    assert code == 1
    assert printed.splitlines() == [
        "9x32xf32: old 1.00 s, new 1.25 s: +25.0% (between +25.0% and +25.0%, after 8 rounds)",
        "failed: the new module is more than 10% slower",
        "1x32xf32: old 1.00 s, new 1.00 s: +0.0% (between +0.0% and +0.0%, after 8 rounds)",
        "passed: the new module is not more than 10% slower",
    ]
    assert gate(*race, "--max-slowdown=30%", seconds=seconds)[0] == 0
    assert gate(*race, seconds=seconds)[0] == 0


@needs_runtime
def test_a_pass_in_much_noise_says_so(gate):
    chance = random.Random(0)
    flags = "--input=1x32xf32", "--max-slowdown=1"
    code, printed = gate("old.vmfb", "new.vmfb", *flags, seconds=lambda *_: chance.uniform(1, 2))
    assert code == 0
    assert "passed, but the noise is too high" in printed


@needs_runtime
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("old.vmfb", "new.vmfb"), "input 0 of @main has dynamic sizes"),
        (("old.vmfb", "missing.vmfb"), "missing.vmfb: error: No such file"),
        (("old.vmfb", "report.json"), "'report.json' is not a module"),
        (("old.vmfb", "cut.vmfb"), "'cut.vmfb' is not a module"),
        (("old.vmfb", "new.vmfb", "--input=1x32xi8"), "old.vmfb: running @main"),
        (("old.vmfb", "new.vmfb", "--max-slowdown=nan"), "invalid percent value"),
        (("report.json", "report.json", "--max-slowdown=5"), "need two .vmfb modules"),
    ],
)
def test_an_error_is_neither_a_pass_nor_a_failure(gate, module, tmp_path, arguments, message):
    (tmp_path / "report.json").write_text("{}")
    (tmp_path / "cut.vmfb").write_bytes(module[:1000])
    code, printed = gate(*arguments)
    assert code == 2
    assert message in printed
