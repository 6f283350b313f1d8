"""A run's SQLite file, which is the whole truth about it. docs/how-to/runs.md has the format.

All SQL of a run is in this folder: `files` opens the file, `reading` and `writing` use it.
"""

from openevolve_lite.search.store.files import (
    FILE,
    copied,
    creating,
    has_begun,
    is_running,
    locked,
    opened,
)
from openevolve_lite.search.store.rows import CallRow, Charge, StepRow
from openevolve_lite.search.store.writing import Store

__all__ = [
    "FILE",
    "CallRow",
    "Charge",
    "StepRow",
    "Store",
    "copied",
    "creating",
    "has_begun",
    "is_running",
    "locked",
    "opened",
]
