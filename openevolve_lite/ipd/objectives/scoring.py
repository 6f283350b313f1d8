"""Plays the matches that an objective asks for, and gives the result as the search receives it."""

from statistics import fmean

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import Played, play, traces
from openevolve_lite.ipd.objectives import fitness, moran
from openevolve_lite.ipd.objectives.objective import GENERATED, Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.programs.folding import fold

WORST_MATCHES = 8


def play_all(player: Player, objective: Objective, seed: int) -> dict[str, Played]:
    """Raises CandidateError if the player fails, as do the two functions below."""
    return {name: play(player, matches) for name, matches in objective.matches(seed).items()}


def bare_score(player: Player, objective: Objective, seed: int) -> float:
    """The score alone, without the cost of traces and artifacts."""
    own = objective.own_payoff(player, seed)
    return fmean(objective.mark(it, own).score for it in play_all(player, objective, seed).values())


def score(
    player: Player, setup: Setup, seed: int, sets: dict[str, Played] | None = None
) -> EvaluationResult:
    """The full result. Its rates and its behaviour are those of the first set of matches.

    `sets` is what `play_all` gives, if the caller has that already.
    """
    objective = objective_of(setup)
    sets, own = sets or play_all(player, objective, seed), objective.own_payoff(player, seed)
    marks = {name: objective.mark(played, own) for name, played in sets.items()}
    first = next(iter(sets.values()))
    outcomes, counts = first.by_opponent(first.outcomes), first.by_opponent(first.counts)
    result = EvaluationResult(
        metrics={"combined_score": fmean(each.score for each in marks.values())},
        artifacts=dict(fitness.summary(outcomes, counts, setup.game.payoffs)),
        behaviour=np.rint(255 * fitness.shares(counts)).astype(np.uint8).tobytes(),
    )
    for name, played in sets.items():
        names, ending = played.matches.opponents.names, "" if played is first else f" [{name}]"
        cases = dict(zip(names, marks[name].cases.tolist(), strict=True))
        texts = dict(zip(names, traces.encode(played), strict=True))
        worst = sorted(names, key=cases.__getitem__)[:WORST_MATCHES]
        result.artifacts[f"worst_matches{ending}"] = "\n".join(
            f"{'' if name == GENERATED else f'{each} '}({cases[each]:.2f}): {fold(texts[each])}"
            for each in worst
        )
        result.artifacts.setdefault("opponent_scores", cases)
        if len(sets) > 1:
            result.metrics[f"score_{name.replace(' ', '_')}"] = marks[name].score
        if name != GENERATED:
            result.cases |= {each + ending: it for each, it in cases.items()}
            result.traces |= {each + ending: it for each, it in texts.items()}
    if objective.plays_itself:
        alone = moran.play_itself(player, setup.game.rules, seed, 1)
        result.artifacts["against_itself"] = fold(traces.letters(alone, 0))
    result.artifacts["Stochastic"] = any(each.stochastic for each in sets.values())
    objective.annotate(result, first)
    return result
