import json
import math
import runpy

import pytest
import yaml
from arena_support import COOPERATOR, DEFECTOR, EXAMPLES, MIRROR, write
from endpoint import Endpoint
from projects import cli, dilemma, edit, export
from reference import SEEDS

from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd import task

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("plain_pages")]

EXAMPLE = EXAMPLES / "self_play"


def function(move):
    return f"def strategy(mine, theirs):\n    return {move}\n"


def defecting(turns):
    return function(f"len(mine) >= {turns}")


@pytest.fixture
def rate(tmp_path):
    def rated(code, *rivals, suffix=".py", seed=0, **game):
        path = write(tmp_path, f"program{suffix}", code)
        named = {f"rival {at}": rival for at, rival in enumerate(rivals, 1)}
        config = {"game": {"turns": 10, "repetitions": 4} | game}
        return task.evaluate(str(path), seed, config, rivals=named)

    return rated


def test_a_rating_is_the_odds_of_winning_on_the_elo_scale(rate):
    assert rate(defecting(0), defecting(0)).metrics["combined_score"] == 1500
    # Four wins, and three quarters of the extra game for the widest lead that there is.
    gap = 400 * math.log10(4.75 / 0.25)
    best = rate(defecting(10), defecting(0))
    assert best.metrics == pytest.approx({"combined_score": 1500 + gap, "win_rate": 1, "margin": 5})
    assert rate(defecting(0), defecting(10)).metrics["combined_score"] == pytest.approx(1500 - gap)


def test_a_rivals_equal_gets_that_rivals_rating(rate):
    rivals = [defecting(turns) for turns in (0, 2, 4)]
    results = [rate(code, *rivals) for code in rivals]
    ratings = [each.metrics["combined_score"] for each in results]
    assert ratings == sorted(set(ratings))
    for at, (rating, result) in enumerate(zip(ratings, results, strict=True), 1):
        assert f"rival {at}, rated {rating:.0f}: we won 0 and lost 0" in result.artifacts["rivals"]


def test_one_more_win_outweighs_any_lead(rate):
    rivals = (defecting(0), function("not theirs or theirs[-1]"))
    narrow = rate(function("len(mine) != 9"), *rivals)
    # It exploits the first rival to the full, but lets the second draw level.
    wide = rate(function("len(mine) == 9"), *rivals)
    assert wide.metrics["margin"] > narrow.metrics["margin"]
    assert wide.metrics["combined_score"] < narrow.metrics["combined_score"]


def test_cases_are_leads_and_traces_are_the_games(rate):
    result = rate(DEFECTOR, COOPERATOR, MIRROR, suffix=".asm", turns=5, repetitions=2)
    assert result.traces == {"rival 1": "TTTTT\nTTTTT", "rival 2": "TPPPP\nTPPPP"}
    assert result.cases == {"rival 1": 5, "rival 2": 1}


@pytest.mark.parametrize("game", [{"noise": 0.1}, {"noise": 0.1, "turns": None, "prob_end": 0.1}])
def test_the_games_are_those_of_a_field_of_the_same_players(game, rate, tmp_path):
    rivals = (MIRROR, (EXAMPLES / "prison/three_strikes.asm").read_text())
    files = [str(write(tmp_path, f"rival {at}.asm", code)) for at, code in enumerate(rivals, 1)]
    result = rate(MIRROR, *rivals, suffix=".asm", seed=7, **game)
    field = {"turns": 10, "repetitions": 4, "opponents": files} | game
    config = write(tmp_path, "field.yaml", yaml.safe_dump({"game": field}))
    shown = cli("evaluate", tmp_path / "program.asm", "-c", config, "--seed", 7, "--json")
    rates = {name: each for name, each in result.artifacts.items() if isinstance(each, float)}
    assert len(rates) == 10
    assert rates == {name: json.loads(shown.out)["artifacts"][name] for name in rates}


def test_a_rival_that_breaks_cooperates_and_a_candidate_that_breaks_fails(rate):
    brittle = function("False if all(theirs) else 1 / 0")
    result = rate(defecting(10), brittle, "not python", turns=3, repetitions=1)
    assert result.traces == {"rival 1": "PTT", "rival 2": "TTT"}
    assert "failed with exception" in result.artifacts["rivals"]
    with pytest.raises(CandidateError, match="ZeroDivisionError"):
        rate(brittle, defecting(10))


def test_simplify_keeps_what_matters_against_the_rivals():
    code = (
        "def strategy(mine, theirs):\n"
        "    if theirs == [False]:\n        return False\n"
        "    if theirs == [True]:\n        return False\n"
        "    return True\n"
    )
    simpler = task.simplify(code, [0], rivals={"seed 1": defecting(0)})
    assert "[True]" in simpler
    assert "[False]" not in simpler


def test_a_model_is_told_of_the_rating_and_the_rivals(tmp_path):
    with Endpoint(lambda request: edit(request.user, "return D")) as endpoint:
        config = dilemma(
            tmp_path,
            endpoint,
            initial_programs=[str(SEEDS / "seed1.py")],
            max_iterations=1,
            search={"hall_of_fame": 2, "tuning": False},
        )
        shown = cli("evolve", "-c", config, "-o", tmp_path / "run").out
    assert "Bradley-Terry" in endpoint.requests[0].user
    assert "seed 1, rated 1500" in endpoint.requests[0].user
    assert "field's best" not in shown
    scores = [each["score"] for each in export(tmp_path / "run") if each["mutator"] != "rescore"]
    assert [each > 1500 for each in scores] == [False, True]


def test_the_example_climbs_repeats_and_resumes(tmp_path):
    settings = yaml.safe_load((EXAMPLE / "config.yaml").read_text())
    settings["initial_programs"] = [str(EXAMPLE / "always_cooperate.py")]
    settings["game"] |= {"turns": 20, "repetitions": 4, "unseen_opponents": 8}
    settings["evaluator"] |= {"seed_interval": 2, "fresh_seeds": 1}
    config = write(tmp_path, "config.yaml", yaml.safe_dump(settings))
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    cli("evolve", "-c", config, "-o", whole, "-i", 6, "--workers", 1)
    cli("evolve", "-c", config, "-o", broken, "-i", 3, "--workers", 1)
    cli("resume", broken, "-i", 6, "--workers", 1)
    assert export(whole) == export(broken)
    assert (whole / "best_program.py").read_text() == (broken / "best_program.py").read_text()

    runpy.run_path(str(EXAMPLE / "champions.py"))["write_champions"](whole)
    terms = ("--noise", 0.05, "--rounds", 20, "--games", 20, "--seed", 1, "--workers", 1)
    cli("tournament", whole / "champions", *terms, "--db", whole / "arena.db")
    table = json.loads(cli("leaderboard", "--db", whole / "arena.db", "--json").out)["standings"]
    first, *_, last = sorted(table, key=lambda each: each["name"])
    assert first == table[-1]
    assert last["elo"] > first["elo"] + 200
