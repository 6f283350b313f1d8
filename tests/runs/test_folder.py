"""Keyless runs, and what their folders allow."""

import json
import os
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from endpoint import Endpoint
from projects import EVALUATOR, cli, export, guesser, guessing, started, status

from openevolve_lite.search import store

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    cli("evolve", "-c", guessing(folder), "-o", folder / "run", "-i", 20)
    return folder / "run"


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def test_ten_steps_and_ten_more_equal_twenty_on_any_workers(tmp_path, run, whole):
    result = cli("evolve", "-c", guessing(tmp_path), "-o", run, "-i", 10, "--workers", 2)
    assert status(run)["iterations"] == 10
    assert "iteration 10/10" in result.err and "\x1b" not in result.err
    cli("resume", run, "-i", 20)
    assert export(run) == export(whole)
    assert status(run) == status(whole)
    assert status(run)["mutators"]["seed"] == 2


def test_another_seed_gives_another_run(tmp_path, run, whole):
    cli("evolve", "-c", guessing(tmp_path), "-o", run, "-i", 20, "--seed", 7)
    assert [step["code"] for step in export(run)] != [step["code"] for step in export(whole)]


def test_the_export_has_its_fields_in_step_order(whole):
    steps = export(whole)
    assert [step["id"] for step in steps] == list(range(1, len(steps) + 1))
    made = [step for step in steps if step["mutator"] != "rescore"]
    assert [step["iteration"] for step in made] == [0, 0, *range(1, 21)]
    assert steps[0] | {"score": 0, "code": ""} == {
        "iteration": 0,
        "id": 1,
        "parent": None,
        "island": 0,
        "mutator": "seed",
        "score": 0,
        "error": None,
        "code": "",
        "detail": "seed0",
    }


@pytest.mark.parametrize("checkpoint", [0, 10])
def test_a_branch_repeats_the_run_and_leaves_it_alone(run, whole, checkpoint):
    before = export(whole)
    cli("resume", whole, "--from", checkpoint, "-o", run, "-i", checkpoint)
    assert export(run) == [step for step in before if step["iteration"] <= checkpoint]
    cli("resume", run, "-i", 20)
    assert export(run) == before == export(whole)


def test_a_missing_checkpoint_names_the_nearest_and_makes_no_folder(run, whole):
    assert "0, 10, 20" in cli("resume", whole, "--from", 7, "-o", run, expect=2).err
    assert not run.exists()


def test_a_run_is_never_overwritten(tmp_path, whole):
    before = export(whole)
    assert "already holds" in cli("evolve", "-c", guessing(tmp_path), "-o", whole, expect=2).err
    assert "already holds" in cli("resume", whole, "--from", 0, "-o", whole, expect=2).err
    assert export(whole) == before


def test_islands_without_migration_grow_evenly_and_apart(tmp_path, run):
    seeds = [f"{at}, 1, 1, 1" for at in range(4)]
    config = guessing(tmp_path, None, seeds, database={"num_islands": 4, "migration_interval": 0})
    cli("evolve", "-c", config, "-o", run, "-i", 120)
    steps = {step["id"]: step for step in export(run)}
    children = [step for step in steps.values() if step["mutator"] == "builtin"]
    assert Counter(each["island"] for each in children) == dict.fromkeys(range(4), 30)
    for step in steps.values():
        assert not step["parent"] or steps[step["parent"]]["island"] == step["island"]


def test_a_population_of_one_keeps_the_best(tmp_path, run):
    settings = {"database": {"population_size": 1}, "evaluator": {"seeds": 1, "seed_interval": 0}}
    cli("evolve", "-c", guessing(tmp_path, **settings), "-o", run, "-i", 40)
    with store.opened(run) as database:
        assert sum(len(island.members) for island in database.state().islands) == 1
    scores = [step["score"] for step in export(run) if step["score"] is not None]
    assert status(run)["best_score"] == max(scores) > max(scores[:2])


def test_a_broken_evaluator_stops_the_run_until_it_is_mended(tmp_path, run, whole):
    config = guessing(tmp_path)
    cli("evolve", "-c", config, "-o", run, "-i", 5)
    (tmp_path / "evaluator.py").write_text(EVALUATOR.replace("scope = {}", "1 / 0"))
    assert "ZeroDivisionError" in cli("resume", run, "-i", 20, expect=1).err
    assert status(run)["iterations"] == 5
    (tmp_path / "evaluator.py").write_text(EVALUATOR)
    cli("resume", run)
    assert export(run) == export(whole)


def test_a_failed_seed_is_named_and_a_run_needs_one_that_works(tmp_path, run):
    result = cli("evolve", "-c", guessing(tmp_path, seeds=["oops", "1, 2, 3, 4"]), "-o", run)
    assert "seed0 failed" in result.err
    assert 1 not in {step["parent"] for step in export(run)}
    config = guessing(tmp_path, seeds=["oops"])
    assert "'oops'" in cli("evolve", "-c", config, "-o", tmp_path / "none", expect=1).err
    cli("evolve", "-c", guessing(tmp_path), "-o", tmp_path / "none", "-i", 0)


