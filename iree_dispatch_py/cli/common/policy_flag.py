"""`--policy`, the flags for plans, and the flag of IREE that adjusts what a policy clones."""

import argparse

from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import POLICIES, resolve_policy
from iree_dispatch_py.passes.options import parse_integer

DEFAULT_POLICY = "classic"


def add_arguments(parser: argparse.ArgumentParser, default: str = DEFAULT_POLICY) -> None:
    group = parser.add_argument_group("policy")
    group.add_argument(
        "--policy",
        help=f"the fusion rules: {', '.join(POLICIES)} or FILE.py:CLASS (default: {default})",
    )
    parser.set_defaults(default_policy=default)
    group.add_argument("--plan", metavar="FILE", help="repeat a saved plan's choices and policy")
    group.add_argument(
        "--save-plan", metavar="FILE", help="save this run's choices, for --plan to repeat"
    )
    group.add_argument(
        "--iree-flow-inline-constants-max-byte-length",
        dest="inline_constants_max_byte_length",
        type=parse_integer,
        metavar="BYTES",
        help="the largest tensor constant to clone into a region",
    )


def runs_user_code(args: argparse.Namespace) -> bool:
    return ".py:" in (args.policy or "")


def chosen_policy(args: argparse.Namespace) -> Policy:
    policy = args.default_policy if args.policy is None else args.policy
    if args.plan is not None:
        from iree_dispatch_py.plans.plan import following

        policy = following(args.plan, args.policy)
    return resolve_policy(
        policy,
        gather_fusion=args.iree_flow_enable_gather_fusion,
        inline_constants_max_byte_length=args.inline_constants_max_byte_length,
    )
