"""What the API's functions give back. Every table is a list of flat rows, as pandas takes them."""

import dataclasses
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.results import Tally
from openevolve_lite.ipd.arena.standings import Place
from openevolve_lite.ipd.explaining.findings import Circumstance, Explanation, Part
from openevolve_lite.ipd.players.from_code import entry_of_code
from openevolve_lite.ipd.validation.findings import Check, Findings
from openevolve_lite.report.render.comparison import CurvePoint, GroupRow, RunRow
from openevolve_lite.search import store

log = logging.getLogger("openevolve_lite")


def _frame(rows: Sequence[Any]) -> Any:
    """A pandas DataFrame. axelrod brings pandas, which is slow to import."""
    import pandas  # type: ignore[import-untyped,unused-ignore]

    return pandas.DataFrame(rows)


def _player(name: str, code: str, suffix: str) -> Any:
    from openevolve_lite.ipd.players.as_axelrod import as_axelrod

    log.warning("%s's code runs in your process: outside the sandbox, with your rights.", name)
    return as_axelrod(entry_of_code(name, code, suffix))


@dataclass(frozen=True)
class ProgressUpdate:
    """What a `progress` callback is told. For a run, `done` and `total` count iterations."""

    done: int
    total: int
    # The rest is known only for a run.
    best_score: float | None = None
    failures: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class FrontRow:
    """The best program that is no longer than this one."""

    lines: int
    characters: int
    score: float
    code: str = field(repr=False)


@dataclass(frozen=True)
class EvolutionResult:
    """A run as it stood when it was read."""

    best_code: str = field(repr=False)
    # In the search, which selection inflates.
    best_score: float
    metrics: dict[str, Any]
    iterations: int
    # The number of failed steps, by kind.
    failures: dict[str, int]
    output_dir: Path
    # The winner's closing scores. None until the run has closed, or if it has no such score.
    fresh_score: float | None = None
    unseen_score: float | None = None
    held_out_score: float | None = None
    tokens: int = 0
    cost: float | None = None
    # The shortest first. Empty until the run has closed.
    front: list[FrontRow] = field(default_factory=list, repr=False, compare=False)
    # The ending of the programs' files.
    suffix: str = field(default=".py", repr=False)

    def steps(self) -> Iterator[dict[str, Any]]:
        """Every step that the run has now, as `export` prints them."""
        with store.opened(self.output_dir) as database:
            yield from database.export()

    def to_frame(self) -> Any:
        """The steps, as a pandas DataFrame."""
        return _frame(list(self.steps()))

    def player(self) -> Any:
        """The winner as an `axelrod.Player`. Its code runs in your process, without the sandbox."""
        return _player(self.output_dir.name, self.best_code, self.suffix)


@dataclass(frozen=True)
class Evaluation:
    """One program's result. If it failed, `score` is None and `error` says why."""

    score: float | None
    error: str | None
    metrics: dict[str, Any]
    artifacts: dict[str, Any] = field(repr=False)
    # The score on each case, which in the game is an opponent.
    cases: dict[str, float] = field(default_factory=dict, repr=False)
    # True for a Python object, which played in your process rather than in the sandbox.
    unconfined: bool = False
    # In the game, by opponent: each side's payoff per turn, and its share of cooperation.
    opponents: dict[str, dict[str, float]] = field(default_factory=dict, repr=False)

    def to_frame(self) -> Any:
        """A row for each case, as a pandas DataFrame."""
        rows = [
            {"case": case, "score": score, **self.opponents.get(case, {})}
            for case, score in self.cases.items()
        ]
        return _frame(rows) if rows else _frame(rows).reindex(columns=["case", "score"])


@dataclass(frozen=True)
class StandingRow:
    rank: int
    name: str
    score: float


