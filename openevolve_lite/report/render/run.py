"""All that a run's page shows."""

import shlex
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from scipy.special import stdtrit

from openevolve_lite.report.render.game import Dilemma
from openevolve_lite.report.render.makers import (
    Account,
    Attempt,
    Failures,
    Invention,
    Lineage,
    Spending,
)
from openevolve_lite.search.summary import FreshScore, FrontEntry, Replay

Role = Literal["winner", "earlier winner", "baseline", "initial"]
# `waiting` is for a run that `ask` and `tell` drive, between two of those commands.
Stage = Literal["going", "waiting", "stopped", "finished"]


class Score(FreshScore):
    role: Role
    # On seeds that the search never saw, rather than on those it selected with.
    fresh: bool = True
    seeds: int = 0

    @property
    def margin(self) -> float | None:
        """Half the 95% interval."""
        freedom = (len(self.scores) or self.seeds) - 1
        return self.standard_error and float(stdtrit(freedom, 0.975)) * self.standard_error


@dataclass(frozen=True)
class Scoreboard:
    """The winner and those that it is measured against, on one set of opponents."""

    winner: Score
    rivals: list[Score]
    # Where the best known player, whose role is "baseline", was taken from.
    source: Literal["field", "library"] = "field"

    def best(self, *roles: Role) -> Score | None:
        scored = [each for each in self.rivals if each.role in roles and each.mean is not None]
        return max(scored, key=lambda each: each.mean or 0, default=None)


@dataclass(frozen=True)
class CaseRow:
    # In the evaluator's order.
    place: int
    name: str
    score: float
    # Over the winner's initial program, on seeds that both played, and its standard error.
    gain: float | None
    gain_error: float | None
    # Whether the score depends on the seed.
    random: bool
    # In a game, a letter a turn: R, S, T or P.
    trace: str


@dataclass(frozen=True)
class CaseTable:
    # Worst first.
    rows: list[CaseRow]
    fresh: bool
    seeds: int
    shared_seeds: int


@dataclass(frozen=True)
class Winner:
    step: int
    code: str
    lines: int
    # Whether the run's closing work, simplifying and scoring afresh, is of this very step.
    final: bool
    # The fresh score if it has one, and else the search's.
    score: Score
    search_score: Score
    fresh_score: Score | None
    rivals: list[Score]
    # Against opponents that the search never met, by name: "unseen" and "held_out".
    strangers: dict[str, Scoreboard]
    replay: Replay | None
    # Shortest first, and with the winner.
    front: list[FrontEntry]
    lineage: Lineage
    inventions: list[Invention]
    cases: CaseTable
    metrics: dict[str, str]
    artifacts: dict[str, str]
    # None for a task that is no game.
    game: Dilemma | None

    @property
    def title(self) -> str:
        return "Winner" if self.final else "Best so far"

    @property
    def scoreboard(self) -> Scoreboard:
        return Scoreboard(self.score, self.rivals)

    @property
    def simplified(self) -> bool:
        return self.code != self.lineage.ancestors[-1].code


@dataclass(frozen=True)
class Resident:
    """A program that an island keeps, on the archive's two axes."""

    step: int
    score: float
    x: float
    y: float


@dataclass(frozen=True)
class ArchiveMap:
    # False if the run has no axes of its own, and these are stand-ins.
    configured: bool
    axes: tuple[str, str]
    bins: tuple[int, int]
    residents: list[Resident]


@dataclass(frozen=True)
class RunPage:
    folder: Path
    written: datetime
    stage: Stage
    # For a served page, the seconds between its updates.
    refresh: int | None
    steps: int
    iterations: int
    max_iterations: int
    evaluations: int
    sandboxed: bool
    # What the sandbox said that it could not do, on any machine that took part.
    sandbox_gaps: list[str]
    # None until a program has been scored.
    winner: Winner | None
    # For each island, its leader's score by iteration.
    islands: dict[int, list[tuple[int, float]]]
    archive: ArchiveMap
    accounts: list[Account]
    other_replies: list[Attempt]
    failures: Failures
    settings: dict[str, str]

    @property
    def bills(self) -> list[Spending]:
        return [each.bill for each in self.accounts if each.bill]

    @property
    def had_replies(self) -> bool:
        return any(each.maker.replies for each in self.accounts)

    @property
    def drafts(self) -> int:
        return sum(each.drafts for each in self.accounts)

    def command(self, name: str, *options: str) -> str:
        """A command on this run that can be pasted into a shell in any folder."""
        return shlex.join(["openevolve-lite", name, str(self.folder), *options])
