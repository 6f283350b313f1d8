"""The field against itself, as `axelrod.Tournament` would play it with a newcomer in first place.

These results do not depend on the newcomer, so they are kept in the user's cache folder.
"""

import contextlib
import hashlib
import io
import math
import tempfile
import zlib
from collections.abc import Callable, Iterable
from importlib import metadata
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from openevolve_lite.errors import CandidateError, WorkError
from openevolve_lite.ipd.engine.luck import draw_luck, pair_seeds
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import MIRRORED, Rules
from openevolve_lite.ipd.objectives import fitness
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.settings import Setup

CACHE_VERSION = 1

# Like the built-in `map`, perhaps on many processes.
Map = Callable[[Callable[[int], Counts], Iterable[int]], Iterable[Counts]]


class RoundRobin:
    """Picklable, so that workers can play its rows."""

    def __init__(self, setup: Setup, size: int, rules: Rules, seed: int, repetitions: int) -> None:
        self.setup, self.size, self.rules = setup, size, rules
        self.seed, self.repetitions = seed, repetitions

    def seeds(self, place: int) -> list[int]:
        """For the player at `place` against each later one. The newcomer's place is -1."""
        # axelrod's edges run through the upper triangle by rows, self-play included.
        start = sum(range(self.size - place + 1, self.size + 2))
        return pair_seeds(self.seed, start + self.size - place)[start + 1 :]

    def row(self, place: int) -> Counts:
        first, *later = field_of(self.setup).players[place:]
        counts = np.zeros((len(later), self.repetitions, 4), np.int32)
        for second, seed, row in zip(later, self.seeds(place), counts, strict=True):
            played: dict[object, list[int]] = {}
            stochastic = (first.stochastic, second.stochastic)
            for at, luck in enumerate(draw_luck(self.rules, seed, stochastic, self.repetitions)):
                if luck not in played or not (first.repeatable and second.repeatable):
                    try:
                        outcomes = play_match(first, second, self.rules, luck)
                    except CandidateError as error:
                        pair = f"{first.name} against {second.name}"
                        raise WorkError(f"In the field, {pair} failed: {error}") from error
                    played[luck] = [outcomes.count(outcome) for outcome in range(4)]
                row[at] = played[luck]
        return counts

    def scores(self, map_rows: Map = map) -> Scores:
        """Score per turn by player, opponent and repetition; zero against oneself."""
        path = self._cache_file()
        counts = _load(path)
        if counts is None or counts.shape != (math.comb(self.size, 2), self.repetitions, 4):
            counts = np.concatenate(list(map_rows(self.row, range(self.size))))
            _save(path, counts)
        scores = np.zeros((self.size, self.size, self.repetitions))
        first, second = np.triu_indices(self.size, 1)
        scores[first, second] = fitness.per_turn(counts, self.rules.payoffs)
        scores[second, first] = fitness.per_turn(counts[..., MIRRORED], self.rules.payoffs)
        return scores

    def _cache_file(self) -> Path:
        field = self.setup.game.model_dump_json(
            include={"opponents", "extra_opponents", "excluded_opponents"}
        )
        versions = [metadata.version(name) for name in ("axelrod", "openevolve-lite")]
        key = repr((versions, field, self.rules.model_dump_json(), self.seed, self.repetitions))
        name = f"round-robin-{CACHE_VERSION}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.z"
        return user_cache_path("openevolve-lite") / name


def _load(path: Path) -> Counts | None:
    """None if it is missing or damaged, which zlib's checksum shows."""
    try:
        counts: Counts = np.load(io.BytesIO(zlib.decompress(path.read_bytes())))
    except (OSError, ValueError, zlib.error):
        return None
    return counts


def _save(path: Path, counts: Counts) -> None:
    data = io.BytesIO()
    np.save(data, counts)
    # Without a cache the results are the same, only slower the next time.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(zlib.compress(data.getvalue()))
        Path(draft.name).replace(path)
