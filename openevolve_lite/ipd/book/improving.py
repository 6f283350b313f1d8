"""Improves one branch of a book by trying scripts at it. This is what runs on a worker.

A probe loses points to those who never forgive it, and pays only through what follows it against
all the others. So a script is not judged as it stands: first each group that it tells apart gets
plain scripts of its own, then the new branch is improved in turn, and only then is it compared.
"""

import math
import random
import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from openevolve_lite.ipd.book import branches, scripts
from openevolve_lite.ipd.book.branches import Branch, Matches
from openevolve_lite.ipd.book.samples import payoff
from openevolve_lite.ipd.book.scripts import Script
from openevolve_lite.ipd.book.simulation import Simulation

# A line against random opponents must be followed by this many samples.
_LEAST_SAMPLES = 4
# Standard errors taken off a gain against random opponents, since the best of many tries is lucky.
_CAUTION = 1.0
# The share of its room for gain that a match is hoped to get back, before a try is given up.
_HOPE = 0.4
# A new start that is behind by more than this share of the room for gain is given up early.
_PATIENCE = 0.05
# As a share of the payoff that the random opponents in a branch could lose by a change.
_LEAST_GAIN = 0.002
_TIE = 1e-9


@dataclass(frozen=True)
class Assignment:
    """One piece of work on a branch."""

    branch: Branch
    # By sample, the best match known against each deterministic opponent in the branch.
    responses: Mapping[int, bytes]
    # About how many matches to play.
    matches: int
    # Begin with another move, even if that loses at first, instead of mending it as it is.
    afresh: bool
    seed: int
    # By `time.time`, since the work may wait its turn on another machine.
    deadline: float = math.inf


def improve(simulation: Simulation, assignment: Assignment) -> tuple[Branch, int]:
    """A branch for the same history, and the number of matches played for it."""
    search, branch = _Search(simulation, assignment), assignment.branch
    if assignment.afresh:
        return search.restarted(branch, assignment.matches), search.played
    return search.climbed(branch, assignment.matches), search.played


def gain(simulation: Simulation, old: Branch, new: Branch) -> float:
    """What the new branch adds to the score, less a margin for luck."""
    certain = simulation.worth(new.certain) - simulation.worth(old.certain)
    changes = [
        simulation.worth({at: match}) - simulation.worth({at: old.lucky[at]})
        for at, match in new.lucky.items()
        if match != old.lucky[at]
    ]
    return certain + sum(changes) - _CAUTION * math.hypot(*changes) * (not new.certain) - _TIE


def room(simulation: Simulation, matches: Matches, best: Mapping[int, bytes]) -> dict[int, float]:
    """By sample, what the best response would add. Never zero, as a better one may exist."""
    rules = simulation.rules
    return {
        at: simulation.weights[at]
        * (max(0, payoff(best[at], rules) - payoff(match, rules)) + simulation.span / 50)
        for at, match in matches.items()
    }


