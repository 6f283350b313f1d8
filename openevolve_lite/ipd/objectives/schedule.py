"""The matches that an objective asks of a candidate on one seed."""

from dataclasses import dataclass

from openevolve_lite.ipd.engine.luck import pair_seeds
from openevolve_lite.ipd.engine.referee import Played, play_field
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.opponents.field import Opponents
from openevolve_lite.ipd.players.player import Player


@dataclass(frozen=True)
class Lineup:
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

    def play(self, candidate: Player) -> Played:
        players = self.opponents.players
        return play_field(candidate, players, self.rules, self.pair_seeds, self.repetitions)


@dataclass(frozen=True)
class Schedule:
    """Everything that a candidate plays on one seed. The first lineup has the configured rules."""

    lineups: tuple[Lineup, ...]
    # Matches against a copy of the candidate, under the first lineup's rules.
    own_matches: int = 0
