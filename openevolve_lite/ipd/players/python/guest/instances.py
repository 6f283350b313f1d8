"""A contained program in many matches at once.

Matches that have gone the same way so far share one instance of the strategy, which saves most of
its calls. Where they part, or the instance draws a random number, new instances replay the past.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from openevolve_lite.ipd.axelrod_adapter.history import play_object
from openevolve_lite.ipd.players.player import ENDED
from openevolve_lite.ipd.players.python.guest import chance, containment, program
from openevolve_lite.ipd.players.python.guest.containment import sharing
from openevolve_lite.ipd.players.python.guest.rewriting import Checks
from openevolve_lite.ipd.players.python.guest.sharing import Changed


class _Instance:
    """It plays with the seed of the first of its matches."""

    __slots__ = ("chance", "matches", "send")

    chance: chance.Chance
    matches: list[int]
    send: Callable[[int], int]


class Instances:
    def __init__(
        self, code: str, terms: Sequence[float], seeds: Sequence[int], contest: bool
    ) -> None:
        self._terms, self._seeds, self._contest = terms, seeds, contest
        checks = Checks(tree := program.parse(code))
        self._loader = program.Loader(checks.visit(tree), containment.begin())
        self._shared = None if checks.rebinds_shared_names else self._load_to_share()
        sharing.is_loading, sharing.is_shared = False, self._shared is not None
        sharing.was_changed = self.drew_chance = False
        # The outcomes so far, by turn and then by match.
        self._turns = bytearray()
        self._ended = 0
        self._instances: list[_Instance] = []
        self._drawing: list[_Instance] = []
        self._moves = bytearray()
        # By match: its instance, and that instance's first match. By instance: its first match.
        self._instance_of, self._leaders, self._firsts = np.zeros((3, len(seeds)), np.intp)

    def _load_to_share(self) -> program.Loaded | None:
        chance.current = chance.Chance(self._seeds[0])
        with suppress(Changed, ValueError):
            loaded = self._loader.load()
            varies = chance.current.used or sharing.was_changed
            return loaded if not varies and sharing.is_constant(loaded.names) else None
        return None

    def moves(self, outcomes: bytes = b"") -> bytes:
        """The next move in each match, after these outcomes of the last turn."""
        self._turns += outcomes
        with suppress(Changed):
            if outcomes:
                self._advance(outcomes)
            else:
                self._start_afresh()
            self._part_by_seed()
        if sharing.was_changed:
            self._shared, sharing.is_shared, sharing.was_changed = None, False, False
            self._start_afresh()
            self._part_by_seed()
        return (
            np.frombuffer(bytes(self._moves) or b"\0", np.uint8).take(self._instance_of).tobytes()
        )

    def _start_afresh(self) -> None:
        alike = defaultdict(list)
        for match in range(len(self._seeds)):
            alike[bytes(self._past(match))].append(match)
        self._instances, self._drawing, self._moves = [], [], bytearray()
        self._instance_of[:] = 0
        for matches in alike.values():
            self._add(matches)

    def _advance(self, outcomes: bytes) -> None:
        seen = np.frombuffer(outcomes, np.uint8)
        expected = seen.take(self._leaders)
        parted = [] if expected.tobytes() == outcomes else self._part(expected != seen, outcomes)
        if (ended := outcomes.count(ENDED)) != self._ended:
            self._ended = ended
            going = [each for each in self._instances if outcomes[each.matches[0]] != ENDED]
            self._instances, self._instance_of[:] = [], 0
            for instance in going:
                self._enter(instance)
        moves = []
        for instance, outcome in zip(self._instances, seen.take(self._firsts).tobytes()):  # noqa: B905
            chance.current = instance.chance
            moves.append(instance.send(outcome))
        self._moves = bytearray(moves)
        for matches in parted:
            self._add(matches)

    def _part(self, differs: Any, outcomes: bytes) -> list[list[int]]:
        """Take out the matches whose outcome differs from that of their instance's first."""
        parts = defaultdict(list)
        for match in differs.nonzero()[0].tolist():
            instance = self._instances[self._instance_of[match]]
            instance.matches.remove(match)
            parts[instance, outcomes[match]].append(match)
        return list(parts.values())

    def _part_by_seed(self) -> None:
        while self._drawing:
            self.drew_chance, instance = True, self._drawing.pop()
            instance.matches, others = instance.matches[:1], instance.matches[1:]
            for match in others:
                self._add([match])

    def _past(self, match: int) -> bytearray:
        return self._turns[match :: len(self._seeds)]

    def _add(self, matches: list[int]) -> None:
        """A new instance for these matches, brought up to date by playing their past again."""
        past = self._past(matches[0])
        if ENDED in past[-1:]:
            self._leaders[matches] = matches
            return
        instance = _Instance()
        instance.matches = matches
        seed = self._seeds[matches[0]]
        chance.current = instance.chance = chance.Chance(
            seed, lambda: self._drawing.append(instance)
        )
        loaded = self._shared or self._loader.load()
        play = loaded.start(self._terms, self._contest, play_object)
        instance.send = play.send
        self._moves.append([next(play), *map(play.send, past)][-1])
        self._enter(instance)

    def _enter(self, instance: _Instance) -> None:
        place, first = len(self._instances), instance.matches[0]
        self._instances.append(instance)
        self._firsts[place] = first
        for match in instance.matches:
            self._instance_of[match], self._leaders[match] = place, first
