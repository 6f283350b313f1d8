"""An entry from code that is in no file, such as a run's stored winner."""

import dataclasses

from openevolve_lite.disk import scratch
from openevolve_lite.ipd.players.sources import Entry, read_file


def entry_of_code(name: str, code: str, suffix: str = ".py") -> Entry:
    """By way of a file, since each kind of player recognises its own files."""
    with scratch.folder() as folder:
        (path := folder / f"program{suffix}").write_text(code, encoding="utf-8")
        return dataclasses.replace(read_file(path), name=name)
