"""Ctrl-C and kill -9, in real processes."""

import threading
from signal import SIGINT, SIGKILL

import pytest
from endpoint import Endpoint
from lifetimes import eventually
from projects import calls, cli, export, guesser, guessing, started, status, stop

pytestmark = pytest.mark.slow
ITERATIONS = 24


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    with Endpoint(guesser) as endpoint:
        config = guessing(folder, endpoint, max_iterations=ITERATIONS)
        cli("evolve", "-c", config, "-o", folder / "run")
    return folder / "run"


def test_a_run_stopped_at_every_stage_ends_as_the_unbroken_one(tmp_path, unbroken):
    run, released = tmp_path / "run", threading.Event()

    def interrupt(signal, command, moment):
        with started(*command) as process:
            eventually(moment, 60)
            errors = stop(process, signal)
        assert process.returncode == (130 if signal == SIGINT else -SIGKILL)
        assert "Traceback" not in errors
        return errors

    def interrupt_in(stage, signal, command=("resume", run)):
        (tmp_path / f"hold-{stage}").touch()
        errors = interrupt(signal, command, (tmp_path / f"held-{stage}").exists)
        assert ("openevolve-lite resume" in errors) == (signal == SIGINT)
        for name in ("hold", "held"):
            (tmp_path / f"{name}-{stage}").unlink()

    def interrupt_after(count, signal):
        """The next call hangs, while others go on."""
        stuck = len(endpoint.requests) + count
        endpoint.script = lambda r: guesser(r) if r.number != stuck else str(released.wait(120))
        interrupt(signal, ("resume", run), lambda: len(endpoint.requests) > stuck)

    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, endpoint, max_iterations=ITERATIONS)
        interrupt_in("start", SIGINT, ("evolve", "-c", config, "-o", run))
        interrupt_in("evaluation", SIGKILL)
        interrupt_after(5, SIGKILL)
        interrupt_after(3, SIGINT)
        stored, asked = len(calls(run)), len(endpoint.requests)
        assert stored >= 4
        interrupt_in("closing", SIGKILL)
        cli("resume", run)
        released.set()
    assert len(endpoint.requests) - asked == len(calls(unbroken)) - stored
    assert export(run) == export(unbroken)
    assert calls(run) == calls(unbroken)
    assert status(run) == status(unbroken)
    assert (run / "best_program.py").read_bytes() == (unbroken / "best_program.py").read_bytes()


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
