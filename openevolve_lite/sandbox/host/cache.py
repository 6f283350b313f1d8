"""The package's cache, which no child may write, whatever it is granted.

Compiled code is kept there as pickles, which unconfined processes load and run.
"""

from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from openevolve_lite.sandbox.system import paths


def cache_folder() -> Path:
    return user_cache_path("openevolve-lite").absolute()


def left_out(grants: Sequence[Path]) -> list[Path]:
    """The grants for writing, less the cache.

    The folders above it take no new entries either, or a child could put its own in their place.
    """
    if not grants:
        return []
    real = cache_folder().resolve()
    outside = [each for each in grants if not each.is_relative_to(real)]
    return paths.without(outside, {real, *_links_on_the_way(cache_folder())})


def _links_on_the_way(path: Path) -> set[Path]:
    links: set[Path] = set()
    waiting = [path]
    while waiting:
        path = waiting.pop()
        for step in filter(Path.is_symlink, (path, *path.parents)):
            if (link := step.parent.resolve() / step.name) not in links:
                links.add(link)
                waiting.append(link.parent / link.readlink())
    return links
