"""The parts of a run's page that only a game has."""

import re
import tempfile
from pathlib import Path
from typing import Any

from openevolve_lite import sandbox
from openevolve_lite.config import Config
from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.players.sources import as_player, read_file
from openevolve_lite.ipd.profile import LABELS, Plan, profile_player
from openevolve_lite.ipd.settings import GameSettings
from openevolve_lite.report.render.run import Game, Placing, Profile, Trait, Validation
from openevolve_lite.report.render.wording import counted, percent

SECONDS_PER_GAME = 5

_MATCHES = re.compile(f"[{traces.LETTERS}\n]+")
_MEANINGS = {
    "cooperation": "Moves that cooperate",
    "niceness": "Never the first to defect",
    "retaliation": "Defects after the opponent did",
    "forgiveness": "Cooperates after amends",
    "exploitability": "Duped by All Defect or Detective",
    "consistency": "Same moves in repeated games",
    "lag_one_agreement": "Copies the opponent's last move",
    "payoff": "Points per round",
}


def is_game(result: EvaluationResult) -> bool:
    """Every config has a `game` section, so only the evaluator's results can tell."""
    played = result.traces.values()
    return bool(played) and all(_MATCHES.fullmatch(str(trace)) for trace in played)


def gather_game(code: str, suffix: str, config: Config, validated: dict[str, Any] | None) -> Game:
    return Game(
        rules=_rules(config.game),
        holdout=config.game.holdout,
        self_play=bool(config.search.hall_of_fame),
        profile=_profile(code, suffix, config),
        validation=_validation(validated, code) if validated else None,
    )


def _rules(game: GameSettings) -> str:
    length = counted(game.turns or 0, "turn")
    if game.prob_end:
        length = f"a {percent(game.prob_end)} chance to end each turn"
    noise = f"{percent(game.noise)} noise" if game.noise else "no noise"
    robust = ", averaged with noise and an unknown length" if game.objective == "robust" else ""
    return f"{length}, {noise}{robust}"


def _profile(code: str, suffix: str, config: Config) -> Profile:
    plan = Plan(payoffs=config.game.payoffs)
    # The run may be someone else's, so its config is not allowed to loosen the sandbox.
    confined = sandbox.SandboxSettings(strict=config.sandbox.strict)
    try:
        sandbox.check(confined)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "winner").with_suffix(suffix)
            path.write_text(code, encoding="utf-8")
            player = as_player(read_file(path), confined, SECONDS_PER_GAME)
        estimates = profile_player(player, plan)
    except (CandidateError, UsageError, WorkError) as error:
        return Profile(plan.games, plan.rounds, [], str(error))
    points = plan.payoffs.by_outcome
    traits = [
        Trait(
            name=LABELS[name],
            meaning=_MEANINGS[name],
            bounds=(min(points), max(points)) if name == "payoff" else None,
            **vars(each),
        )
        for name, each in estimates.items()
    ]
    return Profile(plan.games, plan.rounds, traits)


def _validation(stored: dict[str, Any], code: str) -> Validation:
    def placing(name: str, found: dict[str, Any], rival: dict[str, Any]) -> Placing:
        return Placing(name, found["rank"], found["score"], rival["name"], rival["score"])

    standings = stored["standings"]
    return Validation(
        current=stored["code"].splitlines() == code.splitlines(),
        players=len(standings),
        repetitions=stored["repetitions"],
        configured=placing("as configured", stored, standings[stored["rank"] == 1]),
        others=[placing(each["name"], each, each["rival"]) for each in stored["conditions"]],
        failures=stored["failures"],
    )
