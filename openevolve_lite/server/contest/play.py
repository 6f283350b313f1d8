"""What a contest's workers do: play a pair, and try an upload."""

import shlex
import time
import zlib
from pathlib import Path

import numpy as np

from openevolve_lite import sandbox
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.conditions import Conditions
from openevolve_lite.ipd.arena.matches import play_series
from openevolve_lite.ipd.arena.traces import Transcript
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players.sources import KINDS, Entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest.records import Admission, PlayedPair, Sparring

# A trial that has taken this long starts no further game.
TRIAL_SECONDS = 15
# Written in assembly, so that a trial does not wait for axelrod to be imported.
_DEFECT_IF_SET = b"\nTEST R0, #1\nJEQ c\nPLAY DEFECT\nc: PLAY COOPERATE"
PARTNERS = {
    "Tit For Tat": b"LOAD R0, LASTOPP" + _DEFECT_IF_SET,
    "Random": b"RDRAND R0" + _DEFECT_IF_SET,
    "Defector": b"PLAY DEFECT",
    "Cooperator": b"PLAY COOPERATE",
    "Alternator": b"LOAD R0, ROUND" + _DEFECT_IF_SET,
}
# A stored turn is a byte: the outcome in the two low bits, and the noise's flips above them.
_UNPLAYED = 16


def play_pair(
    a: Entry, b: Entry, conditions: Conditions, seed: int, confinement: SandboxSettings
) -> PlayedPair:
    """The games that `tournament` plays for this pair, with every turn kept."""
    # Asked each time, since a cluster's workers may run on other systems than the site.
    if KINDS[a.kind].confined or KINDS[b.kind].confined:
        if gaps := sandbox.check(confinement):
            raise UsageError(" ".join(["Uploads need the whole sandbox, on Linux.", *gaps]))
        sandbox.require(confinement, sandbox.Access(subprocesses=True))
    turns, began = bytearray(), time.monotonic()

    def keep(_: int, game: Transcript) -> None:
        outcomes = np.frombuffer(game.outcomes.ljust(len(game.flips), bytes([_UNPLAYED])), np.uint8)
        turns.extend((outcomes | np.frombuffer(game.flips, np.uint8) << 2).tobytes())

    series = play_series(a, b, conditions, seed, confinement, keep)
    seconds = time.monotonic() - began
    return PlayedPair(series.showings(), seconds, series.games, zlib.compress(turns))


def transcript(played: PlayedPair, game: int) -> Transcript:
    """A stored game, counted from 0."""
    start = sum(each.turns for each in played.games[:game])
    turns = zlib.decompress(played.turns)[start : start + played.games[game].turns]
    outcomes = bytes(turn & 3 for turn in turns if turn < _UNPLAYED)
    return Transcript(bytes(turn >> 2 & 3 for turn in turns), outcomes, played.games[game].forfeits)


def try_entry(entry: Entry, conditions: Conditions, confinement: SandboxSettings) -> Admission:
    """One game against each partner, under the contest's rules. One forfeit fails the trial."""
    one_game = conditions.model_copy(update={"games": 1})
    games, began = [], time.monotonic()
    for name, code in PARTNERS.items():
        played = play_pair(entry, Entry(name, "prison", code), one_game, 1, confinement)
        if fault := played.games[0].forfeits[0]:
            # On the first turn, the partner has had no part in it.
            where = f"against {name}, " if transcript(played, 0).outcomes else ""
            return Admission(error=where + fault)
        games.append(Sparring(name, *(side.per_turn for side in played.showings)))
        if time.monotonic() - began > TRIAL_SECONDS:
            break
    return Admission(games=tuple(games))


def require_confinement(database: Path, confinement: SandboxSettings) -> None:
    """Raises UsageError unless entries are wholly confined, and cannot open the contest's file.

    The sandbox lets code read some folders, such as Python's own. So an entry that tries is played.
    """
    path = shlex.quote(str(database.absolute()))
    script = f"#!/bin/sh\nif true < {path}; then printf '\\000'; else printf '\\001'; fi; read line"
    snoop = Entry("snoop", "bastille", script.encode(errors="surrogateescape"))
    partner = Entry("partner", "prison", PARTNERS["Cooperator"])
    one_turn = Conditions(games=1, rules=Rules(turns=1))
    [game] = play_pair(snoop, partner, one_turn, 1, confinement).games
    if game.forfeits[0]:
        raise UsageError(f"The sandbox cannot run a shell script: {game.forfeits[0]}")
    if game.winner == 0:
        raise UsageError(
            f"Entries could read {database}, which lies among the system's or Python's files. "
            "Keep the contest in another folder."
        )
