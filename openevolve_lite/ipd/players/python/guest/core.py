"""The guest's main loops, in a warm process that holds only the core of axelrod."""

import builtins
import json
import os
import sys
import warnings
from typing import Any, NoReturn

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.axelrod_adapter import objects, quick_import
from openevolve_lite.ipd.players.python import interfaces
from openevolve_lite.ipd.players.python.guest import containment, program, wire
from openevolve_lite.ipd.players.python.guest.instances import Instances
from openevolve_lite.ipd.players.python.guest.randomness import Randomness
from openevolve_lite.sandbox import Channel, report_failure

# With the seeds set, nothing in these differs from one process to the next.
_REPEATABLE_MODULES = """
    __future__ axelrod bisect cmath collections copy dataclasses decimal enum fractions functools
    heapq itertools math numpy operator random re statistics string typing zlib
"""
_UNREPEATABLE_BUILTINS = {"id", "open"}

_randomness = Randomness()
warnings.simplefilter("ignore")


def _restart(how: str) -> NoReturn:
    """End at once, since the strategy could catch an exception."""
    report_failure(CandidateError(how, "start again"))
    os._exit(0)


quick_import.on_miss(lambda: _restart(wire.NEEDS_LIBRARY))
containment.is_within_bounds(program.parse("x.y"))  # Fills a cache before the forks.


def serve_lockstep(channel: Channel) -> None:
    """Many matches of a contained program. On any fault the host plays them one by one."""
    request = json.loads(channel.receive())
    tree = program.parse(request["code"])
    if not containment.is_within_bounds(tree):
        _restart(wire.NEEDS_OWN_PROCESS)
    instances = Instances(
        tree, request["terms"], request["seeds"], request["own_modules"], _restart
    )
    instances.begin([bytes(map(int, past)) for past in request["pasts"]])
    while True:
        channel.send(bytes(instances.moves))
        instances.advance(channel.receive())


class _WatchedBuiltins(dict[str, Any]):
    """The real builtins, with a note of whether the program has used one that may not repeat."""

    def __init__(self) -> None:
        names = vars(builtins).keys() - _UNREPEATABLE_BUILTINS
        super().__init__({name: vars(builtins)[name] for name in names}, __import__=self._import)
        self.looked_outside = False

    def _import(self, name: str, *args: Any, **kwargs: Any) -> object:
        self.looked_outside |= name.partition(".")[0] not in _REPEATABLE_MODULES.split()
        return __import__(name, *args, **kwargs)

    def __missing__(self, name: str) -> object:
        found = vars(builtins)[name]
        self.looked_outside = True
        return found


def serve_match(channel: Channel) -> None:
    """One match by the plainest path: a fresh module, and axelrod's own histories.

    Asked to watch a past, it plays that through alone, answers with a note on each move, and
    waits for another.
    """
    while True:
        _play(json.loads(channel.receive()), channel)


def _play(request: dict[str, Any], channel: Channel) -> None:
    _randomness.seed(request["seed"])
    names, turn, wanted = _WatchedBuiltins(), None, "Action.C or Action.D"
    watch = None if request["watch"] is None else program.ReturnWatch()
    is_function = False
    try:
        loaded, turn = program.Loader(program.parse(request["code"])).load(names), 1
        if request["contest"]:
            wanted = "its move and its memory"
            play = interfaces.play_contest_function(loaded.names["strategy"])
        else:
            is_function = not loaded.player
            wanted = "True (cooperate) or False" if is_function else wanted
            terms, seed = request["terms"], request["seed"]
            play = loaded.start(terms, seed, _randomness.note_use, objects.play_plainly)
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
            flags = wire.DREW_CHANCE * _randomness.used + wire.LOOKED_OUTSIDE * names.looked_outside
            channel.send(bytes([move + flags]))
            turn += 1
            move = play.send(channel.receive()[0])
    except CandidateError:
        raise
    except Exception as error:  # noqa: BLE001 - whatever the strategy raises is its failure
        channel.reserve.close()
        failure = program.explain(error, turn, wanted, watch.line if watch else None)
        if is_function and turn == 1:
            raise CandidateError(wire.MAY_BE_CONTEST, str(failure)) from None
        raise failure from None
