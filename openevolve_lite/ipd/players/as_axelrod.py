"""An entry as a real `axelrod.Player`, for the user's own matches, tournaments and Moran processes.

A Python file is run in this process, without the sandbox.
"""

import linecache
import math
import sys
import types
from typing import Any, ClassVar

from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.game import MAX_TURNS, Payoffs, Rules
from openevolve_lite.ipd.players.player import Play
from openevolve_lite.ipd.players.python import host, interfaces
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.sandbox import SandboxSettings

axl: Any = quick_import.whole()


def as_axelrod(entry: Entry) -> Any:
    """An instance of the file's own class. A player of any other format gets a wrapper."""
    if entry.kind == host.KIND.name and (strategy := interfaces.player_class(_loaded(entry))):
        return strategy()
    return EntryPlayer(entry)


def _loaded(entry: Entry) -> dict[str, Any]:
    """As a module whose source can be found, since axelrod classifies a player by reading it."""
    code, module = entry.content.decode(), types.ModuleType(f"strategy_{entry.version}")
    file = module.__file__ = f"<{module.__name__}>"
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    if module.__name__ not in sys.modules:
        compiled = compile(code, file, "exec", dont_inherit=True)
        sys.modules[module.__name__] = module
        try:
            exec(compiled, vars(module))
        except BaseException:
            del sys.modules[module.__name__]
            raise
    return vars(sys.modules[module.__name__])


class _Ongoing:
    """A match under way. axelrod compares and copies a player's attributes, and this is neither."""

    play: Play | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Ongoing)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Ongoing, ()


class EntryPlayer(axl.Player):  # type: ignore[misc]
    """Makes the moves of a function, an assembly program or an executable."""

    # Nothing is known about the entry, so these promise nothing.
    classifier: ClassVar[dict[str, object]] = {
        "memory_depth": math.inf,
        "stochastic": True,
        "makes_use_of": {"game", "length"},
        "long_run_time": False,
        "inspects_source": False,
        "manipulates_source": False,
        "manipulates_state": False,
    }

    def __init__(self, entry: Entry) -> None:
        super().__init__()
        self.entry, self.name, self._ongoing = entry, entry.name, _Ongoing()

    def __repr__(self) -> str:
        return str(self.name)

    def strategy(self, opponent: Any) -> Any:
        if play := self._ongoing.play:
            move = play.send(self._outcome(opponent, -1))
        else:
            player = as_player(self.entry, SandboxSettings())
            play = self._ongoing.play = player.play(self._rules(), self._match_seed(), 0)
            past = [self._outcome(opponent, turn) for turn in range(len(self.history))]
            move = [next(play), *map(play.send, past)][-1]
        return axl.Action.D if move else axl.Action.C

    def _outcome(self, opponent: Any, turn: int) -> int:
        own, other = (each.history[turn] == axl.Action.D for each in (self, opponent))
        return int(2 * own + other)

    def _match_seed(self) -> int:
        """A match of axelrod's seeds its players. Outside of one there is no generator yet."""
        return int(getattr(self, "_random", axl.RandomGenerator()).random_seed_int())

    def _rules(self) -> Rules:
        told = self.match_attributes
        reward, punishment, sucker, temptation = told["game"].RPST()
        known = 1 <= told["length"] <= MAX_TURNS
        return Rules(
            turns=int(told["length"]) if known else MAX_TURNS,
            hide_length=not known,
            noise=told["noise"],
            payoffs=Payoffs(
                reward=reward, sucker=sucker, temptation=temptation, punishment=punishment
            ),
        )
