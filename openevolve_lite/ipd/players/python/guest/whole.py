"""The guest for strategies that use the rest of axelrod. It is slower to start and to fork."""

from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.players.python.guest.core import serve_match

__all__ = ["serve_match"]

quick_import.whole()
