"""The statistics that rules are made of, each after those that it needs."""

from collections.abc import Iterable

import numpy as np

from openevolve_lite.ipd.rules.statistics import (
    Flag,
    Formula,
    Recent,
    Statistic,
    Streak,
    Total,
    Turn,
    TurnsLeft,
)

_WE_D, _WE_C = ("we_defected", True), ("we_defected", False)
_THEY_D, _THEY_C = ("they_defected", True), ("they_defected", False)
_PROVOKED, _UNPROVOKED = ("provoked", True), ("provoked", False)

_ALL: tuple[Statistic, ...] = (
    Turn("turn", "{} turns have been played"),
    TurnsLeft("turns_left", "{} turns are left"),
    Flag("we_defected", "we just {}", "ours", 1),
    Flag("they_defected", "they just {}", "theirs", 1),
    Flag("provoked", "we {} the turn before last", "ours", 2),
    Flag("they_had_defected", "they {} the turn before last", "theirs", 2),
    Total("our_defections", "we have defected {} times", (_WE_D,), "ours.count(D)"),
    Total("their_defections", "they have defected {} times", (_THEY_D,), "theirs.count(D)"),
    Total(
        "provocations",
        "they have replied to {} defections of ours",
        (_PROVOKED,),
        "ours[:-1].count(D)",
    ),
    Total(
        "betrayals",
        "they have defected unprovoked {} times",
        (_THEY_D, _UNPROVOKED),
        "list(zip([C, *ours], theirs)).count((C, D))",
    ),
    Total(
        "retaliations",
        "they have hit back {} times",
        (_THEY_D, _PROVOKED),
        "list(zip(ours, theirs[1:])).count((D, D))",
    ),
    Total(
        "pardons",
        "they have let {} defections of ours pass",
        (_THEY_C, _PROVOKED),
        "list(zip(ours, theirs[1:])).count((D, C))",
    ),
    Total(
        "times_suckered",
        "they alone have defected {} times",
        (_WE_C, _THEY_D),
        "list(zip(ours, theirs)).count((C, D))",
    ),
    Total(
        "times_exploiting",
        "we alone have defected {} times",
        (_WE_D, _THEY_C),
        "list(zip(ours, theirs)).count((D, C))",
    ),
    Streak("our_d_streak", "we have defected for {} turns running", (_WE_D,)),
    Streak("our_c_streak", "we have cooperated for {} turns running", (_WE_C,)),
    Streak("their_d_streak", "they have defected for {} turns running", (_THEY_D,)),
    Streak("their_c_streak", "they have cooperated for {} turns running", (_THEY_C,)),
    Streak("peace", "both have cooperated for {} turns running", (_WE_C, _THEY_C)),
    Streak("deadlock", "both have defected for {} turns running", (_WE_D, _THEY_D)),
    Recent("their_d_in_5", "they defected in {} of the last 5 turns", "theirs", 5),
    Recent("their_d_in_20", "they defected in {} of the last 20 turns", "theirs", 20),
    Recent("our_d_in_10", "we defected in {} of the last 10 turns", "ours", 10),
    Formula(
        "their_lead",
        "they have defected {} times more than we have",
        "{their_defections} - {our_defections}",
        ("their_defections", "our_defections"),
        np.subtract,
    ),
    Formula(
        "hostility",
        "{} of their moves were defections",
        "{their_defections} / {turn}",
        ("their_defections", "turn"),
        lambda defections, turn: defections / np.maximum(turn, 1),
    ),
    Formula(
        "betrayal_rate",
        "they have answered {} of our cooperation with defection",
        "{betrayals} / ({turn} - {provocations})",
        ("betrayals", "turn", "provocations"),
        lambda betrayals, turn, provocations: betrayals / np.maximum(turn - provocations, 1),
    ),
    Formula(
        "retaliation_rate",
        "they have punished {} of our defections",
        "{retaliations} / ({provocations} or 1)",
        ("retaliations", "provocations"),
        lambda retaliations, provocations: retaliations / np.maximum(provocations, 1),
    ),
    Formula(
        "reciprocity",
        "our defecting raises their chance of defecting by {}",
        "{retaliation_rate} - {betrayal_rate}",
        ("retaliation_rate", "betrayal_rate"),
        np.subtract,
    ),
)

STATISTICS = {statistic.name: statistic for statistic in _ALL}
# Their bounds are fractions, and all others are whole numbers.
RATES = frozenset({"hostility", "betrayal_rate", "retaliation_rate", "reciprocity"})
# The statistics that can be negative, each with the clause for that side of zero.
OPPOSITES = {
    "their_lead": "we have defected {} times more than they have",
    "reciprocity": "our defecting lowers their chance of defecting by {}",
}
# Three ways to look at a match, one of which an island favours. The first island favours none.
STYLES = (
    frozenset[str](),
    RATES | {"their_lead"},
    frozenset(each.name for each in _ALL if isinstance(each, Total)),
    frozenset(each.name for each in _ALL if isinstance(each, Streak | Recent)),
)


def with_inputs(names: Iterable[str], running: bool) -> list[Statistic]:
    """These statistics and all that they need, in an order in which they can be computed."""
    wanted = set(names)
    for statistic in reversed(_ALL):
        if statistic.name in wanted:
            wanted.update(statistic.needs(running))
    return [statistic for statistic in _ALL if statistic.name in wanted]
