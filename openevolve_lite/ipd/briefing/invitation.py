"""How a model is invited to add statistics to the vocabulary that the engine builds rules from."""

import ast

from openevolve_lite.ipd.rules.inventions import MAX_LINES, MAX_MEMORIES
from openevolve_lite.ipd.rules.vocabulary import MEMORY_SIZE, READINGS, STATISTICS

EXAMPLE = '''\
def rut(rut: float, episode: int, after: list[float], pace: float = 0.2) -> float:
    """they have lately repeated {%} of their replies to the same two turns"""
    before, move = episode // 4, episode % 2
    is_same = after[before] == move + 1
    after[before] = move + 1
    return rut + pace * (is_same - rut)

if rut >= 0.9 and planned_gain >= 0.5:
    return D
'''


def invitation() -> str:
    ours = [each for name, each in STATISTICS.items() if each.clauses and name not in READINGS]
    counters = ", ".join(each.name for each in ours if not each.is_long)
    learners = "".join(
        f"\n- {each.name}: {(ast.get_docstring(each.function) or '').splitlines()[0]}"
        for each in ours
        if each.is_long
    )
    return f"""\
An engine builds programs as lists of rules over running statistics of the match. It tries many \
thousands of rules against the opponents and against strangers, so it finds thresholds, probes and \
endings better than you can. But it cannot invent a statistic, and only a new one gets it much \
further. Give it numbers that say what the present ones cannot: a better forecast of the \
opponent, or of what a move will earn. It tunes them, refits all rules, and keeps what pays.

Write one to four statistics in one code fence, with no class. Rules under them are optional hints.
```python
{EXAMPLE}```
Each is called after every turn, and its docstring completes a rule's sentence. A parameter is:
- A reading: turn (turns played), turns_left (may be infinite), we_defected, they_defected (last \
turn), provoked, they_had_defected (we, they defected the turn before it), the payoffs R, S, T, P; \
payoff (ours, last turn); episode (the last three outcomes in base 4, the newest last; R, S, T, P \
are 0 to 3).
- A statistic, ours or yours; its own name gives its last value, at first 0.
- `name: list[float]`: a memory for the match, {MEMORY_SIZE} zeros at first. At most {MAX_MEMORIES}.
- A number with a default, which is tuned.
It is compiled: use only numbers, tuples, memories, `if`, `for`, `while`, `math` and abs, min, max, \
int, round, range. No other list, no inner function, no chance. Index with an int, and never \
divide by zero. Keep it far under {MAX_LINES} lines and 300 operations a turn. To replace a \
statistic of the program's own, use its name.

Ours: {counters}.{learners}"""
