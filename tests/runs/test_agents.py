"""`ask` and `tell`."""

import io
import json
import re

import pytest
from endpoint import Endpoint
from projects import calls, cli, dilemma, edit, export, guessing, status

from openevolve_lite.disk.starter import STARTER
from openevolve_lite.search import store

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("plain_pages")]
GREEDY = {"num_islands": 1, "exploitation_ratio": 1, "elite_selection_ratio": 0}


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


def answer(run, line, *options):
    """Reply with a file as Notepad saves it."""
    reply = run.with_name("reply.txt")
    reply.write_text(edit(cli("ask", run).out, line), encoding="utf-8-sig", newline="\r\n")
    return cli("tell", run, reply, *options).out


def test_a_reply_is_scored_case_by_case_and_becomes_the_next_parent(tmp_path, run):
    config = guessing(tmp_path, seeds=["1, 1, 1, 1"], database=GREEDY, search={"window": 9})
    prompt = cli("ask", run, "-c", config).out
    assert cli("ask", run).out == prompt
    assert status(run)["iterations"] == 0

    said = answer(run, "return [0, 14, 1, 1]", "--author", "ada")
    rows = [line.split() for line in said.splitlines()]
    assert ["east", "-13.000", "0.000", "+13.000"] in rows
    assert ["north", "-2.000", "-3.000", "-1.000"] in rows
    assert "+12.0000" in said and "Better on 1, worse on 1, the same on 2." in said

    [child] = [step for step in export(run) if step["mutator"] == "external"]
    assert (child["iteration"], child["parent"], child["detail"]) == (1, 1, "ada")
    assert calls(run)[0]["prompt"] in prompt
    assert "[0, 14, 1, 1]" in cli("ask", run).out.partition("# How it did")[0]
    assert (run / "best_program.py").read_text(encoding="utf-8") == child["code"]
    with store.opened(run) as database:
        assert database.fact("summary") is None
        assert database.fact("config")["search"]["window"] == 9


def test_a_failed_program_gets_one_repair(tmp_path, run):
    cli("ask", run, "-c", guessing(tmp_path))
    verdict = json.loads(answer(run, "return oops", "--json"))
    assert verdict["repair"] and "NameError" in verdict["error"]
    assert "NameError: name 'oops'" in cli("ask", run).out
    assert json.loads(answer(run, "return [3, 14, 15, 9]", "--json"))["comparison"]["after"] >= 0
    assert "mend" in answer(run, "return oops")
    assert "mend" not in answer(run, "return still_wrong")
    found = status(run)
    assert (found["iterations"], found["failures"]) == (2, {"exception": 1})


def test_a_reply_must_answer_the_open_prompt(tmp_path, run):
    reply = tmp_path / "reply.txt"
    reply.write_text("Hello.")
    assert "not a run" in cli("tell", run, reply, expect=2).err
    reply.write_text("\n")
    cli("ask", run, "-c", guessing(tmp_path))
    assert "empty" in cli("tell", run, reply, expect=2).err
    reply.write_text("I would rather not.")
    assert "no_code" in cli("tell", run, reply).out
    assert "`ask`" in cli("tell", run, reply, expect=2).err
    cli("ask", run)
    cli("resume", run, "-i", 5)
    assert "moved on" in cli("tell", run, reply, expect=2).err
    assert len(calls(run)) == 1


def test_an_agent_alternates_with_the_built_in_mutator(tmp_path, run):
    cli("evolve", "-c", guessing(tmp_path, database=GREEDY), "-o", run, "-i", 10)
    answer(run, "return [3, 14, 15, 9]")
    assert "[3, 14, 15, 9]" in cli("ask", run).out.partition("# How it did")[0]
    cli("resume", run, "-i", 20)
    answer(run, "return [3, 14, 15, 10]")
    steps = export(run)
    assert [step["id"] for step in steps] == list(range(1, len(steps) + 1))
    assert sorted({step["iteration"] for step in steps}) == list(range(steps[-1]["iteration"] + 1))
    assert status(run)["mutators"]["external"] == 2
    assert "Winner" in cli("resume", run, "-i", 0).out
    assert export(run) == steps


def test_each_variant_is_told_with_its_idea_and_the_best_leads(tmp_path, run):
    prompt = cli("ask", run, "-c", guessing(tmp_path, seeds=["1, 1, 1, 1"])).out
    lines = {"lower": "return [0, 1, 1, 1]", "a slip": "return oops", "east": "return [1, 9, 1, 1]"}
    reply = tmp_path / "reply.txt"
    reply.write_text("\n".join(f"IDEA: {idea}\n{edit(prompt, lines[idea])}" for idea in lines))
    verdict = json.loads(cli("tell", run, reply, "--json").out)
    children = verdict["children"]
    assert [each["idea"] for each in children] == list(lines)
    assert [each["gain"] and round(each["gain"]) for each in children] == [-1, None, 8]
    assert (verdict["best_program"], verdict["iterations"]) == (children[2]["step"], 1)
    assert verdict["step"] == children[2]["step"]
    assert verdict["comparison"]["after"] == verdict["best_score"]
    assert [each["case"] for each in verdict["comparison"]["changes"]] == ["east"]


