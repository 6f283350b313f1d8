"""The game as a model is told it. This part of a prompt is the same for a whole run."""

from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.settings import Setup

_GENERAL = """\
Write general, short code: the winner must also do well against strangers, written by other \
people. Opponents can be told apart only by their moves. Decisions that rest on what an opponent \
has shown in this match, such as how it answers us and what has paid, carry over. Exact openings \
and patterns copied from a trace do not, least of all from a random opponent's."""

_CHEAP = """\
Aim at far less, since every variant is scored many times: a move should take at most 30 \
microseconds on average, or about 300 simple operations. Update what you know in place of \
computing it anew, and do costly work only now and then."""


def describe(setup: Setup, interface: str) -> str:
    game = setup.game
    reward, sucker, temptation, punishment = (f"{each:g}" for each in game.payoffs.by_outcome)
    return "\n\n".join(
        [
            f"Write a strategy for the iterated {game.payoffs.game_name}. Each turn, both players "
            f"choose to cooperate (C) or defect (D) at once. If both cooperate, each gets {reward}."
            f" If both defect, each gets {punishment}. Otherwise the defector gets {temptation} "
            f"and the cooperator {sucker}. {_match(game.rules)} {objective_of(setup).goal()}",
            _GENERAL,
            f"{interface} All matches together may take {setup.evaluator.timeout:g} s. {_CHEAP}",
            f"A trace shows a match. {traces.LEGEND} `...` stands for turns left out."
            + f" {traces.NOISE_LEGEND}" * bool(game.noise),
        ]
    )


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
