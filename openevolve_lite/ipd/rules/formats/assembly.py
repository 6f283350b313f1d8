"""Rules in prison assembly.

The machine has bytes and 256 of them for the program, so it offers the last moves, the turn, and
counters that stop at the highest value that they can hold. Each counter has a scratch byte. Each
rule also stands in a comment as a Python expression, from which it is read back.
"""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from openevolve_lite.blocks import Source
from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.players.prison import assemble
from openevolve_lite.ipd.players.prison.machine import REGISTERS
from openevolve_lite.ipd.rules.formats.notation import MOVES, Notation, comment, conditions_in
from openevolve_lite.ipd.rules.formats.sentences import sentence
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT, Condition, Rule, RuleList
from openevolve_lite.ipd.rules.statistics import Counter, Flag, Streak
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, with_inputs

_HEADING = "; From the second round on, the first rule that fits decides."
_ENDING = "no_rule_fits:"
_RULE, _OPENING = "; Rule: ", "; Opening: "
_PLAYS = ("PLAY COOPERATE", "PLAY DEFECT")
_READINGS = {"we_defected": "LASTSELF", "they_defected": "LASTOPP"}
_VOCABULARY = {
    "turn": 254,
    **dict.fromkeys(_READINGS, 1),
    **{name: 126 for name, each in STATISTICS.items() if isinstance(each, Counter)},
}
# The scratch byte of each value. The last holds our move of the round before last.
_ADDRESSES = {name: at for at, name in enumerate([*_VOCABULARY, "provoked"])}


@dataclass(frozen=True)
class AssemblyLayout:
    # The lines before the rules, those of the code behind them, and those after that code.
    head: tuple[str, ...]
    behind: tuple[str, ...]
    tail: tuple[str, ...]
    rules: RuleList
    # Two that the code behind never names. None if it needs them, or the scratch bytes.
    spare: tuple[str, str] | None
    replaceable: bool

    kind = "prison"

    @property
    def vocabulary(self) -> Mapping[str, float]:
        return _VOCABULARY

    def code(self, rules: RuleList) -> str | None:
        if rules == RuleList():
            return "\n".join([*self.head, *self.behind, *self.tail])
        registers = ("R0", "R1") if rules.alone else self.spare
        if not registers or not all(map(_is_expressible, rules.rules)):
            return None
        lines = [
            line if line.startswith(";") or line.endswith(":") or not line else f"    {line}"
            for line in _Writer(*registers).program(rules)
        ]
        code = "\n".join([*self.head, *lines, *(() if rules.alone else self.behind), *self.tail])
        try:
            assemble(code, "")
        except CandidateError:
            return None
        return code


def _is_expressible(rule: Rule) -> bool:
    return all(0 <= each.bound <= _VOCABULARY.get(each.statistic, -1) for each in rule.conditions)


