"""The opponents that a config asks for."""

import functools
from collections import Counter
from dataclasses import dataclass

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.ipd.settings import OpponentFile, Setup
from openevolve_lite.seeding import derive_seed


@dataclass(frozen=True)
class Field:
    players: tuple[Player, ...]
    held_out: frozenset[str]

    @property
    def searched(self) -> tuple[Player, ...]:
        return tuple(player for player in self.players if player.name not in self.held_out)


@functools.lru_cache(maxsize=8)
def field_of(setup: Setup) -> Field:
    game = setup.game

    def player(source: str | OpponentFile) -> Player:
        if isinstance(source, str):
            return library.find(source)
        return as_player(source.entry, setup.sandbox, setup.evaluator.timeout)

    listed = library.short_run_time() if game.opponents is None else map(player, game.opponents)
    excluded = {library.find(name).name for name in game.excluded_opponents}
    everyone = [*listed, *map(player, game.extra_opponents)]
    players = tuple(each for each in everyone if each.name not in excluded)
    if not players:
        raise UsageError("game.excluded_opponents leaves no opponent.")
    names = Counter(each.name for each in players)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"The field has two opponents named {twice[0]!r}. Drop or rename one.")
    # By name alone, so that every run and every validation holds out the same opponents.
    shuffled = sorted(names, key=lambda name: derive_seed("holdout", name))
    count = min(round(game.holdout * len(players)), len(players) - 1)
    return Field(players, frozenset(shuffled[:count]))
