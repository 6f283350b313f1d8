"""Random lists of rules, and an initial program of each shape that rules can go into."""

from pathlib import Path

from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import Condition, Rule, RuleList, Tuned
from openevolve_lite.ipd.rules.vocabulary import STATISTICS, is_whole

ROOT = Path(__file__).parents[1]
BLOCK_IN_METHOD = '''\
import axelrod


class Patient(axelrod.Player):
    """It names neither C nor D, and only the body of its method may change."""

    name = "Patient"

    def strategy(me, other):
        # EVOLVE-BLOCK-START
        moves = axelrod.Action
        return moves.D if other.history[-2:] == [moves.D, moves.D] else moves.C
        # EVOLVE-BLOCK-END
'''
# By format: the code and its file ending.
PROGRAMS = {
    "class": ((ROOT / "seeds/seed3.py").read_text(), ".py"),
    "method": (BLOCK_IN_METHOD, ".py"),
    "function": ((ROOT / "examples/autoevolve/patient.py").read_text(), ".py"),
    "contest": ((ROOT / "examples/contest/majority.py").read_text(), ".py"),
    "assembly": ((ROOT / "examples/prison/mirror.asm").read_text(), ".asm"),
}


def layout(kind):
    return layout_of(*PROGRAMS[kind])


def random_condition(rng, name):
    """With a bound that a short match is likely to cross."""
    at_least = rng.random() < 0.5
    statistic = STATISTICS[name]
    if statistic.kind == "bool":
        return Condition(name, at_least, int(at_least))
    low = -3 if len(statistic.clauses) > 1 else 0
    bound = rng.randint(low, 5) if is_whole(statistic) else rng.randint(low, 9) / 10
    return Condition(name, at_least, bound)


def covering_lists(rng, kind, rules_each):
    """Lists in which each statistic that a format can test leads one rule."""
    names = [name for name in layout(kind).highest_bounds if STATISTICS[name].clauses]
    rng.shuffle(names)
    rules = [
        Rule((random_condition(rng, name), random_condition(rng, other)), rng.randint(0, 1))
        for name, other in zip(names, names[1:] + names[:1], strict=True)
    ]
    tuned = sorted(
        Tuned(name, number, type(usual)(round(0.8 * usual, 3)))
        for name, statistic in STATISTICS.items()
        for number, usual in statistic.numbers
    )
    return [
        RuleList(tuple(rules[at : at + rules_each]), rng.randint(0, 1), tuple(tuned)).trimmed()
        for at in range(0, len(rules), rules_each)
    ]
