"""A Python strategy file as a player: the host's side of the sandbox.

Matches that have gone the same way so far share one instance of the strategy. That saves most of
its calls, and it leaves the guest nothing by which to tell their opponents apart. A strategy that
draws a random number gets an instance per match, in an order that it cannot know.
"""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.player import Moves, Play, Side
from openevolve_lite.ipd.players.python.guest import wire
from openevolve_lite.ipd.players.python.one_core import one_core
from openevolve_lite.sandbox import SandboxSettings, Zygote
from openevolve_lite.seeding import derive_rng, derive_seed

_zygote = functools.cache(Zygote)


@dataclass(frozen=True)
class PythonPlayer:
    name: str
    code: str
    sandbox: SandboxSettings
    seconds: float = 60

    stochastic = True
    repeatable = True

    @contextmanager
    def enter(self, rules: Rules, matches: int, seed: int) -> Iterator[Side]:
        with one_core() as pin, ExitStack() as stack:
            yield _Guest(self, rules, matches, seed, stack, pin)

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        with ExitStack() as stack:
            side = _Guest(self, rules, 1, seed, stack)
            side.separate()
            moves = side.first_moves()
            while True:
                moves = side.next_moves(np.array([(yield int(moves[0]))], np.uint8))


class _Guest:
    def __init__(
        self,
        player: PythonPlayer,
        rules: Rules,
        matches: int,
        seed: int,
        stack: ExitStack,
        pin: Callable[[int], None] | None = None,
    ) -> None:
        self._player, self._rules, self._seed, self._stack = player, rules, seed, stack
        self._pin = pin
        self._module = "core"
        self.deterministic = True
        self._turns: list[Moves] = []
        self._members = [list(range(matches))]
        self._instance_of = np.zeros(matches, np.intp)
        self._spokesmatch = np.zeros(1, np.intp)

    def first_moves(self) -> Moves:
        return self._ask(None)

    def next_moves(self, outcomes: Moves) -> Moves:
        self._turns.append(outcomes)
        told = outcomes.take(self._spokesmatch)
        branches: list[int] = []
        if told.take(self._instance_of).tobytes() != outcomes.tobytes():
            branches = self._branch(outcomes, told)
            told = outcomes.take(self._spokesmatch)
        return self._ask(wire.pack_turn(branches, told.tobytes()))

    def _branch(self, outcomes: Moves, told: Moves) -> list[int]:
        """Split the instances whose matches have parted, in an order set by histories alone."""
        parted = self._instance_of[told.take(self._instance_of) != outcomes]
        seen = outcomes.tobytes()
        branches = []
        for instance in sorted(set(parted.tolist())):
            parts = defaultdict(list)
            for match in self._members[instance]:
                parts[seen[match]].append(match)
            self._members[instance], *others = (parts[outcome] for outcome in sorted(parts))
            for part in others:
                self._instance_of[part] = len(self._members)
                self._members.append(part)
                branches.append(instance)
        self._spokesmatch = np.array([members[0] for members in self._members])
        return branches

    def separate(self) -> None:
        order = list(range(len(self._instance_of)))
        derive_rng(self._seed, "order").shuffle(order)
        self.deterministic = False
        self._members = [[match] for match in order]
        self._spokesmatch = np.array(order)
        self._instance_of = np.argsort(order)

    def _ask(self, message: bytes | None) -> Moves:
        try:
            answer = self._child.ask(message) if message else self._start()
        except CandidateError as error:
            if error.kind == wire.NEEDS_LIBRARY and self._module == "core":
                self._module = "whole"
            elif error.kind == wire.NEEDS_OWN_INSTANCES and self.deterministic:
                self.separate()
            else:
                raise
            return self._ask(None)
        if len(answer) != len(self._members) or answer.strip(b"\0\1"):
            raise CandidateError(
                "protocol", "the strategy's process sent something else than moves"
            )
        return np.frombuffer(answer, np.uint8).take(self._instance_of)

    def _start(self) -> bytes:
        self._stack.close()
        zygote = _zygote(f"openevolve_lite.ipd.players.python.guest.{self._module}")
        self._child = self._stack.enter_context(
            zygote.spawn("serve", self._player.sandbox, self._player.seconds)
        )
        if self._pin:
            self._pin(self._child.pid)
        request = {
            "code": self._player.code,
            "terms": self._rules.terms,
            "seed": derive_seed(self._seed, "stream"),
            "shared": self.deterministic,
            "pasts": [
                "".join([str(turn[members[0]]) for turn in self._turns])
                for members in self._members
            ],
        }
        return self._child.ask(json.dumps(request).encode())
