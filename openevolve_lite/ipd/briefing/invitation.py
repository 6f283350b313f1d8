"""How a model is invited to add statistics to the vocabulary that the engine builds rules from."""

import ast

from openevolve_lite.ipd.rules.formats.notation import MOVES, Notation, function_lines
from openevolve_lite.ipd.rules.inventions import MAX_MEMORIES
from openevolve_lite.ipd.rules.rule_list import MAX_CONDITIONS, RuleList
from openevolve_lite.ipd.rules.vocabulary import MEMORY_SIZE, READINGS, STATISTICS

# Our strongest statistic shows the form, and what a new one has to outdo.
_EXAMPLE = STATISTICS["planned_gain"]


def invitation() -> str:
    ours = [each for name, each in STATISTICS.items() if each.clauses and name not in READINGS]
    counters = ", ".join(each.name for each in ours if not each.is_long)
    learners = "".join(
        f"\n- {each.name}: {(ast.get_docstring(each.function) or '').splitlines()[0]}"
        for each in ours
        if each.is_long and each != _EXAMPLE
    )
    example = "\n".join(function_lines(_EXAMPLE, dict(_EXAMPLE.numbers)))
    return f"""\
An engine builds the program as a list of rules over running statistics of the match. It tries \
thousands of rules against the opponents and against strangers, so it finds thresholds and endings \
better than you can. But it cannot invent a statistic. You write those; it tunes their numbers, \
refits all rules, and keeps what pays for its lines.

Ours, whose names are taken: {counters}.{learners}
- And the strongest, which shows the form:
```python
{example}
```
A statistic is called after every turn, with the moves really played. Its docstring is a clause \
for a rule's sentence, such as "they tolerate {{}} defections". A parameter is:
- A reading: turn (turns played), turns_left (may be infinite), we_defected, they_defected (last \
turn), provoked, they_had_defected (we, they defected the turn before it), the payoffs R, S, T, P; \
payoff (ours, last turn); episode (the last three outcomes in base 4, the newest last; R, S, T, P \
are 0 to 3).
- A statistic, ours or yours; its own name gives its last value, at first 0.
- `name: list`: a memory for the match, {MEMORY_SIZE} zeros at first. At most {MAX_MEMORIES}.
- A number with a default. A float other than 0 is tuned: make each guess and prior one.
It is compiled: use only numbers, tuples, memories, `if`, `for`, `while`, `math` and abs, min, \
max, int, round, range. No other list, no inner function, no chance. Index with an int, in bounds \
also in a match of 1,000 turns, and never divide by zero. Keep it under 25 lines and 300 \
operations a turn: the whole program may have 150 lines.

Another count or average adds little. Ours looks only two turns back, and cannot see counting (a \
share or a number of defections that is tolerated, growing punishments) or cycles.

Give one to three statistics in one code fence, with no class. One with the name of a statistic of \
the program's own replaces it, and the rules stay. Under them give a few rules that use them, as \
in `if x >= 0.5 and not provoked: return D`, each with up to {MAX_CONDITIONS} such conditions. \
They are tried among the program's rules, and alone as the start of a new search."""


def outline(rules: RuleList) -> str:
    """A program of rules in the form of a reply. It takes a third of the tokens of its code."""
    notation = Notation(rules)
    functions = ("\n".join(function_lines(it, rules.numbers(it))) for it in rules.inventions)
    decisions = [
        f"# We open with {MOVES[rules.opening]}. The first rule that fits decides; "
        "if none does, we repeat their last move.",
        *(f"if {notation.test(rule)}: return {MOVES[rule.move]}" for rule in rules.rules),
    ]
    return "\n\n".join([*functions, "\n".join(decisions)])
