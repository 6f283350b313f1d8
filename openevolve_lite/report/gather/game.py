"""The parts of a run's page that only a game has."""

import re
from collections.abc import Mapping
from typing import Any

from openevolve_lite.config import Config
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.settings import GameSettings
from openevolve_lite.report.render.game import Conduct, Dilemma, Placing, Ranks
from openevolve_lite.report.render.wording import counted, percent

_MATCHES = re.compile(f"[{traces.LETTERS}\n]+")


def is_game(result: EvaluationResult) -> bool:
    """Every config has a `game` section, so only the evaluator's results can tell."""
    played = result.traces.values()
    return bool(played) and all(_MATCHES.fullmatch(str(trace)) for trace in played)


def gather_game(
    code: str,
    config: Config,
    conduct: Conduct | None,
    validated: Mapping[str, Any] | None,
    standing: Mapping[str, Any],
) -> Dilemma:
    """`validated` is what `validate` stored, and `standing` the ranks that the closing found."""
    objective = objective_of(config.setup)
    ranks = _ranks(validated, code) if validated else None
    in_populations = _in_populations(standing, standing.get("players", 0))
    if validated and ranks and ranks.current:
        in_populations = _in_populations(validated, ranks.configured.players) or in_populations
    return Dilemma(
        measure=objective.caption(),
        case_measure=objective.case_name,
        rules=_rules(config.game),
        payoffs=config.game.payoffs.by_outcome,
        self_play=not objective.fixed_scale,
        conduct=conduct,
        ranks=ranks,
        population=config.game.population,
        in_populations=in_populations,
    )


def _rules(game: GameSettings) -> str:
    length = counted(game.turns or 0, "turn")
    if game.prob_end:
        length = f"a {percent(game.prob_end)} chance to end each turn"
    return f"{length}, {percent(game.noise) if game.noise else 'no'} noise"


def _placing(found: Mapping[str, Any], players: int) -> Placing:
    rival = found["rival"]
    return Placing(
        found["name"], found["rank"], players, found["score"], rival["name"], rival["score"]
    )


def _in_populations(stored: Mapping[str, Any], players: int) -> list[Placing]:
    found = stored.get("populations") or {}
    roles = [role for role in ("invader", "resister") if role in found]
    return [_placing({**found[role], "name": role}, players) for role in roles]


def _ranks(stored: Mapping[str, Any], code: str) -> Ranks:
    standings = stored["standings"]
    configured = {**stored, "name": "as configured", "rival": standings[stored["rank"] == 1]}
    return Ranks(
        current=stored["code"].splitlines() == code.splitlines(),
        repetitions=stored["repetitions"],
        configured=_placing(configured, len(standings)),
        others=[_placing(each, len(standings)) for each in stored["conditions"]],
        failures=stored["failures"],
    )
