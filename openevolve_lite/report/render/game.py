"""The parts of a run's page that only a game has."""

from dataclasses import dataclass

from openevolve_lite.ipd.explaining.findings import Explanation
from openevolve_lite.ipd.profile import Estimate
from openevolve_lite.ipd.validation.findings import AgainstItself, Findings, Populations


@dataclass(frozen=True)
class Fingerprints:
    """Ashlock fingerprints: points per turn against Tit For Tat with moves replaced at random."""

    turns: int
    repetitions: int
    # By program: a row for each chance of a defection, a column for each chance of a cooperation.
    grids: dict[str, list[list[float]]]


@dataclass(frozen=True)
class Reading:
    """A stored match, as it was played again."""

    # In the letters of `engine.traces`, with their marks for noise.
    trace: str
    # By turn, the line of the program that made its move, or 0. Empty if it made other moves.
    lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Conduct:
    """What the winner did in the matches that were played for the page."""

    games: int
    turns: int
    # The behaviour profile, by metric.
    traits: dict[str, Estimate]
    fingerprints: Fingerprints | None
    against_itself: list[AgainstItself]
    # By case. A program that is slow, or cannot be watched, lacks some or all.
    readings: dict[str, Reading]
    # None if the run has one stored.
    explanation: Explanation | None
    # By the part of the page that is missing for it, how the program failed.
    errors: dict[str, str]


@dataclass(frozen=True)
class Dilemma:
    # What the run's score measures, what an opponent's score does, and the rules, in words.
    measure: str
    case_measure: str
    rules: str
    # What a reader must know of the field, such as who is left out of it.
    notice: str | None
    # R, S, T and P.
    payoffs: tuple[float, float, float, float]
    # Then a score is a rating against the run's own champions, and there is no field.
    self_play: bool
    # None if the page was written without playing.
    conduct: Conduct | None
    explanation: Explanation | None
    against_itself: list[AgainstItself]
    # None unless this very code was validated.
    validation: Findings | None
    populations: Populations | None
    # How many strategies a rank is among: the field and the winner.
    players: int
    # The names of the field's opponents that the search never met.
    held_out: list[str]
