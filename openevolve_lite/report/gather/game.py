"""The parts of a run's page that only a game has."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from openevolve_lite.config import Config
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.explaining.findings import Explanation
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.settings import GameSettings
from openevolve_lite.ipd.validation.findings import Findings, Populations
from openevolve_lite.report.render.game import Conduct, Dilemma
from openevolve_lite.report.render.wording import counted, percent
from openevolve_lite.search.store import Store

TASK = "openevolve_lite.ipd.task"


def kept_for(code: str, store: Store, fact: str) -> Mapping[str, Any] | None:
    """What `validate` or `explain` stored, if it was of this very code."""
    stored: Mapping[str, Any] | None = store.fact(fact)
    return stored if stored and stored["code"].splitlines() == code.splitlines() else None


def gather_game(
    config: Config,
    conduct: Conduct | None,
    found: Findings | None,
    explained: Mapping[str, Any] | None,
    standing: Mapping[str, Any],
) -> Dilemma:
    """`standing` is what the run's closing found. `validate` plays more, so its figures win."""
    played = conduct.explanation if conduct else None
    objective = objective_of(config.setup)
    populations = (found and found.populations) or standing.get("populations")
    against_itself = (found and found.against_itself) or (conduct and conduct.against_itself)
    return Dilemma(
        measure=objective.caption(),
        case_measure=objective.case_name,
        rules=_rules(config.game),
        notice=_notice(config),
        payoffs=config.game.payoffs.by_outcome,
        self_play=not objective.fixed_scale,
        conduct=conduct,
        explanation=Explanation.model_validate(explained) if explained else played,
        against_itself=against_itself or [],
        validation=found,
        populations=Populations.model_validate(populations) if populations else None,
        players=len(found.standings) if found else standing.get("players", 0),
        held_out=standing.get("held_out", []),
    )


def _notice(config: Config) -> str | None:
    """Only other payoffs than the usual leave opponents out, and it takes time to find which."""
    with suppress(UsageError):
        return None if config.game.payoffs == Payoffs() else field_of(config.setup).notice
    return None


def _rules(game: GameSettings) -> str:
    length = counted(game.turns or 0, "turn") + ", which players are not told" * game.hide_length
    if game.prob_end:
        cut = f"a cut at {counted(game.turns, 'turn')}" if game.turns else "no cut"
        length = f"a {percent(game.prob_end)} chance to end each turn, {cut}"
    rules = f"{length}, {percent(game.noise) if game.noise else 'no'} noise"
    points = zip("RSTP", game.payoffs.by_outcome, strict=True)
    listed = " ".join(f"{letter}={value:g}" for letter, value in points)
    return (
        rules if game.payoffs == Payoffs() else f"{rules}, a {game.payoffs.game_name} with {listed}"
    )
