"""The players that a winner is set beside: the field's best, and the library's on the unseen."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.settings import GameSettings, Setup
from openevolve_lite.ipd.validation import cache, race, unseen

# The library's best in the usual games, which saves those a race. The key is the opponents, the
# objective and the noise. `python benchmarks/unseen.py --library` finds them, by playing everyone.
KNOWN_FINALISTS: dict[tuple[str, str, float], tuple[str, ...]] = {}


def fields_best(setup: Setup, judge: Objective, seeds: Sequence[int]) -> dict[str, list[float]]:
    """The name of the field's best player, with the scores that `judge` gives it on the seeds."""
    field, game = field_of(setup), setup.game
    whole = objective_of(setup.model_copy(update={"game": _without_holdout(game)}))
    key = cache.field_key(game)
    known = _known("field", whole) if key == cache.field_key(GameSettings()) else []
    return _best(known or _raced(field.players, whole, key), judge, seeds)


def librarys_best_on_unseen(setup: Setup) -> dict[str, list[float]]:
    """The name of the library strategy with the best unseen score, and that score by seed."""
    judge = unseen.objective(setup)
    # Longer matches would rank them much the same, at many times the cost.
    rules, usual = setup.game.rules, Rules()
    if min(rules.turns or np.inf, 1 / (rules.prob_end or 1e-9)) > (usual.turns or 0):
        shorter = {"turns": usual.turns, "prob_end": rules.prob_end}
        setup = setup.model_copy(update={"game": setup.game.model_copy(update=shorter)})
    heats = unseen.objective(setup)
    players = _known("unseen", heats) or _raced(
        [each for each in library.short_run_time() if library.is_defined(each, rules)],
        heats,
        "unseen",
    )
    return _best(players, judge, unseen.SEEDS)


def _without_holdout(game: GameSettings) -> GameSettings:
    return game.model_copy(update={"holdout": 0, "holdout_fold": 0})


def _known(opponents: str, objective: Objective) -> list[Player]:
    game = objective.setup.game
    if game.rules != Rules(noise=game.noise) or game.population != GameSettings().population:
        return []
    names = KNOWN_FINALISTS.get((opponents, type(objective).__name__, game.noise), ())
    return [library.find(name) for name in names]


def _raced(players: Sequence[Player], objective: Objective, opponents: str) -> list[Player]:
    game = objective.setup.game
    places = cache.remembered(
        "finalists",
        (opponents, type(objective), game.rules, game.population, generated.VERSION),
        (min(len(players), race.FINALISTS),),
        lambda: np.array(race.finalists(players, objective)),
    )
    return [players[at] for at in places]


def _best(
    players: Sequence[Player], judge: Objective, seeds: Sequence[int]
) -> dict[str, list[float]]:
    scores = {}
    for player in players:
        # A file of the field may fail as a candidate, where it also meets itself.
        with suppress(CandidateError):
            scores[player.name] = [scoring.bare_score(player, judge, seed) for seed in seeds]
    return dict(sorted(scores.items(), key=lambda each: -sum(each[1]))[:1])
