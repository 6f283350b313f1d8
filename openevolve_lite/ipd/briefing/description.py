"""The game as a model is told it."""

from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.settings import GameSettings, Setup

_INTERFACE = """\
A fresh instance of the axelrod.Player plays each match. Its `strategy(self, opponent)` is called \
once a turn and must return C or D (of axelrod.Action, not strings). It may use:
- `self.history` and `opponent.history`: the moves so far, oldest first, and empty on turn 1. They \
can be indexed and iterated, and a slice is a list. They have no list methods (use \
`history[:].count(D)`) and cannot be changed or assigned.
- `self.defections`, `self.cooperations`, and the same of `opponent`.
- `self.match_attributes["length"]` (infinite if hidden) and `self.match_attributes["noise"]`. \
It is the last turn when `len(self.history)` is the length less 1.
- `self._random.random()`, for chance. A deterministic strategy is easier to improve.
- Attributes of its own, set in `__init__` after `super().__init__()`, further methods, and \
Python's standard library, imported inside a method.
It cannot see the opponent's name or class, other matches, files or the network. The class is \
loaded afresh for each match, so a cache in it saves nothing."""
_LOOKALIKES = """\
An opponent can be told from others only by the moves so far, so a rule meant for one also meets \
every other that has played the same up to then. Many opponents react to us: after a changed move \
the rest of a trace may differ, and some never forgive a probe. The random seeds change now and \
then, so a rule fitted to one trace of a random opponent, or of noise, will not last."""


def describe(setup: Setup, self_play: bool, interface: str = _INTERFACE) -> str:
    game = setup.game
    reward, sucker, temptation, punishment = (f"{each:g}" for each in game.payoffs.by_outcome)
    return "\n\n".join(
        [
            "Write a strategy for the Iterated Prisoner's Dilemma. Each turn, both players choose "
            f"to cooperate (C) or defect (D) at once. If both cooperate, each gets {reward}. If "
            f"both defect, each gets {punishment}. Otherwise the defector gets {temptation} and "
            f"the cooperator {sucker}. {_match(game.rules)}",
            _SELF_PLAY if self_play else _objective(game, len(field_of(setup).searched)),
            interface,
            f"All matches together may take {setup.evaluator.timeout:g} s and "
            f"{setup.sandbox.memory_mb} MB.",
            _LOOKALIKES,
            f"Matches are shown as traces, from turn 1. {traces.LEGEND} So the opponent cooperated "
            "on R and T, and defected on S and P. `...` stands for turns left out.",
        ]
    )


_SELF_PLAY = (
    "The score is a Bradley-Terry rating on the Elo scale, from games against the initial programs "
    "and the earlier champions of this search, each a case. A game is won by getting more points "
    "than the other player; a draw is half a win. A case's score is our points per turn minus the "
    "rival's."
)


def _objective(game: GameSettings, opponents: int) -> str:
    library = " of the axelrod library" if game.opponents is None else ""
    text = (
        f"The score is the mean payoff per turn over {opponents} opponents{library}, each a case. "
        "Only our own points count, not whether we win a match. So one more point per turn against "
        f"one opponent adds {1 / opponents:.2g}."
    )
    if game.objective == "robust":
        others = list(game.conditions.values())[1:]
        text += " It is averaged with two more settings."
        text += "".join(f" Setting {at}: {_match(each)}" for at, each in enumerate(others, 2))
    return text


def _match(rules: Rules) -> str:
    if rules.prob_end:
        length = f"After each turn the match ends with probability {rules.prob_end:g}"
        length += f", and at the latest after {rules.turns} turns." if rules.turns else "."
    elif rules.hide_length:
        length = "The players are not told how long a match is."
    else:
        length = f"A match has {rules.turns} turns, and both players know it."
    if not rules.noise:
        return f"{length} There is no noise."
    return (
        f"{length} Noise flips each move with probability {rules.noise:g}; "
        "the histories and the traces hold the moves after noise."
    )
