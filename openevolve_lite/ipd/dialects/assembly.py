"""Rules in front of a prison program. Each has its text in a comment, from which it is read back.

The machine is small, so a rule may ask only about the round, the opponent's last eight moves, its
defections and our last move. Other conditions are replaced by those that pick the same matches.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.dialects.compiler import MEMORY, Compiler, Registers
from openevolve_lite.ipd.dialects.dialect import editable, is_marker
from openevolve_lite.ipd.guards import rulebook
from openevolve_lite.ipd.guards.matches import Matches
from openevolve_lite.ipd.guards.rule import Rule, When
from openevolve_lite.ipd.players.prison import assemble
from openevolve_lite.ipd.players.prison.machine import JUMPS, REGISTERS

LONGEST_SCRIPT = 3
MOST_CONDITIONS = 2
EXEMPLARS = 6

_OPENING = "; Rules: the first that applies decides the round. Turns count from 0."
_CLOSING = "; The usual plan follows."
_PRELUDE = re.compile(rf"{re.escape(_OPENING)}\n.*?{re.escape(_CLOSING)}\n", re.DOTALL)
_RULE = re.compile(
    r"^; When (.+?)(?:, if (.+?))?:(?: play ([CD]+)\.)?(?: follow (\w+)\.)?$", re.MULTILINE
)


@dataclass(frozen=True)
class Assembly:
    before: str
    after: str
    registers: Registers
    turns: int | None
    rules: tuple[Rule, ...]

    def code(self, rules: Sequence[Rule]) -> str | None:
        if not rules:
            return self.before + self.after
        ranked = rulebook.ordered(rules)[::-1]
        lines = Compiler(self.registers, self.turns).prelude(ranked, _comment)
        code = self.before + "\n".join([_OPENING, *lines, _CLOSING, self.after])
        try:
            assemble(code, "")
        except CandidateError:
            return None
        return code

    def nearest(self, rule: Rule, matches: Matches) -> Rule | None:
        compiler, when = Compiler(self.registers, self.turns), rule.when
        if when.every:
            when = When(min(when.turn, 127), 2 ** round(math.log2(min(when.every, 128))))
        # Only a plan's register can carry a script past its first move.
        script = rule.script[: LONGEST_SCRIPT if rule.plan else 1]
        if not compiler.can_write(Rule(when, (), rule.plan, script)):
            return None
        exact = Rule(when, rule.conditions, rule.plan, script)
        if compiler.can_write(exact):
            return exact
        target, covered = exact.holds(matches), Rule(when).holds(matches)
        options = {
            text: Rule(when, (text,)).holds(matches)
            for text in _true_of(np.argwhere(target), when, matches)
            if compiler.can_write(Rule(when, (text,)))
        }
        chosen: list[str] = []
        while options and len(chosen) < MOST_CONDITIONS:
            best = min(options, key=lambda text: ((covered & options[text]) != target).sum())
            if ((covered & options[best]) != target).sum() >= (covered != target).sum():
                break
            covered = covered & options[best]
            chosen.append(best)
        return Rule(when, tuple(chosen), rule.plan, script) if target.any() else None


def _true_of(cells: np.ndarray, when: When, matches: Matches) -> Iterator[str]:
    """Conditions that hold on some of these (match, turn of the rule), the cheaper ones first."""
    turns = when.turns(matches)
    for row, column in cells[:: max(1, len(cells) // EXEMPLARS)].tolist():
        turn = int(turns[row if when.turn < 0 else 0, column])
        count = int(matches.other[row, :turn].sum())
        yield from (f"opponent.defections {sign} {count}" for sign in ("<=", ">="))
        for who, moves, most in (("opponent", matches.other, MEMORY), ("self", matches.own, 1)):
            for size in range(min(turn, most), 0, -1):
                ending = ", ".join("CD"[move] for move in moves[row, turn - size : turn].tolist())
                yield f"{who}.history[-{size}:] == [{ending}]"


def _comment(rule: Rule) -> str:
    tests = f", if {' and '.join(rule.conditions)}" * bool(rule.conditions)
    script = f" play {rule.script}." * bool(rule.script)
    plan = f" follow {rule.plan}." * bool(rule.plan)
    return f"; When {rule.when}{tests}:{script}{plan}"


def read(code: str, turns: int | None) -> Assembly | None:
    """None if the first instruction is frozen, or no register can be spared."""
    found = _PRELUDE.search(code)
    lines = (code[: found.start()] + code[found.end() :] if found else code).split("\n")
    statements = [line.partition(";")[0].upper().strip() for line in lines]
    at = next((at for at, statement in enumerate(statements) if statement), None)
    registers = _spare_registers(statements)
    if at is None or not registers or not editable(lines, at):
        return None
    if found:
        at = code.count("\n", 0, found.start())
    else:
        # A comment right above the first instruction belongs to it, unless it heads the file.
        top = at
        while top and lines[top - 1].strip() and not is_marker(lines[top - 1]):
            top -= 1
        at = top or at
    compiler = Compiler(registers, turns)
    rules = [
        Rule(when, tuple(tests.split(" and ")) if tests else (), plan or None, script)
        for turn, tests, script, plan in _RULE.findall(found[0] if found else "")
        if (when := When.parse(turn)) and (script or plan)
    ]
    before, after = "\n".join([*lines[:at], ""]), "\n".join(lines[at:])
    return Assembly(before, after, registers, turns, tuple(filter(compiler.can_write, rules[::-1])))


def _spare_registers(statements: list[str]) -> Registers | None:
    """Those that the program never uses keep state. One that it overwrites at once will do too."""
    seen: set[str] = set()
    overwritten, straight = [], True
    for statement in statements:
        mnemonic, *operands = re.findall(r"\w+", statement.rpartition(":")[2]) or [""]
        straight = straight and mnemonic not in JUMPS
        loads = mnemonic in ("LOAD", "LOADI", "MOV", "RDRAND")
        if straight and loads and operands and operands[0] not in {*seen, *operands[1:]}:
            overwritten.append(operands[0])
        seen.update(operands)
    spare = [*overwritten[:1], *(name for name in REGISTERS if name not in seen)]
    return Registers(*spare[:4]) if spare else None
