"""Facts from simulation about one program: where its points remain, and what is only luck."""

import math
import random
import re

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.bench import WhatIfBench
from openevolve_lite.ipd.briefing.conflicts import conflicts
from openevolve_lite.ipd.briefing.habits import COPY, with_habit
from openevolve_lite.ipd.briefing.openings import openings
from openevolve_lite.ipd.briefing.probes import ending, own_probes, probes
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.opponents.generated import practice
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.seeding import derive_rng

_STRANGERS_SHOWN = 2
# A loss against one stranger, as a share of the mean score.
_WORTH_SHOWING = 0.05


def advice(parent: Player, objective: Objective, seed: int, with_names: bool) -> list[str]:
    """Sections for a prompt, the most useful first. The seed decides which examples are shown."""
    rng, sections = derive_rng(seed, "advice"), []
    try:
        bench = WhatIfBench(parent, objective, seed, with_names)
        sections.append(_overview(bench))
        sections.append(_strangers(WhatIfBench(parent, objective.against(practice()), 0), rng))
        sections.append(conflicts(bench, rng))
        peace = [own_probes(bench), probes(bench, rng), ending(bench)]
        sections.append("\n".join(["# Defecting first", *filter(None, peace)]) * any(peace))
        sections.append(openings(bench))
    except CandidateError as error:
        sections.append(f"In a match that went otherwise than usual, our code failed: {error}")
    return _quoting_once([each for each in sections if each])


def _quoting_once(sections: list[str]) -> list[str]:
    """A line of code that was quoted before is given by its number alone."""
    seen: set[str] = set()

    def once(quote: re.Match[str]) -> str:
        text = quote[1] if quote[1] in seen else quote[0]
        seen.add(quote[1])
        return text

    return [re.sub(r"(line \d+): `[^`]*`", once, each) for each in sections]


def _overview(bench: WhatIfBench) -> str:
    text = "# Facts from simulation\nGains are in points of the whole score"
    text += f", from a sample of {bench.opponents} opponents." if bench.is_sample else "."
    text += " They leave out any change in our match with ourselves." * bench.plays_itself
    pairs = {tuple(bench.matches_of(match)) for match in range(len(bench.samples))}
    # Half the squared difference of two draws estimates the variance of one.
    spreads = [
        (abs(bench.scores[first] - bench.scores[second]) / math.sqrt(2), 2 * bench.shares[first])
        for first, second in sorted(pair for pair in pairs if pair[1:])
        if bench.outcomes[first] != bench.outcomes[second]
    ]
    if not spreads:
        return text
    typical = math.sqrt(sum(spread**2 for spread, _ in spreads) / len(spreads))
    total = math.hypot(*(spread * share for spread, share in spreads))
    text += (
        f" Luck changed our match with {len(spreads)} opponent{'s' * (len(spreads) > 1)}, by "
        f"about {typical:.2g} each, and so moves one seed's score by {total:.2g}."
    )
    if count := bench.headcount(range(len(bench.samples)))[1]:
        text += f" {count} can play at random. {wording.RANDOM_LEGEND}"
    return text


def _strangers(bench: WhatIfBench, rng: random.Random) -> str:
    """The score on generated opponents, and where the plainest reciprocity would do better."""
    everyone = list(range(len(bench.samples)))
    copied = with_habit(bench, COPY, dict.fromkeys(everyone, b""))
    least = _WORTH_SHOWING * abs(bench.mean(everyone)) / bench.opponents
    losses = [each for each in everyone if not bench.is_random(each) and copied.gains[each] > least]
    drawn = sorted(losses, key=lambda each: rng.expovariate(copied.gains[each] ** 2))
    return "\n".join(
        [
            f"On {bench.opponents} generated strangers we get {bench.mean(everyone):.3f}. They "
            "are not in the score, but the winner is judged on others like them too. Just "
            f"copying their last move would give {wording.balance(bench, copied)}"
            f"{'. It wins here:' if drawn else '.'}",
            *(
                f"  {wording.example(bench, each, copied, 'copying')}"
                for each in drawn[:_STRANGERS_SHOWN]
            ),
        ]
    )
