"""What tells one tournament from another."""

from typing import NamedTuple

from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.standings import PairResults, Place, Ruling, judge, standings
from openevolve_lite.section import Section


class Version(NamedTuple):
    """A player, with a digest of its file."""

    name: str
    digest: str


class Lineup(Section):
    """Who was entered in a tournament, and on what terms."""

    conditions: Conditions
    seed: int
    versions: tuple[Version, ...]
    # The name and the fault of each file that could not be read.
    unreadable: tuple[tuple[str, str], ...] = ()
    self_play: bool = False

    @property
    def identity(self) -> str:
        """The same for a tournament that is resumed, whatever its time limits."""
        return repr((self.conditions.schedule, self.seed, self.self_play, sorted(self.versions)))

    def ruling(self, results: PairResults) -> Ruling:
        return judge((version.name for version in self.versions), results, self.self_play)

    def places(self, results: PairResults) -> list[Place]:
        unreadable = [Place(name, disqualified=why) for name, why in self.unreadable]
        return standings(self.ruling(results), results, self.conditions) + unreadable
