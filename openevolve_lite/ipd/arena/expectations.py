"""The tests that a strategy carries in its comments: `Expect` lines and a `Seed`."""

import re
from contextlib import closing
from dataclasses import dataclass

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.game import MAX_TURNS, Rules
from openevolve_lite.ipd.players.player import Player

SECONDS = 10

_EXPECT = re.compile(r"[;#]expect(?=\((?:self|opp)|\(\w*,\w*\)=|=?\[)(.*)")
_PAIRS = re.compile(r"\((self,opp|opp,self)\)=\[((?:\([01],[01]\),?)+)\](?:[;#].*)?")
_SEED = re.compile(r"[;#]seed:(0x[0-9a-f]{1,16}|[0-9]{1,20})(?:[;#].*)?$")
_SEED_ATTEMPT = re.compile(r"[;#]seed:[-+0-9]")
_VERBS = ("cooperate", "defect")


@dataclass(frozen=True)
class Expectation:
    """One `Expect` line, with the seed that its file names."""

    line: int
    rounds: tuple[tuple[int, int], ...]  # the expected move, and the opponent's
    seed: int


def read_expectations(text: str) -> list[Expectation]:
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


def require_first_move(player: Player) -> None:
    """Raises CandidateError for a player that does not even start."""
    with closing(player.play(Rules(), 1, 0)) as play:
        next(play)


def first_difference(player: Player, expectation: Expectation) -> str | None:
    """Where a fresh player in seat A departs from the expectation, or None if it never does."""
    rules = Rules(turns=max(len(expectation.rounds), Rules().turns or 0))
    outcome = None
    with closing(player.play(rules, expectation.seed, 0)) as play:
        for number, (expected, reply) in enumerate(expectation.rounds, 1):
            try:
                move = next(play) if outcome is None else play.send(outcome)
            except CandidateError as error:
                return f"round {number}: {error}"
            if move != expected:
                return (
                    f"round {number}: expected {expected} ({_VERBS[expected]}), "
                    f"played {move} ({_VERBS[move]})"
                )
            outcome = 2 * move + reply
    return None
