"""Checks that no policy changes the numbers of a generated program.

With the Python of an environment that holds IREE 3.14 and its runtime, programs are built for
llvm-cpu and compared with stock IREE's default build; a build without any fusion decides when the
two differ. With upstream MLIR's bindings, they go through the pipeline and outlining, and are
compared with the program as written. Failing programs are saved with what is wrong.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from fuzzing.runners import installed_flavour
from generator import UPSTREAM, Flavour, Program, generate, layouts, pairs
from numerics.policies import EAGER, MIXTURE, policy_named
from numerics.verdicts import Finding, Verdict

from iree_dispatch_py.fusion.policies.policy import Policy

Judge = Callable[[Sequence[Program], Policy], list[Finding]]
Generator = Callable[[int, Flavour, str], Program]

_BATCH = 10


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("-n", "--programs", type=int, default=200, help="how many (default: %(default)s)")
    add("--seed", type=int, default=0, help="that of the first program; the others count up")
    add(
        "--policy",
        action="append",
        help=f"{', '.join(EAGER)}, or what the commands take; repeatable, and programs take "
        "them in turn (default: all of those)",
    )
    parser.set_defaults(generate=generate)
    add_kind = partial(add, action="store_const", dest="generate")
    add_kind("--layouts", const=layouts.generate, help="programs dense in what cost rewrites")
    add_kind("--pairs", const=pairs.generate, help=f"with IREE: {len(pairs.PAIRS)} pairs of ops")
    add("--repair", action="store_true", help="with IREE: all that stock builds must build")
    add("--cache", type=Path, help="a folder that keeps the results of IREE's builds")
    add("--failures", type=Path, default=Path("build/fuzz"), help="folder (default: %(default)s)")
    add("-v", "--verbose", action="store_true", help="print a line for each program")
    return parser.parse_args()


def installed_judge(cache: Path | None = None, repair: bool = False) -> Judge:
    if installed_flavour() == UPSTREAM:
        if repair:
            sys.exit("--repair needs IREE")
        sys.path.append(str(Path(__file__).parents[1] / "examples"))
        from numerics import upstream

        return upstream.judge
    from numerics import iree_cpu

    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    return partial(iree_cpu.judge_repaired if repair else iree_cpu.judge, cache=cache)


def findings(
    seeds: Sequence[int], policies: Sequence[str], judge: Judge, generate: Generator = generate
) -> Iterator[tuple[Program, str, Finding]]:
    """A seed always has the same policy, so that one program can be run again by itself."""
    flavour, stride = installed_flavour().aliasing(), _BATCH * len(policies)
    for start in range(0, len(seeds), stride):
        for name in dict.fromkeys(policies):
            ours = [s for s in seeds[start : start + stride] if policies[s % len(policies)] == name]
            if programs := [generate(seed, flavour, f"seed{seed}") for seed in ours]:
                judged = zip(programs, judge(programs, policy_named(name)), strict=True)
                yield from ((program, name, finding) for program, finding in judged)


def main() -> int:
    args = parse_arguments()
    seeds, tally = range(args.seed, args.seed + args.programs), Counter[Verdict]()
    for program, policy, (verdict, detail) in findings(
        seeds,
        args.policy or MIXTURE,
        installed_judge(args.cache, args.repair),
        args.generate,
    ):
        tally[verdict] += 1
        is_notable = verdict.fails or verdict is Verdict.REFERENCE_WRONG
        if is_notable or args.verbose:
            summary = detail.partition("\n")[0]
            print(f"{program.name} under {policy}: {verdict}. {summary}".rstrip(), flush=True)
        if is_notable:
            args.failures.mkdir(parents=True, exist_ok=True)
            (args.failures / f"{program.name}.mlir").write_text(program.text)
            (args.failures / f"{program.name}.txt").write_text(f"{policy}: {verdict}\n{detail}")
    for verdict in filter(tally.get, Verdict):
        print(f"{tally[verdict]:7} {verdict}")
    return 1 if any(verdict.fails for verdict in tally) or not tally[Verdict.RIGHT] else 0


if __name__ == "__main__":
    sys.exit(main())
