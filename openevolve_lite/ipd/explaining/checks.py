"""Whether a player is fragile, and whether it is easily exploited.

Each limit is a share of the spread of the payoffs, which is 5 points in the usual game.
"""

from collections.abc import Sequence

from openevolve_lite.ipd.explaining.findings import BestResponse, Circumstance
from openevolve_lite.ipd.game import Payoffs
from openevolve_lite.ipd.validation.findings import Check

FRAGILE_SHARE, EXPLOITED_SHARE = 0.02, 0.1


def fragility(conditions: Sequence[Circumstance], payoffs: Payoffs) -> Check:
    """It is fragile where it fails, or falls behind the library's best and its own usual lead."""
    if failed := next((each for each in conditions if each.error), None):
        return Check(passed=False, title="It is fragile", text=f"At {failed.label}: {failed.error}")
    usual = conditions[0]
    floor = min(0, usual.lead or 0) - FRAGILE_SHARE * _spread(payoffs)
    weakest = sorted(conditions, key=lambda each: each.lead or 0)
    weak = [it for it in weakest if (it.lead or 0) + 2 * (it.standard_error or 0) < floor]
    # The worst length and the worst noise, since one of them often hides the other.
    named = {each.turns == usual.turns: each for each in reversed(weak or weakest[:1])}.values()
    text = "; ".join(
        f"at {each.label} it earns {each.score:.2f} a turn, against {each.library_best:.2f} "
        f"for {each.library_best_name}"
        for each in named
    )
    if weak:
        return Check(passed=False, title="It is fragile", text=f"A{text[1:]}.")
    title = "Other lengths and noise do not set it back"
    return Check(passed=True, title=title, text=f"Its weakest beside the library's best: {text}.")


def exploitability(response: BestResponse, against_itself: float, payoffs: Payoffs) -> Check:
    """It is exploited if a responder earns far more than a cooperator or a copy of it would."""
    text = (
        f"The best response {'' if response.exact else 'found '}takes {response.payoff:.2f} a turn "
        f"and leaves it {response.leaves:.2f}. Against itself it earns {against_itself:.2f}."
    )
    if response.payoff > max(payoffs.reward, against_itself) + EXPLOITED_SHARE * _spread(payoffs):
        return Check(passed=False, title="It is easily exploited", text=text)
    if response.exact:
        return Check(passed=True, title="It is hard to exploit", text=text)
    text += " That is only a bound: a better response may exist."
    return Check(passed=True, title="No easy exploit was found", text=text)


def _spread(payoffs: Payoffs) -> float:
    return max(payoffs.by_outcome) - min(payoffs.by_outcome)
