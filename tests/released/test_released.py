"""What the releases wrote opens whole and goes on. `make.py` says how each file came about."""

import json
import runpy
import sqlite3
import tarfile
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
import yaml
from endpoint import Endpoint
from projects import SMALL_GAME, calls, cli, edit, export, guesser, guessing, status

from openevolve_lite import read_run
from openevolve_lite.commands import runs
from openevolve_lite.report.gather import write_run_report
from openevolve_lite.search import store

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("plain_pages")]
HERE = Path(__file__).parent
LATEST = pytest.mark.parametrize("unpacked", ["7d6d873"], indirect=True)


@pytest.fixture(params=["4f10985", "7d6d873"])
def unpacked(request, tmp_path):
    def unpack(name):
        with tarfile.open(HERE / request.param / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
        return tmp_path / name

    return unpack


@pytest.fixture(autouse=True)
def _few_unseen_opponents(monkeypatch):
    """The stored configs lack this key, and its default would make each closing slow."""
    stored_config = runs.stored_config
    few = {"unseen_opponents": SMALL_GAME["unseen_opponents"]}
    monkeypatch.setattr(runs, "stored_config", lambda run: stored_config(run).changed(game=few))


def printed(run):
    return json.loads(run.with_name("printed.json").read_text())


@pytest.mark.parametrize("name", ["finished", "self_play", "killed", "asked"])
def test_a_run_reads_as_it_did_and_reading_leaves_it_alone(unpacked, name):
    run = unpacked(name)
    before, said = (run / store.FILE).read_bytes(), printed(run)
    assert export(run) == said["export"]
    assert status(run).items() >= said["status"].items()
    assert read_run(run).best_score == said["status"]["best_score"]
    assert write_run_report(run, play=False).exists()
    assert (run / store.FILE).read_bytes() == before


def test_a_finished_run_keeps_its_closing_scores_and_goes_on(unpacked):
    run = unpacked("finished")
    with store.opened(run) as database:
        fresh, validation = database.fact("summary")["winner"]["mean"], database.fact("validation")
    assert status(run)["fresh_score"] == fresh
    cli("resume", run, "-i", 22)
    steps = export(run)
    assert steps[:24] == printed(run)["export"] and steps[-1]["iteration"] == 22
    assert not status(run)["failures"] and list((run / "front").glob("*.py"))
    with store.opened(run) as database:
        assert database.fact("validation") == validation
    assert not list(run.rglob("*.py.*.bak"))
    # Its programs have rules as that release printed them, and the climb still works on them.
    made = [step for step in steps[24:] if step["mutator"] == "builtin"]
    assert len(made) == 2 and status(run)["drafts"] > printed(run)["status"].get("drafts", 0)
    assert status(run)["replay_agrees"]


@LATEST
def test_a_run_keeps_the_cut_that_its_matches_of_unknown_length_had(unpacked):
    run = unpacked("prob_end")
    cli("resume", run, "-i", 3)
    game = runs.stored_config(run).game
    assert (game.turns, game.prob_end) == (200, 0.01)


@LATEST
def test_an_experiment_compares_and_goes_on(unpacked, tmp_path):
    folder = unpacked("experiment")
    before = json.loads(cli("compare", folder, "--json").out)["runs"]
    assert [each["iterations"] for each in before] == [4, 4] and before[0]["fresh_score"]
    flags = ["--runs", 3, "-i", 4, "-o", folder, "--json"]
    after = json.loads(cli("experiment", guessing(tmp_path), *flags).out)
    assert after["runs"][:2] == before and [each["runs"] for each in after["groups"]] == [3]


def test_a_checkpoint_branches(unpacked, tmp_path):
    run = unpacked("finished")
    before = (run / store.FILE).read_bytes()
    cli("resume", run, "--from", 10, "-o", tmp_path / "branch", "-i", 12)
    steps = export(tmp_path / "branch")
    assert steps[:14] == printed(run)["export"][:14] and steps[-1]["iteration"] == 12
    assert (run / store.FILE).read_bytes() == before


def test_self_play_keeps_its_champions(unpacked):
    run = unpacked("self_play")
    with store.opened(run) as database:
        champions = database.fact("state")["champions"]
    cli("resume", run, "-i", 21)
    with store.opened(run) as database:
        assert database.fact("state")["champions"][: len(champions)] == champions != []
    runpy.run_path(HERE.parents[1] / "examples/self_play/champions.py")["write_champions"](run)
    assert (run / "champions" / "round_00.py").exists()


def test_a_killed_run_uses_the_replies_that_it_has_paid_for(unpacked):
    run = unpacked("killed")
    paid = calls(run)
    assert any(call["step"] is None for call in paid)
    with Endpoint(guesser) as endpoint:
        cli("resume", run, "--api-base", endpoint.url)
    after = calls(run)
    assert len(after) == len(paid) + len(endpoint.requests)
    kept = {(call["plan"], call["attempt"], call["prompt"], call["text"]) for call in after}
    assert all(
        (each["plan"], each["attempt"], each["prompt"], each["text"]) in kept for each in paid
    )
    assert status(run)["iterations"] == status(run)["mutators"]["llm"] == 12


def test_an_open_question_can_be_answered(unpacked, tmp_path):
    run = unpacked("asked")
    with closing(sqlite3.connect(run / store.FILE)) as database:
        [[question]] = database.execute("SELECT json FROM facts WHERE name = 'question'")
    prompt = json.loads(question)["prompt"]
    (tmp_path / "reply.txt").write_text(edit(prompt, "return [3, 14, 15, 9]"))
    cli("tell", run, tmp_path / "reply.txt", "--author", "second")
    best = export(run)[status(run)["best_program"] - 1]
    assert best["score"] >= 0 and best["detail"] == "first, repaired by second"


@LATEST
def test_a_project_runs_with_its_own_config_and_evaluator(unpacked, monkeypatch):
    monkeypatch.chdir(unpacked("project"))
    with Path("evaluator.py").open("a") as file:
        file.write("# A remark of the user's.\n")
    config = yaml.safe_load(Path("config.yaml").read_text())
    config["game"] |= SMALL_GAME
    config["evaluator"] |= {"fresh_seeds": 2, "parallel_evaluations": 1}
    Path("config.yaml").write_text(yaml.safe_dump(config))
    said = cli("evolve", "-i", 2, "-o", "run").err
    assert said.count("Warning") == 1 and "sandbox.strict has no effect" in said
    assert status("run")["replay_agrees"] and status("run")["unseen_score"]
    assert json.loads(cli("evaluate", "Grudger", "evaluator.py", "--json").out)["score"] > 2


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("", "Evaluation EvolutionResult UsageError WorkError"),
        ("", "evaluate read_run resume run_evolution"),
        (".errors", "CandidateError UsageError WorkError"),
        (".evaluation", "Brief EvaluationResult Mutation Record Specimen"),
        (".ipd.task", "baselines describe evaluate mutate simplify"),
    ],
)
def test_an_import_path_still_works(module, names):
    found = import_module(f"openevolve_lite{module}")
    assert all(hasattr(found, name) for name in names.split())
