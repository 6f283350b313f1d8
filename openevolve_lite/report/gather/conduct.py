"""Plays the matches that show how a winner behaves. None of them needs axelrod in this process."""

import functools
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

from openevolve_lite import sandbox
from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.ipd.engine.fingerprint import fingerprint
from openevolve_lite.ipd.engine.fixture import fixture_of
from openevolve_lite.ipd.engine.luck import Luck, pair_seeds
from openevolve_lite.ipd.engine.traces import LETTERS
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.players.from_code import entry_of_code
from openevolve_lite.ipd.players.player import Decision, Explaining, Player
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.ipd.profile import LABELS, Plan, profile_player
from openevolve_lite.ipd.settings import GameSettings
from openevolve_lite.ipd.validation.findings import AgainstItself
from openevolve_lite.report.gather.cases import Traced
from openevolve_lite.report.render.charts import MAX_CASES, MAX_READ_TURNS
from openevolve_lite.report.render.game import Conduct, Fingerprints, Reading, Trait

SECONDS_PER_MATCH = 5
OWN_MATCHES = 20
# The turns are axelrod's default. The coarse grid is for a program that is too slow for the fine.
PRINT_TURNS, PRINT_REPETITIONS, FINE_POINTS, COARSE_POINTS = 50, 2, 21, 11
_MATCHES_AT_ONCE = 32
_MEANINGS = {
    "cooperation": "Moves that cooperate",
    "niceness": "Never the first to defect",
    "retaliation": "Defects after the opponent did",
    "forgiveness": "Cooperates after amends",
    "exploitability": "Duped by All Defect or Detective",
    "consistency": "Same moves in repeated games",
    "lag_one_agreement": "Copies the opponent's last move",
    "payoff": "Points per turn",
}


# A served page is made again every few seconds, and its winner seldom changes.
@functools.lru_cache(maxsize=4)
def gather_conduct(
    code: str,
    initial: tuple[str, str],
    traced: Traced,
    suffix: str,
    game: GameSettings,
    patience: float,
) -> Conduct:
    """`initial` is a name and its code. Parts that can be cut short get `patience` seconds each."""
    plan, errors = Plan(payoffs=game.payoffs), {}
    # The run may be someone else's, so its config is not allowed to loosen the sandbox.
    confined = sandbox.SandboxSettings()

    @functools.cache
    def player(source: str) -> Player:
        return as_player(entry_of_code("winner", source, suffix), confined, SECONDS_PER_MATCH)

    @contextmanager
    def attempt(part: str) -> Iterator[None]:
        try:
            yield
        except (CandidateError, UsageError, WorkError) as error:
            errors[part] = str(error)

    traits, prints, against_itself, readings = [], None, [], {}
    with attempt("The profile"):
        traits = _traits(player(code), plan)
    with attempt("The fingerprint"):
        programs = {"The winner": code} | {f"{initial[0]}, which it grew from": initial[1]}
        prints = _fingerprints({n: player(each) for n, each in programs.items()}, game, patience)
    with attempt("The match against itself"):
        for noise in (0, game.conditions["noise"].noise):
            against_itself.append(_against_itself(player(code), game.rules, noise))
    with attempt("The rule behind each move"):
        readings = _readings(player(traced.code), traced, game, patience)
    return Conduct(plan.games, plan.rounds, traits, prints, against_itself, readings, errors)


def _traits(player: Player, plan: Plan) -> list[Trait]:
    points = plan.payoffs.by_outcome
    return [
        Trait(
            name=LABELS[name],
            meaning=_MEANINGS[name],
            bounds=(min(points), max(points)) if name == "payoff" else None,
            **vars(each),
        )
        for name, each in profile_player(player, plan).items()
    ]


def _fingerprints(players: dict[str, Player], game: GameSettings, patience: float) -> Fingerprints:
    rules = Rules(turns=PRINT_TURNS, payoffs=game.payoffs)

    def draw(points: int, repetitions: int) -> Fingerprints:
        grids = {n: fingerprint(p, rules, points, repetitions).tolist() for n, p in players.items()}
        return Fingerprints(PRINT_TURNS, repetitions, grids)

    began = time.monotonic()
    coarse = draw(COARSE_POINTS, 1)
    per_repetition = (time.monotonic() - began) * (FINE_POINTS / COARSE_POINTS) ** 2
    repetitions = min(PRINT_REPETITIONS, int(patience / per_repetition))
    return draw(FINE_POINTS, repetitions) if repetitions else coarse


def _against_itself(player: Player, rules: Rules, noise: float) -> AgainstItself:
    rules = rules.model_copy(update={"noise": noise})
    score = moran.own_payoff(player, rules, 0, OWN_MATCHES)
    return AgainstItself(noise=noise, score=score, others=[])


def _readings(
    player: Player, traced: Traced, game: GameSettings, patience: float
) -> dict[str, Reading]:
    """By case, what lay behind the moves of its first match. Those that time allows."""
    if not isinstance(player, Explaining):
        return {}
    deadline = time.monotonic() + patience
    readings: dict[str, Reading] = {}
    for rules, matches in _by_rules(traced, game):
        cases = list(zip(matches, _lucks(rules, traced.seed, len(matches)), strict=False))
        for start in range(0, len(cases), _MATCHES_AT_ONCE):
            if time.monotonic() > deadline:
                return readings
            batch = cases[start : start + _MATCHES_AT_ONCE]
            watched = player.decisions(rules, [(luck[0].seeds[0], it[1]) for it, luck in batch])
            for ((case, outcomes), luck), decisions in zip(batch, watched, strict=True):
                readings[case] = _reading(outcomes, decisions, luck)
    return readings


def _by_rules(
    traced: Traced, game: GameSettings
) -> Iterator[tuple[Rules, list[tuple[str, bytes]]]]:
    """Each case with its outcomes, in the order of play. A case's ending names other rules."""
    conditions, matches = game.conditions, defaultdict(list)
    for case, trace in traced.traces:
        name = next((each for each in conditions if case.endswith(f" [{each}]")), "configured")
        first = trace.partition("\n")[0][:MAX_READ_TURNS]
        matches[name].append((case, bytes(map(LETTERS.index, first))))
    return ((conditions[name], each) for name, each in matches.items())


class _Stranger(NamedTuple):
    """All of an opponent that bears on a match's luck."""

    stochastic: bool


def _lucks(rules: Rules, seed: int, opponents: int) -> Iterator[tuple[Luck, ...]]:
    """Two for each opponent, since the run does not store whether that took a random seed."""
    seeds = tuple(pair_seeds(seed, opponents)[:MAX_CASES])
    fields = ((cast("Player", _Stranger(took)),) * len(seeds) for took in (False, True))
    fixtures = (fixture_of(field, rules, seeds, 1) for field in fields)
    return zip(*([each.luck for each in fixture.pairings] for fixture in fixtures), strict=True)


def _reading(outcomes: bytes, decisions: list[Decision], lucks: tuple[Luck, ...]) -> Reading:
    """Empty unless the replay gave the very moves that are stored, once the noise is applied."""
    for luck in lucks:
        flips = luck.flips[: len(outcomes)].ljust(len(outcomes), b"\0")
        meant = [(outcome ^ flip) >> 1 for outcome, flip in zip(outcomes, flips, strict=True)]
        if meant == [each.move for each in decisions]:
            return Reading(tuple(each.line or 0 for each in decisions), flips)
    return Reading()
