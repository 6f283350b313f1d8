"""Takes a mate's rules, narrowed to the matches in which they beat the parent."""

import dataclasses
import random

import numpy as np

from openevolve_lite.evaluation import Specimen
from openevolve_lite.ipd.guards import rulebook, study
from openevolve_lite.ipd.guards.learning import Evidence, lessons
from openevolve_lite.ipd.guards.rule import NEVER, Rule
from openevolve_lite.ipd.settings import Setup

# In points per turn against one opponent.
PRICE_OF_A_CONDITION = 0.03
UNKNOWN_LOSS = 0.4
# Standard deviations taken off a gain in which luck has a part.
CAUTION = 1.7
MOST_RULES = 4
# A recurring rule sheds conditions that prevent less than this share of its firings.
SLACK = 0.1


@dataclasses.dataclass(frozen=True)
class Graft:
    rules: tuple[Rule, ...]
    worth: float
    # The opponents whose matches it changes.
    cases: frozenset[str]


def grafts(parent: Specimen, mate: Specimen, setup: Setup, rng: random.Random) -> list[Graft]:
    ours, theirs = rulebook.read(parent.code), rulebook.read(mate.code)
    rounds = [each for each in mate.results if each in parent.results][-4:]
    if not (ours and theirs and rounds):
        return []
    novel = [rule for rule in theirs.rules if rule not in ours.rules and ours.knows(rule.plan)]
    before, after = study.matches_of(parent, rounds), study.matches_of(mate, rounds)
    if not novel or before.outcomes.shape != after.outcomes.shape:
        return []
    gains = after.scores(setup.game.payoffs) - before.scores(setup.game.payoffs)
    lucky = study.lucky(before.cases, setup)
    partings = before.partings(after)
    fired = np.array([rule.first_turns(after) for rule in novel])
    # The last new rule to fire before a match went otherwise gets the credit for it.
    in_time = np.where(fired <= partings, fired, -1)[::-1]
    credited = np.where(in_time.max(0) >= 0, len(novel) - 1 - in_time.argmax(0), -1)
    promise = [np.maximum(gains, 0)[credited == at].sum() for at in range(len(novel))]
    samples = len(before.cases) / len(set(before.cases))

    found = []
    for at in sorted(range(len(novel)), key=lambda each: -promise[each])[:MOST_RULES]:
        rule, known = novel[at], credited == at
        if promise[at] <= 2 * PRICE_OF_A_CONDITION * samples:
            break
        # A rule for one turn may be given any conditions, since all matches pass that turn.
        turns = fired[at] if rule.when.every else Rule(rule.when).first_turns(before)
        rows = np.flatnonzero(known if rule.when.every else turns < NEVER)
        evidence = Evidence(
            before,
            rows,
            turns[rows],
            np.where(known, gains, -UNKNOWN_LOSS)[rows],
            (known * lucky * (partings < before.lengths) * (gains**2 + 0.01))[rows],
        )
        price = PRICE_OF_A_CONDITION * samples
        for lesson in lessons(evidence, rng, CAUTION, price, with_openings=not rule.when.every):
            covered = rows[lesson.covered]
            kept = rule.conditions if rule.when.every else ()
            narrowed = dataclasses.replace(rule, conditions=(*kept, *lesson.conditions))
            narrowed = narrowed.tidied(before, SLACK if kept else 0)
            # The gain may also be owed to new rules that fired later in those matches. They can
            # come along only if they leave the parent's other matches alone.
            after_parting = (fired[:, covered] > partings[covered]) & (fired[:, covered] < NEVER)
            later = np.asarray(after_parting.any(1))
            later[at] = False
            followers = [novel[each] for each in np.flatnonzero(later)]
            if any(np.delete(each.holds(before), covered, 0).any() for each in followers):
                continue
            changed = covered[partings[covered] < before.lengths[covered]]
            cases = frozenset(before.cases[row] for row in changed)
            found.append(Graft((narrowed, *followers), lesson.worth / samples, cases))
    return found


def compatible(offers: list[Graft]) -> list[Graft]:
    """The best grafts that stay out of each other's matches."""
    chosen: list[Graft] = []
    for graft in sorted(offers, key=lambda each: -each.worth):
        if all(graft.cases.isdisjoint(each.cases) for each in chosen):
            chosen.append(graft)
    return chosen
