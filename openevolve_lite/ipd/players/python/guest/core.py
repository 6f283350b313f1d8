"""The guest's main loops, in a warm process that holds only the core of axelrod."""

import builtins
import gc
import json
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.axelrod_adapter import history, objects, quick_import
from openevolve_lite.ipd.players.python.guest import chance, program, set_order, wire
from openevolve_lite.ipd.players.python.guest.instances import Instances
from openevolve_lite.sandbox import Channel

# With the seeds set, nothing in these differs from one process to the next.
_REPEATABLE_MODULES = """
    __future__ abc axelrod bisect cmath collections copy dataclasses decimal enum fractions
    functools heapq itertools math numpy operator random re statistics string typing zlib
""".split()  # noqa: SIM905

warnings.simplefilter("ignore")
history.quicken_players()
quick_import.on_miss(lambda: program.leave(wire.NEEDS_LIBRARY))


def serve_lockstep(channel: Channel) -> None:
    """Many matches of a contained program. On any fault the host plays them one by one."""
    # The collector would run one match's `finally` during another's move.
    gc.disable()
    request = json.loads(channel.receive())
    instances = Instances(request["code"], request["terms"], request["seeds"], request["contest"])
    try:
        moves = instances.moves()
    except Exception as error:  # noqa: BLE001 - whatever the strategy raises is its failure
        raise CandidateError(wire.MAY_HAVE_OTHER_FORM, type(error).__name__) from None
    while True:
        channel.send(moves + (b"\1" if instances.drew_chance else b"\0"))
        moves = instances.moves(channel.receive())


class _Outside:
    """The real builtins, and whether the program has used one that may not repeat."""

    def __init__(self) -> None:
        self.was_seen = False
        watched = {name: self._watched(vars(builtins)[name]) for name in ("id", "open")}
        self.builtins = vars(builtins) | set_order.BUILTINS | watched | {"__import__": self._import}

    def _import(self, name: str, *args: Any, **kwargs: Any) -> object:
        self.was_seen |= name.partition(".")[0] not in _REPEATABLE_MODULES
        return __import__(name, *args, **kwargs)

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*args: Any, **kwargs: Any) -> Any:
            self.was_seen = True
            return function(*args, **kwargs)

        return staticmethod(watched)


def serve_match(channel: Channel) -> None:
    """One match by the plainest path: a fresh module, and axelrod's own histories.

    Asked to watch a past, it plays that through alone, answers with a note on each move, and
    waits for another.
    """
    while True:
        _play(json.loads(channel.receive()), channel)


def _play(request: dict[str, Any], channel: Channel) -> None:
    luck = chance.current = chance.Chance(*request["seeds"])
    np.random.mtrand.seed((luck.seed + 3) % 2**32)  # SciPy draws from this one directly.
    outside, turn, wanted = _Outside(), None, "Action.C or Action.D"
    watch = None if request["watch"] is None else program.ReturnWatch()
    is_function = False
    try:
        loaded, turn = program.Loader(request["code"], outside.builtins).load(), 1
        if is_function := not loaded.player:
            wanted = (
                "its move and its memory" if request["contest"] else "True (cooperate) or False"
            )
        play = loaded.start(request["terms"], request["contest"], objects.play_plainly)
        move = next(play)
        if watch:
            notes = [(int(move), watch.line, loaded.history_limit)]
            for outcome in request["watch"]:
                turn += 1
                notes.append((int(play.send(outcome)), watch.line, loaded.history_limit))
            sys.setprofile(None)
            channel.send(json.dumps(notes).encode())
            return
        while True:
            flags = wire.DREW_CHANCE * luck.used + wire.LOOKED_OUTSIDE * outside.was_seen
            channel.send(bytes([move, flags]))
            turn += 1
            move = play.send(channel.receive()[0])
    except CandidateError:
        raise
    except Exception as error:  # noqa: BLE001 - whatever the strategy raises is its failure
        channel.reserve.close()
        failure = program.explain(error, turn, wanted, watch.line if watch else None)
        if is_function and turn == 1:
            raise CandidateError(wire.MAY_HAVE_OTHER_FORM, str(failure)) from None
        raise failure from None
