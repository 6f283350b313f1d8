"""Plays the matches that an objective asks for, and gives the result as the search receives it."""

from typing import NamedTuple

import numpy as np

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.folding import fold
from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.objectives.rivals import play_rivals
from openevolve_lite.ipd.objectives.schedule import Schedule
from openevolve_lite.ipd.players.player import Moves, Player
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_seed

WORST_MATCHES = 8


class Scorecard(NamedTuple):
    """How the matches of a schedule went, turn by turn."""

    # For each lineup: by opponent, repetition and turn.
    outcomes: list[Moves]
    # Against a copy of the candidate, if the schedule asks for that: by match and turn.
    own: Moves | None
    # False only if the candidate is known to have drawn no random number.
    stochastic: bool

    def counted(self) -> tuple[list[Counts], Counts | None]:
        """The last two arguments of `Objective.mark`."""
        own = None if self.own is None else fitness.count_outcomes(self.own)
        return [fitness.count_outcomes(each) for each in self.outcomes], own


def score(
    candidate: Player, setup: Setup, seed: int, _known: object = None, *, plain: bool = False
) -> EvaluationResult:
    """The full result under the config's objective. Raises CandidateError if the program fails."""
    objective = objective_of(setup)
    schedule = objective.schedule(seed)
    return result_of(objective, schedule, play(candidate, schedule, plain=plain))


def bare_score(candidate: Player, objective: Objective, seed: int) -> float:
    """The score alone, without the cost of traces and artifacts."""
    schedule = objective.schedule(seed)
    return float(objective.mark(schedule, *play(candidate, schedule).counted()).score)


def play(candidate: Player, schedule: Schedule, *, plain: bool = False) -> Scorecard:
    """With `plain`, each match has a fresh program and no shortcut is taken."""
    played = [lineup.play(candidate, plain=plain) for lineup in schedule.lineups]
    first, own = schedule.lineups[0], None
    if schedule.own_matches:
        own = play_itself(candidate, first.rules, first.seed, schedule.own_matches, plain=plain)
    return Scorecard(
        [each.outcomes for each in played], own, any(each.stochastic for each in played)
    )


def play_itself(
    candidate: Player, rules: Rules, seed: int, matches: int, *, plain: bool = False
) -> Moves:
    """The outcomes, by match and turn, of a candidate against a second copy of itself."""
    seeds = pair_seeds(derive_seed("itself", seed), 1)
    outcomes: Moves = play_rivals(candidate, [candidate], rules, seeds, matches, plain)[0]
    return outcomes


def result_of(objective: Objective, schedule: Schedule, card: Scorecard) -> EvaluationResult:
    """The rates among the artifacts, and the behaviour, are those of the first lineup."""
    counts, own = card.counted()
    marks = objective.mark(schedule, counts, own)
    result = EvaluationResult(
        metrics={"combined_score": float(marks.score)},
        artifacts=dict(fitness.summary(card.outcomes[0], counts[0], objective.setup.game.payoffs)),
        behaviour=np.rint(255 * fitness.shares(counts[0])).astype(np.uint8).tobytes(),
    )
    for at, lineup in enumerate(schedule.lineups):
        names, ending = lineup.opponents.names, f" [{lineup.name}]" if at else ""
        cases = dict(zip(names, marks.cases[at].tolist(), strict=True))
        played = dict(zip(names, traces.encode(card.outcomes[at]), strict=True))
        worst = sorted(names, key=cases.__getitem__)[:WORST_MATCHES]
        result.artifacts[f"worst_matches{ending}"] = "\n".join(
            f"{name} ({cases[name]:.2f}): {fold(played[name])}" for name in worst
        )
        result.artifacts.setdefault("opponent_scores", cases)
        if len(schedule.lineups) > 1:
            result.metrics[f"score_{lineup.name.replace(' ', '_')}"] = float(marks.parts[at])
        if not lineup.drawn:
            result.cases |= {name + ending: each for name, each in cases.items()}
            result.traces |= {name + ending: each for name, each in played.items()}
    if card.own is not None:
        result.artifacts["against_itself"] = fold(traces.encode(card.own[None, :1])[0])
    result.artifacts["Stochastic"] = card.stochastic
    objective.annotate(result, schedule, counts)
    return result
