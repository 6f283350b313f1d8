"""One step's hill-climb: try drafts until the work is spent, and go on from each that wins."""

import functools
import random
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.ipd.rules.climbing.draft_player import DraftPlayer
from openevolve_lite.ipd.rules.climbing.edits import Edit, Editor, borrowings
from openevolve_lite.ipd.rules.climbing.memory import remember, showing_of
from openevolve_lite.ipd.rules.climbing.race import Race
from openevolve_lite.ipd.rules.climbing.sheet import Draft, Sheet
from openevolve_lite.ipd.rules.climbing.showing import Showing
from openevolve_lite.ipd.rules.formats.layout import Layout
from openevolve_lite.ipd.rules.rule_list import RuleList
from openevolve_lite.ipd.settings import Setup
from openevolve_lite.size import size_of

# What proposing and screening a draft costs, in turns replayed.
_SCREENING = 150
# The chance that a draft is borrowed from a mate, while any are left.
_BORROWING = 0.25
# A climb that keeps winning may take this many times its usual work.
_EXTENSION = 4
# How many drafts' matches a process remembers.
_FAMILIAR = 1500


@dataclass
class Tally:
    drafts: int = 0
    # The drafts whose exact score against all opponents became known, on at least one seed.
    scored: int = 0
    # In turns replayed.
    work: int = 0


@dataclass(frozen=True)
class Bench:
    """What all drafts of one program share."""

    layout: Layout
    suffix: str
    setup: Setup
    line_price: float
    # The statistics that this island draws more often than others.
    favoured: frozenset[str] = frozenset()
    tally: Tally = field(default_factory=Tally)

    def code(self, rules: RuleList) -> str | None:
        """None if the program would be too long, or its format has no room for the rules."""
        code = self.layout.code(rules)
        return code if code and len(code) <= self.setup.max_code_length else None

    def price(self, rules: RuleList) -> float:
        """The score that the printed program must earn. A condition costs as much as a line."""
        lines = size_of(self.layout.code(rules) or "", self.suffix).lines
        return self.line_price * (lines + rules.size)

    def draft(self, rules: RuleList) -> Draft:
        """Raises CandidateError if the rules need the code behind them, and do not fit with it."""
        if rules.alone:
            return Draft(rules, *_familiar(rules))
        if not (code := self.layout.code(rules)):
            raise CandidateError("too_long", "the program has no room for these rules")
        entry = Entry("draft", self.layout.kind, code.encode())
        return Draft(rules, as_player(entry, self.setup.sandbox, self.setup.evaluator.timeout))


class Climb:
    def __init__(
        self,
        bench: Bench,
        rules: RuleList,
        known: Mapping[Sheet, Mapping[str, str]],
        rng: random.Random,
    ) -> None:
        """`known` has the sheets to climb on, each with any traces of these rules on it."""
        self._bench, self._known, self._rng = bench, known, rng
        self._draft, self._tried = bench.draft(rules), {rules}
        # The names of the edits that have won so far.
        self.edits: list[str] = []
        self._showings: list[Showing] = []

    @property
    def rules(self) -> RuleList:
        return self._draft.rules

    def showings(self) -> Iterator[Showing]:
        """Those of the rules at hand. Most drafts fall on the first, so the rest come lazily."""
        for at, (sheet, traces) in enumerate(self._known.items()):
            if at == len(self._showings):
                self._showings.append(showing_of(self._draft, sheet, traces))
            yield self._showings[at]

    def run(self, work: int, mates: Sequence[RuleList] = ()) -> None:
        """Climb until `work` has been spent without a win.

        One win often opens others, and a child costs its evaluations however much it gains.
        """
        bench, rng = self._bench, self._rng
        end = limit = bench.tally.work + _EXTENSION * work
        while bench.tally.work < end:
            end = min(limit, bench.tally.work + work)
            editor = Editor(next(self.showings()), bench.layout.vocabulary, bench.favoured, rng)
            borrowed = [edit for mate in mates for edit in borrowings(self.rules, mate)]
            rng.shuffle(borrowed)
            while bench.tally.work < end and editor.showing.rules is self.rules:
                edit = (
                    borrowed.pop() if borrowed and rng.random() < _BORROWING else editor.propose()
                )
                bench.tally.work += _SCREENING
                while edit:
                    edit = editor.mended(edit, self._try(edit))
            if editor.showing.rules is not self.rules:
                end = limit
        remember(self._showings)

    def _try(self, edit: Edit) -> Mapping[int, float]:
        """Go on from the edit if it wins. Else give what it gained in each match that it played."""
        bench, rules = self._bench, edit.rules
        if rules in self._tried or not (rules.alone or bench.code(rules)):
            return {}
        self._tried.add(rules)
        draft = bench.draft(rules)
        # Printing is slow, so the race takes a rule to be two lines and a statistic one.
        # An edit that keeps the size must earn a line too, or steps would be spent on crumbs.
        growth = _rough_size(rules) - _rough_size(self.rules)
        race = Race(draft, bench.line_price * (growth or 1), self._rng)
        try:
            gain = race.gain(self.showings(), edit.aim)
        except CandidateError:
            return {}
        finally:
            bench.tally.work += draft.work
            bench.tally.drafts += 1
        bench.tally.scored += bool(race.showings)
        if gain <= race.bar or not bench.code(rules):
            return race.changes
        if gain > bench.price(rules) - bench.price(self.rules):
            self._draft, self._showings = draft, race.showings
            self.edits.append(edit.name)
        return {}


@functools.lru_cache(maxsize=_FAMILIAR)
def _familiar(rules: RuleList) -> tuple[DraftPlayer, dict[Hashable, bytes]]:
    """Successive steps from one parent try many of the same drafts, so their matches are kept."""
    return DraftPlayer(rules), {}


def _rough_size(rules: RuleList) -> int:
    return rules.size + 2 * len(rules.rules) + len(rules.statistics)
