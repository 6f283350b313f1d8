"""Reads a checkpoint folder of OpenEvolve's, as the seeds of a new run."""

import itertools
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.programs import blocks
from openevolve_lite.search import store
from openevolve_lite.search.evaluating import results
from openevolve_lite.search.initial import InitialProgram
from openevolve_lite.search.settings import DatabaseSettings

# A program's file also holds the prompts that made it.
MAX_FILE_BYTES = 16 << 20

_Model = TypeVar("_Model", bound=BaseModel)
_MARKER = re.compile(r"EVOLVE.BLOCK.[a-z]+", re.IGNORECASE)


class _Metadata(BaseModel):
    islands: list[list[str]]
    best_program_id: str | None = None
    last_iteration: int = 0


class _Program(BaseModel):
    id: str
    code: str
    metrics: dict[str, Any] | None = None


def read(
    folder: Path, settings: DatabaseSettings, notice: Callable[[str], None]
) -> list[InitialProgram]:
    """Its best program, then each island's best in turn, until the population is full."""
    if not (folder / "metadata.json").is_file():
        raise UsageError(f"{folder} is no OpenEvolve checkpoint. {_what_to_do(folder)}")
    metadata = _parsed(folder / "metadata.json", _Metadata)
    programs = [_parsed(path, _Program) for path in sorted(folder.glob("programs/*.json"))]
    if not programs:
        raise UsageError(f"{folder / 'programs'} holds no program. Give another checkpoint.")
    programs.sort(key=lambda each: (each.id != metadata.best_program_id, -_score(each, settings)))

    homes = {each: at for at, members in enumerate(metadata.islands) for each in members}
    count = min(settings.num_islands, settings.population_size)
    islands: dict[int, dict[str, InitialProgram]] = {}
    for program in programs:
        place, code = homes.get(program.id, 0) % count, _usable(program.code)
        seed = InitialProgram(f"checkpoint {results.plain(program.id)[:8]}", code, place)
        islands.setdefault(place, {}).setdefault(code, seed)
    turns = itertools.zip_longest(*(each.values() for each in islands.values()))
    seeds = [seed for turn in turns for seed in turn if seed][: settings.population_size]
    notice(
        f"Going on from OpenEvolve's iteration {metadata.last_iteration:,} with {len(seeds):,} of "
        f"its {len(programs):,} programs. They are scored again, and iterations count from here."
    )
    return seeds


def _what_to_do(folder: Path) -> str:
    if (folder / store.FILE).exists():
        return "It is a run of ours: `resume` carries it on."
    inside = [*folder.glob("checkpoint_*/"), *folder.glob("checkpoints/checkpoint_*/")]
    if inside:
        return f"The latest in it is {max(inside, key=lambda each: (len(each.name), each.name))}."
    return "Give a folder that holds metadata.json and programs/."


def _parsed(path: Path, model: type[_Model]) -> _Model:
    advice = "Mend it in a copy of the folder, or give an earlier checkpoint."
    try:
        return model.model_validate(json.loads(read_text(path, MAX_FILE_BYTES)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise UsageError(f"{path} is damaged at {place}: {first['msg']}. {advice}") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}. {advice}") from error


def _score(program: _Program, settings: DatabaseSettings) -> float:
    try:
        result = results.normalise(program.metrics or {})
        return results.fitness(result, settings.feature_dimensions)
    except CandidateError:
        return -math.inf


def _usable(code: str) -> str:
    """OpenEvolve lets a model drop a marker. Then the rest go too, and the whole file evolves."""
    code = code.encode(errors="replace").decode().replace("\r\n", "\n")
    try:
        blocks.Source.parse(code)
    except UsageError:
        for marker in reversed(list(blocks.markers(code))):
            line = code[marker.start : marker.end]
            # Code may stand before the marker, so its line stays.
            code = code[: marker.start] + _MARKER.sub("", line) + code[marker.end :]
    return code
