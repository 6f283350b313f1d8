"""A draft: the rules at hand with one small edit."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.rules.compiled import ROW, compiler_of
from openevolve_lite.ipd.rules.player import compiled_player
from openevolve_lite.ipd.rules.rule_list import Rule, RuleList


@dataclass
class Draft:
    # What was done, for the lineage.
    name: str
    rules: RuleList
    # The number that the rule taken out had, and that of the rule put in. -1 stands for none.
    removed: int = -1
    added: int = -1
    # The screen, and the match in it, that the edit is meant to improve.
    aim: tuple[int, int] | None = None

    @classmethod
    def of(cls, name: str, old: RuleList, removed: int, added: int, rule: Rule | None) -> "Draft":
        rules = old if removed < 0 else old.spliced(removed, removed + 1)
        return cls(name, rules.spliced(added, added, rule) if rule else rules, removed, added)

    @property
    def changes_all(self) -> bool:
        """Whether the edit is to the opening or to a statistic, so that any match may change."""
        return self.removed == self.added == -1

    @functools.cached_property
    def player(self) -> Player:
        return compiled_player(self.rules)

    @functools.cached_property
    def rows(self) -> NDArray[np.float32]:
        row = compiler_of(self.rules.inventions).row
        return np.array([*map(row, self.rules.rules)], np.float32).reshape(-1, ROW)
