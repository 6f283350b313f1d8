"""The tests that a strategy carries in its comments: `Expect` lines and a `Seed`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.arena.entrants import Entrants
from openevolve_lite.ipd.engine import Luck, Matches, Opponents, Played, attempt
from openevolve_lite.ipd.game import MAX_TURNS, Rules
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.sandbox import SandboxSettings

_SECONDS = 10

_EXPECT = re.compile(r"[;#]expect(?=\((?:self|opp)|\(\w*,\w*\)=|=?\[)(.*)")
_PAIRS = re.compile(r"\((self,opp|opp,self)\)=\[((?:\([01],[01]\),?)+)\](?:[;#].*)?")
_SEED = re.compile(r"[;#]seed:(0x[0-9a-f]{1,16}|[0-9]{1,20})(?:[;#].*)?$")
_SEED_ATTEMPT = re.compile(r"[;#]seed:[-+0-9]")
_MOVES = ("0 (cooperate)", "1 (defect)")


class Expectation(NamedTuple):
    """One `Expect` line, with the seed that its file names."""

    line: int
    rounds: tuple[tuple[int, int], ...]  # the expected move, and the opponent's
    seed: int


def check_all(entrants: Entrants, sandbox: SandboxSettings) -> Iterator[tuple[str, str]]:
    """Each verdict as soon as it is known, with its detail: ok, FAIL, or none if it has no test."""
    for reason in entrants.unreadable.values():
        yield "FAIL", reason
    for path, entry, _ in entrants.mentions:
        try:
            player = as_player(entry, sandbox, _SECONDS)
            if not (tests := _read(entry.content.decode(errors="replace"))):
                yield "none", f"{path} has no Expect lines. Its first move is {_first_move(player)}"
            for test in tests:
                place, difference = f"{path}:{test.line}", _first_difference(player, test)
                yield ("FAIL", f"{place}: {difference}") if difference else ("ok", place)
        except CandidateError as error:
            yield "FAIL", f"{path}: {error}"


def _read(text: str) -> list[Expectation]:
    """A file's `Expect` lines. One that is written wrongly raises CandidateError."""
    seeds, tests = set(), []
    for number, spaced in enumerate(text.split("\n"), 1):
        line = "".join(spaced.lower().split())
        if test := _EXPECT.search(line):
            pairs = _PAIRS.fullmatch(test[1])
            if not pairs or pairs[2].count("(") > MAX_TURNS:
                raise CandidateError(
                    "syntax",
                    f"line {number}: write `Expect(self, opp) = [(0,0), (0,1), (1,0)]` on one "
                    f"line, with 0 to cooperate, 1 to defect and at most {MAX_TURNS:,} rounds",
                )
            moves = [int(digit) for digit in pairs[2] if digit.isdigit()]
            own = 0 if pairs[1] == "self,opp" else 1
            tests.append((number, tuple(zip(moves[own::2], moves[1 - own :: 2], strict=True))))
        elif _SEED_ATTEMPT.search(line):
            if seed := _SEED.search(line):
                seeds.add(int(seed[1], 16 if "x" in seed[1] else 10))
            if not seed or len(seeds) > 1:
                raise CandidateError(
                    "syntax", f"line {number}: a file has one `Seed: N`, a whole number from 0"
                )
    return [Expectation(number, rounds, min(seeds, default=1)) for number, rounds in tests]


def _first_move(player: Player) -> str:
    """As the engine reads it. Raises CandidateError for a player that does not even start."""
    played = _against(player, [0], 1)
    if played.fault and played.fault.ours:
        raise played.fault.ours
    return _MOVES[played.trace(0)[0] >> 1]


def _first_difference(player: Player, expectation: Expectation) -> str | None:
    """Where a fresh player in seat A departs from the expectation, or None if it never does."""
    expected, replies = zip(*expectation.rounds, strict=True)
    played = _against(player, replies, expectation.seed)
    moves = [outcome >> 1 for outcome in played.trace(0)]
    for number, (due, move) in enumerate(zip(expected, moves, strict=False), 1):
        if move != due:
            return f"round {number}: expected {_MOVES[due]}, played {_MOVES[move]}"
    return f"round {len(moves) + 1}: {played.fault.ours}" if played.fault else None


def _against(player: Player, replies: Sequence[int], seed: int) -> Played:
    """The start of a game of the usual length, against these moves."""
    from openevolve_lite.ipd.players.scripted import scripted

    rules = Rules(turns=max(len(replies), Rules().longest))
    # The prison machine takes all 64 bits of a seed.
    seeds = np.array([[seed % 2**64, 0]], np.uint64).view(np.int64)
    luck = Luck.drawn(Rules(turns=len(replies)), [0], False, 1)._replace(seeds=seeds)
    return attempt(player, Matches.with_luck(Opponents.equal([scripted(replies)]), rules, luck))
