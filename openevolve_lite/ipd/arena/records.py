"""Recorded results, read from our database or from autoevolve's matches.json."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.results import Tally

MAX_JSON_BYTES = 64 << 20

_Count = Annotated[int, Field(ge=0, le=10**9)]
_Mean = Annotated[float, Field(allow_inf_nan=False, ge=-1e15, le=1e15)]


@dataclass(frozen=True)
class Records:
    """All that ratings are made from."""

    tallies: list[Tally]
    # Each player's versions, oldest first, under the names that the tallies use.
    versions: dict[str, list[str]]
    # How many different sets of rules the games were played under, where that is known.
    rule_sets: int = 1

    @property
    def names(self) -> list[str]:
        return [name for versions in self.versions.values() for name in versions]

    def find(self, typed: str) -> str:
        """The recorded name. A player's plain name, or its file, means its latest version."""
        known = {name: versions[-1] for name, versions in self.versions.items()}
        known |= {name: name for name in self.names}
        folded = {name.casefold(): version for name, version in known.items()}
        for name in (typed, Path(typed).stem):
            if found := known.get(name) or folded.get(name.casefold()):
                return found
        near = difflib.get_close_matches(typed, known, n=1)
        hint = f"Did you mean {near[0]!r}?" if near else "`leaderboard` lists the names."
        raise UsageError(f"No games are recorded for {typed!r}. {hint}")


class _Match(BaseModel):
    a: str
    b: str
    wins_a: _Count
    wins_b: _Count
    draws: _Count = 0
    mean_a: _Mean | None = None
    mean_b: _Mean | None = None


class _Matches(BaseModel):
    matches: list[_Match]
    versions: dict[str, object] = {}


def read_matches_json(path: Path) -> Records:
    try:
        stored = _Matches.model_validate_json(read_text(path, MAX_JSON_BYTES))
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(
            f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]
        )
        raise UsageError(
            f"{path} is not a matches.json: {place.lstrip('.') or 'the file'}: {fault['msg']}."
        ) from error
    tallies = [Tally(**match.model_dump()) for match in stored.matches]
    names = [*stored.versions, *(name for tally in tallies for name in (tally.a, tally.b))]
    return Records(tallies, {name: [name] for name in names})
