"""Scores a core with its book, on seeds that the planning never saw."""

import itertools
from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.book.following import behind, player_of
from openevolve_lite.ipd.engine import FREE, Matches, play
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.opponents.generated.machines import memory_one
from openevolve_lite.ipd.players.compiled import CompiledPlayer
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.ipd.validation import unseen
from openevolve_lite.seeding import derive_seed

FRESH_SEEDS = 10
# With identity known, so many matches choose how to play an opponent, and as many score that.
_MATCHES = 3


class Appraisal(NamedTuple):
    """One player's mean payoff per turn."""

    # Against the field, by fresh seed.
    scores: list[float]
    unseen: float


def appraise(core: Entry, setup: Setup, seed: int, book: Collection[bytes]) -> Appraisal:
    player, seeds = player_of(core, setup), range(FRESH_SEEDS)
    return Appraisal(
        _scores(player, book, MeanPayoff(setup), [derive_seed(seed, "fresh", at) for at in seeds]),
        fmean(_scores(player, book, unseen.objective(setup), unseen.SEEDS)),
    )


def _scores(
    core: Player, book: Collection[bytes], judge: Objective, seeds: Sequence[int]
) -> list[float]:
    sets = (matches for seed in seeds for matches in judge.matches(seed).values())
    return [judge.mark(play(core, behind(book, matches)), 0).score for matches in sets]


def pays(book: Appraisal, core: Appraisal) -> bool:
    """Whether the book gains more than twice the standard error of that gain."""
    gains = np.subtract(book.scores, core.scores)
    return bool(gains.mean() > 2 * gains.std(ddof=1) / len(gains) ** 0.5 + 1e-12)


def identity_known(core: Entry, setup: Setup, seed: int, responses: dict[str, bytes]) -> float:
    """The score of a player who is told its opponent's name. A better one may exist.

    It picks among the core, the memory-one strategies, and the moves that `responses` has by name.
    """
    field, rules = MeanPayoff(setup).opponents, setup.game.rules
    matches = Matches.of(field, rules, derive_seed(seed, "identity"), 2 * _MATCHES)
    moves = np.full(matches.luck.flips.shape, FREE, np.uint8)
    for match, own in enumerate(moves):
        response = responses.get(matches.opponent(match).name, b"")[: len(own)]
        own[: len(response)] = list(response)
    tables = [CompiledPlayer("", memory_one(it)) for it in itertools.product((0, 1), repeat=4)]
    ways = [play(each, matches) for each in (player_of(core, setup), *tables)]
    ways.append(play(tables[0], matches.steered(moves)))
    payoffs = np.array([each.by_opponent(each.payoffs) for each in ways])
    best = payoffs[..., :_MATCHES].mean(-1).argmax(0)
    scored = payoffs[best, np.arange(len(field)), _MATCHES:].mean(-1)
    return float(np.average(scored, weights=field.weights))
