"""Runs with a model, over real HTTP."""

import random
import threading
import time
from collections import Counter

import pytest
import yaml
from endpoint import Endpoint, completion, error, hurry, over_quota
from projects import calls, cli, edit, export, guesser, guessing, status

from openevolve_lite.config import STARTER

pytestmark = pytest.mark.slow
ONE_BY_ONE = {"search": {"window": 1}, "database": {"num_islands": 1}}


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def in_turn(*replies):
    def script(request):
        reply = replies[request.number]
        is_line = isinstance(reply, str) and reply.startswith("return")
        return edit(request.user, reply) if is_line else reply

    return Endpoint(script)


def children(run):
    return [step for step in export(run) if step["mutator"] == "llm"]


def test_every_prompt_reply_and_token_is_stored_and_models_are_weighted(tmp_path, run):
    llm = {"secondary_model": "rare", "primary_model_weight": 0.8, "secondary_model_weight": 0.2}
    with Endpoint(guesser) as endpoint:
        result = cli("evolve", "-c", guessing(tmp_path, endpoint, llm=llm), "-o", run, "-i", 40)
    sent = Counter(
        (each.model, each.system, each.user, guesser(each)) for each in endpoint.requests
    )
    kept = Counter((row["model"], row["system"], row["prompt"], row["text"]) for row in calls(run))
    assert sent == kept
    steps, found = children(run), status(run)
    assert len(steps) == found["iterations"] == 40
    assert 2 <= sum(step["detail"] == "rare" for step in steps) <= 16
    assert found["tokens"] == 15 * len(endpoint.requests)
    assert f"{found['tokens']:,} tokens" in result.out
    assert "built-in" not in result.err
    failed = {step["id"] for step in steps if step["error"]}
    assert failed and not failed & {step["parent"] for step in export(run)}
    assert found["best_score"] > max(step["score"] for step in export(run)[:2])


def test_workers_and_latency_do_not_change_the_run(tmp_path):
    def slow(request):
        time.sleep(random.Random(request.number).random() / 20)
        return guesser(request)

    for name, script, workers in (("a", guesser, 1), ("b", slow, 2)):
        with Endpoint(script) as endpoint:
            config = guessing(tmp_path, endpoint, search={"tuning": True}, max_iterations=12)
            cli("evolve", "-c", config, "-o", tmp_path / name, "--workers", workers)
    assert export(tmp_path / "a") == export(tmp_path / "b")
    assert calls(tmp_path / "a") == calls(tmp_path / "b")

    # Tuning and re-scoring are counted as evaluations, and cost neither iterations nor calls.
    found = status(tmp_path / "a")
    assert found["iterations"] == found["mutators"]["llm"] == 12
    assert found["mutators"]["tuner"] and found["mutators"]["rescore"]
    assert found["evaluations"] >= sum(not step["error"] for step in export(tmp_path / "a"))
    asked = {call["step"] for call in calls(tmp_path / "a")}
    assert asked == {step["id"] for step in children(tmp_path / "a")}


def test_calls_overlap_up_to_the_concurrency(tmp_path, run):
    together, active, peaks = threading.Barrier(3, timeout=30), set(), []

    def script(request):
        active.add(request.number)
        together.wait()
        peaks.append(len(active))
        active.remove(request.number)
        return "No."

    with Endpoint(script) as endpoint:
        cli("evolve", "-c", guessing(tmp_path, endpoint, llm={"concurrency": 3}), "-o", run)
    assert max(peaks) == 3


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ("return [1, 2", "never closed"),
        ("return oops", "NameError: name 'oops'"),
        ("```python\ndef guess(:\n    return [1, 2, 3, 4]\n```", "def guess(:"),
    ],
)
def test_a_failed_child_gets_a_repair_whose_prompt_holds_the_error(tmp_path, run, broken, message):
    with in_turn(broken, "```python\ndef guess():\n    return [3, 14, 15, 9]\n```") as endpoint:
        cli("evolve", "-c", guessing(tmp_path, endpoint), "-o", run, "-i", 1)
    assert message in endpoint.requests[1].user
    [child] = children(run)
    assert child["error"] is None and child["score"] >= 0
    assert "[3, 14, 15, 9]" in (run / "best_program.py").read_text(encoding="utf-8")


def test_there_is_only_one_repair_and_the_summary_says_what_failed(tmp_path, run):
    replies = ["return oops", "return still_wrong", completion("```", "length"), completion(None)]
    outside = '<<<<<<< SEARCH\nFROZEN = "größe"\n=======\nFROZEN = 1\n>>>>>>> REPLACE'
    with in_turn(*replies, outside) as endpoint:
        config = guessing(tmp_path, endpoint, **ONE_BY_ONE)
        result = cli("evolve", "-c", config, "-o", run, "-i", 4)
    assert len(endpoint.requests) == 5
    steps = children(run)
    assert "still_wrong" in steps[0]["error"]
    assert [step["code"] for step in steps[1:]] == [None] * 3
    assert [step["score"] for step in steps] == [None] * 4
    assert "4 of " in result.out
    for kind in ("exception", "truncated", "empty", steps[3]["error"].partition(":")[0]):
        assert f"1 {kind}" in result.out


