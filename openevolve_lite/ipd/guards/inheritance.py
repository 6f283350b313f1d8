"""The matches that need not be played, because a relative has played them.

A deterministic program repeats its match against a deterministic opponent under any seed. And two
rulebooks play a match alike if none of the rules in which they differ ever fires in it.
"""

import functools
from collections.abc import Sequence

import numpy as np

from openevolve_lite.evaluation import Relative
from openevolve_lite.ipd.guards import rulebook, study
from openevolve_lite.ipd.guards.conditions import test_of
from openevolve_lite.ipd.guards.matches import HORIZON
from openevolve_lite.ipd.guards.rule import Rule
from openevolve_lite.ipd.settings import Setup


def inherited(code: str, relatives: Sequence[Relative], setup: Setup) -> dict[str, str]:
    """By case, the trace that this program is certain to have."""
    known: dict[str, str] = {}
    for relative in relatives:
        differing = _differing_rules(code, relative.code)
        if differing is None or relative.result.artifacts.get("Stochastic") is not False:
            continue
        traces = relative.result.traces
        cases = set(traces) if relative.same_seed else set(traces) & study.steady(setup)
        if differing and cases:
            matches = study.matches_in(relative.result)
            touched = matches.lengths >= HORIZON
            for rule in differing:
                touched = touched | rule.holds(matches).any(1)
            cases.difference_update(matches.cases[row] for row in np.flatnonzero(touched))
        known |= {case: traces[case] for case in cases}
    return known


def _differing_rules(code: str, other: str) -> list[Rule] | None:
    """None unless the programs differ in nothing but rules whose conditions we can follow."""
    if code == other:
        return []
    ours, theirs = _as_written(code), _as_written(other)
    if not (ours and theirs) or ours.frame != theirs.frame:
        return None
    shared = set(ours.rules) & set(theirs.rules)
    if [*filter(shared.__contains__, ours.rules)] != [*filter(shared.__contains__, theirs.rules)]:
        return None
    differing = [rule for rule in (*ours.rules, *theirs.rules) if rule not in shared]
    followed = all(test_of(each) for rule in differing for each in rule.conditions)
    return differing if followed else None


@functools.lru_cache(maxsize=128)
def _as_written(code: str) -> rulebook.Rulebook | None:
    """The rulebook, if the code is to the letter what we would write for it."""
    book = rulebook.read(code)
    edited = not book or "def answer_rate(" in book.before + book.after
    return book if book and not edited and book.code(book.rules) == code else None
