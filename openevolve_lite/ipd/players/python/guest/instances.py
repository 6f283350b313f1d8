"""A contained program in many matches at once, as live instances that the host tells what to do."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import NoReturn

from openevolve_lite.ipd.axelrod_adapter.history import play_object
from openevolve_lite.ipd.players.player import ENDED
from openevolve_lite.ipd.players.python.guest import containment, wire
from openevolve_lite.ipd.players.python.guest.program import Loaded, Loader


class Instances:
    """Without `seeds` there is one for each history so far, and else one for each match.

    `restart` ends this process with a request to be started in another way.
    """

    def __init__(
        self,
        tree: ast.Module,
        terms: Sequence[float],
        seeds: Sequence[int] | None,
        own_modules: bool,
        restart: Callable[[str], NoReturn],
    ) -> None:
        self._terms, self._seeds, self._restart = terms, seeds, restart
        can_share = seeds is None and not (own_modules or containment.rebinds_shared_names(tree))
        self._loader = Loader(containment.guarded(tree))
        self._shared: Loaded | None = None
        if can_share and containment.is_constant((loaded := self._load(0)).names):
            self._shared = loaded
        self._openings: list[bytes] = []
        self._turns: list[bytes] = []
        self._tell: list[Callable[[int], int]] = []
        self._ended = 0
        self.moves: list[int] = []

    def begin(self, pasts: Sequence[bytes]) -> None:
        self._turns = [b""] * len(pasts[0])
        for past in pasts:
            self._add(past)

    def advance(self, message: bytes) -> None:
        branches, outcomes = wire.unpack_turn(message)
        pasts = [self._past(source) for source in branches]
        self._turns.append(outcomes)
        if outcomes.count(ENDED) != self._ended:
            self._ended = outcomes.count(ENDED)
            self._tell = [
                bool if outcome == ENDED else tell
                for tell, outcome in zip(self._tell, outcomes, strict=False)
            ]
        self.moves = list(map(operator.call, self._tell, outcomes))
        for past, outcome in zip(pasts, outcomes[len(self._tell) :], strict=True):
            self._add(past + bytes([outcome]))

    def _past(self, index: int) -> bytes:
        opening = self._openings[index]
        return opening + bytes([turn[index] for turn in self._turns[len(opening) :]])

    def _add(self, past: bytes) -> None:
        """A new instance, brought up to date by playing the past again."""
        seed = self._seeds[len(self._tell)] if self._seeds else 0
        self._openings.append(past)
        if past.endswith(bytes([ENDED])):
            self._tell.append(bool)
            self.moves.append(0)
        else:
            loaded = self._shared or self._load(seed)
            play = loaded.start(self._terms, seed, self._on_chance, play_object)
            self._tell.append(play.send)
            self.moves.append([next(play), *map(play.send, past)][-1])

    def _load(self, seed: int) -> Loaded:
        surroundings = containment.Surroundings(
            seed, lambda: self._restart(wire.NEEDS_OWN_PROCESS), self._on_chance, self._on_change
        )
        return self._loader.load(surroundings.builtins)

    def _on_chance(self) -> None:
        if self._seeds is None:
            self._restart(wire.NEEDS_OWN_SEEDS)

    def _on_change(self) -> None:
        if self._shared:
            self._restart(wire.NEEDS_OWN_MODULES)
