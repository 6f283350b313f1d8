"""The line of a program that made each of its moves."""

import ast

import numpy as np

from openevolve_lite.ipd.engine import Played
from openevolve_lite.ipd.players.player import Explaining
from openevolve_lite.ipd.rules.climbing import scanning
from openevolve_lite.ipd.rules.compiled import ROW, compiler_of
from openevolve_lite.ipd.rules.formats.python_file import PythonFile, last_line
from openevolve_lite.ipd.rules.player import RulePlayer


def deciding_lines(player: Explaining, code: str, played: Played, most: int) -> list[list[int]]:
    """By match, for at most so many turns. 0 stands for a line that is not known.

    Code is watched in the sandbox. Our own rules are asked as a kernel, which is far quicker.
    """
    matches = played.matches
    file = PythonFile.parse(code) if isinstance(player, RulePlayer) else None
    if not (isinstance(player, RulePlayer) and file and file.strategy):
        seeds = matches.luck.seeds[:, 0].tolist()
        pasts = [(seed, played.trace(at)[:most]) for at, seed in enumerate(seeds)]
        return [[it.line or 0 for it in each] for each in player.decisions(matches.rules, pasts)]

    compiler, kernel = compiler_of(()), player.kernel(matches.rules)
    slots, turns = len(compiler.slots), np.minimum(matches.luck.turns, most)
    starts, total = turns.cumsum() - turns, int(turns.sum())
    values, room = np.empty(total * slots, np.float32), np.empty(kernel.words(most), np.int64)
    terms = np.array(matches.rules.terms, float)
    scanning.observe(kernel.blueprint, terms, room, played.outcomes, starts, turns, slots, values)
    rows = np.array([*map(compiler.row, player.rules.rules)], np.float32).reshape(-1, ROW)
    fits, deciders, moves = np.empty((3, total), np.uint8)
    layout = values, slots, compiler.slots["they_defected"], starts, turns
    scanning.decide(rows, *layout, fits, deciders, moves)

    opening, *rules = (last_line(it) for it in file.strategy.body if isinstance(it, ast.If))
    lines = {scanning.OPENING: opening, scanning.NO_RULE: last_line(file.strategy)}
    lines |= enumerate(rules)
    return [[lines[it] for it in each.tolist()] for each in np.split(deciders, starts[1:])]
