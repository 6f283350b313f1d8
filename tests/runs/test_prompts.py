"""Size budgets and OpenEvolve's templates."""

import shutil
from dataclasses import replace

import pytest
from endpoint import Endpoint
from projects import cli, guessing

from openevolve_lite.evaluation import EvaluationResult, Record
from openevolve_lite.search.mutators.llm.ideas import Idea, Note
from openevolve_lite.search.mutators.llm.material import EarlierEdit, Material
from openevolve_lite.search.mutators.llm.prompts import EVIDENCE, SYSTEM, Prompter
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import SearchConfig
from openevolve_lite.search.steps import TrialEvaluation


def program(code, score, **artifacts):
    cases = {f"case {at}": score + at % 3 for at in range(60)}
    traces = {case: f"trace of {case} at {score}" for case in cases}
    result = EvaluationResult({"combined_score": score, "size": 7}, artifacts, cases, traces)
    return Program(0, code, (TrialEvaluation.of(0, score, result),))


MATERIAL = Material(
    "The rules.",
    ".py",
    program("x = {1: '```'}\n", 1.0, log="line\n" * 2000 + "the end", note="a secret"),
    mates=[program("mate = 1\n" * 10, 0.5)],
    top=[program("top = 1\n" * 10, 2.0)],
    edits=[
        EarlierEdit(program("x = 2\n", 0.75), None),
        EarlierEdit(Program(0, "x = ("), "syntax: unclosed"),
    ],
    records=[Record("case 0", 5.0, 4.0, "the record's trace")],
)


def prompter(templates=None, **settings):
    return Prompter(SearchConfig.model_validate(settings), templates or {})


def test_every_budget_is_kept_and_always_holds_the_task_the_program_and_the_form():
    for budget in range(1100, 18_000, 250):
        prompt = prompter(prompt={"max_characters": budget}).mutation(MATERIAL)
        assert len(SYSTEM + prompt) <= budget
        for needed in ("The rules.", "````python\nx = {1: '```'}\n````", "<<<<<<< SEARCH"):
            assert needed in prompt
    for part in ("the end", "the record's trace", "unclosed", "mate = 1", "top = 1", "case 59"):
        assert part in prompt


def test_a_long_artifact_keeps_its_two_ends_when_room_is_short():
    prompt = prompter(prompt={"max_characters": 8000}).mutation(MATERIAL)
    assert "\n...\n" in prompt and "the end" in prompt


def test_a_repair_that_does_not_fit_is_not_asked_for():
    small = prompter(prompt={"max_characters": 1000})
    assert "the error" in small.repair("x = 1", "the error", MATERIAL)
    assert not small.repair("x = 1\n" * 200, "the error", MATERIAL)


@pytest.mark.parametrize(
    "settings",
    [{"prompt": {"include_artifacts": False}}, {"evaluator": {"enable_artifacts": False}}],
)
def test_artifacts_can_be_left_out(settings):
    prompt = prompter(**settings).mutation(MATERIAL)
    assert "size: 7" in prompt and "a secret" not in prompt and "trace" not in prompt


def test_a_prompt_for_a_short_parent_does_not_grow_with_the_run():
    ideas = [Idea(at, f"idea {at} " + "and so on " * 15, Note(gain=-1)) for at in range(200)]
    others = [program(f"other_{at} = 1\n" * 40, 0.5) for at in range(50)]
    for advice in ([], ["# Advice\n" + "a fact\n" * 600]):
        prompt = prompter().mutation(replace(MATERIAL, ideas=ideas, top=others, advice=advice))
        assert len(prompt) < EVIDENCE + 1500 and "idea 199 " in prompt
        assert ("the record's trace" in prompt) != bool(advice)


def test_the_advice_loses_its_examples_first_when_room_is_short():
    material = replace(MATERIAL, advice=["# Advice\na fact" + "\n  an example" * 100])
    prompt = prompter(prompt={"max_characters": 1500}).mutation(material)
    assert "a fact" in prompt and "an example" not in prompt


