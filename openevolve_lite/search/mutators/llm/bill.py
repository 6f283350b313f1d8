"""What a run's calls to a model are expected to cost, judged from the next prompt."""

import math
from dataclasses import dataclass
from typing import Self

from openevolve_lite.llm import Reply
from openevolve_lite.llm.money import dollars
from openevolve_lite.llm.tokens import estimate_tokens
from openevolve_lite.search.settings import SearchConfig

# A reply's tokens, with some thinking. An assumption: models differ by a factor of ten.
USUAL_REPLY = 2000
# Later prompts hold a longer parent and earlier ideas. They exceed the first by this share or by so
# many tokens, whichever is more, and have come half the way after _HALF_GROWN calls.
_GROWTH, _LEAST_GROWTH = 0.5, 1400
_HALF_GROWN = 10


@dataclass(frozen=True)
class Bill:
    """For the rest of a run. Costs are in dollars, and None unless every model has a price."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None
    # Of the same calls, if every reply takes all of `llm.max_tokens`.
    highest_cost: float | None = None

    @classmethod
    def expected(
        cls,
        config: SearchConfig,
        prompt: str,
        iteration: int = 1,
        spent: tuple[int, float | None] = (0, None),
    ) -> Self:
        """`prompt` is that of `iteration`, and `spent` the tokens and dollars used before it."""
        llm, calls = config.llm, max(0, config.max_iterations - iteration + 1)
        sent: float = estimate_tokens(prompt)
        if iteration == 1:
            growth = max(_GROWTH * sent, _LEAST_GROWTH) * (calls - 1) / (calls + _HALF_GROWN)
            sent = min(sent + growth, sent * config.prompt.max_characters / len(prompt))
        caps = {name: llm.route(name).max_tokens for name in llm.shares}
        usual = {name: min(cap, USUAL_REPLY) for name, cap in caps.items()}
        received = sum(share * usual[name] for name, share in llm.shares.items())

        def price(replies: dict[str, int]) -> float | None:
            costs = [
                llm.cost_of(Reply(name, prompt_tokens=round(sent), completion_tokens=tokens))
                for name, tokens in replies.items()
            ]
            if None in costs:
                return None
            return sum(a * (b or 0) for a, b in zip(llm.shares.values(), costs, strict=True))

        each, highest = price(usual), price(caps)
        for budget, used, a_call in (
            (config.max_tokens, spent[0], sent + received),
            (config.max_cost, spent[1] or 0, each),
        ):
            if budget and a_call:
                calls = min(calls, max(0, math.ceil((budget - used) / a_call)))
        return cls(
            calls,
            round(calls * sent),
            round(calls * received),
            each and calls * each,
            highest and calls * highest,
        )

    def __str__(self) -> str:
        if not self.calls:
            return "Estimate: no model is called, so there is nothing to pay."
        text = (
            f"Estimate: {self.calls:,} call{'s' * (self.calls > 1)}, repairs aside, with "
            f"{self.prompt_tokens:,} prompt tokens and {self.completion_tokens:,} in replies."
        )
        if self.cost is None or self.highest_cost is None:
            return f"{text} For the cost, give each model a price under llm.prices."
        return (
            f"{text} They cost about {dollars(self.cost)}, or {dollars(self.highest_cost)} if "
            "every reply reaches llm.max_tokens."
        )


def budget_of(config: SearchConfig) -> str:
    """What will end the run's calls, as a sentence."""
    limits = []
    if config.max_tokens:
        limits.append(f"{config.max_tokens:,} tokens (max_tokens)")
    if config.max_cost:
        limits.append(f"{dollars(config.max_cost)} (max_cost)")
    if limits:
        return f"The run's budget is {' or '.join(limits)}."
    return "The run has no budget of tokens or money: max_tokens or max_cost would set one."
