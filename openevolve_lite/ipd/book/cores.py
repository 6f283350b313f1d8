"""A strategy of any Python format as a core: source with a Player class for a book to build on."""

import ast
from dataclasses import dataclass

from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.engine import play
from openevolve_lite.ipd.objectives.payoff import MeanPayoff
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.players.python.host import PythonPlayer
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules.formats.python_file import PythonFile
from openevolve_lite.ipd.rules.player import as_written
from openevolve_lite.ipd.settings import Setup

_AROUND_FUNCTION = '''

import axelrod  # noqa: E402


class FunctionPlayer(axelrod.Player):
    """Plays the function above."""

    name = "Evolvo"

    def strategy(self, opponent):
        both = (self.history, opponent.history)
        ours, theirs = ([move == axelrod.Action.C for move in moves] for moves in both)
'''
_TWO_LISTS = """\
        return axelrod.Action.C if strategy(ours, theirs) else axelrod.Action.D
"""
_CONTEST = """\
        import numpy

        history = numpy.array([ours, theirs], int)
        move, self.memory = strategy(history, self.memory if ours else None)
        defects = move in ("defect", "tell truth") if isinstance(move, str) else not move
        return axelrod.Action.D if defects else axelrod.Action.C
"""


@dataclass(frozen=True)
class Core:
    """A strategy that a book can stand in front of."""

    # Python source that defines or imports an axelrod.Player class.
    code: str
    # That class, as an expression.
    base: str
    stochastic: bool


def core_of(entry: Entry, setup: Setup) -> Core:
    """Raises CandidateError if the strategy fails against the field."""
    player = as_player(entry, setup.sandbox, setup.evaluator.timeout)
    if isinstance(player, library.LibraryPlayer):
        return Core("", f"axelrod.{player.strategy.__name__}", player.stochastic)
    if not isinstance(file := as_written(player), PythonPlayer):
        raise UsageError(
            "A book and its core become one plain Python file, so the core must be a Python "
            "file or the name of an axelrod strategy."
        )
    stochastic = play(player, MeanPayoff(setup).matches(0)["configured"]).stochastic
    if defined := PythonFile(file.code, ast.parse(file.code)).player:
        return Core(file.code, defined.name, stochastic)
    call = _CONTEST if file.is_contest_entry(setup.game.rules) else _TWO_LISTS
    code = file.code.rstrip("\n") + "\n" + _AROUND_FUNCTION + call
    return Core(code, "FunctionPlayer", stochastic)
