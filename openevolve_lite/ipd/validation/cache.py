"""Results that depend on no candidate, kept between commands in the user's cache folder."""

import contextlib
import hashlib
import io
import tempfile
import zlib
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from openevolve_lite.ipd.settings import GameSettings

# Raise this when the same key comes to stand for another result.
VERSION = 2


def remembered(
    kind: str, key: object, shape: tuple[int, ...], compute: Callable[[], NDArray[Any]]
) -> NDArray[Any]:
    """What `compute` gives, or gave for this key. The key's `repr` must name all of its inputs."""
    versions = [metadata.version(name) for name in ("axelrod", "openevolve-lite")]
    digest = hashlib.sha256(repr((versions, key)).encode()).hexdigest()[:32]
    path = user_cache_path("openevolve-lite") / f"{kind}-{VERSION}-{digest}.z"
    found = _load(path)
    if found is None or found.shape != shape:
        found = compute()
        _save(path, found)
    return found


def field_key(game: GameSettings) -> str:
    """Stands for the whole field in a key. It holds the content of opponents' files."""
    return game.model_dump_json(include={"opponents", "extra_opponents", "excluded_opponents"})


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
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(zlib.compress(data.getvalue()))
        Path(draft.name).replace(path)
