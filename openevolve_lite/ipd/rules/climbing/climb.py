"""One step's hill-climb: try drafts until the work is spent, and go on from each that wins."""

import math
import random
from collections.abc import Callable, Sequence

import numpy as np

from openevolve_lite.ipd.engine.matches import Ints
from openevolve_lite.ipd.objectives.objective import Objective
from openevolve_lite.ipd.rules.climbing.drafts import Draft
from openevolve_lite.ipd.rules.climbing.edits import Choice, Editor
from openevolve_lite.ipd.rules.climbing.race import Race
from openevolve_lite.ipd.rules.climbing.sampling import Sample
from openevolve_lite.ipd.rules.climbing.screen import Screen
from openevolve_lite.ipd.rules.climbing.tuning import Scorer, tuned
from openevolve_lite.ipd.rules.player import compiled_player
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
        return self.score - self._worth(rules, [(it, it.everything) for it in self.screens])

    @property
    def lucky_share(self) -> float:
        """How much of the score comes from matches that another sample would draw otherwise."""
        lucky = sum(each.weights[each.is_drawn].sum() for each in self.screens)
        return float(lucky / sum(each.weights.sum() for each in self.screens))

    def go_on_from_best(self, mates: Sequence[RuleList]) -> None:
        """Of the rules at hand and these, take those that score most for their size."""
        inventions, allowed, losses = self.rules.inventions, self._choice.highest_bounds.keys(), {}
        for mate in mates:
            rules = mate._replace(inventions=inventions)
            is_known = mate.tested <= allowed and set(mate.inventions) <= set(inventions)
            if is_known and rules != self.rules and self._has_room(rules):
                losses[rules] = self.loss_with(rules) + self._line_price * (
                    size(rules) - self._size
                )
        if losses and losses[best := min(losses, key=losses.__getitem__)] < 0:
            self._start(Draft("migrate", best))
            self.edits.append("migrate")

    def tune(self, generations: int) -> None:
        """Go on with other numbers in the statistics, if those score more on all the screens."""
        rules = tuned(self.rules, (self._scorer() for _ in range(generations)), self._rng)
        if rules != self.rules and self.loss_with(rules) < 0 and self._has_room(rules):
            self._start(Draft("tune", rules))
            self.edits.append("tune")

    def _scorer(self) -> Scorer:
        """On a quarter of one screen's matches. Opponents with no kernel would cost too much."""
        [screen] = self._rng.choices(self.screens, [each.weights.sum() for each in self.screens])
        quick = np.flatnonzero(screen.has_kernel).tolist()
        chosen = np.array(self._rng.sample(quick, math.ceil(len(quick) / 4)), np.int64)

        def score(rules: RuleList) -> float:
            self.drafts += 1
            return self._worth(rules, [(screen, chosen)]) if quick else 0

        return score

    def _worth(self, rules: RuleList, matches: Sequence[tuple[Screen, Ints]]) -> float:
        player = compiled_player(rules)
        own = self._objective.own_payoff(player, self._seed)
        worths = (on.worth_of(it, on.play(player, it).counts, own) for on, it in matches)
        return float(sum(each.sum() for each in worths))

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
