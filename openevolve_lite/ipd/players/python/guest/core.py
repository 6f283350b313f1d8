"""The guest's main loop, in a warm process that holds only the core of axelrod."""

import json
import operator
import warnings
from collections.abc import Callable
from typing import NoReturn

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.axelrod_adapter import quick_import
from openevolve_lite.ipd.axelrod_adapter.history import NotAMoveError
from openevolve_lite.ipd.players.player import ENDED
from openevolve_lite.ipd.players.python.guest import wire
from openevolve_lite.ipd.players.python.guest.program import Program, explain_exception, replay
from openevolve_lite.ipd.players.python.guest.randomness import Randomness
from openevolve_lite.sandbox import Channel

_randomness = Randomness()
_misses: list[str] = []


def _miss() -> NoReturn:
    # Also noted, because the strategy may catch the exception.
    _misses.append(wire.NEEDS_LIBRARY)
    raise ImportError("the rest of axelrod is not loaded")


quick_import.on_miss(_miss)
warnings.simplefilter("ignore")


class _Instances:
    """A live copy of the strategy for each history that the host follows."""

    def __init__(self, program: Program, pasts: list[bytes]) -> None:
        self._program = program
        self._openings = pasts
        self._turns: list[bytes] = [b""] * len(pasts[0])
        self._tell: list[Callable[[int], int]] = []
        self._ended = 0
        self.moves: list[int] = []

    def begin(self) -> None:
        for past in self._openings:
            self._add(past)

    def advance(self, message: bytes) -> None:
        branches, outcomes = wire.unpack_turn(message)
        pasts = [self.past(source) for source in branches]
        self._turns.append(outcomes)
        if outcomes.count(ENDED) != self._ended:
            self._ended = outcomes.count(ENDED)
            self._tell = [
                bool if outcome == ENDED else tell
                for tell, outcome in zip(self._tell, outcomes, strict=False)
            ]
        # Extending a list keeps what came before a failure, which shows whose failure it was.
        self.moves = []
        self.moves.extend(map(operator.call, self._tell, outcomes))
        for past, outcome in zip(pasts, outcomes[len(self._tell) :], strict=True):
            self._openings.append(past + bytes([outcome]))
            self._add(self._openings[-1])

    def past(self, index: int) -> bytes:
        opening = self._openings[index]
        return opening + bytes([turn[index] for turn in self._turns[len(opening) :]])

    def _add(self, past: bytes) -> None:
        if past.endswith(bytes([ENDED])):
            self._tell.append(bool)
            self.moves.append(0)
        else:
            play = self._program.start()
            self._tell.append(play.send)
            self.moves.append(replay(play, past))


def serve(channel: Channel) -> None:
    request = json.loads(channel.receive())
    _randomness.seed(request["seed"])
    instances = None
    try:
        program = Program(request["code"], request["terms"], _randomness)
        instances = _Instances(program, [bytes(map(int, past)) for past in request["pasts"]])
        instances.begin()
        while not _misses and not (request["shared"] and _randomness.used):
            channel.send(bytes(instances.moves))
            instances.advance(channel.receive())
    except CandidateError:
        raise
    except Exception as error:  # noqa: BLE001 - whatever the strategy raises is its failure
        channel.reserve.close()
        if not _misses:
            past = instances.past(len(instances.moves)) if instances else None
            if past is not None and isinstance(error, NotAMoveError):
                raise program.explain_return(error.args[0], past) from None
            raise explain_exception(error, None if past is None else len(past) + 1) from None
    raise CandidateError(_misses[0] if _misses else wire.NEEDS_OWN_INSTANCES, "start again")