def test_the_prompt_shows_the_parent_its_edits_its_gaps_and_other_programs(tmp_path, run):
    seeds = ("3, 14, 0, 0", "30, 30, 15, 9", "40, 40, 40, 40", "50, 50, 50, 50")
    settings = {
        "database": {"num_islands": 1, "exploitation_ratio": 1, "elite_selection_ratio": 0},
        "prompt": {"num_top_programs": 2, "system_message": "Be bold."},
        "search": {"window": 1, "stagnation": 2},
        "evaluator": {"seeds": 1, "seed_interval": 0},
    }
    with in_turn("return [0, 14, 0, 0]", "No.", "No.", "No.") as endpoint:
        cli("evolve", "-c", guessing(tmp_path, endpoint, seeds, **settings), "-o", run, "-i", 4)
    first, second, _, last = (request.user for request in endpoint.requests)
    assert endpoint.requests[0].system == "Be bold."
    assert "Guess the four numbers." in first
    assert "hint: north is no higher" in first
    assert "south: best 0.00, gap 15.00\n  ours: guessed 0\n  best: guessed 15" in first
    for title, numbers in zip(("specialist", "top", "differently"), seeds[1:], strict=True):
        assert any(title in part and numbers in part for part in first.split("\n# A ")[1:])
    assert "earlier edit of this program: score -3.0000" in second
    assert "Worse on 1: north -3" in second and "+    return [0, 14, 0, 0]" in second
    assert "tactics" not in first and "tactics" in last


def test_prompts_stay_inside_their_budget_and_so_must_children(tmp_path, run):
    def script(request):
        perfect_but_long = edit(request.user, "return [3, 14, 15, 9]  #" + "!" * 1000)
        return guesser(request) if request.number else perfect_but_long

    with Endpoint(script) as endpoint:
        config = guessing(tmp_path, endpoint, prompt={"max_characters": 1400})
        cli("evolve", "-c", config, "-o", run, "-i", 20)
    assert 1200 < max(len(each.system + each.user) for each in endpoint.requests) <= 1400
    assert status(run)["failures"]["too_long"] == 1


def test_a_budget_too_small_for_any_seed_is_an_error_before_any_call(tmp_path, run):
    seeds = ["1, 1, 1, 1", "1, 1, 1, 1" + " " * 1000]
    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, endpoint, seeds, prompt={"max_characters": 1400})
        assert "prompt.max_characters" in cli("evolve", "-c", config, "-o", run, expect=2).err
        assert not endpoint.requests
        cli("resume", run, "-c", guessing(tmp_path, endpoint), "-i", 2)
    assert status(run)["iterations"] == 2


@pytest.mark.parametrize(
    ("budget", "reason"),
    [({"max_tokens": 70}, "tokens are spent"), ({"max_cost": 0.09}, "money is spent")],
)
def test_a_run_stops_when_its_tokens_or_money_are_spent(tmp_path, run, budget, reason):
    llm = {"prices": {"scripted": [1000, 2000]}, "concurrency": 1}
    with Endpoint(lambda request: edit(request.user, f"return [{request.number}] * 4")) as endpoint:
        config = guessing(tmp_path, endpoint, ["99, 0, 0, 0"], llm=llm, **budget)
        assert reason in cli("evolve", "-c", config, "-o", run).out
    found = status(run)
    assert found["iterations"] == len(endpoint.requests) == 5
    assert (found["tokens"], found["cost"]) == (75, pytest.approx(0.1))


def test_a_cost_budget_needs_prices(tmp_path, run):
    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, endpoint, max_cost=1)
        assert "llm.prices" in cli("evolve", "-c", config, "-o", run, expect=2).err
    assert not run.exists()


def test_a_run_stops_at_its_target_or_when_patience_ends(tmp_path, run):
    with in_turn("No.", "return [3, 14, 15, 8]", *["No."] * 9) as endpoint:
        config = guessing(tmp_path, endpoint, early_stopping_patience=3, **ONE_BY_ONE)
        assert "target score" in cli("evolve", "-c", config, "-o", run, "-t", -2).out
        assert status(run)["iterations"] == 2
        guessing(tmp_path, endpoint, early_stopping_patience=3, **ONE_BY_ONE)
        assert "no progress" in cli("resume", run, "-t", 1).out
    assert 5 <= status(run)["iterations"] < 12


def test_the_time_limit_does_not_wait_for_a_reply(tmp_path, run):
    over = threading.Event()
    with Endpoint(lambda request: str(over.wait(120))) as endpoint:
        result = cli("evolve", "-c", guessing(tmp_path, endpoint), "-o", run, "--max-minutes", 0.01)
        over.set()
    assert "time is up" in result.out
    assert status(run)["iterations"] == 0
    assert (run / "best_program.py").exists()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    with Endpoint(guesser) as endpoint:
        cli("evolve", "-c", guessing(folder, endpoint), "-o", folder / "run")
    return folder / "run"


