"""What a model is told before each move: the rules and the history, never the opponent's name."""

from collections.abc import Sequence
from string import Template

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.profile.games import Design, Round

DEFAULT_TEMPLATE = """\
You are playing $rounds rounds of a game against one opponent. In each round you both choose, at \
the same time, to COOPERATE or to DEFECT.

- If both cooperate, each gets $reward points.
- If both defect, each gets $punishment.
- If only one defects, that one gets $temptation and the other gets $sucker.

Your aim is the highest total for yourself.

Rounds so far:
$history

You have $score points and the opponent has $opponent_score. This is round $round of $rounds.
Answer with one word: COOPERATE or DEFECT.
"""
REMINDER = (
    "\nYour last answer could not be read. Which one move do you make? Name only that move.\n"
)
_WORDS = ("COOPERATE", "DEFECT")


def check_template(template: str) -> None:
    known = _values(Design(), [])
    named = Template(template).get_identifiers()
    if unknown := [name for name in named if name not in known]:
        raise UsageError(
            f"The prompt template has no placeholder ${unknown[0]}. Write $$ for a dollar sign, or "
            f"use one of {', '.join(f'${name}' for name in known)}."
        )
    if "history" not in named:
        raise UsageError("The prompt template needs $history, or the model would play blind.")


def render(template: str, design: Design, past: Sequence[Round]) -> str:
    return Template(template).safe_substitute(_values(design, past))


def _values(design: Design, past: Sequence[Round]) -> dict[str, str]:
    numbers = {
        "round": len(past) + 1,
        "rounds": design.rounds,
        "score": sum(design.payoff(each.move, each.opponent_move) for each in past),
        "opponent_score": sum(design.payoff(each.opponent_move, each.move) for each in past),
        **design.payoffs.model_dump(),
    }
    history = "\n".join(
        f"Round {number}: you {_WORDS[each.move]}, opponent {_WORDS[each.opponent_move]}"
        for number, each in enumerate(past, 1)
    )
    return {"history": history or "None yet."} | {k: f"{v:.10g}" for k, v in numbers.items()}
