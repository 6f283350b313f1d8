"""Rules that stand alone, as a player that needs no sandbox."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from openevolve_lite.ipd.game import COOPERATE, DEFECT, Rules
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.ipd.rules.formats.notation import Notation, indented
from openevolve_lite.ipd.rules.rule_list import RuleList


@dataclass(frozen=True)
class DraftPlayer:
    """It runs the statements that a printed program has, compiled into one generator.

    That is safe in this process, since a RuleList holds only numbers and the vocabulary's names.
    """

    rules: RuleList

    name = "draft"
    stochastic = False
    repeatable = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        return self._start(rules.announced_length)

    @functools.cached_property
    def _start(self) -> Callable[[float], Play]:
        notation = Notation(holder="")
        choices = [f"{rule.move} if {notation.test(rule)} else " for rule in self.rules.rules]
        turn = [
            "ours.append(outcome >> 1)",
            "theirs.append(outcome & 1)",
            *notation.definitions(self.rules),
            f"outcome = yield {''.join(choices)}outcome & 1",
        ]
        match = [
            f"ours, theirs, C, D = [], [], {COOPERATE}, {DEFECT}",
            *(f"{name} = 0" for name in notation.kept(self.rules)),
            f"outcome = yield {self.rules.opening}",
            "while True:",
            *indented(turn),
        ]
        names: dict[str, Callable[[float], Play]] = {}
        exec("\n".join(["def start(length):", *indented(match)]), names)
        return names["start"]