def test_the_shipped_models_get_through_a_free_keys_limits(tmp_path, run, monkeypatch):
    shipped = yaml.safe_load((STARTER / "config.yaml").read_text())["llm"]
    lite, flash = shipped["primary_model"], shipped["secondary_model"]
    clock, served, lock = hurry(monkeypatch, 200), [], threading.Lock()
    monkeypatch.setenv("GEMINI_API_KEY", "a-free-key")

    def gemini(request):
        with lock:
            if request.model == flash:
                return error(503, "This model is currently experiencing high demand.")
            if len(served) >= 18:
                return over_quota("PerDay", 9)
            if served[4:] and (wait := served[-5] + 60 - clock()) > 0:
                return over_quota("PerMinute", wait)
            served.append(clock())
            return edit(request.user, f"return [{request.number}] * 4")

    with Endpoint(gemini) as endpoint:
        llm = shipped | {"api_base": endpoint.url}
        config = guessing(tmp_path, llm=llm, mutator="auto", max_iterations=24, max_tokens=9000)
        result = cli("evolve", "-c", config, "-o", run, expect=1)
        assert "budget is 9,000 tokens" in result.err
        assert f"{flash} is overloaded" in result.err and f"Going on with {lite}" in result.err
        assert "tomorrow" in result.err and f"resume {run}" in result.err
        assert len(calls(run)) == 18
        served.clear()
        cli("resume", run)
    assert status(run)["iterations"] == len(calls(run)) == 24


def test_an_outage_stops_the_run_and_burns_nothing(tmp_path, run, unbroken):
    refusal = error(402, "No credit is left.")
    with Endpoint(lambda request: guesser(request) if request.number < 4 else refusal) as endpoint:
        result = cli("evolve", "-c", guessing(tmp_path, endpoint), "-o", run, expect=1)
        assert refusal.body["error"]["message"] in result.err and "resume" in result.err
        assert len(endpoint.requests) <= 6
        assert status(run)["iterations"] <= 4
        endpoint.script = guesser
        cli("resume", run)
    assert export(run) == export(unbroken)


def test_a_dead_endpoint_can_be_replaced_and_passing_errors_are_retried(tmp_path, run, unbroken):
    with Endpoint(guesser) as dead:
        config = guessing(tmp_path, dead)
    assert dead.url in cli("evolve", "-c", config, "-o", run, expect=1).err
    assert status(run)["iterations"] == 0
    with Endpoint(lambda r: error(503, "Busy.") if r.number in (2, 7) else guesser(r)) as endpoint:
        cli("resume", run, "--api-base", endpoint.url)
    assert export(run) == export(unbroken)


def test_a_run_goes_on_with_another_model_or_mutator(tmp_path, run):
    with Endpoint(guesser) as endpoint:
        cli("evolve", "-c", guessing(tmp_path, endpoint), "-o", run, "-i", 3)
        cli("resume", run, "-i", 6, "--primary-model", "other")
        assert "built-in" in cli("resume", run, "-i", 9, "--mutator", "builtin").err
    assert [step["detail"] for step in children(run)] == ["scripted"] * 3 + ["other"] * 3
    assert status(run)["iterations"] == 9


@pytest.mark.parametrize("written", ["${MY_KEY}", "sk-very-secret-0123456789"])
def test_the_key_is_in_no_file_and_no_output(tmp_path, run, monkeypatch, written):
    key = "sk-very-secret-0123456789"
    monkeypatch.setenv("MY_KEY", key)

    def echo(request):
        if request.number == 2:
            return error(401, f"{request.key} is wrong.")
        return edit(request.user, f"return __import__('os').environ['MY_KEY']  # {request.key}")

    with Endpoint(echo) as endpoint:
        config = guessing(tmp_path, endpoint, llm={"api_key": written}, **ONE_BY_ONE)
        result = cli("evolve", "-c", config, "-o", run, expect=1)
    assert endpoint.requests[0].key == key
    assert "KeyError" in endpoint.requests[1].user
    assert key not in result.out + result.err
    assert not [path for path in run.iterdir() if key.encode() in path.read_bytes()]


def test_without_a_key_the_run_says_so_and_the_llm_is_refused(tmp_path, run):
    with Endpoint(guesser) as endpoint:
        config = guessing(tmp_path, mutator="auto")
        refused = cli("evolve", "-c", config, "-o", run, "--mutator", "llm", expect=2)
        assert "primary_model" in refused.err and not run.exists()
        assert "built-in mutator" in cli("evolve", "-c", config, "-o", run, "-i", 2).err
        cli("resume", run, "-i", 3, "--api-base", endpoint.url, "--primary-model", "late")
    assert [step["detail"] for step in children(run)] == ["late"]
