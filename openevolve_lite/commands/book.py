"""What `book` does: plan an opening book for a core, and score the two with and without it."""

from __future__ import annotations

import math
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from openevolve_lite import sandbox
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.book import appraisal, planning, refitting
from openevolve_lite.ipd.book.cores import core_of
from openevolve_lite.ipd.book.printer import print_player, require_faithful_print
from openevolve_lite.ipd.book.samples import turn_weights
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.workers import open_pool

if TYPE_CHECKING:
    from openevolve_lite.config import Config

# Without a limit of either kind. On the usual field that is about a minute of CPU.
MATCHES_PER_OPPONENT = 27_000
DEFAULT_MINUTES = 15


@dataclass(frozen=True)
class BookedPlayer:
    """Scores are mean payoffs per turn, on seeds that the planning never saw."""

    # One plain axelrod player. Its book is empty if none was found that pays.
    code: str = field(repr=False)
    lines: int
    score: float
    core_score: float
    unseen_score: float
    core_unseen_score: float
    identity_known: float
    matches: int
    # If so, the same seed may give another book.
    out_of_time: bool


def make_book(
    entry: Entry,
    config: Config,
    *,
    seed: int = 0,
    matches: int | None = None,
    max_minutes: float | None = None,
    refit: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    notify: Callable[[str], None] = lambda text: None,
) -> BookedPlayer:
    """Plans for so many simulated `matches`, or for so many minutes, whichever ends first.

    Then the core's rules are climbed behind the book, for `refit` rounds.
    """
    if not (matches is None or matches >= 1) or not (max_minutes is None or max_minutes > 0):
        raise UsageError("The matches and the minutes for a book must be more than 0.")
    if refit:
        refitting.rules_of(entry)
    setup = config.changed(game={"objective": "field"}).setup.without_rivals
    for gap in sandbox.check(setup.sandbox):
        notify(gap)
    if config.game.objective != "field":
        notify(f"A book is planned and scored by payoff per turn, not by {config.game.objective}.")
    core, rules = core_of(entry, setup), setup.game.rules
    require_faithful_print(entry, core, setup)
    if not matches and not max_minutes:
        matches, max_minutes = MATCHES_PER_OPPONENT * len(field_of(setup)), DEFAULT_MINUTES
    turns, subject = len(turn_weights(rules)), planning.BookTask(entry, setup, seed)
    with open_pool(workers or os.cpu_count() or 1, scheduler) as pool:
        budget = planning.Allowance(turns * (matches or math.inf), 60 * (max_minutes or math.inf))
        book, responses = planning.plan_book(
            subject, budget, pool, lambda: progress(int(99 * budget.spent), 100)
        )
        progress(100, 100)
        out_of_time = time.time() >= budget.deadline
        known = pool.submit(appraisal.identity_known, *subject, responses)
        scoring = [pool.submit(appraisal.appraise, *subject, each) for each in (book, ())]
        booked, alone = (each.result() for each in scoring)
        if not appraisal.pays(booked, alone):
            book, booked = {}, alone
        if refit > 0:
            notify(f"Refitting the core, for {refit:,} rounds.")
            fitted = pool.submit(refitting.refitted, *subject, book, refit).result()
            better = pool.submit(appraisal.appraise, fitted, setup, seed, book).result()
            if appraisal.pays(better, booked):
                core, booked = core_of(fitted, setup), better
            else:
                notify("Refitting brings nothing here, so the core is unchanged.")
        score = statistics.fmean(booked.scores)
        return BookedPlayer(
            code=print_player(core, book, rules),
            lines=len(book),
            score=score,
            core_score=statistics.fmean(alone.scores),
            unseen_score=booked.unseen,
            core_unseen_score=alone.unseen,
            # Whoever knows the opponent can also play as this player does.
            identity_known=max(known.result(), score),
            matches=budget.used // turns,
            out_of_time=out_of_time,
        )
