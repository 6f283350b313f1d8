"""Finds the conditions under which a change paid off.

The gains are real ones, from two evaluations on the same seed. Where luck plays a part, they count
for less, so that a rule is not fitted to one roll of the dice.
"""

import random
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openevolve_lite.ipd.guards import conditions
from openevolve_lite.ipd.guards.matches import Indices, Mask, Matches

CUTS = 14
EXEMPLARS = 4
BEAM = 6
DEPTH = 3
OPENINGS = (1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30)
# Gains are rounded to whole units, so that sums are exact and every machine picks alike.
UNIT = 1 / 64


@dataclass(frozen=True)
class Evidence:
    """At `turns[i]` of match `rows[i]`, the change would gain `gains[i]` points per turn."""

    matches: Matches
    rows: Indices
    turns: Indices
    gains: NDArray[np.float64]
    variances: NDArray[np.float64]


@dataclass(frozen=True)
class Lesson:
    conditions: tuple[str, ...]
    worth: float
    covered: Mask


def lessons(
    evidence: Evidence, rng: random.Random, caution: float, price: float, with_openings: bool
) -> list[Lesson]:
    """Up to three sets of conditions, each for other matches. Each condition costs `price`."""
    if not len(evidence.rows) or evidence.gains.max() <= 0:
        return []
    texts, masks = _vocabulary(evidence, rng, with_openings)
    gains, variances = np.rint(evidence.gains / UNIT), np.rint(evidence.variances / UNIT**2 / 16)
    table = masks.T.astype(np.float64)
    # Of two conditions that do equally well, the earlier is the plainer.
    prices = price / UNIT + np.arange(len(texts)) / len(texts)
    found: list[Lesson] = []
    while len(found) < 3:
        chosen, worth = _best(masks, table, gains, 16 * caution**2 * variances, prices)
        if worth <= price / UNIT:
            break
        covered = np.asarray(masks[sorted(chosen)].all(0))
        found.append(Lesson(tuple(texts[at] for at in sorted(chosen)), worth * UNIT, covered))
        gains, variances = gains * ~covered, variances * ~covered
    return found


def _best(
    masks: Mask,
    table: NDArray[np.float64],
    gains: NDArray[np.float64],
    risks: NDArray[np.float64],
    prices: NDArray[np.float64],
) -> tuple[tuple[int, ...], float]:
    """A beam search over conjunctions."""
    best: tuple[tuple[int, ...], float] = ((), float(gains.sum() - np.sqrt(risks.sum())))
    beam: list[tuple[int, ...]] = [()]
    for depth in range(DEPTH if len(masks) else 0):
        covered = np.array([masks[list(each)].all(0) for each in beam])
        weights = np.concatenate([covered * each for each in (gains, risks, np.maximum(gains, 0))])
        total, risk, upside = np.split(weights @ table, 3)
        paid = np.array([prices[list(each)].sum() for each in beam])[:, None] + prices
        # The more conditions there are to choose, the more luck they can pick out.
        worth = total - (1 + depth / 4) * np.sqrt(risk) - paid
        at = np.unravel_index(worth.argmax(), worth.shape)
        if worth[at] > best[1]:
            best = ((*beam[at[0]], int(at[1])), float(worth[at]))
        # A condition is promising if it keeps the gains, even while it still holds losses.
        promise = (worth + 2 * upside).ravel()
        order = np.argsort(-promise, kind="stable")[: 8 * BEAM]
        distinct = {(total.flat[each], upside.flat[each]): each for each in order[::-1].tolist()}
        picks = sorted(distinct.values(), key=lambda each: -promise[each])[: BEAM - 1]
        picks.append(int(worth.argmax()))
        beam = [(*beam[each // len(masks)], each % len(masks)) for each in picks]
    return best


def _vocabulary(
    evidence: Evidence, rng: random.Random, with_openings: bool
) -> tuple[list[str], Mask]:
    matches, rows, turns = evidence.matches, evidence.rows, evidence.turns
    texts: list[str] = []
    masks: list[Mask] = [np.zeros((0, len(rows)), bool)]
    for name, measure in conditions.MEASURES.items():
        values = measure(matches, rows, turns)
        cuts = conditions.thresholds(values, CUTS)
        above = cuts if values.dtype.kind == "f" else [cut + 1 for cut in cuts]
        texts += [f"{name} {'<=' if cut or ' - ' in name else '=='} {cut}" for cut in cuts]
        texts += [f"{name} >= {cut}" for cut in above]
        masks += [values <= np.array(cuts)[:, None], values >= np.array(above)[:, None]]
    winners = rng.choices(range(len(rows)), np.maximum(evidence.gains, 0).tolist(), k=EXEMPLARS)
    patterns: list[str] = []
    for row, turn in zip(rows[winners].tolist(), turns[winners].tolist(), strict=True):
        patterns += conditions.endings(matches, row, turn)
        sizes = [size for size in OPENINGS if size < turn] + [turn] * (0 < turn <= OPENINGS[-1])
        patterns += [conditions.opening(matches, row, size) for size in sizes if with_openings]
    for text in sorted(set(patterns), key=lambda each: (len(each), each)):
        if test := conditions.test_of(text):
            texts.append(text)
            masks.append(test(matches, rows, turns)[None, :])
    return texts, np.concatenate(masks)
