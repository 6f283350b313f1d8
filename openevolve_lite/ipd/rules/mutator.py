"""One step of the built-in mutator: from a parent's code to a child's."""

from openevolve_lite.evaluation import Brief, Mutation
from openevolve_lite.ipd.rules.climbing.ascent import FIRST_PRICES, Ascent, ascend
from openevolve_lite.ipd.rules.fitting import ascend_in_sandbox, proposal_in
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.inventions import merged
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT, RuleList
from openevolve_lite.ipd.settings import Setup

# What a line of code must earn, as a share of the objective's stride.
LINE_PRICE = 0.00025
# A reply costs far more than a round of climbing, so its statistics get many.
_FITTING_ROUNDS = 9


def child_of(
    brief: Brief, seed: int, suffix: str, setup: Setup, proposal: str | None = None
) -> Mutation | None:
    """The parent's own code if no draft was better, and None if it has no place for rules.

    A `proposal` is Python that defines statistics. Raises CandidateError if they do not work.
    """
    layout = layout_of(brief.parent.code, suffix)
    if not layout:
        return None
    layouts = (layout_of(mate.code, suffix) for mate in brief.mates)
    mates = tuple(each.rules for each in layouts if each and each.rules)
    # While other code leads, the climb goes on from a mate's rules, until they overtake it.
    starts = (each for each in (layout.rules, *mates) if each and each.rules and layout.code(each))
    rules, proposed = next(starts, layout.rules or TIT_FOR_TAT), RuleList()
    rounds = 1 if rules.rules else len(FIRST_PRICES)
    if proposal is not None:
        rules, proposed = proposal_in(proposal, rules, layout)
        rounds = _FITTING_ROUNDS
    for mate in mates if layout.takes_inventions else ():
        rules = merged(rules, mate)
    where = brief.parent.code, suffix, setup
    ascent = Ascent(*where, rules, proposed, mates, brief.line_price, rounds, seed)
    result = ascend_in_sandbox(ascent) if rules.inventions else ascend(ascent)
    code = layout.code(result.rules.trimmed()) if result.edits or proposal else None
    operator = ", ".join(dict.fromkeys(result.edits)) or "no better draft"
    return Mutation(code or brief.parent.code, operator, result.drafts, result.worths)
