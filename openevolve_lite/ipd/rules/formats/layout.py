"""What the mutator needs of a program, whatever its format."""

from collections.abc import Mapping
from typing import Protocol

from openevolve_lite.ipd.rules.rule_list import RuleList


class Layout(Protocol):
    """A program, as the rules that it holds and a way to put others in its place."""

    @property
    def rules(self) -> RuleList | None:
        """Whatever in it looks like our rules. That is good enough to start a climb from."""

    @property
    def is_exact(self) -> bool:
        """Whether the program is those rules as we print them, and nothing else."""

    @property
    def highest_bounds(self) -> Mapping[str, float]:
        """Our statistics that this format can compute, each with the highest bound to test."""

    @property
    def takes_inventions(self) -> bool:
        """Whether it can have statistics of its own."""

    @property
    def has_no_limit(self) -> bool:
        """Whether the format holds any number of rules."""

    def code(self, rules: RuleList) -> str | None:
        """The program with these rules, or None if the format has no room for them."""