class _Search:
    def __init__(self, simulation: Simulation, assignment: Assignment) -> None:
        self._simulation, self._responses = simulation, assignment.responses
        self._rng = random.Random(assignment.seed)
        self._deadline = assignment.deadline
        self._known: dict[tuple[int, Script], bytes] = {}
        self.played = 0

    def restarted(self, branch: Branch, budget: int) -> Branch:
        """With another move at its start, and the deterministic opponents' lines made to fit."""
        turn, matches, worth = len(branch.history), branch.certain, self._simulation.worth
        tries = [self._tried(matches, turn, 0) for _ in range(3)]
        best = self._mended(max(filter(None, tries), key=worth), turn + 1, budget // 3)
        gaps = sum(room(self._simulation, matches, self._responses).values())
        if worth(best) < worth(matches) - _PATIENCE * gaps:
            return branch
        best = self._mended(best, turn + 1, budget - self.played)
        return self._followed(branch, best)

    def climbed(self, branch: Branch, budget: int) -> Branch:
        """Keeps each try that pays, with what the core then earns against random opponents."""
        end = self.played + budget
        while self._has_time(end):
            if branch.certain and (not branch.lucky or self._rng.random() < 0.97):
                part = branch.below(self._history(branch.certain, len(branch.history)))
                matches = self._changed(part.certain, len(part.history), end - self.played)
                other: Branch | None = self._followed(part, matches or part.certain)
            else:
                part, other = self._guessed(branch)
            if other and gain(self._simulation, part, other) > 0:
                branch = branch.with_branch(other)
        return branch

    def _has_time(self, end: int) -> bool:
        self.played += 1
        return self.played < end and time.time() < self._deadline

    def _history(self, matches: Matches, first: int) -> bytes:
        gaps = room(self._simulation, matches, self._responses)
        return branches.drawn_history(matches, first, gaps, -0.9, self._rng)

    def _changed(self, matches: Matches, turn: int, budget: int) -> Matches | None:
        """Better matches against these deterministic opponents, if one try finds them."""
        worth = self._simulation.worth
        tried = self._tried(matches, turn, worth(matches))
        if tried and len(matches) > 1 and self._rng.random() < 0.3:
            tried = self._mended(tried, turn + 1, min(budget // 4, 30 * len(matches)))
        return tried if tried and worth(tried) > worth(matches) + _TIE else None

    def _mended(self, matches: Matches, first: int, budget: int) -> Matches:
        """After as many tries from turn `first` on as the budget allows."""
        matches, end = dict(matches), self.played + budget
        while self._has_time(end) and first < max(map(len, matches.values())):
            history = self._history(matches, first)
            part = branches.starting_with(history, matches)
            matches |= self._changed(part, len(history), end - self.played) or {}
        return matches

    def _spliced(self, matches: Matches, turn: int) -> Matches:
        """With one splice made in every line, so that the work that went into them is kept."""
        moves = {at: scripts.own_moves(match) for at, match in matches.items()}
        splice = scripts.drawn_splice(statistics.median_low(moves.values()), turn, self._rng)
        wishes = {at: scripts.spliced(each, turn, *splice).moves for at, each in moves.items()}
        spliced: Matches = {}
        waiting = [(matches, turn)]
        while waiting:
            group, turn = waiting.pop()
            # The median of sorted moves follows the majority at each turn.
            rest = statistics.median_low(wishes[at][turn:] for at in group)
            start = scripts.own_moves(next(iter(group.values()))[:turn])
            spliced |= (played := self._play(group, Script(start + rest)))
            turn, parts = branches.first_split(played)
            waiting += [(part, turn) for part in parts]
        return spliced

    def _script(self, matches: Matches, turn: int) -> Script:
        gaps = room(self._simulation, matches, self._responses)
        [at] = self._rng.choices(list(gaps), list(gaps.values()))
        current, best = map(scripts.own_moves, (matches[at], self._responses[at]))
        return scripts.drawn_script(current, turn, best, self._rng)

    def _tried(self, matches: Matches, turn: int, to_beat: float) -> Matches | None:
        """The matches after a random change, each group settled. None once that is hopeless."""
        worth = self._simulation.worth
        if len(matches) > 1 and self._rng.random() < 0.35:
            tried = self._spliced(matches, turn)
        else:
            tried = self._play(matches, self._script(matches, turn))
        gaps = room(self._simulation, matches, self._responses)
        hopes = {
            at: max(worth({at: match}), worth({at: matches[at]}) + _HOPE * gaps[at])
            for at, match in tried.items()
        }
        parted, groups = branches.first_split(tried)
        for group in sorted(groups, key=len):
            if sum(hopes.values()) < to_beat:
                return None
            tried |= (settled := self._settled(group, parted, len(tried)))
            hopes |= {at: worth({at: match}) for at, match in settled.items()}
        return tried

    def _settled(self, matches: Matches, turn: int, among: int) -> Matches:
        """With the best plain script from `turn` on, and the same for each group within."""
        settled: Matches = {}
        waiting = [(matches, turn, among)]
        while waiting:
            group, turn, among = waiting.pop()
            gaps = room(self._simulation, group, self._responses)
            at = max(gaps, key=gaps.__getitem__)
            match = group[at]
            # Most of a group that just goes on as before has shown nothing new.
            if 2 * len(group) <= among or (match[turn - 1] ^ match[turn - 2]) & 1:
                current, best = map(scripts.own_moves, (match, self._responses[at]))
                others = (
                    self._play(group, script)
                    for script in scripts.plain_scripts(current, turn, best)
                    if script.moves != current
                )
                group = max([group, *others], key=self._simulation.worth)
            settled |= group
            turn, parts = branches.first_split(group)
            waiting += [(part, turn, len(group)) for part in parts]
        return settled

    def _play(self, matches: Matches, script: Script) -> Matches:
        for at in matches:
            if (at, script) not in self._known:
                self._known[at, script] = self._simulation.samples[at].play(script)
                self.played += 1
        return {at: self._known[at, script] for at in matches}

    def _followed(self, branch: Branch, certain: Matches) -> Branch:
        """The branch with these lines, unless they gain too little to be worth a costly check."""
        simulation = self._simulation
        at_stake = simulation.span * sum(simulation.weights[at] for at in branch.lucky)
        if simulation.worth(certain) - simulation.worth(branch.certain) <= _LEAST_GAIN * at_stake:
            return branch
        return self._with_core(replace(branch, certain=certain, guesses=frozenset()))

    def _with_core(self, branch: Branch) -> Branch:
        self.played += 3 * len(branch.lucky) + 60 * bool(branch.lucky)
        return replace(branch, lucky=self._simulation.play_book(branch.lines, branch.lucky))

    def _guessed(self, branch: Branch) -> tuple[Branch, Branch | None]:
        """A part of the branch that only random opponents reach, and another way to play it."""
        at = self._rng.choice(list(branch.lucky))
        match = branch.lucky[at]
        left = [branches.shared_turns(match, line) + 1 for line in branch.certain.values()]
        first = max([len(branch.history), *left])
        part = branch.below(match[: first + scripts.drawn_turn(0, 8, self._rng)])
        turn, samples = len(part.history), self._simulation.samples
        if len(part.lucky) < _LEAST_SAMPLES or at not in part.lucky:
            return part, None
        if any(samples[each].first_slip < turn for each in part.lucky):
            return part, None
        current = scripts.own_moves(match)
        tried = self._play(part.lucky, scripts.drawn_script(current, turn, scripts.C, self._rng))
        intended = [match[: samples[each].first_slip] for each, match in tried.items()]
        lines = branches.common_lines(intended, turn, _LEAST_SAMPLES)
        return part, self._with_core(replace(part, guesses=lines)) if lines else None
