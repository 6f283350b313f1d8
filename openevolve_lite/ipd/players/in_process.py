"""An `axelrod.Player` class or object of the caller's own, as a player. It runs unconfined."""

import functools
import inspect
import pickle
from dataclasses import dataclass
from typing import Any

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.entry import Entry, Kind
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.workers.pickling import pickled_whole


@dataclass(frozen=True)
class ObjectPlayer:
    name: str
    pickled: bytes

    stochastic = True
    # Nothing is known about what it reads.
    repeatable = False

    @functools.cached_property
    def _original(self) -> Any:
        return pickle.loads(self.pickled)

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        # Imported this late because it loads axelrod, which most commands do without.
        from openevolve_lite.ipd.axelrod_adapter import objects

        try:
            player = self._original.clone()
            objects.prepare(player, objects.match_attributes(*rules.terms), seed)
            yield from objects.play_plainly(player)
        except objects.NotAMoveError as error:
            reason = f"strategy must return Action.C or Action.D, not {error.args[0]!r}"
            raise CandidateError("bad_move", reason) from error
        except Exception as error:
            raise CandidateError("exception", f"{type(error).__name__}: {error}") from error


def is_axelrod_player(given: object) -> bool:
    return issubclass(given if isinstance(given, type) else type(given), quick_import.core().Player)


def entry_of(given: Any) -> Entry:
    """From a Player class or an instance."""
    try:
        player = given() if isinstance(given, type) else given
    except Exception as error:
        raise UsageError(f"Cannot make a {given.__name__}: {error}. Pass an instance.") from error
    home = inspect.getmodule(type(player))
    is_library = home and home.__name__.partition(".")[0] == "axelrod"
    # A class that sets no name would have its parent's, and share it with its siblings.
    is_named = is_library or "name" in vars(player) or "name" in vars(type(player))
    name = str(player) if is_named else str(player).replace(player.name, type(player).__name__, 1)
    content = pickled_whole(player, None if is_library else home, f"The player {name}")
    return Entry(name, KIND.name, content)


KIND = Kind(
    "object",
    "an axelrod.Player class or instance",
    lambda entry, _: ObjectPlayer(entry.name, entry.content),
)
