"""A series of games between two entries. A fault forfeits a game and raises nothing."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.results import FORFEITS_TO_DISQUALIFY, Scoreline, Series
from openevolve_lite.ipd.arena.traces import Turn
from openevolve_lite.ipd.engine.luck import Luck, draw_luck
from openevolve_lite.ipd.engine.match import Plays
from openevolve_lite.ipd.game import MAX_TURNS, MIRRORED, Payoffs, Rules
from openevolve_lite.ipd.players.bastille import BastillePlayer
from openevolve_lite.ipd.players.player import ENDED, Play, Player, Side
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.seeding import derive_seed

_BATCH = 100
_OTHER_VIEW = np.array([*MIRRORED, ENDED], np.uint8)


class Transcript(NamedTuple):
    """One game as player A saw it. After a forfeit there are fewer outcomes than turns."""

    luck: Luck
    outcomes: bytes
    forfeits: tuple[str | None, str | None] = (None, None)

    def scored(self, payoffs: Payoffs) -> Scoreline:
        """Who forfeits gets nothing, or the worst payoff for every turn where that is negative.

        The other keeps its points, and has the reward for each turn that was not played.
        """
        pay = payoffs.by_outcome
        lost = min(0.0, *pay) * self.luck.turns
        counts = [self.outcomes.count(outcome) for outcome in range(4)]
        counts[0] += self.luck.turns - len(self.outcomes)
        a, b = (
            lost if forfeit else sum(pay[seen] * n for seen, n in zip(view, counts, strict=True))
            for view, forfeit in zip((range(4), MIRRORED), self.forfeits, strict=True)
        )
        return Scoreline(self.luck.turns, (a, b), self.forfeits)

    def turns(self, payoffs: Payoffs) -> list[Turn]:
        turns, totals = [], (0.0, 0.0)
        for turn, outcome in enumerate(self.outcomes):
            paid = (payoffs.by_outcome[outcome], payoffs.by_outcome[MIRRORED[outcome]])
            totals = (totals[0] + paid[0], totals[1] + paid[1])
            flip = self.luck.flips[turn]
            flipped = (bool(flip & 2), bool(flip & 1))
            turns.append(Turn(turn + 1, divmod(outcome, 2), flipped, paid, totals))
        return turns


def play_series(
    a: Entry,
    b: Entry,
    conditions: Conditions,
    seed: int,
    sandbox: SandboxSettings,
    watch: Callable[[int, Transcript], None] | None = None,
) -> Series:
    """Stops early once a side is disqualified. `watch` sees each game, numbered from 1."""
    players = (_player(a, conditions, sandbox), _player(b, conditions, sandbox))
    games: list[Scoreline] = []
    forfeits = [0, 0]
    for transcript in _Pair(players, conditions, seed).transcripts():
        games.append(transcript.scored(conditions.rules.payoffs))
        if watch:
            watch(len(games), transcript)
        forfeits = [n + bool(new) for n, new in zip(forfeits, transcript.forfeits, strict=True)]
        if max(forfeits) == FORFEITS_TO_DISQUALIFY:
            break
    return Series(tuple(games))


def _player(entry: Entry, conditions: Conditions, sandbox: SandboxSettings) -> Player:
    try:
        return as_player(entry, sandbox, conditions.seconds, conditions.deadlines)
    except CandidateError as error:
        return _Broken(entry.name, error)


class _Broken(NamedTuple):
    """Stands in for an entry that cannot be loaded, and forfeits with the reason."""

    name: str
    error: CandidateError
    stochastic: bool = False
    repeatable: bool = True

    def play(self, rules: Rules, seed: int, seat: int) -> Play:
        yield from ()
        raise self.error


class _Pair(NamedTuple):
    players: tuple[Player, Player]
    conditions: Conditions
    seed: int

    def transcripts(self) -> Iterator[Transcript]:
        # Python strategies are far cheaper in lockstep, but a fault there takes all games with it.
        # So the first game tries the players alone, and after any fault each game stands alone.
        kinds = {type(player) for player in self.players}
        first = self._alone(0)
        yield first
        together = PythonPlayer in kinds and BastillePlayer not in kinds and not any(first.forfeits)
        for start in range(1, self.conditions.games, _BATCH):
            batch = range(start, min(start + _BATCH, self.conditions.games))
            played = None
            if together:
                with suppress(CandidateError):
                    played = self._together(batch)
                together = played is not None
            yield from played or map(self._alone, batch)

    def _luck(self, game: int) -> Luck:
        rules = self.conditions.rules
        stochastic = (self.players[0].stochastic, self.players[1].stochastic)
        [luck] = draw_luck(rules, derive_seed(self.seed, "game", game), stochastic, 1)
        if not self.conditions.opening_rounds:
            return luck
        rules = Rules(turns=self.conditions.opening_rounds, noise=rules.noise)
        [opening] = draw_luck(rules, derive_seed(self.seed, "opening", game), (False, False), 1)
        return Luck(luck.seeds, (opening.flips + luck.flips)[:MAX_TURNS])

    def _play(self, side: int, game: int, luck: Luck) -> Play:
        seat = (side + game) % 2 if self.conditions.both_seats else side
        return self.players[side].play(self.conditions.rules, luck.seeds[side], seat)

    def _alone(self, game: int) -> Transcript:
        luck = self._luck(game)
        outcomes = bytearray()
        fault_a = fault_b = None
        with closing(self._play(0, game, luck)) as a, closing(self._play(1, game, luck)) as b:
            for flip in luck.flips:
                # Both are asked, so that a fault does not hide the other's on the same round.
                try:
                    move_a = a.send(outcomes[-1]) if outcomes else next(a)
                except CandidateError as error:
                    fault_a = str(error)
                try:
                    move_b = b.send(MIRRORED[outcomes[-1]]) if outcomes else next(b)
                except CandidateError as error:
                    fault_b = str(error)
                if fault_a or fault_b:
                    break
                outcomes.append((2 * move_a + move_b) ^ flip)
        return Transcript(luck, bytes(outcomes), (fault_a, fault_b))

    def _together(self, games: Sequence[int]) -> list[Transcript]:
        lucks = [self._luck(game) for game in games]
        lengths = np.array([luck.turns for luck in lucks])
        # A row for each turn. It holds the flips until the turn is played, then the outcomes.
        table = np.zeros((lengths.max(), len(games)), np.uint8)
        for column, luck in enumerate(lucks):
            table[: luck.turns, column] = np.frombuffer(luck.flips, np.uint8)
        with ExitStack() as stack:
            a, b = (self._side(side, games, lucks, stack) for side in (0, 1))
            table[0] ^= 2 * a.first_moves() + b.first_moves()
            for turn in range(1, len(table)):
                told = np.where(lengths > turn, table[turn - 1], ENDED).astype(np.uint8)
                table[turn] ^= 2 * a.next_moves(told) + b.next_moves(_OTHER_VIEW[told])
        return [
            Transcript(luck, table[: luck.turns, column].tobytes())
            for column, luck in enumerate(lucks)
        ]

    def _side(self, side: int, games: Sequence[int], lucks: list[Luck], stack: ExitStack) -> Side:
        player = self.players[side]
        if isinstance(player, PythonPlayer):
            seed = lucks[0].seeds[side]
            return stack.enter_context(player.enter(self.conditions.rules, len(games), seed))
        plays = (self._play(side, game, luck) for game, luck in zip(games, lucks, strict=True))
        return Plays([stack.enter_context(closing(play)) for play in plays])
