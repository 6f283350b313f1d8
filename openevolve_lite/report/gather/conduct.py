"""Plays the matches that show how a winner behaves."""

import functools
import time
from collections.abc import Iterator
from contextlib import contextmanager

from openevolve_lite.errors import CandidateError, UsageError, WorkError
from openevolve_lite.ipd.engine import Matches, Opponents, play, traces
from openevolve_lite.ipd.engine.fingerprint import fingerprint
from openevolve_lite.ipd.explaining.deciding import deciding_lines
from openevolve_lite.ipd.explaining.explain import explain
from openevolve_lite.ipd.game import Rules
from openevolve_lite.ipd.objectives import moran
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players.from_code import entry_of_code
from openevolve_lite.ipd.players.player import Explaining, Player
from openevolve_lite.ipd.players.scripted import scripted
from openevolve_lite.ipd.players.sources import as_player
from openevolve_lite.ipd.profile import Design, profile_player
from openevolve_lite.ipd.settings import GameSettings, Setup
from openevolve_lite.ipd.validation.findings import AgainstItself
from openevolve_lite.report.gather.cases import Traced
from openevolve_lite.report.render.charts import MAX_CASES, MAX_READ_TURNS, unmarked
from openevolve_lite.report.render.game import Conduct, Fingerprints, Reading

# For one set of matches.
SECONDS_TO_PLAY = 10
# An explanation plays far more than the other parts, so it gets this many times their patience.
# With fewer seconds than `IN_FULL`, it is a brief one.
EXPLAINING_SHARE, IN_FULL = 3, 30
OWN_MATCHES = 20
# The turns are axelrod's default. The coarse grid is for a program that is too slow for the fine.
PRINT_TURNS, PRINT_REPETITIONS, FINE_POINTS, COARSE_POINTS = 50, 2, 21, 11
_MATCHES_AT_ONCE = 32


# A served page is made again every few seconds, and its winner seldom changes.
@functools.lru_cache(maxsize=4)
def gather_conduct(
    code: str,
    initial: tuple[str, str],
    traced: Traced,
    suffix: str,
    setup: Setup,
    patience: float,
    explained: bool,
) -> Conduct:
    """`initial` is a name and its code. Parts that can be cut short get `patience` seconds each."""
    # The run may be someone else's, so its config is not allowed to loosen the sandbox.
    limits = {"timeout": max(SECONDS_TO_PLAY, patience)}
    setup = Setup.of({"game": setup.game, "search": setup.search, "evaluator": limits})
    game, design, errors = setup.game, Design(payoffs=setup.game.payoffs), {}
    entry = functools.partial(entry_of_code, "winner", suffix=suffix)

    @functools.cache
    def player(source: str) -> Player:
        return as_player(entry(source), setup.sandbox, setup.evaluator.timeout)

    @contextmanager
    def attempt(part: str) -> Iterator[None]:
        try:
            yield
        except (CandidateError, UsageError, WorkError) as error:
            errors[part] = str(error)

    traits, prints, against_itself, readings, explanation = {}, None, [], {}, None
    with attempt("The profile"):
        traits = profile_player(player(code), design)
    with attempt("The fingerprint"):
        programs = {"The winner": code} | {f"{initial[0]}, which it grew from": initial[1]}
        prints = _fingerprints({n: player(each) for n, each in programs.items()}, game, patience)
    with attempt("The match against itself"):
        for noise in (0, game.conditions["noise"].noise):
            rules = game.rules.model_copy(update={"noise": noise})
            score = moran.own_payoff(player(code), rules, 0, OWN_MATCHES)
            against_itself.append(AgainstItself(noise=noise, score=score, others=[]))
    with attempt("The rule behind each move"):
        readings = _readings(player(code), code, traced, setup, patience)
    with attempt("The explanation"):
        if not explained:
            seconds = EXPLAINING_SHARE * patience
            explanation = explain(entry(code), setup, brief=seconds < IN_FULL, seconds=seconds)
    found = traits, prints, against_itself, readings, explanation
    return Conduct(design.games, design.rounds, *found, errors)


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


def _readings(
    player: Player, code: str, traced: Traced, setup: Setup, patience: float
) -> dict[str, Reading]:
    """By case, what lay behind the moves of its first match. Those that time allows."""
    if not isinstance(player, Explaining):
        return {}
    deadline = time.monotonic() + patience
    stored = {case: trace.partition("\n")[0] for case, trace in traced.traces[:MAX_CASES]}
    readings: dict[str, Reading] = {}
    for cases, matches in _first_matches(stored, traced.seed, setup):
        if time.monotonic() > deadline:
            break
        played = play(player, matches)
        for at, lines in enumerate(deciding_lines(player, code, played, MAX_READ_TURNS)):
            trace, case = traces.letters(played, at), cases[at]
            is_same = unmarked(trace) == unmarked(stored[case])
            readings[case] = Reading(trace, tuple(lines)) if is_same else Reading(stored[case])
    return readings


def _first_matches(
    stored: dict[str, str], seed: int, setup: Setup
) -> Iterator[tuple[list[str], Matches]]:
    """The stored cases, a few at a time, with the matches that the evaluator played for them."""
    if setup.search.hall_of_fame:
        # The rivals of that trial are gone, so their stored moves stand in for them.
        rivals = [
            scripted([it in "SP" for it in unmarked(trace)], case) for case, trace in stored.items()
        ]
        sets = {"rivals": Matches.of(Opponents.equal(rivals), setup.game.rules, seed)}
    else:
        sets = objective_of(setup).matches(seed)
    for number, (name, matches) in enumerate(sets.items()):
        cases = [f"{each} [{name}]" if number else each for each in matches.opponents.names]
        known = [at for at, case in enumerate(cases) if case in stored]
        for start in range(0, len(known), _MATCHES_AT_ONCE):
            some = known[start : start + _MATCHES_AT_ONCE]
            yield (
                [cases[at] for at in some],
                matches.take([at * matches.repetitions for at in some]),
            )