def test_all_that_is_constant_comes_first():
    first, second = (
        prompter().mutation(replace(MATERIAL, parent=program(code, 1.0), stagnant=stagnant))
        for code, stagnant in (("x = 1", False), ("y = 22", True))
    )
    shared = first.partition("# Current program")[0]
    assert second.startswith(shared)
    assert "The rules." in shared and ">>>>>>> REPLACE" in shared and "tune 0.1" in shared


def test_ancestors_and_the_tuners_twins_are_left_out():
    codes = ["ancestor = 1", "x = {7: '```'}\n", "x = {8: '```'}\n"]
    top = [replace(program(code, 0.5), id=at) for at, code in enumerate(codes, 1)]
    material = Material("", ".py", MATERIAL.parent, top=top, ancestors={0, 1}, tuned={2})
    prompt = prompter().mutation(material)
    assert [code in prompt for code in codes] == [False, False, True]


def test_rewrites_can_be_asked_for_alone():
    assert "SEARCH" not in prompter(diff_based_evolution=False).mutation(MATERIAL)


def test_templates_nest_and_leave_the_braces_of_code_alone():
    templates = {
        "diff_user": "{task} {{{language}}} {fitness_score} {feature_coords}\n{current_program}"
        "{evolution_history}",
        "full_rewrite_user": "{metrics}",
        "evolution_history": "{top_programs}|{previous_attempts}|{inspirations_section}",
        "top_program": "top {score}",
        "previous_attempt": "try {attempt_number}: {performance}",
        "inspirations_section": "<{inspiration_programs}>",
        "inspiration_program": "idea {score}",
    }
    assert prompter(templates, database={"feature_dimensions": ["size"]}).mutation(MATERIAL) == (
        "The rules. {python} 1.0000 size = 7\nx = {1: '```'}\n"
        "top 2.0000|try 1: 0.7500\n\ntry 2: none|<idea 0.5000>"
    )
    assert prompter(templates, diff_based_evolution=False).mutation(MATERIAL) == (
        "# Task\nThe rules.\n\ncombined_score: 1\nsize: 7"
    )


@pytest.fixture
def templates(tmp_path):
    (tmp_path / "templates").mkdir()
    return tmp_path / "templates"


@pytest.mark.slow
@pytest.mark.parametrize("name", [None, "terse"])
def test_a_run_uses_the_template_folder_and_keeps_a_copy(tmp_path, templates, name):
    (templates / f"{name or 'system_message'}.txt").write_text("Be {terse}.")
    (templates / "Diff_User.txt").write_bytes(b"\xef\xbb\xbfMine:\r\n{current_program}")
    (templates / "evaluation.txt").write_text("{not_ours}")
    with Endpoint(lambda request: "No.") as endpoint:
        prompt = {"template_dir": "templates", "system_message": name}
        cli(
            "evolve",
            "-c",
            guessing(tmp_path, endpoint, prompt=prompt),
            "-o",
            tmp_path / "a",
            "-i",
            1,
        )
        shutil.rmtree(templates)
        branch = cli("resume", tmp_path / "a", "--from", 0, "-o", tmp_path / "b")
    assert "stored templates" in branch.err
    first, second = endpoint.requests
    assert first.system == "Be {terse}." and "\nMine:\nFROZEN" in first.user
    assert first.body == second.body


@pytest.mark.parametrize("text", ["{curent_program}", "{task.__class__}", "{", "{}", "{task:d}"])
def test_a_wrong_template_is_named_before_the_run_begins(tmp_path, templates, text):
    (templates / "diff_user.txt").write_text(text)
    config = guessing(tmp_path, prompt={"template_dir": "templates"})
    result = cli("evolve", "-c", config, "-o", tmp_path / "run", expect=2)
    assert "diff_user.txt" in result.err and "{current_program}" in result.err
    assert not (tmp_path / "run").exists()
