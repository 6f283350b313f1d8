"""A step of the built-in mutator, as data and as work: some rounds of climbing, on new samples."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import is_whole
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.programs.size import size_of
from openevolve_lite.seeding import derive_rng

# The work of a round, as a multiple of its samples' turns. Where opponents have no kernels, it is
# at least twice the work of playing them once.
EFFORT = 16
# How many times as often as others a statistic that learns is drawn.
LEARNERS = 4
# What rules with inventions may add to a bare program's ten lines. A climb prices a long statistic
# as a short one, so without a limit every reply would make the program longer.
_MOST_LINES = 140


@dataclass(frozen=True)
class Step:
    # The parent, which only sets the format.
    code: str
    suffix: str
    setup: Setup
    # Where the climb starts, with every invention that it may use.
    rules: RuleList
    # The inventions that a reply has just defined, and any rules that it suggests with them.
    proposed: RuleList
    # Other programs' rules, to be tried too.
    offered: tuple[Rule, ...]
    line_price: float
    rounds: int
    seed: int


@dataclass
class Result:
    rules: RuleList
    # The names of the edits that won, and the number that were tried.
    edits: list[str] = field(default_factory=list)
    drafts: int = 0
    # By invention, what the score falls by without the rules that need it. 0 if none does.
    worths: dict[str, float] = field(default_factory=dict)


def take(step: Step, sampler: Callable[..., Any] | None = None) -> Result:
    """If the step has inventions, this must run in the sandbox. `sampler` replaces `samples_of`."""
    # Imported here, since compiled code is not needed to read and print rules.
    from openevolve_lite.ipd.rules.climbing.climb import Climb
    from openevolve_lite.ipd.rules.climbing.edits import Choice
    from openevolve_lite.ipd.rules.climbing.sampling import samples_of

    layout, objective = layout_of(step.code, step.suffix), objective_of(step.setup)
    assert layout
    rng, highest = derive_rng(step.seed, "rules"), _highest_bounds(step, objective)
    choice = Choice(highest, _names(step, highest, rng))
    result = Result(step.rules)

    most_lines = _MOST_LINES + size_of(layout.code(RuleList()) or "").lines

    def has_room(rules: RuleList) -> bool:
        # Printing takes as long as many drafts, so only a program that may be full is printed.
        is_short = 600 * len(rules.rules) + 6000 < step.setup.max_code_length
        if is_short and layout.has_no_limit and not rules.inventions:
            return True
        code = layout.code(rules.trimmed())
        if code is None or len(code) > step.setup.max_code_length:
            return False
        return not rules.inventions or size_of(code).lines <= most_lines

    def climb(rules: RuleList, offered: tuple[Rule, ...], seed: int, free: bool = False) -> Climb:
        samples = (sampler or samples_of)(objective, random.Random(seed), bool(rules.inventions))
        room = (lambda _: True) if free else has_room
        it = Climb(rules, objective, samples, choice, step.line_price, room, rng)
        turns = sum(each.matches.luck.turns.sum() for each in samples)
        it.run(max(EFFORT * turns, 2 * it.work), offered)
        result.drafts += it.drafts
        return it

    offered, rival = (*step.proposed.rules, *step.offered), step.proposed
    # New statistics first show their worth with no limit on the length. They may call for new
    # rules altogether, so those are climbed too.
    trial = step.rounds // 3 if step.proposed.inventions else 0
    for number in range(step.rounds):
        latest = climb(result.rules, offered, seed := rng.getrandbits(32), number < trial)
        if number < trial:
            fresh = climb(step.rules._replace(rules=rival.rules), (), seed, free=True)
            latest, other = sorted((latest, fresh), key=lambda it: -it.score)
            rival, offered = other.rules, (*other.rules.rules, *offered)
        if number + 1 == trial and not has_room(latest.rules):
            seed, shorter = (
                rng.getrandbits(32),
                _shortened(latest.rules, latest.loss_with, has_room),
            )
            latest = max((climb(each, offered, seed) for each in shorter), key=lambda it: it.score)
        result.rules = latest.rules
        result.edits += latest.edits
    for each in step.rules.inventions:
        result.worths[each.name] = latest.loss_with(result.rules.without(each.name))
    return result


def _shortened(
    rules: RuleList, loss_with: Callable[[RuleList], float], has_room: Callable[[RuleList], bool]
) -> Iterator[RuleList]:
    """Ways to make room: by the rules that earn least, and so without each long statistic too."""
    losses = {rule: loss_with(rules.spliced(at, at + 1)) for at, rule in enumerate(rules.rules)}
    for short in (rules, *(rules.without(it.name) for it in rules.needed if it.is_long)):
        while short.rules and not has_room(short):
            weakest = short.rules.index(min(short.rules, key=losses.__getitem__))
            short = short.spliced(weakest, weakest + 1)
        yield short


def _highest_bounds(step: Step, objective: Objective) -> dict[str, float]:
    """The statistics that drafts may test, and how high.

    No count may be bounded above half of a match, or it could stand for the end: only `turns_left`
    may mean that, and only where the players are told the length.
    """
    layout, conditions = layout_of(step.code, step.suffix), objective.conditions.values()
    assert layout
    half = max(min(each.longest for each in conditions) // 2, 1)
    is_told = any(math.isfinite(each.announced_length) for each in conditions)
    own = dict.fromkeys((each.name for each in step.rules.inventions), math.inf)
    return own | {
        name: min(bound, half) if is_whole(statistic) else bound
        for name, bound in layout.highest_bounds.items()
        if (statistic := step.rules.vocabulary[name]).clauses and (is_told or name != "turns_left")
    }


def _names(step: Step, highest: dict[str, float], rng: random.Random) -> list[str]:
    """The statistics to draw from, each listed as often as it is to be drawn."""
    vocabulary, new = step.rules.vocabulary, [each.name for each in step.proposed.inventions]
    learners = [name for name in highest if vocabulary[name].is_long]
    names = [*highest, *learners * (LEARNERS - 1)]
    return names + new * (len(names) // 2 // len(new)) if new else names
