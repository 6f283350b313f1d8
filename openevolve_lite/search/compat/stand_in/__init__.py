"""This folder joins the import path where OpenEvolve is not installed."""

from importlib.util import find_spec
from pathlib import Path

FOLDER = Path(__file__).parent


def installed() -> Path | None:
    """The real package's folder. A bare folder of that name, such as a clone, does not count."""
    spec = find_spec("openevolve")
    found = Path(spec.origin).parent if spec and spec.origin else None
    return found if found and found.parent != FOLDER else None
