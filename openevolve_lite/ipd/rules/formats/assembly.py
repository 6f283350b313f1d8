"""Rules in prison assembly.

The machine has bytes and 256 of them for the program, so it offers the last moves, the turn, and
counters that stop at the highest value that they can hold. Each counter has a scratch byte. Each
rule also stands in a comment as a Python expression, from which it is read back.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.players.prison import assemble
from openevolve_lite.ipd.rules.formats.notation import MOVES, Notation, comment, conditions_in
from openevolve_lite.ipd.rules.formats.sentences import sentence
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT, Condition, Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, Statistic
from openevolve_lite.programs.blocks import Source

_HEADING = "; From the second round on, the first rule that fits decides."
_RULE, _OPENING = "; Rule: ", "; Opening: "
_PLAYS = ("PLAY COOPERATE", "PLAY DEFECT")
_READINGS = {"we_defected": "LASTSELF", "they_defected": "LASTOPP"}


class _Counter(NamedTuple):
    """A statistic that counts the turns on which some flags have certain values."""

    event: tuple[Condition, ...]
    # Whether it starts again after any other turn.
    is_streak: bool


def _counter(statistic: Statistic) -> _Counter | None:
    """What a statistic counts, if its definition has one of the two forms that count."""
    match statistic.expression:
        case ast.BinOp(ast.Name(statistic.name), ast.Add(), test):
            is_streak = False
        case ast.IfExp(
            test, ast.BinOp(ast.Name(statistic.name), ast.Add(), ast.Constant(1)), ast.Constant(0)
        ):
            is_streak = True
        case _:
            return None
    event = conditions_in(test, STATISTICS)
    is_readable = all(each.statistic in (*_READINGS, "provoked") for each in event)
    return _Counter(event, is_streak) if event and is_readable else None


_COUNTERS = {name: it for name, each in STATISTICS.items() if (it := _counter(each))}
_HIGHEST_BOUNDS = {"turn": 254, **dict.fromkeys(_READINGS, 1), **dict.fromkeys(_COUNTERS, 126)}
# The scratch byte of each value. The last holds our move of the round before last.
_ADDRESSES = {name: at for at, name in enumerate([*_HIGHEST_BOUNDS, "provoked"])}
# R0 holds a scratch address, and R1 a value.
_STORE = "STORE SCRATCH[R0], R1"


@dataclass(frozen=True)
class AssemblyLayout:
    # The lines before the first instruction, from there to the last, and after that.
    head: tuple[str, ...]
    body: tuple[str, ...]
    tail: tuple[str, ...]

    highest_bounds = _HIGHEST_BOUNDS
    takes_inventions = has_no_limit = False

    @cached_property
    def rules(self) -> RuleList | None:
        rules, opening = [], None
        for line in self.body:
            if line.removeprefix(_OPENING) in MOVES:
                opening = MOVES.index(line[-1])
            move, _, test = line.removeprefix(_RULE).partition(" if ")
            if line.startswith(_RULE) and move in MOVES:
                with suppress(SyntaxError, ValueError, RecursionError):
                    conditions = conditions_in(ast.parse(test, mode="eval").body, STATISTICS)
                    rules.append(Rule(conditions, MOVES.index(move)))
        return None if opening is None else RuleList(tuple(filter(_is_expressible, rules)), opening)

    @cached_property
    def is_exact(self) -> bool:
        whole = "\n".join([*self.head, *self.body, *self.tail])
        return self.rules is not None and self.code(self.rules) == whole

    def code(self, rules: RuleList) -> str | None:
        if not all(map(_is_expressible, rules.rules)):
            return None
        lines = [
            line if line.startswith(";") or line.endswith(":") or not line else f"    {line}"
            for line in _program(rules)
        ]
        code = "\n".join([*self.head, *lines, *self.tail])
        try:
            assemble(code, "")
        except CandidateError:
            return None
        return code


def _is_expressible(rule: Rule) -> bool:
    return bool(rule.conditions) and all(
        bound in range(_HIGHEST_BOUNDS.get(name, -1) + 1) for name, _, bound in rule.conditions
    )


def _program(rules: RuleList) -> Iterator[str]:
    yield from (_HEADING, _OPENING + MOVES[rules.opening])
    # ROUND wraps, so rounds are counted in a scratch byte, up to 255.
    yield from (*_load("turn"), "INC R1", "CMPI R1, #0", "JEQ under_way", _STORE)
    yield from ("CMPI R1, #1", "JNE under_way", _PLAYS[rules.opening], "under_way:")
    needed = [each.name for each in rules.needed]
    for name in needed:
        yield from _count(name) if name in _COUNTERS else ()
    if "provoked" in needed:
        yield "; Keep our last move, which their next one answers."
        yield from (f"LOADI R0, #{_ADDRESSES['provoked']}", "LOAD R1, LASTSELF", _STORE)
    for number, rule in enumerate(rules.rules, 1):
        yield from ("", *comment(sentence(rule, STATISTICS), ";"))
        yield f"{_RULE}{MOVES[rule.move]} if {Notation(rules).test(rule)}"
        for condition in rule.conditions:
            yield from _unless(condition, f"not_rule_{number}")
        yield from (_PLAYS[rule.move], f"not_rule_{number}:")
    yield from ("", "; Otherwise, repeat their last move.")
    yield from _unless(Condition("they_defected", True, 1), "no_rule_fits")
    yield from (_PLAYS[1], "no_rule_fits:", _PLAYS[0])


def _count(name: str) -> Iterator[str]:
    counter, done = _COUNTERS[name], f"counted_{name}"
    broken = f"reset_{name}" if counter.is_streak else done
    yield f"; Count {name}, up to 127."
    for condition in counter.event:
        yield from _unless(condition, broken)
    yield from (*_load(name), "CMPI R1, #127", f"JEQ {done}", "INC R1", _STORE)
    if counter.is_streak:
        yield from (f"JMP {done}", f"{broken}:", f"LOADI R0, #{_ADDRESSES[name]}")
        yield from ("LOADI R1, #0", _STORE)
    yield f"{done}:"


def _unless(condition: Condition, label: str) -> Iterator[str]:
    """Jump to the label unless the condition holds."""
    name, bound = condition.statistic, int(condition.bound)
    yield from _load(name)
    if name == "turn":
        # The count includes this round. Flipping its top bit makes signed comparison right.
        yield from ("LOADI R0, #-128", "XOR R1, R0")
        bound += 1 - 128
    yield from (f"CMPI R1, #{bound}", f"J{'LT' if condition.at_least else 'GT'} {label}")


def _load(name: str) -> list[str]:
    if name in _READINGS:
        return [f"LOAD R1, {_READINGS[name]}"]
    return [f"LOADI R0, #{_ADDRESSES[name]}", "LOAD R1, SCRATCH[R0]"]


def read(code: str) -> AssemblyLayout | None:
    """None unless every instruction may change."""
    lines = code.split("\n")
    used = [at for at, line in enumerate(lines) if line.split(";")[0].strip() or line == _HEADING]
    if not used or not Source.parse(code).editable_lines.issuperset(
        range(used[0] + 1, used[-1] + 2)
    ):
        return None
    parts = lines[: used[0]], lines[used[0] : used[-1] + 1], lines[used[-1] + 1 :]
    layout = AssemblyLayout(*map(tuple, parts))
    return layout if layout.code(TIT_FOR_TAT) else None
