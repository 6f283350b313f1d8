"""Improves the lines of one branch of a book against deterministic opponents.

A probe loses points to those who never forgive it, and pays only through what follows it against
all the others. So a new move is not judged as it stands: first each group that it tells apart gets
a script of its own, then the new branch is improved in turn, and only then is it compared.
"""

import random
import time

import numpy as np

from openevolve_lite.ipd.book import scripts
from openevolve_lite.ipd.book.lines import (
    TIE,
    Lines,
    below,
    drawn_history,
    first_split,
    own_moves,
    total,
)
from openevolve_lite.ipd.book.samples import Samples
from openevolve_lite.ipd.players.player import Moves

# A race starts with about so many matches, of which each script plays one for every opponent.
_RACE_MATCHES, _FEWEST_SCRIPTS, _FINALISTS = 128, 16, 2
# The turns of its first heat are one of these.
_HEATS = (16, 24, 40, 64)
# Setting up a race takes as long as playing so many turns.
_RACE_COST = 6000
# The work, for each of its opponents, that a new branch gets before it is compared again.
_STAGE = 20_000
# It is given up when it is behind by more than this share of the room for gain.
_PATIENCE = 0.15
# See `drawn_history`.
_BIAS = -0.5


def room(samples: Samples, lines: Lines, responses: Lines) -> dict[int, float]:
    """By sample, what the best response would add. Never zero, as a better one may exist."""
    return {
        at: max(0, responses[at].worth - line.worth) + samples.weights[at] * samples.span / 100
        for at, line in lines.items()
    }


class Search:
    def __init__(
        self,
        samples: Samples,
        responses: Lines,
        hints: Lines,
        seed: int,
        deadline: float,
    ) -> None:
        """`responses` are the best lines known against each opponent, and `hints` the book's."""
        self._samples, self._responses, self._hints = samples, responses, hints
        self._rng, self._draws = random.Random(seed), np.random.default_rng(seed)
        self._deadline = deadline
        # In turns.
        self.work = 0

    def improved(self, lines: Lines, first: int, work: float) -> Lines:
        """After as many tries, from turn `first` on, as so much work allows."""
        lines, end = dict(lines), self.work + work
        while self.work < end and first < self._samples.turns and time.time() < self._deadline:
            gaps = room(self._samples, lines, self._responses)
            history = drawn_history(lines, first, gaps, _BIAS, self._rng)
            part = below(history, lines)
            self.work += 50 * len(lines)
            other = self.rival(part, len(history), min(end - self.work, work / 4))
            if total(other) > total(part) + TIE:
                lines |= other
        return lines

    def rival(self, lines: Lines, turn: int, work: float) -> Lines:
        """Lines that make the other move on this turn. They get more work while they look good."""
        other, end = self._raced(lines, turn, deviates=True), self.work + work
        if len(lines) == 1:
            return other
        other, stage = self._settled(other), _STAGE * len(lines)
        patience = _PATIENCE * sum(room(self._samples, lines, self._responses).values())
        while stage < end - self.work and total(lines) - patience < total(other):
            other = self.improved(other, turn + 1, stage)
            stage, patience = 2 * stage, patience * 0.6
        return other

    def _settled(self, lines: Lines) -> Lines:
        """With a better script, if a race finds one, for each group that these lines tell apart."""
        settled, waiting = dict(lines), [(lines, len(lines))]
        while waiting:
            lines, raced_among = waiting.pop()
            turn, groups = first_split(lines)
            for group in groups:
                # Most of a group has shown nothing new when a few have left it.
                if len(group) > 0.7 * raced_among:
                    waiting.append((group, raced_among))
                    continue
                best = max(group, self._raced(group, turn, deviates=False), key=total)
                settled |= best
                waiting.append((best, len(group)))
        return settled

    def _raced(self, lines: Lines, turn: int, *, deviates: bool) -> Lines:
        """The lines of the best of many scripts from this turn on. Most play only a few turns."""
        samples, chosen, heat = self._samples, np.array(list(lines)), self._rng.choice(_HEATS)
        history, points = lines[chosen[0]].outcomes[:turn], samples.points[turn:]
        drawn, weights = self._scripts(lines, turn, deviates), samples.weights[chosen]
        cost = int(samples.costs[chosen].sum())
        if heat < len(points):
            played = samples.branching.play(chosen, own_moves(history), drawn[:, :heat].copy())
            self.work += len(drawn) * heat * cost
            so_far = scripts.worth_of(played, points) @ weights
            lately = scripts.worth_of(played[..., heat // 2 :].copy(), points) @ weights
            # Those that lead go on, and those that would lead if they kept up their late pace.
            hopes = np.stack([so_far, so_far + lately * 2 * (len(points) - heat) / heat])
            drawn = drawn[np.argsort(-hopes, kind="stable")[:, :_FINALISTS].ravel()]
        played = samples.branching.play(chosen, own_moves(history), drawn)
        self.work += _RACE_COST + (drawn.size + 2 * turn) * cost
        whole = np.empty((len(chosen), samples.turns), np.uint8)
        whole[:, :turn] = np.frombuffer(history, np.uint8)
        whole[:, turn:] = played[(scripts.worth_of(played, points) @ weights).argmax()]
        return samples.lines(chosen, whole)

    def _scripts(self, lines: Lines, turn: int, deviates: bool) -> Moves:
        members, turns = self._rng.choices(list(lines), k=min(len(lines), 6)), self._samples.turns
        known = (it[at].outcomes for at in members for it in (lines, self._hints, self._responses))
        sources = np.frombuffer(bytearray(own_moves(b"".join(known))), np.uint8).reshape(-1, turns)
        count = max(_FEWEST_SCRIPTS, _RACE_MATCHES // len(lines))
        drawn = np.empty((count, turns - turn), np.uint8)
        scripts.spell(sources, turn, self._draws.random((count, scripts.DRAWS)), drawn)
        if deviates:
            drawn[:, 0] = 1 - sources[0, turn]
        return drawn
