"""The matches of one seed, numbered, so that a draft can replay just those that it changes."""

import functools
import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.engine import traces
from openevolve_lite.ipd.engine.fixture import Pairing, fixture_of
from openevolve_lite.ipd.engine.luck import draw_luck
from openevolve_lite.ipd.engine.match import play_match
from openevolve_lite.ipd.game import MIRRORED
from openevolve_lite.ipd.objectives.fitness import Counts, Scores
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.schedule import OpponentLineup
from openevolve_lite.ipd.objectives.scoring import play_itself
from openevolve_lite.ipd.players.player import ENDED, Confined, Moves, Player
from openevolve_lite.ipd.rules.rule_list import RuleList

# Work is counted in turns, not in seconds, so that a run repeats on any machine. Starting a process
# costs about as much as this many turns.
_PROCESS = 4000
# Even the best case is given this share of the room that the worst has.
_LEAST_ROOM = 0.05
_OTHER_VIEW = bytes.maketrans(bytes(range(4)), bytes(MIRRORED))


@dataclass
class Draft:
    """Rules that are being tried."""

    rules: RuleList
    player: Player
    # By `Slot.key`, the outcomes that this process has from earlier tries of these rules. They
    # save time but count as work, so that what a process remembers cannot change a run.
    remembered: dict[Hashable, bytes] = field(default_factory=dict)
    # The outcomes of this try so far.
    played: dict[Hashable, bytes] = field(default_factory=dict)
    work: int = 0


class Slot(NamedTuple):
    """One match of a sheet."""

    lineup: int
    opponent: int
    repetition: int
    # None if the opponent needs a sandbox, so that only its lineup can play the match.
    pairing: Pairing | None
    # Equal, on any seed, for matches that a draft would play alike.
    key: Hashable
    # Whether another seed would give another match.
    by_chance: bool


class Worth(NamedTuple):
    score: float
    # For each opponent of each lineup, its case's score times its share of the whole.
    shares: Scores