def test_an_axis_that_a_result_lacks_is_named(tmp_path, run):
    config = guessing(tmp_path, database={"feature_dimensions": ["score", "speed"]})
    assert "feature_dimensions names speed" in cli("evolve", "-c", config, "-o", run, expect=1).err


def test_a_users_files_in_the_folder_are_kept_and_the_runs_own_are_not_copied(tmp_path, run):
    (run / "front").mkdir(parents=True)
    (run / "best_program.py").write_text("# my own")
    assert "best_program.py.1.bak" in cli("evolve", "-c", guessing(tmp_path), "-o", run).err
    cli("resume", run, "-i", 20)
    (run / "best_program.py").write_text("# my edit")
    (run / "front" / "lines_001.py").write_text("# my addition")
    cli("resume", run, "-i", 30)
    kept = [*sorted(run.rglob("*.py.*")), run / "front" / "lines_001.py"]
    assert [each.read_text() for each in kept] == ["# my own", "# my edit", "# my addition"]


def test_code_is_stored_and_exported_intact_under_any_locale(tmp_path, run):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with started("evolve", "-c", guessing(tmp_path), "-o", run, "-i", 2, env=env) as process:
        assert process.wait(60) == 0
    with started("export", run, env=env) as process:
        assert all("größe" in json.loads(line)["code"] for line in list(process.stdout)[0:2])
    assert "größe" in (run / "best_program.py").read_text(encoding="utf-8")


def test_a_read_only_folder_can_be_read_and_branched(tmp_path, run, whole):
    shutil.copytree(whole, run)
    for path in (*run.iterdir(), run):
        path.chmod(0o555)
    try:
        if os.access(run, os.W_OK):
            pytest.skip("permissions do not bind this user")
        assert (status(run), export(run)) == (status(whole), export(whole))
        assert "Cannot write" in cli("resume", run, expect=2).err
        cli("resume", run, "--from", 20, "-o", tmp_path / "branch")
    finally:
        run.chmod(0o755)


def test_a_newer_or_damaged_file_is_refused(run, whole):
    shutil.copytree(whole, run)
    with closing(sqlite3.connect(run / store.FILE)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "Upgrade" in cli("status", run, expect=2).err
    (run / store.FILE).write_bytes(b"")
    assert "Upgrade" not in cli("status", run, expect=2).err
    (run / store.FILE).write_text("no database " * 100)
    assert "damaged" in cli("status", run, expect=2).err


@pytest.mark.parametrize("command", ["status", "export", "report", "resume", "ask"])
@pytest.mark.parametrize("cut", [100, 4096])
def test_a_file_that_was_cut_short_is_called_damaged_and_left_alone(run, whole, command, cut):
    shutil.copytree(whole, run)
    (run / store.FILE).write_bytes(left := (whole / store.FILE).read_bytes()[:-cut])
    assert "damaged" in cli(command, run, expect=1).err
    assert (run / store.FILE).read_bytes() == left


def test_a_garbled_state_is_called_damaged(run, whole):
    shutil.copytree(whole, run)
    (run / store.FILE).write_bytes(
        (whole / store.FILE).read_bytes().replace(b"islands", b"isl\xffnds")
    )
    assert "damaged" in cli("status", run, expect=1).err


def test_readers_change_nothing(run, whole):
    def contents():
        return {path: path.read_bytes() for path in run.iterdir() if path.is_file()}

    shutil.copytree(whole, run)
    before = contents()
    status(run), export(run)
    assert contents() == before


def test_a_negative_patience_stops_at_the_threshold(tmp_path, run):
    config = guessing(tmp_path, early_stopping_patience=-1, convergence_threshold=-30)
    assert "convergence_threshold" in cli("evolve", "-c", config, "-o", run, "-i", 500).out
    assert status(run)["best_score"] >= -30 and 0 < status(run)["iterations"] < 500


def test_a_run_whose_every_reply_fails_stops_early_and_can_be_resumed(tmp_path, run):
    with Endpoint(lambda request: "I would rather not.") as endpoint:
        config = guessing(tmp_path, endpoint, max_iterations=100)
        said = cli("evolve", "-c", config, "-o", run, expect=1).err
        assert "15 no_code" in said and f"resume {run}" in said and len(endpoint.requests) < 20
        endpoint.script = guesser
        cli("resume", run, "-i", 25)
    assert status(run)["iterations"] == 25


def test_a_dry_run_makes_no_call_and_no_folder_and_the_real_one_says_the_same(tmp_path, run):
    with Endpoint(guesser) as endpoint:
        evolve = ("evolve", "-c", guessing(tmp_path, endpoint), "-o", run, "-i", 3)
        bill, said = json.loads(cli(*evolve, "--dry-run", "--json").out), cli(*evolve, "--dry-run")
        assert (bill["calls"], bill["cost"]) == (3, None) and bill["prompt_tokens"] > 0
        assert "--dry-run" in cli(*evolve, "--json", expect=2).err
        assert not endpoint.requests and not run.exists()
        assert said.out in cli(*evolve).err