@dataclass(frozen=True)
class _Writer:
    # The registers for a scratch address and for a value.
    address: str
    value: str

    def program(self, rules: RuleList) -> Iterator[str]:
        yield _HEADING
        yield from self._first_round(rules.opening)
        needed = with_inputs(rules.statistics, running=True)
        for statistic in needed:
            if isinstance(statistic, Counter):
                yield from self._count(statistic)
        if STATISTICS["provoked"] in needed:
            yield "; Keep our last move, which their next one answers."
            yield f"LOADI {self.address}, #{_ADDRESSES['provoked']}"
            yield from (f"LOAD {self.value}, LASTSELF", self._store)
        for number, rule in enumerate(rules.rules, 1):
            yield from ("", *comment(sentence(rule), ";"))
            yield f"{_RULE}{MOVES[rule.move]} if {Notation().test(rule)}"
            for condition in rule.conditions:
                yield from self._unless(condition, f"not_rule_{number}")
            yield from (_PLAYS[rule.move], f"not_rule_{number}:")
        if rules.alone:
            yield from ("", "; Otherwise, repeat their last move.")
            yield from self._unless(Condition("they_defected", True, 1), "no_rule_fits")
            yield from (_PLAYS[1], _ENDING, _PLAYS[0])
        else:
            yield _ENDING

    def _first_round(self, opening: int | None) -> Iterator[str]:
        """ROUND wraps, so rounds are counted in a scratch byte, up to 255."""
        if opening is not None:
            yield _OPENING + MOVES[opening]
        yield from self._load("turn")
        yield from (f"INC {self.value}", f"CMPI {self.value}, #0", "JEQ under_way", self._store)
        yield from (f"CMPI {self.value}, #1", "JNE under_way")
        yield from ("JMP no_rule_fits" if opening is None else _PLAYS[opening], "under_way:")

    def _count(self, counter: Counter) -> Iterator[str]:
        done = f"counted_{counter.name}"
        broken = f"reset_{counter.name}" if isinstance(counter, Streak) else done
        yield f"; Count {counter.name}, up to 127."
        for flag, value in counter.event:
            yield from self._unless(Condition(flag, value, int(value)), broken)
        yield from self._load(counter.name)
        yield from (f"CMPI {self.value}, #127", f"JEQ {done}", f"INC {self.value}", self._store)
        if isinstance(counter, Streak):
            yield from (f"JMP {done}", f"{broken}:")
            yield f"LOADI {self.address}, #{_ADDRESSES[counter.name]}"
            yield from (f"LOADI {self.value}, #0", self._store)
        yield f"{done}:"

    def _unless(self, condition: Condition, label: str) -> Iterator[str]:
        """Jump to the label unless the condition holds."""
        name, bound = condition.statistic, int(condition.bound)
        yield from self._load(name)
        if name == "turn":
            # The count includes this round. Flipping its top bit makes signed comparison right.
            yield from (f"LOADI {self.address}, #-128", f"XOR {self.value}, {self.address}")
            bound += 1 - 128
        elif isinstance(STATISTICS[name], Flag):
            bound = int(condition.at_least)
        yield from (
            f"CMPI {self.value}, #{bound}",
            f"J{'LT' if condition.at_least else 'GT'} {label}",
        )

    def _load(self, name: str) -> list[str]:
        if name in _READINGS:
            return [f"LOAD {self.value}, {_READINGS[name]}"]
        load = f"LOAD {self.value}, SCRATCH[{self.address}]"
        return [f"LOADI {self.address}, #{_ADDRESSES[name]}", load]

    @property
    def _store(self) -> str:
        return f"STORE SCRATCH[{self.address}], {self.value}"


def read(code: str) -> AssemblyLayout | None:
    """None if the first instruction is frozen, or rules can neither join nor replace the code."""
    lines = code.split("\n")
    if _HEADING in lines and _ENDING in lines:
        start, end = lines.index(_HEADING), lines.index(_ENDING) + 1
        rules = _rules_in(lines[start:end])
        bare = lines[:start] + ["    HALT"] * rules.alone + lines[end + rules.alone :]
        layout = _layout(bare, rules, start)
        if layout and layout.code(rules) == code:
            return layout
    return _layout(lines, RuleList())


def _layout(lines: list[str], rules: RuleList, start: int | None = None) -> AssemblyLayout | None:
    statements = {at: text for at, line in enumerate(lines) if (text := line.split(";")[0].strip())}
    editable = Source.parse("\n".join(lines)).editable_lines
    if not statements or min(statements) + 1 not in editable:
        return None
    start, end = min(statements) if start is None else start, max(statements) + 1
    text = " ".join(statements.values()).upper()
    free = [name for name in REGISTERS if name not in text and "SCRATCH" not in text]
    layout = AssemblyLayout(
        tuple(lines[:start]),
        tuple(lines[start:end]),
        tuple(lines[end:]),
        rules,
        (free[0], free[1]) if len(free) > 1 else None,
        editable.issuperset(range(start + 1, end + 1)),
    )
    return layout if layout.spare or (layout.replaceable and layout.code(TIT_FOR_TAT)) else None


def _rules_in(lines: list[str]) -> RuleList:
    rules, opening = [], None
    for line in lines:
        if line.removeprefix(_OPENING) in MOVES:
            opening = MOVES.index(line[-1])
        move, _, test = line.removeprefix(_RULE).partition(" if ")
        if line.startswith(_RULE) and move in MOVES:
            try:
                conditions = conditions_in(ast.parse(test, mode="eval").body)
            except (SyntaxError, ValueError, RecursionError):
                continue
            rules += [Rule(conditions, MOVES.index(move))] if conditions else []
    return RuleList(tuple(rules), opening)
