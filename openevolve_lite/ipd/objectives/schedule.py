"""The matches that an objective asks of a candidate on one seed."""

from collections.abc import Sequence
from dataclasses import dataclass

from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.engine.referee import Played, play_field
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.field import Opponents
from openevolve_lite.ipd.players.player import Player


@dataclass(frozen=True)
class OpponentLineup:
    """Matches against some opponents under one set of rules."""

    # Tells the lineups of a schedule apart, in metrics and in the names of cases.
    name: str
    opponents: Opponents
    rules: Rules
    seed: int
    repetitions: int
    # Whether each seed has other opponents. These are no cases, as none is met twice.
    drawn: bool = False

    @property
    def pair_seeds(self) -> list[int]:
        return pair_seeds(self.seed, len(self.opponents))

    def play(
        self, candidate: Player, places: Sequence[int] | None = None, *, plain: bool = False
    ) -> Played:
        """Play all opponents, or those at `places`, with the luck that each has among all.

        With `plain`, each match has a fresh program and no shortcut is taken.
        """
        players, seeds = self.opponents.players, self.pair_seeds
        if places is not None:
            players, seeds = self.opponents.at(places).players, [seeds[at] for at in places]
        return self._play(candidate, players, seeds, plain)

    def _play(
        self, candidate: Player, players: Sequence[Player], seeds: Sequence[int], plain: bool
    ) -> Played:
        return play_field(candidate, players, self.rules, seeds, self.repetitions, plain)


@dataclass(frozen=True)
class Schedule:
    """Everything that a candidate plays on one seed. The first lineup has the configured rules."""

    lineups: tuple[OpponentLineup, ...]
    # Matches against a copy of the candidate, under the first lineup's rules.
    own_matches: int = 0
