"""Checks that no policy changes the numbers of a generated program.

With the Python of an environment that holds IREE 3.14 and its runtime, programs are built for
llvm-cpu and compared with an evaluation in NumPy. With upstream MLIR's bindings, they go through
the pipeline and outlining, and are compared with the program as written. Failing programs are
saved with what is wrong.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import count
from pathlib import Path

from fuzzing.runners import installed_flavour
from fuzzing.unguarded import unguarded
from generator import UPSTREAM, Flavour, Program, generate, layouts, pairs, sharing
from numerics.policies import DEFAULT, EAGER, MIXTURE, ROUTES
from numerics.verdicts import Finding, Verdict

Judge = Callable[[Sequence[Program], str], list[Finding]]
Generator = Callable[[int, Flavour, str], Program]

_BATCH = 40


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("-n", "--programs", type=int, default=200, help="how many (default: %(default)s)")
    add("--compared", action="store_true", help="go on until that many were built and compared")
    add("--seed", type=int, default=0, help="that of the first program; the others count up")
    add(
        "--policy",
        action="append",
        help=f"{', '.join(EAGER)}, or what the commands take. With IREE also {DEFAULT}, and "
        "form:POLICY or form+clone:POLICY for those passes and then plain iree-compile. "
        "Repeatable, and programs take them in turn (default: a mixture)",
    )
    parser.set_defaults(generate=generate)
    add_kind = partial(add, action="store_const", dest="generate")
    add_kind("--layouts", const=layouts.generate, help="programs dense in what cost rewrites")
    add_kind("--pairs", const=pairs.generate, help=f"with IREE: {len(pairs.PAIRS)} pairs of ops")
    add_kind("--sharing", const=sharing.generate, help="programs dense in updates in place")
    add("--repair", action="store_true", help="with IREE: all that stock builds must build")
    add("--unguarded", action="store_true", help="without safeguards and hazards of whole groups")
    add("--failures", type=Path, default=Path("build/fuzz"), help="folder (default: %(default)s)")
    add("-v", "--verbose", action="store_true", help="print a line for each program")
    return parser.parse_args()


def installed_judge(repair: bool = False) -> Judge:
    if installed_flavour() == UPSTREAM:
        if repair:
            sys.exit("--repair needs IREE")
        sys.path.append(str(Path(__file__).parents[1] / "examples"))
        from numerics import upstream

        return upstream.judge
    from numerics import iree_cpu

    return iree_cpu.judge_repaired if repair else iree_cpu.judge


def findings(
    seeds: Sequence[int], policies: Sequence[str], judge: Judge, generate: Generator = generate
) -> Iterator[tuple[Program, str, Finding]]:
    """A seed always has the same policy, so that one program can be run again by itself."""
    flavour = installed_flavour().aliasing()
    for name in dict.fromkeys(policies):
        ours = [seed for seed in seeds if policies[seed % len(policies)] == name]
        for start in range(0, len(ours), _BATCH):
            programs = [generate(s, flavour, f"seed{s}") for s in ours[start : start + _BATCH]]
            judged = zip(programs, judge(programs, name), strict=True)
            yield from ((program, name, finding) for program, finding in judged)


def _rounds(args: argparse.Namespace, policies: int, tally: Counter[Verdict]) -> Iterator[range]:
    """Seeds that fill a batch for each policy."""
    stride = min(_BATCH * policies, args.programs)
    for start in count(args.seed, stride):
        done = sum(n for verdict, n in tally.items() if verdict.is_compared or not args.compared)
        if done >= args.programs:
            return
        yield range(start, start + (stride if args.compared else min(stride, args.programs - done)))


def main() -> int:
    args = parse_arguments()
    has_routes = installed_flavour() != UPSTREAM and not args.repair
    policies = args.policy or (ROUTES if has_routes else MIXTURE)
    judge, tally, by_policy = installed_judge(args.repair), Counter[Verdict](), Counter[str]()
    with unguarded() if args.unguarded else nullcontext():
        for seeds in _rounds(args, len(policies), tally):
            for program, policy, finding in findings(seeds, policies, judge, args.generate):
                tally[finding.verdict] += 1
                by_policy[policy] += finding.verdict.is_compared
                _record(args, program, policy, finding)
    for verdict in filter(tally.get, Verdict):
        print(f"{tally[verdict]:7} {verdict}")
    print("Compared:", ", ".join(f"{n} under {policy}" for policy, n in by_policy.items()))
    return 1 if any(verdict.fails for verdict in tally) or not tally[Verdict.RIGHT] else 0


def _record(args: argparse.Namespace, program: Program, policy: str, finding: Finding) -> None:
    verdict, detail = finding
    if verdict.fails or args.verbose:
        summary = detail.partition("\n")[0]
        print(f"{program.name} under {policy}: {verdict}. {summary}".rstrip(), flush=True)
    if verdict.fails:
        args.failures.mkdir(parents=True, exist_ok=True)
        (args.failures / f"{program.name}.mlir").write_text(program.text)
        (args.failures / f"{program.name}.txt").write_text(f"{policy}: {verdict}\n{detail}")


if __name__ == "__main__":
    sys.exit(main())
