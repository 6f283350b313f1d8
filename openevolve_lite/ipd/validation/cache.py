"""Results that depend on no candidate, so that each is computed only once.

Those for the default game ship with the package, in `shipped.json`, which
`python benchmarks/shipped.py` writes. Any other is kept in the user's cache folder. Both are found
by the same key, so a shipped result is never used for a game that it was not computed for.
"""

import contextlib
import fcntl
import functools
import hashlib
import io
import json
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from openevolve_lite.ipd.settings import GameSettings

# Raise this when the same key comes to stand for another result.
VERSION = 3
SHIPPED = Path(__file__).with_name("shipped.json")


@dataclass(frozen=True)
class Recipe:
    """How to compute an array, and everything that it depends on."""

    kind: str
    # Plain JSON values.
    inputs: dict[str, Any]
    shape: tuple[int, ...]
    compute: Callable[[], NDArray[Any]]

    @property
    def key(self) -> dict[str, Any]:
        axelrod = metadata.version("axelrod")
        return {"kind": self.kind, "version": VERSION, "axelrod": axelrod, **self.inputs}

    def shipped(self) -> NDArray[Any] | None:
        key = self.key
        return next((np.array(each["result"]) for each in _shipped() if each["key"] == key), None)

    def result(self) -> NDArray[Any]:
        if (found := self.shipped()) is not None:
            return found
        text = json.dumps([metadata.version("openevolve-lite"), self.key])
        digest = hashlib.sha256(text.encode()).hexdigest()[:32]
        path = user_cache_path("openevolve-lite") / f"{self.kind}-{VERSION}-{digest}.z"
        with _locked(path):
            found = _load(path)
            if found is None or found.shape != self.shape:
                found = self.compute()
                _save(path, found)
        return found


def field_key(game: GameSettings) -> dict[str, Any]:
    """Stands for the whole field among the inputs. It holds the content of opponents' files."""
    lists = {"opponents", "extra_opponents", "excluded_opponents"}
    return game.model_dump(mode="json", include=lists)


@functools.cache
def _shipped() -> list[dict[str, Any]]:
    return list(json.loads(SHIPPED.read_text("utf-8")))


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Wait for any process that is computing the same result, as two hooks of a closing may."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(path.with_suffix(".lock").open("a")), fcntl.LOCK_EX)
        yield


def _load(path: Path) -> NDArray[Any] | None:
    """None if it is missing or damaged, which zlib's checksum shows."""
    try:
        array: NDArray[Any] = np.load(io.BytesIO(zlib.decompress(path.read_bytes())))
    except (OSError, ValueError, zlib.error):
        return None
    return array


def _save(path: Path, array: NDArray[Any]) -> None:
    data = io.BytesIO()
    np.save(data, array)
    # Without a cache the results are the same, only slower the next time.
    with contextlib.suppress(OSError):
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(zlib.compress(data.getvalue()))
        Path(draft.name).replace(path)
