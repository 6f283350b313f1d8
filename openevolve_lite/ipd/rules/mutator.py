"""One step of the built-in mutator: from a parent's code to a child's."""

import functools
import random
from collections.abc import Mapping
from statistics import fmean

from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.rules.climbing.climb import Bench, Climb
from openevolve_lite.ipd.rules.climbing.sheet import Sheet
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT
from openevolve_lite.ipd.rules.vocabulary import STYLES
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_rng

# What a line of code must earn, as a share of the objective's stride.
LINE_PRICE = 0.0004
# A step's work is that of so many whole evaluations, within these bounds in turns replayed.
_EVALUATIONS, _LEAST_WORK, _MOST_WORK = 0.5, 5_000, 100_000
# For so many iterations of each island, rules that stand alone try to outdo an initial program.
_REWRITES = 4
_MAX_SHEETS = 5


def child_of(brief: Brief, seed: int, suffix: str, setup: Setup) -> Mutation | None:
    """The parent's own code if no draft was better, and None if it has no place for rules."""
    parent = brief.parent
    layout = layout_of(parent.code, suffix)
    if not layout:
        return None
    rng = derive_rng(seed, "rules")
    bench = Bench(layout, suffix, setup, brief.line_price, STYLES[brief.island % len(STYLES)])
    known = _known(brief, seed, setup, rng)
    work = min(max(_LEAST_WORK, int(_EVALUATIONS * next(iter(known)).work)), _MOST_WORK)
    layouts = (layout_of(mate.code, suffix) for mate in brief.mates)
    mates = [each.rules for each in layouts if each]
    # In front of other code, rules that stand alone would only hide it, and be far slower.
    alike = [each for each in mates if layout.rules.alone or not each.alone]
    try:
        climb = Climb(bench, layout.rules, known, rng)
        early = brief.iteration <= _REWRITES * brief.islands and not brief.polishing
        if early and layout.replaceable and not layout.rules.alone:
            rewrite = Climb(bench, TIT_FOR_TAT, {sheet: {} for sheet in known}, rng)
            rewrite.run(3 * work, mates)
            if _score(rewrite) >= _score(climb) and (code := bench.code(rewrite.rules)):
                return Mutation(code, "rewrite", bench.tally.drafts)
        # A draft that has other code behind it needs the sandbox, so few fit into the usual work.
        climb.run(work if layout.rules.alone or brief.polishing else 2 * work, alike)
    except CandidateError:
        return None
    code = bench.code(climb.rules) if climb.edits else None
    operator = ", ".join(dict.fromkeys(climb.edits)) or "no better draft"
    return Mutation(code or parent.code, operator, bench.tally.drafts)


def _known(
    brief: Brief, seed: int, setup: Setup, rng: random.Random
) -> dict[Sheet, Mapping[str, str]]:
    """The sheets of the parent's latest trials, in a random order, each with its traces."""
    results = list(brief.parent.results.items())[-1 if setup.rivals else -_MAX_SHEETS :]
    rng.shuffle(results)
    # A rival remembers its faults, so its sheet is not shared between steps.
    sheet_of = _sheet.__wrapped__ if setup.rivals else _sheet
    known = {sheet_of(setup, trial): result.traces for trial, result in results}
    return dict(known) or {sheet_of(setup, seed): {}}


@functools.lru_cache(maxsize=2 * _MAX_SHEETS)
def _sheet(setup: Setup, seed: int) -> Sheet:
    return Sheet(objective_of(setup), seed)


def _score(climb: Climb) -> float:
    return fmean(showing.worth.score for showing in climb.showings())
