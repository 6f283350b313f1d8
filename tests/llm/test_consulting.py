"""What a run gets from a reply: variants, the memory of ideas, and hidden names."""

import re

import pytest
from endpoint import Endpoint
from projects import SMALL_GAME, cli, dilemma, edit, export, guessing

from openevolve_lite.search import store

pytestmark = pytest.mark.slow

TWO_LINES = """\
def guess():
    first = [0, 0]
    second = [0, 0]
    return first + second
"""


def change(old, new):
    return f"<<<<<<< SEARCH\n    {old}\n=======\n    {new}\n>>>>>>> REPLACE\n"


def children(run):
    return [step for step in export(run) if step["mutator"] == "llm"]


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    """One reply with five variants, and the prompts that follow it on both islands."""
    folder = tmp_path_factory.mktemp("offered")
    reply = (
        f"IDEA: mend the first pair\n{change('first = [0, 0]', 'first = [3, 10]')}"
        f"ALSO: and east exactly\n{change('first = [3, 10]', 'first = [3, 14]')}"
        f"IDEA: mend the second pair\n{change('second = [0, 0]', 'second = [15, 9]')}"
        f"IDEA: overshoot\n{change('second = [0, 0]', 'second = [15, 90]')}"
        f"IDEA: break it\n{change('second = [0, 0]', 'second = oops')}"
    )
    with Endpoint(lambda request: "No." if request.number else reply) as endpoint:
        config = guessing(folder, endpoint, ["0"], search={"window": 1})
        (folder / "seed0.py").write_text(TWO_LINES)
        cli("evolve", "-c", config, "-o", folder / "run", "-i", 3)
    return folder / "run", [request.user for request in endpoint.requests]


def test_each_variant_is_scored_and_the_gains_are_tried_together(offered):
    run, prompts = offered
    made = [step for step in children(run) if step["iteration"] == 1]
    scores = [step["score"] and round(step["score"]) for step in made]
    assert scores == [-28, -24, -17, -98, None, -4, 0]
    assert "[3, 14]" in (run / "best_program.py").read_text()
    # A failed variant costs no repair while others work.
    assert len(prompts) == 3


def test_ideas_return_on_every_island_with_what_came_of_them(offered):
    run, (first, *later) = offered
    assert {step["island"] for step in children(run)[-2:]} == {0, 1}
    assert "Ideas tried" not in first
    for prompt in later:
        assert "* +13.0000 (2 up, 0 down) mend the first pair" in prompt
        assert "* +4.0000 (1 up, 0 down) Also: and east exactly" in prompt
        assert "- -57.0000 (1 up, 1 down) overshoot" in prompt
        assert "- failed (exception: NameError: name 'oops' is not defined): break it" in prompt


def test_variants_that_build_on_a_repaired_one_are_scored_too(tmp_path):
    replies = [
        f"IDEA: one\n{change('return [1, 1, 1, 1]', 'return [oops] + [1, 1, 1]')}"
        "ALSO: two\n<<<<<<< SEARCH\n[1, 1, 1]\n=======\n[14, 15, 9]\n>>>>>>> REPLACE",
        change("return [oops] + [1, 1, 1]", "return [3] + [1, 1, 1]"),
    ]
    with Endpoint(lambda request: replies[request.number]) as endpoint:
        config = guessing(tmp_path, endpoint, ["1, 1, 1, 1"])
        cli("evolve", "-c", config, "-o", tmp_path / "run", "-i", 1)
    assert [round(step["score"]) for step in children(tmp_path / "run")] == [-35, 0]


def test_all_variants_play_the_same_trials(tmp_path):
    reply = "".join(
        f"IDEA: guess {guess}\n{change('return [1, 1, 1, 1]', f'return [{guess}, 1, 1, 1]')}"
        for guess in (0, 3)
    )
    with Endpoint(lambda request: reply) as endpoint:
        config = guessing(tmp_path, endpoint, ["1, 1, 1, 1"], evaluator={"seeds": 5})
        cli("evolve", "-c", config, "-o", tmp_path / "run", "-i", 1)
    with store.opened(tmp_path / "run") as database:
        made = [row for row in database.steps() if row.mutator == "llm"]
        played = [database.program(row.id, 5, made[-1].id).scores for row in made]
    assert [*played[0]] == [*played[1]] and len(played[1]) == 5


SHAPED = 'Use this shape:\n```json\n{"motto": 1}\n```\nBe very good.'


@pytest.mark.parametrize(
    ("template", "reply", "made"),
    [
        ("", "Be very good.", "Be very good."),
        ("Send only a better motto.\n{current_program}", "Be very good.", "Be very good."),
        ("", f"```text\n{SHAPED}\n```", SHAPED),
    ],
)
def test_a_text_is_the_child_with_no_fence_or_with_two(tmp_path, template, reply, made):
    (tmp_path / "templates").mkdir()
    if template:
        (tmp_path / "templates" / "full_rewrite_user.txt").write_text(template)
    (tmp_path / "motto.txt").write_text("Be good.\n")
    (tmp_path / "length.py").write_text(
        "def evaluate(path):\n    return {'combined_score': len(open(path).read())}\n"
    )
    with Endpoint(lambda request: reply) as endpoint:
        prompt = {"template_dir": "templates"}
        config = guessing(tmp_path, endpoint, diff_based_evolution=False, prompt=prompt)
        files = (tmp_path / "motto.txt", tmp_path / "length.py")
        cli("evolve", *files, "-c", config, "-o", tmp_path / "run", "-i", 1)
    assert (tmp_path / "run" / "best_program.txt").read_text().strip() == made


def test_any_evaluators_cases_can_be_hidden(tmp_path):
    def script(request):
        guess = f"[{request.number}, 1, 9, 1]" if request.number != 3 else "{}['west']"
        return "IDEA: aim at north\n" + edit(request.user, f"return {guess}  # or south")

    with Endpoint(script) as endpoint:
        config = guessing(tmp_path, endpoint, prompt={"opponent_names": False})
        cli("evolve", "-c", config, "-o", tmp_path / "run", "-i", 8)
    sent = "\n".join(request.user for request in endpoint.requests)
    assert "aim at [name]" in sent and "# It failed" in sent and "case 1" in sent
    assert not re.search(r"\b(north|east|south|west)\b", sent)


def test_no_opponent_is_named_in_a_prompt_or_by_tell(tmp_path):
    rewrite = """```python
class Evolvo(axl.Player):
    def strategy(self, opponent):
        # Against Alternator and tit_for_tat.
        %s
```
"""
    broken, loser = rewrite % "raise ValueError('a Grudger')", rewrite % "return D"
    config = dilemma(tmp_path, prompt={"opponent_names": False}, search={"tuning": False})
    run, reply = tmp_path / "run", tmp_path / "reply.md"
    reply.write_text(f"IDEA: be a Defector\n{loser}IDEA: unlike Cooperator\n{broken}")
    commands = (["ask", run, "-c", config], ["tell", run, reply, "--json"], ["ask", run])
    seen = [cli(*each).out for each in commands]
    assert "be a [name]" in seen[-1] and "ValueError: a [name]" in seen[-1]
    assert "# Facts from simulation" in seen[-1] and len(seen[-1]) < 12_000
    for name in (*SMALL_GAME["opponents"], "tit_for_tat"):
        assert not [text for text in seen if name in text]
