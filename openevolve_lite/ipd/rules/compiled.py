"""Rules as a kernel. The rules are its table, so a new list of them needs no compiling.

What is compiled is one function that updates all of our statistics. Its source is put together here
from their definitions. Inventions get a second such function, and only ever in the sandbox.
"""

import __future__

import ast
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numba

from openevolve_lite.ipd.engine.addresses import WORD, call, floats_at
from openevolve_lite.ipd.engine.compiling import callback, inlined, signature
from openevolve_lite.ipd.engine.kernel import Kernel, Pointer, Seat, kernel
from openevolve_lite.ipd.rules.rule_list import MAX_CONDITIONS, Rule, RuleList, vocabulary_with
from openevolve_lite.ipd.rules.vocabulary import MEMORY_SIZE, READINGS, STATISTICS, Statistic

# The table starts with these. Then come the statistics' settings, and then a row for each rule.
_OPENING, _UPDATE, _UPDATE_INVENTIONS, _FIRST_ROW, _END, _HEAD = range(6)
# A row has the move, the number of conditions, and for each a slot, a sign and a signed bound.
ROW = 2 + 3 * MAX_CONDITIONS

_READINGS = {
    "turn": "me.turn",
    "turns_left": "me.length - me.turn",
    "we_defected": "me.ours == 1",
    "they_defected": "me.theirs == 1",
    "provoked": "(me.turn > 1) & (me.past[me.turn - 2] >= 2)",
    "they_had_defected": "(me.turn > 1) & (me.past[me.turn - 2] & 1 == 1)",
    "R": "me.reward",
    "S": "me.sucker",
    "T": "me.temptation",
    "P": "me.punishment",
}


@kernel
def _follow_rules(me: Seat, table: Pointer[float], memory: Pointer[float]) -> int:
    """The memory starts with a slot for each statistic's value."""
    if me.turn == 0:
        return int(table[_OPENING])
    call(int(table[_UPDATE]), me, table, memory)
    if table[_UPDATE_INVENTIONS]:
        call(int(table[_UPDATE_INVENTIONS]), me, table, memory)
    for row in range(int(table[_FIRST_ROW]), int(table[_END]), ROW):
        at, end = row + 2, row + 2 + 3 * int(table[row + 1])
        while at < end and memory[int(table[at])] * table[at + 1] >= table[at + 2]:
            at += 3
        if at == end:
            return int(table[row])
    return me.theirs


class Compiler:
    """Makes kernels of the rule lists that have these inventions."""

    def __init__(self, inventions: tuple[Statistic, ...]) -> None:
        self.vocabulary = vocabulary_with(inventions)
        self.slots = {name: slot for slot, name in enumerate(self.vocabulary)}
        # Where the table has each statistic's switch, which its numbers follow; where its memories
        # start. Ours come first and after a fixed number of slots, so their code serves any list.
        self._switches: dict[str, int] = {}
        self._memories: dict[str, int] = {}
        self._settings: list[float] = [0] * _HEAD
        self._words = 2 * len(STATISTICS)
        assert len(self.vocabulary) <= self._words
        for name, statistic in self.vocabulary.items():
            self._switches[name], self._memories[name] = len(self._settings), self._words
            if statistic.numbers or statistic.is_long:
                self._settings += [0, *(value for _, value in statistic.numbers)]
            self._words += MEMORY_SIZE * len(statistic.memories)
        if inventions:
            self._update = _checked(self._updater(inventions, _checked_part, checked=True))
            self._settings[_UPDATE_INVENTIONS] = self._update.address
            self._settings[_UPDATE] = compiler_of(())._update.address
        else:
            self._update = callback(self._updater(STATISTICS.values(), inlined, checked=False))
            self._settings[_UPDATE] = self._update.address
        self.row = functools.lru_cache(maxsize=4096)(self._row)

    def kernel(self, rules: RuleList, also: Iterable[Statistic] = ()) -> Kernel:
        """It computes the statistics that the rules need, those in `also`, and the cheap ones."""
        table = self._settings.copy()
        for statistic in (*rules.needed, *also):
            if statistic.is_long:
                table[self._switches[statistic.name]] = 1
        for name, number, value in rules.tuned:
            place = [each for each, _ in self.vocabulary[name].numbers].index(number)
            table[self._switches[name] + 1 + place] = value
        table[_OPENING], table[_FIRST_ROW] = rules.opening, len(table)
        for rule in rules.rules:
            table += self.row(rule)
        table[_END] = len(table)
        return _follow_rules(table, memory_words=self._words)

    def _row(self, rule: Rule) -> Sequence[float]:
        row: list[float] = [rule.move, len(rule.conditions)]
        for name, at_least, bound in rule.conditions:
            sign = 1 if at_least else -1
            row += [self.slots[name], sign, sign * bound]
        return row + [0] * (ROW - len(row))

    def _updater(
        self, statistics: Iterable[Statistic], part: Callable[[Any], Any], checked: bool
    ) -> Any:
        """The Python function that puts the statistics' new values into their slots."""
        names: dict[str, Any] = {"__name__": __name__, "math": math, "carray": numba.carray}
        names |= {"floats_at": floats_at, "Seat": Seat, "Pointer": Pointer}
        lines, computed = [], set[str]()

        def value(name: str) -> str:
            slot = f"memory[{self.slots[name]}]"
            stored = {"bool": f"({slot} != 0)", "int": f"int({slot})", "float": slot}
            return name if name in computed else stored[self.vocabulary[name].kind]

        for statistic in statistics:
            name, switch = statistic.name, self._switches[statistic.name]
            given = {each: value(each) for each in statistic.inputs}
            for at, (number, default) in enumerate(statistic.numbers, switch + 1):
                given[number] = f"{type(default).__name__}(table[{at}])"
            if name in READINGS or statistic.expression:
                text = _READINGS.get(name) or ast.unparse(statistic.written(given))
                lines.append(f"memory[{self.slots[name]}] = {name} = {text}")
                computed.add(name)
                continue
            for at, memory in enumerate(statistic.memories):
                start = f"floats_at(me.memory + {WORD * (self._memories[name] + MEMORY_SIZE * at)})"
                given[memory] = f"carray({start}, {MEMORY_SIZE})" if checked else start
            own: dict[str, Any] = {"__name__": __name__, "math": math}
            # With this flag, annotations stay text.
            exec(
                compile(
                    statistic.source, f"<{name}>", "exec", __future__.annotations.compiler_flag
                ),
                own,
            )
            names[f"update_{name}"] = part(own[name])
            arguments = ", ".join(given[each.arg] for each in statistic.function.args.args)
            store = f"memory[{self.slots[name]}] = update_{name}({arguments})"
            lines.append(f"if table[{switch}]: {store}")
        head = "def update(me: Seat, table: Pointer[float], memory: Pointer[float]) -> int:"
        exec("\n    ".join([head, *lines, "return 0"]), names)
        return names["update"]


def _checked_part(function: Any) -> Any:
    return numba.njit(boundscheck=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


def _checked(function: Any) -> Any:
    """An error that the compiled function raises goes to `sys.unraisablehook`."""
    return numba.cfunc(signature(function), boundscheck=True)(function)


# A kernel holds the bare address of its compiler's code, so none is ever dropped.
compiler_of = functools.cache(Compiler)
