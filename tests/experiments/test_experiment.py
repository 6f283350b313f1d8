import json
import shutil
import signal

import pytest
from lifetimes import eventually
from projects import EVALUATOR, cli, dilemma, export, guessing, started, stop

from openevolve_lite.commands.experiments.experiment import plan_runs
from openevolve_lite.config import load_config
from openevolve_lite.ipd.opponents.field import field_of

pytestmark = pytest.mark.slow


def test_a_killed_experiment_goes_on_to_the_result_of_an_unbroken_one(tmp_path):
    one = shutil.copy(guessing(tmp_path, database={"num_islands": 1}), tmp_path / "one.yaml")
    command = ["experiment", one, guessing(tmp_path), "--runs", 2, "-i", 6, "--json", "-o"]
    whole = cli(*command, tmp_path / "whole")
    assert "Run 4 of 4" in whole.err and "Iterations: 24/24" in whole.err

    broken = tmp_path / "broken"
    cli(*command, broken, "--runs", 1)
    first = (broken / "one/seed-1/run.sqlite").read_bytes()
    (tmp_path / "hold-closing").touch()
    with started(*command, broken) as process:
        eventually((tmp_path / "held-closing").exists)
        stop(process, signal.SIGKILL)
    (tmp_path / "hold-closing").unlink()
    assert "has not begun 1 of its 4 runs" in cli("compare", broken).err
    resumed = cli(*command, broken)
    assert json.loads(resumed.out)["groups"] == json.loads(whole.out)["groups"]
    assert [(it["name"], it["runs"]) for it in json.loads(whole.out)["groups"]] == [
        ("one", 2),
        ("config", 2),
    ]
    assert export(broken / "one/seed-2") == export(tmp_path / "whole/one/seed-2")
    assert (broken / "one/seed-1/run.sqlite").read_bytes() == first

    guessing(tmp_path, database={"num_islands": 3})
    assert "database.num_islands was 2, and is 3" in cli(*command, broken, expect=2).err
    assert "none to hold out" in cli(*command, tmp_path / "new", "--folds", 2, expect=2).err
    assert "same name" in cli("experiment", one, one, expect=2).err


def test_a_run_that_never_scored_a_program_makes_way_for_a_mended_config(tmp_path):
    command = ["experiment", tmp_path / "config.yaml", "--runs", 1, "-i", 0, "-o", tmp_path / "out"]
    guessing(tmp_path, seeds=["oops"])
    assert "give the same command again" in cli(*command, expect=1).err
    guessing(tmp_path)
    cli(*command)


@pytest.mark.parametrize("folds", [2, 3, 4])
def test_folds_hold_out_each_opponent_once(tmp_path, folds):
    config, _ = load_config(dilemma(tmp_path))
    fields = [field_of(each.config.setup) for each in plan_runs({"a": config}, [1], folds)]
    held_out = [name for field in fields for name in field.part(held_out=True).names]
    assert sorted(held_out) == sorted(field_of(config.setup).part(held_out=False).names)


def test_finished_runs_are_scored_again_by_a_changed_evaluator(tmp_path):
    experiment = ("experiment", guessing(tmp_path), "-i", 2, "-o", tmp_path / "study", "--json")
    cli(*experiment, "--runs", 1)
    (tmp_path / "evaluator.py").write_text(EVALUATOR.replace("-abs(", "-100 - abs("))
    found = json.loads(cli(*experiment, "--runs", 2).out)
    assert [each["runs"] for each in found["groups"]] == [2]
    assert all(each["fresh_score"] < -399 and each["iterations"] == 2 for each in found["runs"])
