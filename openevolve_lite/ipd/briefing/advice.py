"""Facts from simulation about one program: where its points remain, and what is only luck."""

import random

import numpy as np

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.briefing import wording
from openevolve_lite.ipd.briefing.conflicts import conflicts
from openevolve_lite.ipd.briefing.what_ifs import COPY, Review
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.opponents.generated import practice
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.seeding import derive_rng

_STRANGERS_SHOWN = 2
# A loss against one stranger, as a share of the mean score.
_WORTH_SHOWING = 0.05


def advice(parent: Player, objective: Objective, seed: int) -> list[str]:
    """Sections for a prompt, the most useful first. The seed decides which examples are shown."""
    rng, sections = derive_rng(seed, "advice"), []
    try:
        review = Review(parent, objective, seed)
        sections.append(_overview(review, objective))
        sections.append(_strangers(Review(parent, objective.against(practice()), 0), rng))
        sections.append(conflicts(review, rng))
    except CandidateError as error:
        sections.append(f"In a match that went otherwise than usual, our code failed: {error}")
    return [each for each in sections if each]


def _overview(review: Review, objective: Objective) -> str:
    is_sample = len(review.field) < len(objective.opponents)
    text = "# Facts from simulation\nGains are in points of the whole score"
    text += f", from a sample of {len(review.field)} opponents." if is_sample else "."
    if objective.plays_itself:
        text += " They leave out any change in our match with ourselves."
    varies = (review.outcomes[:, 0] != review.outcomes[:, 1]).any(-1)
    if not (count := int(varies.sum())):
        return text
    # Half the squared difference of two draws estimates the variance of one.
    variances = np.diff(review.scores)[:, 0] ** 2 / 2
    text += (
        f" Luck changed our match with {count} opponent{'s' * (count > 1)}, by about "
        f"{variances[varies].mean() ** 0.5:.2g} each, and so moves one seed's score by "
        f"{(variances * review.shares**2).sum() ** 0.5:.2g}."
    )
    if random_ones := review.field.stochastic.sum():
        text += f" {random_ones} can play at random. {wording.RANDOM_LEGEND}"
    return text


def _strangers(review: Review, rng: random.Random) -> str:
    """The score on generated opponents, and where the plainest reciprocity would do better."""
    copied, mean = review.with_habit(COPY, review.everyone, 0), review.mean(review.everyone)
    gains = copied.gains.min(-1)
    losses = np.flatnonzero(~review.field.stochastic & (gains > _WORTH_SHOWING * abs(mean)))
    drawn = sorted(losses.tolist(), key=lambda each: rng.expovariate(gains[each] ** 2))
    examples = [
        wording.example(review, at, copied, "", "copying") for at in drawn[:_STRANGERS_SHOWN]
    ]
    opening = (
        f"On {len(review.field)} generated strangers we get {mean:.3f}. They are not in the score, "
        "but the winner is judged on others like them too. Just copying their last move would "
        f"give {wording.balance(review, copied)}{'. It wins here:' if drawn else '.'}"
    )
    return "\n".join([opening, *examples])
