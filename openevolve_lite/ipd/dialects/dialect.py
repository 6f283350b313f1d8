"""What the dialects share."""

import re
from collections.abc import Sequence
from typing import Protocol

from openevolve_lite.ipd.guards import rulebook
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import Rule

# The plan of playing as the user's own code does.
USUAL = "usual"

_MARKER = re.compile(r"[#;][^\w\"'`]*EVOLVE[-_]BLOCK[-_](START|BEGIN|END)\b", re.IGNORECASE)
_EMPTY = """\
C, D = Action.C, Action.D
class Evolvo:
    def strategy(self, opponent):
        ...
"""


class Dialect(Protocol):
    """A program, as the rules in front of the user's code and a way to write others there."""

    @property
    def rules(self) -> tuple[Rule, ...]: ...

    def nearest(self, rule: Rule, matches: Matches) -> Rule | None:
        """The rule that it can express and that acts most like this one in these matches."""

    def code(self, rules: Sequence[Rule]) -> str | None:
        """None if there is no room for so many."""


def stand_in(rules: Sequence[Rule]) -> str:
    """A Player class with these rules, which is what the mutator reads and writes."""
    book = rulebook.read(_EMPTY)
    assert book
    return book.code(rules)


def rules_in(player: str) -> tuple[Rule, ...]:
    book = rulebook.read(player)
    return book.rules if book else ()


def is_marker(line: str) -> bool:
    return bool(_MARKER.search(line))


def editable(lines: Sequence[str], index: int) -> bool:
    """Whether a line that is put before this one is inside an evolve-block."""
    marks = [at for at, line in enumerate(lines) if is_marker(line)]
    return not marks or sum(at < index for at in marks) % 2 == 1
