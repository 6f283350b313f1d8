"""What the mutator needs of a program, whatever its format."""

from collections.abc import Mapping
from typing import Protocol

from openevolve_lite.ipd.rules.rule_list import RuleList


class Layout(Protocol):
    """A program, as the rules that it holds and a way to put others in their place."""

    @property
    def kind(self) -> str:
        """The kind of player that its code is."""

    @property
    def rules(self) -> RuleList: ...

    @property
    def vocabulary(self) -> Mapping[str, float]:
        """The statistics that this format can compute, each with the highest bound to test."""

    @property
    def replaceable(self) -> bool:
        """Whether the evolve-blocks allow rules that stand alone."""

    def code(self, rules: RuleList) -> str | None:
        """The program with these rules, or None if the format has no room for them."""
