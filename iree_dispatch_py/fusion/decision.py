"""A yes or a no that carries its reason."""

from iree_dispatch_py.errors import PolicyError


class Decision:
    """The answer of a rule. Make one with `accept` or `refuse`.

    Read `accepted`: a refusal is truthy too, so that `first() or second()` gives the first answer.
    """

    __slots__ = ("_particulars", "_template", "accepted", "rule")

    def __init__(
        self, accepted: bool, rule: str, template: str, particulars: tuple[object, ...]
    ) -> None:
        self.accepted = accepted
        self.rule = rule
        self._template = template
        self._particulars = particulars

    @property
    def reason(self) -> str:
        if not self._particulars:
            return self._template
        try:
            return self._template.format(*self._particulars)
        except LookupError as error:
            message = (
                f"the reason of '{self.rule}' has a field with no particular: {self._template}"
            )
            raise PolicyError(message) from error

    def __repr__(self) -> str:
        return f"{'accept' if self.accepted else 'refuse'}({self.rule!r}, {self.reason!r})"


def accept(rule: str, reason: str, *particulars: object) -> Decision:
    """Says yes. `particulars` fill the `{}` fields of `reason`, but only if somebody reads it."""
    return Decision(True, rule, reason, particulars)


def refuse(rule: str, reason: str, *particulars: object) -> Decision:
    """Says no. `particulars` fill the `{}` fields of `reason`, but only if somebody reads it."""
    return Decision(False, rule, reason, particulars)


def not_a_decision(method: object, answer: object) -> PolicyError:
    name = getattr(method, "__qualname__", method)
    return PolicyError(f"{name} must answer with accept(...) or refuse(...), not {answer!r}")
