"""Runs of the game on a small field. They share one worker, since each must load axelrod."""

import json
import re
from signal import SIGKILL

import pytest
from dask_cluster import running_cluster
from endpoint import Endpoint
from lifetimes import eventually
from projects import cli, dilemma, export, started, status, stop
from reference import SEEDS

from openevolve_lite.commands import runs
from openevolve_lite.ipd import task
from openevolve_lite.search import store
from openevolve_lite.search.trials import trial_seed

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("plain_pages")]
TRANSFORMED = """\
import axelrod as axl

C, D = axl.Action.C, axl.Action.D


def flipped(player):
    meant = player.strategy
    player.strategy = lambda self, opponent: meant(self, opponent).flip()
    return player


@flipped
class Evolvo(axl.Player):
    name = "Evolvo"

    def strategy(self, opponent):
        return D if opponent.defections < 3 else C
"""
ITERATIONS = 16


def searching(folder, **settings):
    """A config without the closing scores."""
    return dilemma(folder, evaluator={"seeds": 2, "seed_interval": 8, "fresh_seeds": 0}, **settings)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    cli("evolve", "-c", searching(folder), "-o", folder / "run", "-i", ITERATIONS)
    return folder / "run"


def test_a_keyless_run_gains_on_islands_that_differ_and_its_winner_replays(whole):
    found, steps = status(whole), export(whole)
    assert found["best_score"] > max(step["score"] for step in steps[:4])
    assert found["replay_agrees"] and found["drafts"] > ITERATIONS and not found["failures"]
    with store.opened(whole) as database:
        state = database.state()
        assert len({database.code(island.members[0]) for island in state.islands}) > 1
    assert state.line_price > 0


def test_commands_on_a_cluster_equal_the_local_ones_and_a_kill_changes_nothing(tmp_path, whole):
    run, winner = tmp_path / "run", whole / "best_program.py"
    evolve = ("evolve", "-c", searching(tmp_path), "-o", run, "-i", ITERATIONS)
    tournament = ("tournament", winner, "Random", "Detective", "--seed", 1, "--noise", 0.05)
    with running_cluster(tmp_path, workers=1) as dask:
        with started(*evolve, "--scheduler", dask.address) as process:
            eventually(lambda: (run / "best_program.py").exists() and len(export(run)) > 5, 120)
            stop(process, SIGKILL)
        on_cluster = json.loads(cli(*tournament, "--json", "--scheduler", dask.address).out)
    assert on_cluster == json.loads(cli(*tournament, "--json", "--workers", 1).out)
    assert status(run)["iterations"] < ITERATIONS
    cli("resume", run)
    assert export(run) == export(whole)
    assert (run / "best_program.py").read_bytes() == winner.read_bytes()


def test_every_stored_score_of_a_transformed_programs_children_equals_a_new_one(tmp_path):
    (tmp_path / "flipped.py").write_text(TRANSFORMED)
    run, program = tmp_path / "run", tmp_path / "program.py"
    settings = {"game": {"opponents": ["Random", "Defector"]}, "search": {"simplify": False}}
    path = searching(tmp_path, initial_programs=["flipped.py"], **settings)
    cli("evolve", "-c", path, "-o", run, "-i", 2)
    config = runs.stored_config(run)
    with store.opened(run) as database:
        stored = {database.code(each): scores for each, scores in database.scores().items()}
    assert len(stored) > 1 and status(run)["replay_agrees"]
    for code, scores in stored.items():
        program.write_text(code)
        for trial, score in scores.items():
            with task.TASK.plain_path():
                again = task.evaluate(str(program), trial_seed(config, trial), config.model_dump())
            assert again.metrics["combined_score"] == score


WRAPPER = """
from openevolve_lite.ipd import task
CONFINES_CANDIDATE = True
def evaluate(path, seed, config):
    return {"combined_score": task.evaluate(path, seed, config).metrics["combined_score"] + 10}
"""
# Stands in for a faulty shortcut: it overrates every program by 10, unless it is turned off.
SHORTCUT = """
import contextlib, dataclasses
from openevolve_lite.ipd import task
CONFINES_CANDIDATE, bonus = True, [10]
@contextlib.contextmanager
def plain_path():
    bonus.append(0)
    yield
    bonus.pop()
def evaluate(path, seed, config):
    return {"combined_score": 3 + bonus[-1]}
def examine(path, seeds):
    return {"unseen": [2 + bonus[-1] for _ in seeds]}
task.TASK = dataclasses.replace(task.TASK, hooks={"examine": examine}, plain_path=plain_path)
"""


def closed(folder, evaluator):
    config = dilemma(folder, initial_programs=[str(SEEDS / "seed1.py")])
    (folder / "evaluator.py").write_text(evaluator)
    return cli("evolve", "-c", config, "-o", folder / "run", "-i", 0).out, status(folder / "run")


def test_wrapping_the_games_evaluate_loses_no_check(tmp_path):
    _, found = closed(tmp_path, WRAPPER)
    assert found["replay_agrees"] and found["fresh_score"] > 10 > found["unseen_score"]


def test_a_winner_that_replays_differently_has_only_the_plain_paths_scores(tmp_path, monkeypatch):
    monkeypatch.setenv("OWN_WORKERS", "since this evaluator changes the task")
    said, found = closed(tmp_path, SHORTCUT)
    assert "DID NOT HOLD" in said
    assert [found[f"{each}_score"] for each in ("best", "fresh", "unseen")] == [3, 3, 2]


def test_a_model_evolves_a_strategy(tmp_path):
    rewrite = """```python
import axelrod as axl
from axelrod import Action

class Evolvo(axl.Player):
    def strategy(self, opponent):
        return %s
```"""
    replies = (rewrite % '"C"', rewrite % "Action.D if Action.D in opponent.history else Action.C")
    run = tmp_path / "run"
    with Endpoint(lambda request: replies[request.number]) as endpoint:
        game = {"payoffs": {"reward": 4, "temptation": 7}}
        result = cli("evolve", "-c", dilemma(tmp_path, endpoint, game=game), "-o", run, "-i", 1)
    prompt, repair = (request.user for request in endpoint.requests)
    for fact in (
        "each gets 4",
        "gets 7",
        "30 turns",
        "# Facts from simulation",
        "generated strangers",
    ):
        assert fact in prompt
    for artifact in ("Cooperation_rating", "Wins", "CD_rate", "DD_to_C_rate"):
        assert artifact in prompt
    assert re.search(r"\d>\d.* Alternator: RS", prompt)
    assert "returned 'C' on turn 1" in repair
    [child] = [step for step in export(run) if step["mutator"] == "llm"]
    assert child["error"] is None and child["code"].count("EVOLVE-BLOCK-START") == 1
    for row in ("winner", "the field's best", "seed4", "±"):
        assert row in result.out
    assert "openevolve" not in (run / "best_program.py").read_text()
