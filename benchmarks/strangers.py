"""Scores programs on the default field, on the unseen opponents and on two public fields.

    python benchmarks/strangers.py ENTRIES PROGRAM ...

ENTRIES is a folder with clones of two repositories on GitHub, whose strategies no search may meet:

- Prisoners-Dilemma-Enjoyers/PrisonersDilemmaTournament: 147 entries that people wrote for a contest
- willis-richard/evollm: strategies that language models wrote, of which every third plays

Their code runs in this process, with no sandbox. Scores against them are kept in ENTRIES/scores.
"""

import argparse
import contextlib
import functools
import hashlib
import io
import json
import random
import runpy
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from openevolve_lite.ipd.engine import Matches, Opponents, play
from openevolve_lite.ipd.game import COOPERATE, Rules
from openevolve_lite.ipd.opponents import generated
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.sources import as_player, read_entry
from openevolve_lite.ipd.validation import unseen
from openevolve_lite.programs.size import size_of
from openevolve_lite.sandbox import SandboxSettings

RULES = Rules()
# A search derives its own seeds by hashing, so it never meets these.
FIELD_SEEDS, ENTRY_SEEDS = range(1, 11), range(1, 4)


class Scores(NamedTuple):
    field: float
    unseen: float
    contest: float
    models: float
    lines: int

    HEADINGS = "Field | Unseen | Contest | Models | Lines"

    @staticmethod
    def cells(runs):
        """Each column's median over these runs, and their range if there are several."""
        cells = []
        for values, style in zip(zip(*runs, strict=True), [".3f"] * 4 + [".0f"], strict=True):
            spread = f" ({min(values):{style}} to {max(values):{style}})" if runs[1:] else ""
            cells.append(f"{median(values):{style}}{spread}")
        return " | ".join(cells)


@dataclass(frozen=True)
class Stranger:
    name: str
    # Given a seed, it starts a match: a function from the last outcome, or None, to the next move.
    start: Callable
    stochastic: bool

    repeatable = True

    def play(self, rules, seed, seat):
        random.seed(seed)
        np.random.seed(seed)
        reply, outcome = self.start(seed), None
        while True:
            try:
                move = reply(outcome)
            except Exception:  # noqa: BLE001 - a few published entries crash on some histories
                move = COOPERATE
            outcome = yield move


def start_function(strategy, seed):
    history, turn, memory = np.zeros((2, RULES.turns), int), 0, None

    def reply(outcome):
        nonlocal turn, memory
        if outcome is not None:
            history[0, turn], history[1, turn], turn = outcome < 2, not outcome & 1, turn + 1
        answer, memory = strategy(history[:, :turn].copy(), memory)
        return int(answer in ("defect", "tell truth") if isinstance(answer, str) else not answer)

    return reply


def start_class(strategy, seed):
    axelrod = library.load()
    player, other, actions = strategy(), axelrod.Player(), (axelrod.Action.C, axelrod.Action.D)
    player.set_match_attributes(length=RULES.turns)
    player.set_seed(seed)

    def reply(outcome):
        if outcome is not None:
            player.update_history(actions[outcome >> 1], actions[outcome & 1])
            other.update_history(actions[outcome & 1], actions[outcome >> 1])
        return int(player.strategy(other) is actions[1])

    return reply


def contest(clone):
    paths = {path.read_text(errors="ignore"): path for path in sorted(clone.glob("code/*/*.py"))}
    for text, path in paths.items():
        if "def strategy" in text and path.parent.name != "slow":
            start = functools.partial(start_function, runpy.run_path(str(path))["strategy"])
            yield Stranger(path.stem, start, "random" in text)


def models(clone):
    library.load()
    sys.path.append(str(clone / "src"))
    for path in sorted(clone.glob("strategies/*.py")):
        texts = {text.partition("(")[0]: text for text in path.read_text().split("\nclass ")}
        for name, value in runpy.run_path(str(path)).items():
            if hasattr(value, "attitude"):
                yield Stranger(name, functools.partial(start_class, value), "random" in texts[name])


@functools.cache
def public_fields(entries):
    people, machines = contest(entries / "PrisonersDilemmaTournament"), models(entries / "evollm")
    return [Opponents.equal(list(people)), Opponents.equal(list(machines)[::3])]


def payoffs(player, opponents, seeds):
    """By opponent. A match that leaves nothing to chance is played once."""
    first = play(player, Matches.of(opponents, RULES, seeds[0]))
    again, table = np.flatnonzero(opponents.stochastic | first.stochastic), [first.payoffs]
    for seed in seeds[1:]:
        table.append(first.payoffs)
        table[-1][again] = play(player, Matches.of(opponents, RULES, seed).take(again)).payoffs
    return np.mean(table, 0)


def player_of(program):
    return as_player(read_entry(str(program)), SandboxSettings(), seconds=900)


def public_payoffs(program, entries):
    """By field and opponent."""
    entry = read_entry(str(program))
    key = entry.name.encode() if entry.kind == library.KIND.name else entry.content
    stored = entries / "scores" / f"{hashlib.sha256(key).hexdigest()[:16]}.json"
    if not stored.exists():
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            player, fields = player_of(program), public_fields(entries)
            table = [payoffs(player, field, ENTRY_SEEDS).tolist() for field in fields]
        stored.parent.mkdir(exist_ok=True)
        stored.write_text(json.dumps(table))
    return json.loads(stored.read_text())


def scores_of(program, entries):
    player, is_file = player_of(program), Path(program).is_file()
    return Scores(
        payoffs(player, Opponents.equal(library.short_run_time()), FIELD_SEEDS).mean(),
        payoffs(player, generated.unseen(), unseen.SEEDS).mean(),
        *map(fmean, public_payoffs(program, entries)),
        size_of(Path(program).read_text(encoding="utf-8")).lines if is_file else 0,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", type=Path)
    parser.add_argument("programs", nargs="+")
    options = parser.parse_args()
    print(f"| Program | {Scores.HEADINGS} |\n{'|---' * 6}|")
    for each in options.programs:
        print(f"| {each} | {Scores.cells([scores_of(each, options.entries)])} |", flush=True)
