"""Policies that leave correctness wholly to the legality rules."""

from random import Random

from iree_dispatch_py import Classic, Decision, Group, Iree314, Node, Use, accept, refuse
from iree_dispatch_py.bindings.operations import symbol_name
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.fusion.policies.registry import resolve_policy

_YES = accept("fuzzer", "it is worth a try")
_NO = refuse("fuzzer", "it is worth a try without")


class _Everything(Policy):
    def decide_consumer(self, use: Use, group: Group) -> Decision:
        return _YES

    def decide_producer(self, use: Use, group: Group) -> Decision:
        return _YES


class _Consumers(Policy):
    def decide_consumer(self, use: Use, group: Group) -> Decision:
        return _YES


class _Producers(Policy):
    def decide_producer(self, use: Use, group: Group) -> Decision:
        return _YES


class _Random(Policy):
    """Overrules its base now and then. The function's name is the seed of all its answers."""

    def decide_root(self, node: Node) -> Decision:
        return _overruled("root", node, yes=0.3, no=0.5) or super().decide_root(node)

    def decide_leftover(self, node: Node) -> Decision:
        return _overruled("leftover", node, yes=0.5, no=0.1) or super().decide_leftover(node)

    def decide_consumer(self, use: Use, group: Group) -> Decision:
        answer = _overruled("consumer", use.consumer, yes=0.9, no=0.1)
        return answer or super().decide_consumer(use, group)

    def decide_producer(self, use: Use, group: Group) -> Decision:
        answer = _overruled("producer", use.producer, yes=0.9, no=0.1)
        return answer or super().decide_producer(use, group)

    def is_clonable(self, node: Node) -> bool:
        answer = _overruled("clonable", node, yes=0.7, no=0.3)
        return answer.accepted if answer else super().is_clonable(node)


def _overruled(question: str, node: Node, *, yes: float, no: float) -> Decision | None:
    """The chances are upper limits: each function has its own for each question."""
    function = f'"{symbol_name(node.graph.function)}" {question}'
    temper = Random(function)
    yes, no = yes * temper.choice([0, 0.5, 1]), no * temper.choice([0, 0.5, 1])
    draw = Random(f"{function} {node.serial}").random()
    return _YES if draw < yes else _NO if draw > 1 - no else None


class Everything(_Everything, Iree314): ...


class Consumers(_Consumers, Iree314): ...


class Producers(_Producers, Iree314): ...


class RandomChoices(_Random, Iree314): ...


class ClassicEverything(_Everything, Classic): ...


class ClassicConsumers(_Consumers, Classic): ...


class ClassicRandomChoices(_Random, Classic): ...


class Apart(Iree314):
    """Fuses nothing, and copies only what holds no data."""

    def decide_consumer(self, use: Use, group: Group) -> Decision:
        return _NO

    def decide_producer(self, use: Use, group: Group) -> Decision:
        return _NO

    def is_clonable(self, node: Node) -> bool:
        return super().is_clonable(node) and (
            node.name in ("linalg.fill", "tensor.empty") or not node.results[0].type.is_tensor
        )


EAGER: dict[str, type[Policy]] = {
    "everything": Everything,
    "consumers": Consumers,
    "producers": Producers,
    "random": RandomChoices,
    "classic-everything": ClassicEverything,
    "classic-consumers": ClassicConsumers,
    "classic-random": ClassicRandomChoices,
}
MIXTURE = (*EAGER, "random", "random", "classic-random")
"""The policies that programs take in turn, unless others are asked for."""
DEFAULT = "default"
ROUTES = (
    *[DEFAULT] * 4,
    *("form:iree-3.14", "form+clone:iree-3.14", "form:classic", "form+clone:classic"),
    *("everything", "random", "classic-random"),
)
"""The same with IREE. The passes before a colon run alone, and then plain `iree-compile` does."""


def policy_named(name: str) -> Policy:
    """One of `EAGER`, or whatever `--policy` takes."""
    return EAGER[name]() if name in EAGER else resolve_policy(name)
