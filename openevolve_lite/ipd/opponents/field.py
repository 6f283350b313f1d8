"""The opponents that a config asks for, and which of them are held out of the search."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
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
    # The names of default opponents that are missing, as their formulas fail under these payoffs.
    undefined: tuple[str, ...]

    @property
    def notice(self) -> str | None:
        """What a user must be told of the field, if anything."""
        if not self.undefined:
            return None
        return (
            f"axelrod does not define {len(self.undefined)} of the default opponents for these "
            f"payoffs, so they are left out: {'; '.join(self.undefined)}."
        )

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
    game, rules = setup.game, setup.game.rules
    usual = library.short_run_time() if game.opponents is None else []
    listed: list[tuple[Player, float]] = [(it, 1) for it in usual if library.is_defined(it, rules)]
    listed += _weighted_players(game.opponents or (), setup)
    for player, weight in _weighted_players(game.extra_opponents, setup):
        # This is how one of the default opponents gets a weight without all being listed.
        if weight != 1 and (player, 1) in listed:
            listed[listed.index((player, 1))] = (player, weight)
        else:
            listed.append((player, weight))
    present = {player.name for player, _ in listed}
    excluded = {*game.excluded_opponents} | {
        each.name
        for name in game.excluded_opponents
        if name not in present
        for each in _named(name)
    }
    kept = [(player, weight) for player, weight in listed if player.name not in excluded]
    if not kept:
        raise UsageError("game.excluded_opponents leaves no opponent.")
    players, weights = zip(*kept, strict=True)
    names = Counter(each.name for each in players)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"The field has two opponents named {twice[0]!r}. Drop or rename one.")
    library.require_defined(players, rules)
    undefined = tuple(it.name for it in usual if it.name not in present and it.name not in excluded)
    return Field(players, weights, _held_out(list(names), game), undefined)


def _weighted_players(
    sources: Iterable[OpponentSource], setup: Setup
) -> Iterator[tuple[Player, float]]:
    for source in sources:
        given = Opponent(name=source) if isinstance(source, str) else source
        if isinstance(given, OpponentFile):
            yield as_player(given.entry, setup.sandbox, setup.evaluator.timeout), given.weight
        elif given.args:
            yield library.with_arguments(given.name, given.args), given.weight
        else:
            yield from ((each, given.weight) for each in _named(given.name))


def _named(name: str) -> list[library.LibraryPlayer]:
    return library.named_set(name) or [library.find(name)]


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