@dataclass(frozen=True)
class ValidationResult:
    """A strategy's place in a round robin with the field."""

    name: str
    rank: int
    score: float
    unseen_score: float | None
    invader_rank: int | None
    resister_rank: int | None
    # Its payoff per turn against a copy of itself, by the level of noise.
    against_itself: dict[float, float]
    # Whether it is easily exploited, and whether it is fragile.
    checks: list[Check]
    standings: list[StandingRow] = field(repr=False)
    # All that `validate --json` prints.
    details: dict[str, Any] = field(repr=False)

    @classmethod
    def of(cls, found: Findings) -> "ValidationResult":
        populations = found.populations
        return cls(
            name=found.name,
            rank=found.rank,
            score=found.score,
            unseen_score=found.unseen.score if found.unseen else None,
            invader_rank=populations.invader.rank if populations else None,
            resister_rank=populations.resister.rank if populations else None,
            against_itself={each.noise: each.score for each in found.against_itself},
            checks=found.checks,
            standings=[
                StandingRow(rank, each.name, each.score)
                for rank, each in enumerate(found.standings, 1)
            ],
            details=found.model_dump(),
        )

    def to_frame(self) -> Any:
        """The standings, as a pandas DataFrame."""
        return _frame(self.standings)


class ExplanationResult(Explanation):
    """All that `explain --json` prints."""

    def to_frame(self, table: Literal["parts", "conditions", "best_response"] = "parts") -> Any:
        """A pandas DataFrame, with a row for each part, each condition or each turn."""
        if table == "best_response":
            best = self.best_response
            turns = enumerate(zip(best.moves, best.replies, strict=True) if best else (), 1)
            rows = [{"turn": at, "move": move, "reply": reply} for at, (move, reply) in turns]
            return _frame(rows).reindex(columns=["turn", "move", "reply"])
        if table not in ("parts", "conditions"):
            raise UsageError(f"There is no table {table}. Give parts, conditions or best_response.")
        columns = Part.model_fields if table == "parts" else Circumstance.model_fields
        return _frame(self.model_dump()[table]).reindex(columns=list(columns))


@dataclass(frozen=True)
class GameRow:
    """One game of a match. A forfeit holds its reason."""

    game: int
    turns: int
    points_a: float
    points_b: float
    forfeit_a: str | None
    forfeit_b: str | None


@dataclass(frozen=True)
class TurnRow:
    """One turn. A move is C or D as it was played, so after any flip by noise."""

    turn: int
    move_a: str
    move_b: str
    points_a: float
    points_b: float
    flipped_a: bool
    flipped_b: bool


@dataclass(frozen=True)
class MatchResult:
    """The means are points per game."""

    a: str
    b: str
    wins_a: int
    wins_b: int
    draws: int
    mean_a: float
    mean_b: float
    seed: int
    noise: float
    games: list[GameRow] = field(repr=False)
    # The first game.
    trace: list[TurnRow] = field(repr=False)

    def to_frame(self) -> Any:
        """The games, as a pandas DataFrame."""
        return _frame(self.games)


@dataclass(frozen=True)
class TournamentResult:
    # The best first, and the disqualified last.
    standings: list[Place]
    pairs: list[Tally] = field(repr=False)
    seed: int

    def to_frame(self) -> Any:
        """The standings, as a pandas DataFrame."""
        return _frame(self.standings)


@dataclass(frozen=True)
class BookResult:
    """A core with an opening book. Scores are payoffs per turn, on seeds that it never saw."""

    code: str = field(repr=False)
    # The lines of play in the book.
    lines: int
    score: float
    core_score: float
    unseen_score: float
    core_unseen_score: float
    identity_known: float
    # If so, the same seed may give another book.
    out_of_time: bool

    def to_frame(self) -> Any:
        """One row with the figures, as a pandas DataFrame."""
        return _frame([dataclasses.asdict(self)]).drop(columns="code")

    def player(self) -> Any:
        """An `axelrod.Player`. Its code runs in your process, without the sandbox."""
        return _player("The book", self.code, ".py")


@dataclass(frozen=True)
class ComparisonResult:
    groups: list[GroupRow]
    runs: list[RunRow] = field(repr=False)
    curves: list[CurvePoint] = field(repr=False)
    warnings: list[str]

    def to_frame(self) -> Any:
        """A row for each run, as a pandas DataFrame."""
        return _frame(self.runs)