def test_try_says_what_tell_will_say_and_records_nothing(tmp_path, run, monkeypatch):
    config = guessing(tmp_path, seeds=["1, 1, 1, 1"], prompt={"opponent_names": False})
    reply = edit(cli("ask", run, "-c", config).out, "return [1, 9, 1, 1]")
    before = {path.name: path.read_bytes() for path in run.iterdir()}

    def piped(*arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(reply.encode("utf-8-sig"))))
        return json.loads(cli(*arguments, "--json").out)

    tried = piped("try", run, "-", *(f"--case={number}" for number in (1, 2, 3, 4)))
    # Each seed adds its own luck to both programs, which pairing takes out.
    assert (tried["gain"], tried["standard_error"]) == pytest.approx((8, 0))
    label = tried["comparison"]["changes"][0]["case"]
    assert (label, -13, "guessed 1", -5, "guessed 9") in [(*t.values(),) for t in tried["traces"]]
    assert "east" not in str(tried)

    (draft := tmp_path / "draft.py").write_text("def guess():\n    return [1, 1, 1, 1]\n")
    said = cli("try", run, draft, "--case", label.upper()).out
    assert "+0.0000 ± 0.0000" in said and "draft  -13.000: guessed 1" in said
    assert "no case east" in cli("try", run, draft, "--case", "east", expect=2).err
    draft.write_text(reply.replace("9", "oops"))
    assert "NameError" in json.loads(cli("try", run, draft, "--json").out)["error"]
    assert {path.name: path.read_bytes() for path in run.iterdir()} == before
    assert piped("tell", run, "-")["comparison"] == tried["comparison"]


def test_the_verdict_comes_before_the_tuning(tmp_path, run):
    config = guessing(tmp_path, seeds=["1, 1, 1, 1"], search={"tuning": True})
    reply = edit(cli("ask", run, "-c", config).out, "return [1, 9, 1, 1]  # tune 5..20")
    (tmp_path / "reply.txt").write_text(reply)
    told = cli("tell", run, tmp_path / "reply.txt", "--json")
    verdict = json.loads(told.out)
    assert verdict["step"] == verdict["best_program"] < status(run)["best_program"]
    assert "Tuning and scoring: 7 steps" in told.err and "After tuning" in told.err


def test_words_without_code_are_no_idea_and_a_services_notice_is_no_reply(tmp_path, run):
    reply, prompt = tmp_path / "reply.txt", cli("ask", run, "-c", guessing(tmp_path)).out
    reply.write_text("Usage limit reached")
    assert "stays open" in cli("tell", run, reply, expect=2).err
    assert cli("ask", run).out == prompt and not calls(run)
    reply.write_text("Good morning.")
    cli("tell", run, reply)
    assert "Good morning" not in cli("ask", run).out


SPELL = '''IDEA: count their spell
```python
def spell(they_defected, spell: int) -> int:
    """their defecting has lasted {} turns"""
    return (spell + 1) * %s

if spell >= 2: return D
```'''
# A fit's work goes by the turns that it plays.
ONE_PROGRAM = {"initial_programs": [str(STARTER / "seeds/seed1.py")], "game": {"turns": 10}}


def test_statistics_are_repaired_fitted_and_credited(tmp_path, run):
    reply = tmp_path / "reply.md"
    config = dilemma(tmp_path, **ONE_PROGRAM)
    assert "def planned_gain(" in cli("ask", run, "-c", config).out
    reply.write_text(SPELL % "defected")
    assert json.loads(cli("tell", run, reply, "--json").out)["repair"]
    assert "`defected` is not defined" in cli("ask", run).out

    reply.write_text(SPELL % "they_defected")
    verdict = json.loads(cli("tell", run, reply, "--json").out)
    assert verdict["gain"] > 0 and [*verdict["children"][0]["worths"]] == ["spell"]
    prompt = cli("ask", run).out
    assert re.search(r"count their spell \[spell (earns|unused)", prompt)
    assert "# Current program in outline" in prompt and "classifier" not in prompt


def test_an_endpoints_statistic_is_fitted_and_so_is_one_that_is_tried(tmp_path, run):
    reply = tmp_path / "reply.md"
    reply.write_text(SPELL % "they_defected")
    with Endpoint(lambda _: reply.read_text()) as endpoint:
        config = dilemma(tmp_path, endpoint, evaluator={"fresh_seeds": 0}, **ONE_PROGRAM)
        cli("evolve", "-c", config, "-o", run, "-i", 1)
    [child] = [step for step in export(run) if step["mutator"] == "llm"]
    assert len(endpoint.requests) == 1 and child["score"] > export(run)[0]["score"]
    assert "def update_spell" in child["code"]

    cli("ask", run)
    before = export(run)
    tried = json.loads(cli("try", run, reply, "--json").out)
    assert tried["error"] is None and [*tried["children"][0]["worths"]] == ["spell"]
    assert export(run) == before
