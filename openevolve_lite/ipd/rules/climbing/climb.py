"""One step's hill-climb: try drafts until the work is spent, and go on from each that wins."""

import random
from collections.abc import Callable, Sequence

from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.rules.climbing.drafts import Draft
from openevolve_lite.ipd.rules.climbing.edits import Choice, Editor
from openevolve_lite.ipd.rules.climbing.race import Race
from openevolve_lite.ipd.rules.climbing.sampling import Sample
from openevolve_lite.ipd.rules.climbing.screen import Screen
from openevolve_lite.ipd.rules.rule_list import Rule, RuleList
from openevolve_lite.ipd.rules.vocabulary import with_inputs

# What proposing a draft costs, in turns played.
_PROPOSAL = 500
# The chance that a draft is a borrowed rule, while any are left.
_BORROWING = 0.25
# Beyond this size, to grow costs ever more. Otherwise early gains, which come easily, would fill a
# program with rules that later ones then lean on.
_ROOMY = 62


class Climb:
    def __init__(
        self,
        rules: RuleList,
        objective: Objective,
        samples: Sequence[Sample],
        choice: Choice,
        line_price: float,
        has_room: Callable[[RuleList], bool],
        rng: random.Random,
    ) -> None:
        """`has_room` says whether the program can hold some rules."""
        self._objective, self._choice, self._rng = objective, choice, rng
        self._line_price, self._has_room = line_price, has_room
        watched = with_inputs([*choice.highest_bounds, *rules.tested], rules.vocabulary)
        self.screens = [Screen(sample, objective, watched) for sample in samples]
        self._seed = rng.getrandbits(32)
        # How many drafts were tried, and the names of those that won.
        self.drafts, self.edits = 0, list[str]()
        self._proposals = 0
        self._start(Draft("start", rules))

    def _start(self, draft: Draft) -> None:
        self.rules, self._own = draft.rules, self._objective.own_payoff(draft.player, self._seed)
        for screen in self.screens:
            played = screen.play(draft.player, screen.everything)
            screen.adopt(draft, self._own, [(screen.everything, played)])
        self._tried, self._size = {self.rules}, size(self.rules)

    @property
    def score(self) -> float:
        """On the screens."""
        return float(sum(screen.worth.sum() for screen in self.screens))

    @property
    def work(self) -> int:
        return _PROPOSAL * self._proposals + sum(screen.work for screen in self.screens)

    def loss_with(self, rules: RuleList) -> float:
        """What the score against the opponents of the screens falls by with these rules."""
        fewer = Draft("knock out", rules)
        own = self._objective.own_payoff(fewer.player, self._seed)
        counts = [each.play(fewer.player, each.everything).counts for each in self.screens]
        pairs = zip(self.screens, counts, strict=True)
        return self.score - float(
            sum(it.worth_of(it.everything, each, own).sum() for it, each in pairs)
        )

    def run(self, work: float, offered: Sequence[Rule] = ()) -> None:
        """Climb for so much more work. `offered` are other programs' rules, to be tried too."""
        rng, end = self._rng, self.work + work
        self._prune()
        left = [at for at, rule in enumerate(offered) if rule not in self.rules.rules] * 2
        rng.shuffle(left)
        editor = Editor(self.rules, self.screens, self._choice, rng)
        while self.work < end:
            is_borrowed = left and rng.random() < _BORROWING
            draft = editor.borrow(offered, left.pop()) if is_borrowed else editor.propose()
            self._proposals += 1
            while draft and draft.rules not in self._tried:
                race = self._try(draft)
                if self.rules is draft.rules:
                    editor = Editor(self.rules, self.screens, self._choice, rng)
                    break
                draft = editor.mend(race)
                self._proposals += 1

    def _prune(self) -> None:
        """Try each rule's removal. One that owed its place to the luck of a sample goes now."""
        for number in reversed(range(len(self.rules.rules))):
            self._try(Draft.of("drop rule", self.rules, number, -1, None))

    def _try(self, draft: Draft) -> Race:
        self.drafts += 1
        self._tried.add(draft.rules)
        own = self._objective.own_payoff(draft.player, self._seed)
        # An edit that keeps the size must earn something too, or the climb would wander on luck.
        growth = size(draft.rules) - self._size
        roomy = _ROOMY * (1.4 if self.rules.inventions else 1)
        crowding = max(1, self._size / roomy) ** 7 if growth > 0 else 1
        price = self._line_price * crowding * (growth or 0.2)
        race = Race(draft, self.screens, own, price, self._rng.random())
        if race.is_won(own != self._own) and self._has_room(draft.rules):
            self.rules, self._own, self._size = draft.rules, own, size(draft.rules)
            self.edits.append(draft.name)
            for screen, heats in zip(self.screens, race.heats, strict=True):
                screen.adopt(draft, own, [(heat.matches, heat.played) for heat in heats])
        return race


def size(rules: RuleList) -> float:
    """About the lines of its code, with a condition as half a line.

    A long statistic counts as a short one, or no single rule could ever pay for bringing it in.
    """
    return (
        2 * len(rules.rules) + sum(len(it.conditions) for it in rules.rules) / 2 + len(rules.needed)
    )
