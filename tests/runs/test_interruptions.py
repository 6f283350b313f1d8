"""Ctrl-C and kill -9, in real processes."""

import threading
from signal import SIGINT, SIGKILL

import pytest
from endpoint import Endpoint
from lifetimes import eventually
from projects import calls, cli, dilemma, export, guesser, guessing, started, status, stop

ITERATIONS = 24


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    with Endpoint(guesser) as endpoint:
        config = guessing(folder, endpoint, max_iterations=ITERATIONS)
        cli("evolve", "-c", config, "-o", folder / "run")
    return folder / "run"


@pytest.mark.parametrize("signal", [SIGINT, SIGKILL])
def test_a_run_stopped_at_every_stage_ends_as_the_unbroken_one(tmp_path, unbroken, signal):
    run, released = tmp_path / "run", threading.Event()

    def interrupt(command, moment):
        with started(*command) as process:
            eventually(moment, 60)
            errors = stop(process, signal)
        assert process.returncode == (130 if signal == SIGINT else -SIGKILL)
        assert "Traceback" not in errors
        return errors

    def interrupt_in(stage, command=("resume", run)):
        (tmp_path / f"hold-{stage}").touch()
        errors = interrupt(command, (tmp_path / f"held-{stage}").exists)
        assert ("openevolve-lite resume" in errors) == (signal == SIGINT)
        for name in ("hold", "held"):
            (tmp_path / f"{name}-{stage}").unlink()

    def interrupt_after(count):
        """The next call hangs, while others go on."""
        stuck = len(endpoint.requests) + count
        endpoint.script = lambda r: guesser(r) if r.number != stuck else str(released.wait(120))
        interrupt(("resume", run), lambda: len(endpoint.requests) > stuck)

    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, endpoint, max_iterations=ITERATIONS)
        interrupt_in("start", ("evolve", "-c", config, "-o", run))
        interrupt_in("evaluation")
        interrupt_after(0)
        interrupt_after(5)
        interrupt_in("evaluation")
        interrupt_after(3)
        stored, asked = len(calls(run)), len(endpoint.requests)
        assert stored >= 4
        interrupt_in("closing")
        cli("resume", run)
        released.set()
    assert len(endpoint.requests) - asked == len(calls(unbroken)) - stored
    assert export(run) == export(unbroken)
    assert calls(run) == calls(unbroken)
    assert status(run) == status(unbroken)
    assert (run / "best_program.py").read_bytes() == (unbroken / "best_program.py").read_bytes()


def test_a_keyless_game_survives_a_kill_and_another_worker_count(tmp_path):
    config = dilemma(tmp_path, max_iterations=60)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    cli("evolve", "-c", config, "-o", whole)
    with started("evolve", "-c", config, "-o", broken, "--workers", 2) as process:
        eventually(lambda: (broken / "best_program.py").exists() and len(export(broken)) > 8, 60)
        stop(process, SIGKILL)
    assert status(broken)["iterations"] < 60
    cli("resume", broken)
    assert export(broken) == export(whole)
    assert (broken / "best_program.py").read_bytes() == (whole / "best_program.py").read_bytes()


def test_a_second_process_is_refused_but_may_read(tmp_path):
    run, config = tmp_path / "run", guessing(tmp_path)
    (tmp_path / "hold-closing").touch()
    with started("evolve", "-c", config, "-o", run) as process:
        eventually((tmp_path / "held-closing").exists, 60)
        for command in ("resume", "ask"):
            assert "Another process" in cli(command, run, expect=2).err
        assert status(run)["iterations"] == 12
        (tmp_path / "hold-closing").unlink()
        assert process.wait(60) == 0


def test_a_start_that_was_killed_half_way_can_be_made_again(tmp_path):
    run = tmp_path / "run"
    run.mkdir()
    (run / ".run.sqlite.draft").write_bytes(b"SQLite format 3\0 and then nothing")
    assert "`evolve` starts one" in cli("resume", run, expect=2).err
    cli("evolve", "-c", guessing(tmp_path), "-o", run, "-i", 1)
    assert status(run)["iterations"] == 1