class Sheet:
    """The schedule's matches, lineup by lineup. Those against a copy come last, from both seats."""

    def __init__(self, objective: Objective, seed: int) -> None:
        self.seed, self._objective, self._schedule = seed, objective, objective.schedule(seed)
        self._lineups = lineups = self._schedule.lineups
        self.slots = [slot for at, each in enumerate(lineups) for slot in _slots(at, each)]
        self.own = range(len(self.slots), len(self.slots) + 2 * self._schedule.own_matches)
        lengths = [each.rules.announced_length for each in lineups]
        self.announced = [lengths[slot.lineup] for slot in self.slots] + lengths[:1] * len(self.own)
        sizes = [len(each.opponents) * each.repetitions for each in lineups]
        self._spans = list(itertools.pairwise([0, *itertools.accumulate(sizes)]))
        weights = [np.array(each.opponents.weights) for each in lineups]
        self._weights = np.concatenate([each / each.sum() / len(lineups) for each in weights])
        firsts = [slot.by_chance for slot in self.slots if not slot.repetition]
        # By opponent, like `Worth.shares`.
        self.by_chance = np.array(firsts)
        self._cases = list(itertools.accumulate(not slot.repetition for slot in self.slots))

    @property
    def work(self) -> int:
        """Of playing every opponent."""
        return sum(slot.pairing.luck.turns if slot.pairing else _PROCESS for slot in self.slots)

    def case_of(self, match: int) -> int:
        """Where the match's opponent stands in `Worth.shares`."""
        return self._cases[match] - 1

    def has_played(self, draft: Draft, match: int) -> bool:
        """Whether the draft has played this match, or one like it on another sheet."""
        return self._key(draft, self.slots[match]) in draft.played

    def worth(self, counts: Counts) -> Worth:
        """`counts` are by match and outcome."""
        parts = [
            counts[start:end].reshape(-1, lineup.repetitions, 4)
            for lineup, (start, end) in zip(self._lineups, self._spans, strict=True)
        ]
        own = counts[self.own.start :: 2] if self.own else None
        marks = self._objective.mark(self._schedule, parts, own)
        return Worth(float(marks.score), np.concatenate(marks.cases) * self._weights)

    def room(self, worth: Worth) -> Scores:
        """By match, how far its case is behind the best one. It only guides where drafts aim."""
        room = (worth.shares / self._weights).max() * self._weights - worth.shares
        room = np.maximum(room, _LEAST_ROOM * (room.max() or 1))
        return np.append(room[np.array(self._cases) - 1], [room.max()] * len(self.own))

    def recorded(self, texts: Mapping[str, str]) -> dict[int, bytes]:
        """By match, the outcomes in a stored result's traces."""
        names = [
            [name + (f" [{lineup.name}]" if at else "") for name in lineup.opponents.names]
            for at, lineup in enumerate(self._lineups)
        ]
        lines = {name: text.split("\n") for name, text in texts.items()}
        found = {}
        for match, slot in enumerate(self.slots):
            repetitions = lines.get(names[slot.lineup][slot.opponent], ())
            if len(repetitions) == self._lineups[slot.lineup].repetitions:
                text = repetitions[slot.repetition]
                found[match] = traces.decode([text], len(text)).tobytes()
        return found

    def replay(self, draft: Draft, matches: Sequence[int]) -> dict[int, bytes]:
        """The draft's outcomes in these matches. Raises CandidateError if its program fails."""
        slots = {match: self.slots[match] for match in matches if match not in self.own}
        confined = not draft.rules.alone
        waiting: list[Slot] = []
        for slot in slots.values():
            if self._key(draft, slot) in draft.played:
                continue
            if confined or not slot.pairing:
                waiting.append(slot)
            else:
                opponent, luck, _ = slot.pairing
                rules = self._lineups[slot.lineup].rules
                if slot.key not in draft.remembered:
                    draft.remembered[slot.key] = play_match(draft.player, opponent, rules, luck)
                draft.played[slot.key] = draft.remembered[slot.key]
                draft.work += luck.turns
        for lineup in sorted({slot.lineup for slot in waiting}):
            places = {slot.opponent for slot in waiting if slot.lineup == lineup}
            self._play_lineup(draft, lineup, sorted(places))
        found = {match: draft.played[self._key(draft, slot)] for match, slot in slots.items()}
        return found | (self._play_itself(draft) if len(slots) < len(matches) else {})

    def _key(self, draft: Draft, slot: Slot) -> Hashable:
        """Code behind the rules may draw random numbers, so none of its matches are alike."""
        return slot.key if draft.rules.alone else (self.seed, *slot[:3])

    def _play_lineup(self, draft: Draft, at: int, places: list[int]) -> None:
        lineup, first = self._lineups[at], self._spans[at][0]
        draft.work += _PROCESS
        for place, matches in zip(places, lineup.play(draft.player, places).outcomes, strict=True):
            slots = self.slots[first + place * lineup.repetitions :][: lineup.repetitions]
            for slot, outcomes in zip(slots, _unpadded(matches), strict=True):
                draft.played[self._key(draft, slot)] = outcomes
                draft.work += len(outcomes)
            draft.work += 0 if slots[0].pairing else _PROCESS

    def _play_itself(self, draft: Draft) -> dict[int, bytes]:
        rules, count = self._lineups[0].rules, self._schedule.own_matches
        if draft.rules.alone and not (rules.noise or rules.prob_end):
            [luck] = draw_luck(rules, 0, (False, False), 1)
            played = [play_match(draft.player, draft.player, rules, luck)]
        else:
            played = _unpadded(play_itself(draft.player, rules, self.seed, count))
        draft.work += sum(map(len, played)) + (0 if draft.rules.alone else 2 * _PROCESS)
        views = [view for each in played for view in (each, each.translate(_OTHER_VIEW))]
        return dict(zip(self.own, itertools.cycle(views)))


def _slots(at: int, lineup: OpponentLineup) -> Iterable[Slot]:
    players, rules, repetitions = lineup.opponents.players, lineup.rules, lineup.repetitions
    trusted = [_is_trusted(type(player)) and player.repeatable for player in players]
    pairings = (
        fixture_of(players, rules, tuple(lineup.pair_seeds), repetitions).pairings
        if any(trusted)
        else []
    )
    varies = bool(rules.noise or rules.prob_end or lineup.drawn)
    for place, repetition in itertools.product(range(len(players)), range(repetitions)):
        pairing = pairings[place * repetitions + repetition] if trusted[place] else None
        key = (
            (pairing.root, pairing.luck.turns) if pairing else (lineup.seed, at, place, repetition)
        )
        yield Slot(at, place, repetition, pairing, key, varies or players[place].stochastic)


@functools.cache
def _is_trusted(kind: type) -> bool:
    return not hasattr(kind, Confined.on_one_clock.__name__)


def _unpadded(matches: Moves) -> list[bytes]:
    return [row.tobytes().rstrip(bytes([ENDED])) for row in matches]
