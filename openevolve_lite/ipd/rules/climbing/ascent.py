"""An ascent: the rounds of climbing that make one child. Each round is on new samples."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.rules.vocabulary import is_whole
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.programs.size import size_of
from openevolve_lite.seeding import derive_rng

# The work of a round, as a multiple of its samples' turns. Where opponents have no kernels, it is
# at least twice the work of playing them once.
_EFFORT = 16
# By round, how many times the usual price a line costs in a climb from nothing. The rules that earn
# most thus come first. Otherwise many small ones would do their work worse, and keep them out.
FIRST_PRICES = (16, 4, 2)
# The generations of one tuning, and of one for statistics that are new.
_GENERATIONS, _RIVAL_GENERATIONS = 6, 10
# How many times as often as others a long statistic, such as the learner, is drawn.
_LONG_DRAWS = 4
# What rules with inventions may add to a bare program's ten lines. A climb prices a long statistic
# as a short one, so without a limit every reply would make the program longer.
_MOST_LINES = 140


@dataclass(frozen=True)
class Ascent:
    # The parent, which only sets the format.
    code: str
    suffix: str
    setup: Setup
    # Where the climb starts, with every invention that it may use.
    rules: RuleList
    # The inventions that a reply has just defined, and any rules that it suggests with them.
    proposed: RuleList
    # Other programs. The climb goes on from one that is better, and may borrow any one's rules.
    mates: tuple[RuleList, ...]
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


def ascend(ascent: Ascent, sampler: Callable[..., Any] | None = None) -> Result:
    """If it has inventions, this must run in the sandbox. `sampler` replaces `samples_of`."""
    # Imported here, since compiled code is not needed to read and print rules.
    from openevolve_lite.ipd.rules.climbing.climb import Climb
    from openevolve_lite.ipd.rules.climbing.edits import Choice
    from openevolve_lite.ipd.rules.climbing.sampling import samples_of

    objective, has_room = objective_of(ascent.setup), _room(ascent)
    rng, highest = derive_rng(ascent.seed, "rules"), _highest_bounds(ascent, objective)
    choice, result = Choice(highest, _names(ascent, highest)), Result(ascent.rules)
    lenders = ascent.proposed, *ascent.mates, ascent.rules
    offered = tuple(rule for each in lenders for rule in each.rules)
    # New statistics first show their worth with no limit on the length. They may call for new rules
    # altogether, so a rival is climbed beside ours, from the rules that came with them.
    free_rounds = ascent.rounds // 3 if ascent.proposed.inventions else 0
    rival = ascent.rules._replace(rules=ascent.proposed.rules)

    def climb(rules: RuleList, seed: int, number: int, is_rival: bool = False) -> Climb:
        samples = (sampler or samples_of)(objective, random.Random(seed), bool(rules.inventions))
        start = ascent.proposed if is_rival else ascent.rules
        is_young = not start.rules and number < len(FIRST_PRICES)
        price = ascent.line_price * (FIRST_PRICES[number] if is_young else 1)
        room = has_room if number >= free_rounds else lambda _: True
        it = Climb(rules, objective, samples, choice, price, room, rng)
        work = max(_EFFORT * sum(each.matches.luck.turns.sum() for each in samples), 2 * it.work)
        if not number and not free_rounds:
            it.go_on_from_best(ascent.mates)
        # Rules fit a match that never varies so closely that any other numbers do worse in it. So
        # once rules are fitted, tuning pays under noise, and seldom without.
        if is_rival or rng.random() < it.lucky_share**8:
            it.tune(_RIVAL_GENERATIONS if is_rival else _GENERATIONS)
        it.run(work, () if is_rival else offered)
        result.drafts += it.drafts
        return it

    for number in range(ascent.rounds):
        latest = climb(result.rules, seed := rng.getrandbits(32), number)
        if number < free_rounds:
            both = latest, climb(rival, seed, number, is_rival=True)
            latest, other = sorted(both, key=lambda it: -it.score)
            rival, offered = other.rules, (*other.rules.rules, *offered)
        if number + 1 == free_rounds and not has_room(latest.rules):
            seed = rng.getrandbits(32)
            shorter = _shortened(latest.rules, latest.loss_with, has_room)
            latest = max((climb(it, seed, free_rounds) for it in shorter), key=lambda it: it.score)
        # The rival's rules are on offer, and need the numbers that were tuned for them.
        result.rules = latest.rules.with_spare_numbers_of(rival)
        result.edits += latest.edits
    for each in ascent.rules.inventions:
        result.worths[each.name] = latest.loss_with(result.rules.without(each.name))
    return result


def _room(ascent: Ascent) -> Callable[[RuleList], bool]:
    """The test of whether the program can hold some rules."""
    layout, most_characters = layout_of(ascent.code, ascent.suffix), ascent.setup.max_code_length
    assert layout
    most_lines = _MOST_LINES + size_of(layout.code(RuleList()) or "").lines

    def has_room(rules: RuleList) -> bool:
        # Printing takes as long as many drafts, so only a program that may be full is printed.
        is_short = 600 * len(rules.rules) + 6000 < most_characters
        if is_short and layout.has_no_limit and not rules.inventions:
            return True
        code = layout.code(rules.trimmed())
        if code is None or len(code) > most_characters:
            return False
        return not rules.inventions or size_of(code).lines <= most_lines

    return has_room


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


def _highest_bounds(ascent: Ascent, objective: Objective) -> dict[str, float]:
    """The statistics that drafts may test, and how high.

    No count may be bounded above half of a match, or it could stand for the end: only `turns_left`
    may mean that, and only where the players are told the length.
    """
    layout, conditions = layout_of(ascent.code, ascent.suffix), objective.conditions.values()
    assert layout
    half = max(min(each.longest for each in conditions) // 2, 1)
    is_told = any(math.isfinite(each.announced_length) for each in conditions)
    own = dict.fromkeys((each.name for each in ascent.rules.inventions), math.inf)
    return own | {
        name: min(bound, half) if is_whole(statistic) else bound
        for name, bound in layout.highest_bounds.items()
        if (statistic := ascent.rules.vocabulary[name]).clauses
        and (is_told or name != "turns_left")
    }


def _names(ascent: Ascent, highest: dict[str, float]) -> list[str]:
    """The statistics to draw from, each listed as often as it is to be drawn."""
    vocabulary, new = ascent.rules.vocabulary, [each.name for each in ascent.proposed.inventions]
    long = [name for name in highest if vocabulary[name].is_long]
    names = [*highest, *long * (_LONG_DRAWS - 1)]
    return names + new * (len(names) // 2 // len(new)) if new else names
