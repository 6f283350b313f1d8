"""The front of score against size: the programs that no shorter one matches."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple, Protocol, TypeVar

from openevolve_lite.disk import outputs
from openevolve_lite.programs.size import size_of
from openevolve_lite.search.selection.programs import TIE
from openevolve_lite.search.store import Store
from openevolve_lite.search.summary import FrontEntry

FOLDER = "front"
# Each is scored on every fresh seed at the closing.
MAX_SHORTLIST = 8


class Sized(Protocol):
    @property
    def lines(self) -> int: ...
    @property
    def score(self) -> float: ...


class _Point(NamedTuple):
    program: int
    lines: int
    score: float


_Sized = TypeVar("_Sized", bound=Sized)


def staircase(points: Iterable[_Sized]) -> list[_Sized]:
    """Those that score more than every shorter one, the shortest first. Ties go to the earlier."""
    kept: list[_Sized] = []
    for point in sorted(points, key=lambda each: (each.lines, -each.score)):
        if not kept or point.score > kept[-1].score + TIE:
            kept.append(point)
    return kept


def entry(program: int, code: str, suffix: str, score: float) -> FrontEntry:
    return FrontEntry(program=program, code=code, score=score, **size_of(code, suffix)._asdict())


def shortlist(store: Store) -> list[FrontEntry]:
    """The front as far as the search can tell. A score here may rest on one lucky trial."""
    scores, suffix = store.scores(), store.fact("evaluator")["suffix"]
    luck = _luck(scores.values())
    points = staircase(
        _Point(program, lines, fmean(score - luck[at] for at, score in scores[program].items()))
        for program, lines in store.sizes().items()
        if program in scores
    )
    while len(points) > MAX_SHORTLIST:
        del points[min(range(1, len(points) - 1), key=lambda at: _worth(*points[at - 1 : at + 2]))]
    return staircase(entry(p.program, store.code(p.program), suffix, p.score) for p in points)


def named(front: Sequence[FrontEntry], suffix: str) -> list[FrontEntry]:
    return [
        each.model_copy(update={"file": f"{FOLDER}/lines_{each.lines:03}{suffix}"})
        for each in front
    ]


def write(front: Sequence[FrontEntry], run: Path, expendable: outputs.Expendable) -> None:
    """Replace the files of an earlier closing."""
    files = {run / each.file: each.code for each in front}
    for earlier in set((run / FOLDER).glob("lines_*")).difference(files):
        outputs.discard(earlier, expendable)
    for path, code in files.items():
        outputs.save(path, code, expendable)


def _luck(programs: Iterable[Mapping[int, float]]) -> dict[int, float]:
    """How much more each trial gives than the newest, by the programs that played neighbours."""
    rises: dict[int, list[float]] = defaultdict(list)
    newest = 0
    for scores in programs:
        newest = max(newest, *scores)
        for earlier, later in itertools.pairwise(scores):
            if later == earlier + 1:
                rises[earlier].append(scores[later] - scores[earlier])
    luck = {newest: 0.0}
    for trial in reversed(range(newest)):
        luck[trial] = luck[trial + 1] - median(rises[trial] or [0])
    return luck


def _worth(shorter: _Point, point: _Point, longer: _Point) -> float:
    """The area under the staircase that is lost without the point."""
    return (point.score - shorter.score) * math.log(longer.lines / point.lines)
