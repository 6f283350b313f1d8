"""What each part of a program earns: the score with it, less the score without it."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.explaining import curves
from openevolve_lite.ipd.explaining.findings import Part, Share, mean_and_error
from openevolve_lite.ipd.explaining.knockouts import Knockout
from openevolve_lite.ipd.explaining.panel import Panel, Scores
from openevolve_lite.ipd.players.player import Player
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules.player import compiled_player
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.settings import ROBUST_NOISE

MOST_OPPONENTS = 5
# Sums of the same points in another order differ by less than this.
_PLACES = 12


def parts(
    player: Player, knockouts: Sequence[Knockout], usual: Panel, whole: Scores, turns: int
) -> Iterator[Part | int]:
    """A part without which the program fails is given as its line. `whole` is the player's score.

    Long and noisy matches are played too, if those of one seed fit into so many `turns`.
    """
    setup, names = usual.objective.setup, usual.objective.opponents.names
    game = setup.game
    changes = (
        (curves.LENGTHS[-1], game.noise),
        (curves.usual_length(game), game.noise or ROBUST_NOISE),
    )
    others = [usual.under(*each) for each in changes]
    before = [_mean(each, player) if each.turns <= turns else None for each in others]

    # A statistic that only one rule needs leaves the same program as that rule does.
    @functools.cache
    def scores(left: Entry | RuleList) -> tuple[Scores, list[float | None]]:
        if isinstance(left, RuleList):
            lesser: Player = compiled_player(left)
        else:
            lesser = as_player(left, setup.sandbox, setup.evaluator.timeout)
        without = usual.scores(lesser)
        return without, [
            None if score is None or (after := _mean(each, lesser)) is None else score - after
            for each, score in zip(others, before, strict=True)
        ]

    for kind, line, last_line, text, left in knockouts:
        try:
            without, (long, noisy) = scores(left)
        except CandidateError:
            yield line
            continue
        worth, error = mean_and_error((whole.by_seed - without.by_seed).round(_PLACES))
        gains = (whole.by_opponent - without.by_opponent).round(_PLACES)
        shares = [Share(name=names[at], worth=gains[at]) for at in (-gains).argsort(kind="stable")]
        yield Part(
            kind=kind,
            line=line,
            last_line=last_line,
            text=text,
            worth=worth,
            standard_error=error,
            worth_long=long,
            worth_noisy=noisy,
            opponents=[each for each in shares[:MOST_OPPONENTS] if each.worth > 0],
            costs=[each for each in shares[::-1][:MOST_OPPONENTS] if each.worth < 0],
        )


def _mean(panel: Panel, player: Player) -> float | None:
    with suppress(CandidateError):
        return float(panel.scores(player).by_seed.mean())
    return None
