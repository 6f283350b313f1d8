"""The host's side of a Python strategy that plays many matches in one process.

Matches that have gone the same way so far share one instance of the strategy. That saves most of
its calls, and it leaves the guest nothing by which to tell their opponents apart. A strategy that
draws a random number gets an instance for each match, with that match's seed.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.players.player import Moves, NoLockstep
from openevolve_lite.ipd.players.python.guest import wire
from openevolve_lite.sandbox import Child

# Starts a guest with these seeds, pasts and `own_modules`, and gives it with its first answer.
Start = Callable[[list[int] | None, list[str], bool], tuple[Child, bytes]]


class GuestSide:
    def __init__(self, seeds: Sequence[int], start: Start) -> None:
        self._seeds, self._start = seeds, start
        self.has_own_seeds = self._own_modules = False
        self._turns: list[Moves] = []
        # The matches of each instance, the instance of each match, and one match of each instance.
        self._members = [list(range(len(seeds)))]
        self._instance_of = np.zeros(len(seeds), np.intp)
        self._first_member = np.zeros(1, np.intp)

    def first_moves(self) -> Moves:
        return self._ask(None)

    def next_moves(self, outcomes: Moves) -> Moves:
        self._turns.append(outcomes)
        told = outcomes.take(self._first_member)
        branches: list[int] = []
        if told.take(self._instance_of).tobytes() != outcomes.tobytes():
            branches = self._branch(outcomes, told)
            told = outcomes.take(self._first_member)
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
        self._first_member = np.array([members[0] for members in self._members])
        return branches

    def _ask(self, message: bytes | None) -> Moves:
        try:
            answer = self._child.ask(message) if message else self._started()
        except CandidateError as error:
            if error.kind == "timeout":
                raise
            if error.kind == wire.NEEDS_OWN_MODULES and not self._own_modules:
                self._own_modules = True
                return self._ask(None)
            if error.kind != wire.NEEDS_OWN_SEEDS or self.has_own_seeds:
                # Also for a fault. Alone, a match has all the memory, and its error is explained.
                raise NoLockstep from error
            self.has_own_seeds = True
            self._instance_of = self._first_member = np.arange(len(self._seeds))
            self._members = [[match] for match in range(len(self._seeds))]
            return self._ask(None)
        if len(answer) != len(self._members) or answer.strip(b"\0\1"):
            raise NoLockstep
        return np.frombuffer(answer, np.uint8).take(self._instance_of)

    def _started(self) -> bytes:
        pasts = ["".join([str(turn[first]) for turn in self._turns]) for first, *_ in self._members]
        seeds = list(self._seeds) if self.has_own_seeds else None
        self._child, answer = self._start(seeds, pasts, self._own_modules)
        return answer
