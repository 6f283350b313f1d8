"""Writes a core and its book as one plain axelrod player."""

import ast
import hashlib
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress

from openevolve_lite.errors import CandidateError, UsageError
from openevolve_lite.ipd.book.cores import Core
from openevolve_lite.ipd.book.following import behind, player_of
from openevolve_lite.ipd.engine import play, traces
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.players.entry import Entry
from openevolve_lite.ipd.rules.formats.labels import classifier_lines
from openevolve_lite.ipd.settings import Setup

_WIDTH = 100
# A shorter repeat reads better spelled out.
_SHORTEST_REPEAT = 10
_TO_LETTERS = bytes.maketrans(bytes(range(4)), traces.LETTERS.encode())

_PLAYER = '''

# The opening book. A line has a letter for each turn: R both cooperate, S only we cooperate,
# T only we defect, P both defect.
import axelrod  # noqa: E402

{core_class} = {base}


class Evolvo({core_class}):
    """Follows the book while the match fits one of its lines. The core plays the rest."""

    name = {core_class}.name + " with book {digest}"
{classifier}

    {table} = (
{lines}
    )

    def __init__(self):
        super().__init__()
        self.{fitting} = self.{table}

    def strategy(self, opponent):
        # The core is asked on every turn, so that its state is up to date when it takes over.
        move = super().strategy(opponent)
        if not self.{fitting} or self.match_attributes["length"] != {length}:
            return move
        turn, defect = len(self.history), axelrod.Action.D
        if turn:
            last = "RSTP"[2 * (self.history[-1] == defect) + (opponent.history[-1] == defect)]
            self.{fitting} = [
                line for line in self.{fitting} if len(line) > turn and line[turn - 1] == last
            ]
        if not self.{fitting}:
            return move
        return defect if self.{fitting}[0][turn] in "TP" else axelrod.Action.C
'''


def print_player(core: Core, lines: Mapping[bytes, Sequence[str]], rules: Rules) -> str:
    """The core, untouched, and after it the book. `lines` says whom each line is for."""
    table = "\n".join(row for line in sorted(lines) for row in _rows(line, lines[line]))
    length = rules.announced_length
    classifier = classifier_lines(
        core.stochastic, ["length", *["game"] * ("game" in _strings(core))]
    )
    # A core may hold an earlier book, whose names must stay its own.
    names = {node.id for node in ast.walk(ast.parse(core.code)) if isinstance(node, ast.Name)}
    again = next(each for each in ("", *map(str, range(2, 1000))) if f"Core{each}" not in names)
    return (
        core.code.rstrip("\n")
        + "\n"
        + _PLAYER.format(
            base=core.base,
            classifier=textwrap.indent("\n".join(classifier), " " * 4),
            core_class=f"Core{again}",
            table=f"OPENING_BOOK{again}",
            fitting=f"fitting_lines{again}",
            lines=textwrap.indent(table, " " * 8),
            length=int(length) if length == rules.turns else 'float("inf")',
            digest=hashlib.sha256(table.encode()).hexdigest()[:6],
        )
    )


def require_faithful_print(entry: Entry, core: Core, setup: Setup) -> None:
    """Behind a short book, the printed player must play as the entry does that will be scored."""
    if not core.code:
        return
    matches, line = MeanPayoff(setup).matches(0)["configured"], bytes([0] * 20 + [2])
    printed = Entry("book", "python", print_player(core, {line: []}, setup.game.rules).encode())
    wanted = play(player_of(entry, setup), behind([line], matches)).outcomes
    with suppress(CandidateError):
        found = play(player_of(printed, setup), matches).outcomes
        if core.stochastic or (found == wanted).all():
            return
    raise UsageError(
        f"{entry.name} plays differently as a base class, which a book needs it to be. "
        "If it calls super(Evolvo, self), write super() instead."
    )


def _strings(core: Core) -> set[object]:
    return {node.value for node in ast.walk(ast.parse(core.code)) if isinstance(node, ast.Constant)}


def _rows(line: bytes, names: Sequence[str]) -> list[str]:
    """A comment and the line, as an expression such as `"R" * 20 + "TS"`."""
    width = _WIDTH - 8
    # A name is the user's text. It must stay a comment, and never become an evolve-block marker.
    comment = "".join(each if each.isprintable() else " " for each in f"For {'; '.join(names)}.")
    comment = re.sub(r"(?i)(?<=evolve)[-_](?=block)", " ", comment)
    rows = textwrap.wrap(comment, width, initial_indent="# ", subsequent_indent="# ")
    first, *rest = _terms(line.translate(_TO_LETTERS).decode(), width - 6)
    rows.append(first)
    for term in rest:
        if len(rows[-1]) + len(term) + 4 > width:
            rows.append(f"+ {term}")
        else:
            rows[-1] += f" + {term}"
    rows[-1] += ","
    return rows


def _terms(letters: str, longest: int) -> list[str]:
    terms, spelled, at = [], "", 0
    while at < len(letters):
        unit, times = _longest_repeat(letters, at)
        if len(unit) * times < _SHORTEST_REPEAT:
            spelled, at = spelled + letters[at], at + 1
        else:
            terms += [f'"{each}"' for each in textwrap.wrap(spelled, longest)]
            terms.append(f'"{unit}" * {times}')
            spelled, at = "", at + len(unit) * times
    return terms + [f'"{each}"' for each in textwrap.wrap(spelled, longest)]


def _longest_repeat(letters: str, at: int) -> tuple[str, int]:
    """The letters from `at` on whose repeats save most, and how often they come."""
    best = ("", 0)
    for size in range(1, 31):
        unit, times = letters[at : at + size], 1
        while letters.startswith(unit, at + times * len(unit)):
            times += 1
        if len(unit) * (times - 1) > len(best[0]) * (best[1] - 1):
            best = (unit, times)
    return best
