"""Changes a player's guard rules. It knows no opponent: all that it aims at comes from traces."""

import dataclasses
import random

from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.ipd.guards import conditions, crossing, plans, rulebook, study
from openevolve_lite.ipd.guards.rule import Rule, When
from openevolve_lite.ipd.guards.trials import Trials
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.seeding import derive_rng

EDIT_SHARE = 0.12


def mutate(brief: Brief, setup: Setup, seed: int) -> Mutation | None:
    parent, rng = brief.parent, derive_rng(seed, "guards")
    book = rulebook.read(parent.code)
    if not book or not all(result.traces for result in parent.results.values()):
        return None
    rounds = list(parent.results)
    rules = list(book.rules)
    # With few rounds, a rule may only seem dead.
    if len(rounds) >= 3:
        rules = list(study.live_rules(book.rules, study.matches_of(parent, rounds)))

    rules, operator = _changed(rules, book.first_plan, brief, setup, rng)
    code = book.code(rules)
    # At the length limit, a new rule takes the place of old ones that seldom fire.
    old = [rule for rule in rules if rule in book.rules]
    while old and len(code) > setup.max_code_length:
        uses = study.uses(book.rules, study.matches_of(parent, rounds))
        [rare] = rng.choices(old, [1 / (1 + uses[rule]) ** 2 for rule in old])
        old, rules = ([each for each in group if each != rare] for group in (old, rules))
        code = book.code(rules)
    return Mutation(code, operator)


def _changed(
    rules: list[Rule], first_plan: str, brief: Brief, setup: Setup, rng: random.Random
) -> tuple[list[Rule], str]:
    parent = brief.parent
    offers = [each for mate in brief.mates for each in crossing.grafts(parent, mate, setup, rng)]
    if chosen := crossing.compatible(offers):
        return rules + [rule for graft in chosen for rule in graft.rules], "cross"
    if rules and rng.random() < EDIT_SHARE:
        return _edited(rules, rng, brief.stagnant), "edit rule"

    matches = study.matches_of(parent, [rng.choice(list(parent.results))])
    lucky = study.lucky(matches.cases, setup)
    trials = Trials(matches, lucky, setup.game.rules, rng, brief.stagnant)
    own_plans = [first_plan, *(rule.plan for rule in rules if rule.plan)]
    return rules + trials.draw(brief.records, own_plans), "try rules"


def _edited(rules: list[Rule], rng: random.Random, wide: bool) -> list[Rule]:
    at = rng.randrange(len(rules))
    rule, step = rules[at], rng.choice((-2, -1, -1, 1, 1, 2))
    tests, when = list(rule.conditions), rule.when
    replacements: list[list[Rule]] = [[]]

    def offer(**changes: object) -> None:
        replacements.append([dataclasses.replace(rule, **changes)])  # type: ignore[arg-type]

    offer(plan=plans.drawn(rng, max(0, when.turn), wide))
    if rule.plan:
        offer(script=rule.script[:-1] if rng.random() < 0.5 else rule.script + rng.choice("CD"))
    if when.turn >= 0:
        offer(when=when._replace(turn=max(0, when.turn + step * max(1, when.turn // 6))))
    if when.turn >= 5:
        offer(when=When(when.turn, rng.choice((5, 10, 20))))
    if tests:
        which = rng.randrange(len(tests))
        offer(conditions=(*tests[:which], *tests[which + 1 :]))
        offer(
            conditions=(*tests[:which], conditions.nudged(tests[which], step), *tests[which + 1 :])
        )
    changed = rng.choice([each for each in replacements if each != [rule]])
    return rules[:at] + changed + rules[at + 1 :]
