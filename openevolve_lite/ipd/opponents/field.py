"""The opponents that a config asks for, and which of them are held out of the search."""

import functools
from collections import Counter
from dataclasses import dataclass

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.engine import Opponents as Opponents
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.ipd.settings import GameSettings, Opponent, OpponentFile, OpponentSource, Setup
from openevolve_lite.seeding import derive_seed


@dataclass(frozen=True)
class Field(Opponents):
    """All of a config's opponents."""

    # The names of those that the search never meets.
    held_out: frozenset[str]

    @property
    def searched(self) -> tuple[Player, ...]:
        return self.part(held_out=False).players

    def part(self, *, held_out: bool) -> Opponents:
        return self._parts[held_out]

    @functools.cached_property
    def _parts(self) -> list[Opponents]:
        is_held = [name in self.held_out for name in self.names]
        return [
            self.at(at for at, it in enumerate(is_held) if it == held) for held in (False, True)
        ]


@functools.lru_cache(maxsize=8)
def field_of(setup: Setup) -> Field:
    game = setup.game
    if game.opponents is None:
        listed: list[tuple[Player, float]] = [(each, 1.0) for each in library.short_run_time()]
    else:
        listed = [_weighted_player(each, setup) for each in game.opponents]
    for source in game.extra_opponents:
        player, weight = _weighted_player(source, setup)
        # This is how one of the default opponents gets a weight without all being listed.
        if weight != 1 and (player, 1) in listed:
            listed[listed.index((player, 1))] = (player, weight)
        else:
            listed.append((player, weight))
    present = {player.name for player, _ in listed}
    excluded = {
        name if name in present else library.find(name).name for name in game.excluded_opponents
    }
    kept = [(player, weight) for player, weight in listed if player.name not in excluded]
    if not kept:
        raise UsageError("game.excluded_opponents leaves no opponent.")
    players, weights = zip(*kept, strict=True)
    names = Counter(each.name for each in players)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"The field has two opponents named {twice[0]!r}. Drop or rename one.")
    library.require_defined(players, game.rules)
    return Field(players, weights, _held_out(list(names), game))


def _weighted_player(source: OpponentSource, setup: Setup) -> tuple[Player, float]:
    if isinstance(source, OpponentFile):
        return as_player(source.entry, setup.sandbox, setup.evaluator.timeout), source.weight
    if isinstance(source, Opponent):
        return library.with_arguments(source.name, source.args), source.weight
    return library.find(source), 1.0


def _held_out(names: list[str], game: GameSettings) -> frozenset[str]:
    """One slice of the shuffled names. With a holdout of 1/K, the K folds cover the field once.

    The order depends on the names and `holdout_seed` alone, so runs with different random seeds
    hold out the same opponents.
    """
    seed = [game.holdout_seed] if game.holdout_seed else []
    shuffled = sorted(names, key=lambda name: derive_seed("holdout", name, *seed))
    start, end = (round((game.holdout_fold + at) * game.holdout * len(names)) for at in (0, 1))
    # At least one opponent is left to search on.
    return frozenset(shuffled[start:end][: len(names) - 1])
