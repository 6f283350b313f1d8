"""Converts a strategy, and holds the new file's moves against the original's."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.ipd.converting.parts import FORMATS
from openevolve_lite.ipd.converting.printer import Convertible, printed
from openevolve_lite.ipd.engine import Matches, Opponents, attempt, play
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.players import bastille, library
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.python import host
from openevolve_lite.ipd.players.python.classes import player_name
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.settings import Setup

# Each has its own matches, and its own seed for a strategy that uses chance.
_NOISES = (0.0, 0.05, 0.25)
# For each noise, so many turns at most. A script needs a process for each match, so it gets fewer.
_TURNS, _SCRIPT_TURNS = 15_000, 2_000


class CheckedMatch(NamedTuple):
    opponent: str
    noise: float
    turns: int


@dataclass(frozen=True)
class Conversion:
    code: str = field(repr=False)
    format: str
    # Those in which it made the original's moves.
    matches: list[CheckedMatch] = field(repr=False)
    # What the format does to the strategy that the check cannot undo.
    remarks: list[str]

    @property
    def turns(self) -> int:
        return sum(each.turns for each in self.matches)


def convert(entry: Entry, target: str, setup: Setup) -> Conversion:
    """Raises CandidateError if the strategy fails, WorkError if the new file plays otherwise."""
    if target not in FORMATS:
        raise UsageError(f"There is no format {target!r}. Choose one of {', '.join(FORMATS)}.")
    if entry.kind != host.KIND.name:
        raise UsageError(f"{entry.name} cannot be converted. Give {host.KIND.description}.")
    rules, seconds, code = setup.game.rules, setup.evaluator.timeout, entry.content.decode()
    source = host.PythonPlayer(entry.name, code, setup.sandbox, seconds)
    form = "contest" if source.is_contest_entry(rules) else "autoevolve"
    form = "axelrod" if player_name(code) else form
    expected = [play(source, _matches(rules, target, seed)) for seed in range(len(_NOISES))]
    original = Convertible(entry.name, code, form, any(each.stochastic for each in expected))
    kind = bastille.KIND if target == "bastille" else host.KIND
    checked: list[CheckedMatch] = []
    for seed, played in enumerate(expected):
        text = printed(original, target, rules, seed if original.stochastic else None)
        converted = as_player(
            Entry("The new file", kind.name, text.encode()), setup.sandbox, seconds
        )
        matches = played.matches
        _require_same(converted, matches, played.outcomes)
        turns = matches.luck.turns.tolist()
        checked += map(CheckedMatch, matches.opponents.names, [_NOISES[seed]] * len(turns), turns)
    remarks = _remarks(original, target, rules)
    return Conversion(printed(original, target, rules), target, checked, remarks)


def _matches(rules: Rules, target: str, seed: int) -> Matches:
    """Against a slice of the usual field for each seed. Players are told the rules' own noise."""
    field = [each for each in library.short_run_time() if library.is_defined(each, rules)]
    length = rules.mean_length
    step = int(len(field) * length / (_SCRIPT_TURNS if target == "bastille" else _TURNS)) + 1
    opponents = Opponents.equal(field[seed % step :: step])
    matches = Matches.of(opponents, rules.model_copy(update={"noise": _NOISES[seed]}), seed)
    matches.luck.seeds[:, 0] = seed
    if target == "bastille":
        matches.luck.flips[:] &= 1  # A script is never told of its own flips.
    return matches.under(rules)


def _require_same(converted: Player, matches: Matches, expected: np.ndarray) -> None:
    played = attempt(converted, matches)
    if played.fault:
        problem = f"The new file fails where the original does not: {played.fault.ours}"
    elif len(differences := np.argwhere(played.outcomes != expected)):
        match, turn = differences[0]
        problem = (
            f"The new file moves otherwise than the original, on turn {turn + 1} against "
            f"{matches.opponent(match).name}. Does the strategy depend on the time, on the order "
            "of a set, or on axelrod's insides?"
        )
    else:
        return
    raise WorkError(f"{problem}\nSo nothing was written.")


def _remarks(original: Convertible, target: str, rules: Rules) -> list[str]:
    remarks = []
    reads_length = original.form == "axelrod" and "match_attributes" in original.code
    is_told = reads_length and "length" in original.code and rules.announced_length < np.inf
    if is_told and target in ("contest", "bastille"):
        remarks.append(
            f"It is told that a match has {rules.turns:,} turns, which is not so in the {target} "
            "format's own games. For those, give -c a config with `game: {hide_length: true}`."
        )
    if target == "bastille" and rules.noise:
        remarks.append("A Bastille entry is not told when noise flips its own move.")
    return remarks
