"""How a pair of players meets, and the presets that follow other tools' rules."""

import math
from collections.abc import Mapping
from typing import Self

from pydantic import Field

from openevolve_lite.ipd.game import Payoffs, Rules
from openevolve_lite.ipd.players.deadlines import Deadlines
from openevolve_lite.section import Section

MAX_GAMES = 100_000


class Conditions(Section):
    """How many games a pair plays, by which rules, and within what time limits."""

    games: int = Field(ge=1, le=MAX_GAMES)
    rules: Rules = Rules()
    # Turns that are played before the rules' own length starts to count.
    opening_rounds: int = 0
    # Whether the players swap seats in every other game.
    both_seats: bool = False
    # Whether a tournament ranks on total points, and not on mean points a turn.
    rank_by_total: bool = False
    # What a Python strategy may take over one game.
    seconds: float = Field(default=10, gt=0, le=86_400)
    deadlines: Deadlines = Deadlines()

    @property
    def schedule(self) -> str:
        """The number of games and their rules, as text. It tells stored tournaments apart."""
        return self.model_dump_json(include={"games", "rules", "opening_rounds", "both_seats"})

    @property
    def terms(self) -> str:
        """The schedule and the time limits, as text. A result is reused only on equal terms."""
        return self.model_dump_json(exclude={"rank_by_total"})

    @property
    def turns(self) -> int:
        """About how many turns a pair plays, over all its games."""
        mean = self.rules.mean_length
        return self.games * (self.opening_rounds + math.ceil(mean))

    def changed(self, settings: Mapping[str, object]) -> Self:
        """A copy with new values, each named by a field of this, of `Rules` or of `Deadlines`."""
        values = self.model_dump()
        # A length that is asked for replaces the one here. It is not a second limit.
        if "turns" in settings or "prob_end" in settings:
            values["rules"] |= {"turns": None, "prob_end": None}
        if "turns" in settings:
            values["opening_rounds"] = 0
        for section in (values, values["rules"], values["deadlines"]):
            section |= {name: settings[name] for name in section.keys() & settings}
        return self.model_validate(values)

    def __str__(self) -> str:
        """Such as `100 games of 200 rounds, 5% noise`, in the words of the flags."""
        rules = self.rules
        if rules.prob_end is None:
            length = f"{rules.turns:,} round{'s' * (rules.turns != 1)}"
        else:
            length = f"random length ({rules.prob_end:.3g} a round to end"
            length += f", after {self.opening_rounds}" if self.opening_rounds else ""
            length += f", at most {rules.turns:,})" if rules.turns else ")"
        seats = ", in both seats" if self.both_seats else ""
        noise = f"{100 * rules.noise:g}% noise" if rules.noise else "no noise"
        text = f"{self.games:,} game{'s' * (self.games != 1)} of {length}{seats}, {noise}"
        if rules.payoffs == Payoffs():
            return text
        paid = zip("RSTP", rules.payoffs.by_outcome, strict=True)
        return f"{text}, payoffs {' '.join(f'{letter}={points:g}' for letter, points in paid)}"


PRESETS = {
    "axelrod": Conditions(games=10),
    "autoevolve": Conditions(games=100, rules=Rules(noise=0.05)),
    "prison": Conditions(games=1, rank_by_total=True),
    "bastille": Conditions(
        games=200, rules=Rules(turns=None, prob_end=0.0003), opening_rounds=100, both_seats=True
    ),
    # The contest's length, int(200 - 40 ln(1 - u)), is 199 turns and then a geometric number.
    "contest": Conditions(
        games=10, rules=Rules(turns=None, prob_end=-math.expm1(-1 / 40)), opening_rounds=199
    ),
}
