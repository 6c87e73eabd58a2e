"""Compares our passes with IREE's on generated programs.

Run it with the Python of an environment that holds iree-base-compiler: 3.1.0 tests the
policy `classic`, and 3.14.0 `iree-3.14`. Each case ends as one of:

  identical       the same text
  equivalent      only constants and index arithmetic are placed differently
  same-groups     as equivalent, but some index is computed another way
  differs         anything else
  known           differs only by 3.1.0's rule for a strided conv_2d_nhwc_hwcf
  hazard          differs only by a hazard that we refuse, or by a safeguard's fence
  reference: ...  IREE crashed or its output is unsound, so there is nothing to compare with

`ours: ...` is counted besides, and always fails. Failing cases are saved with a diff.
"""

import argparse
import shlex
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from fuzzing.cases import OPTION_SETS, Case
from fuzzing.minimise import minimise
from fuzzing.runners import Runner, installed_reference, run_command, run_ours
from fuzzing.structure import LEVELS
from fuzzing.verdicts import Judgement, judge
from generator import UPSTREAM, generate

_BATCH = 500


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("files", nargs="*", type=Path, help="run these, under each option set, and generate none")
    add("-n", "--programs", type=int, default=1000, help="how many (default: %(default)s)")
    add("--seed", type=int, default=0, help="that of the first program; the others count up")
    add("--passes", choices=["form", "form+clone"], default="form")
    add("--options", action="append", help="one option set; repeatable (default: several)")
    add("--all-options", action="store_true", help="run a program under each set, not under one")
    add("--at-least", choices=LEVELS[:3], default="equivalent", help="the lowest passing verdict")
    add("--no-laws", action="store_true", help="do not check tag|wrap and a second run")
    add("--tool", type=shlex.split, help="test a command like iree-opt, and not the API; no laws")
    add(
        "--upstream", action="store_true", help="only programs that upstream MLIR reads, for --tool"
    )
    add("--failures", type=Path, default=Path("build/fuzz"), help="folder (default: %(default)s)")
    add("--minimise", type=int, default=10, metavar="N", help="the first N failures (default: 10)")
    return parser.parse_args()


def named_cases(args: argparse.Namespace) -> Iterator[tuple[str, Case]]:
    policy, flavour = installed_reference()
    profile = flavour.shared_with(UPSTREAM) if args.upstream else flavour
    option_sets = list(enumerate(args.options or OPTION_SETS[policy]))
    programs = (
        ((file.stem, file.read_text()) for file in args.files)
        if args.files
        else (
            (seed, generate(seed, profile).text)
            for seed in range(args.seed, args.seed + args.programs)
        )
    )
    for turn, (name, text) in enumerate(programs, args.seed):
        takes_all = args.all_options or args.files
        for i, options in option_sets if takes_all else [option_sets[turn % len(option_sets)]]:
            case = Case(text, policy, options, clone=args.passes == "form+clone")
            yield f"{policy}.{args.passes}.{name}.{i}", case


def runner(args: argparse.Namespace) -> Runner:
    if args.tool:
        return partial(
            run_command, args.tool, UPSTREAM if args.upstream else installed_reference()[1]
        )
    return partial(run_ours, laws=not args.no_laws)


def minimised(failure: Judgement, run: Runner) -> Judgement:
    def rejudge(text: str) -> Judgement:
        return judge([replace(failure.case, text=text)], run)[0]

    def is_same_failure(smaller: Judgement) -> bool:
        if failure.ours.problems:
            return smaller.ours.problems == failure.ours.problems
        return smaller.findings == failure.findings

    smallest = rejudge(minimise(failure.case.text, lambda text: is_same_failure(rejudge(text))))
    # The reference orders some work by pointer value, so a difference may not come back.
    return smallest if is_same_failure(smallest) else failure


def save(failure: Judgement, folder: Path, name: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    flags = f"// --policy={failure.case.policy} --pass-pipeline='{failure.case.pipeline}'\n"
    (folder / f"{name}.mlir").write_text(flags + failure.case.text)
    (folder / f"{name}.diff").write_text(failure.explanation())
    print(f"{'; '.join(failure.findings)}: {folder / name}.diff", flush=True)


def main() -> int:
    args = parse_arguments()
    run, pending = runner(args), named_cases(args)
    tally, failures = Counter[str](), 0
    while batch := dict(islice(pending, _BATCH)):
        for name, judgement in zip(batch, judge(list(batch.values()), run), strict=True):
            tally.update(judgement.findings)
            if judgement.fails(args.at_least):
                failures += 1
                shown = minimised(judgement, run) if failures <= args.minimise else judgement
                save(shown, args.failures, name)
    for finding, count in sorted(tally.items()):
        print(f"{count:7} {finding}")
    print(f"{failures:7} failed")
    return 0 if failures == 0 and any(tally[level] for level in LEVELS) else 1


if __name__ == "__main__":
    sys.exit(main())
