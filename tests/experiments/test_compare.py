import base64
import csv
import json
import re
import tarfile
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import pytest
from projects import cli
from synthetic_runs import writing

from openevolve_lite.commands.experiments.compare import compare
from openevolve_lite.commands.runs import stored_config
from openevolve_lite.ipd import task
from openevolve_lite.search.trials import fresh_seeds


def made(folder, fresh, seed=0, tokens=False, **settings):
    """A closed run whose leader scores 1 and then 2."""
    with writing(folder, random_seed=seed, **settings) as run:
        run.step("seed", "seed1", code="a = 1\n", scores={0: 1})
        run.step("builtin", code="a = 2\nb = 3\n", parent=1, scores={0: 2})
        if tokens:
            run.call(2, "model", cost=0.0044)
        summary = {"step": 2, "program": 2, "code": "a = 2\nb = 3\n", "metrics": {}}
        winner = {"name": "winner", "mean": fresh}
        run.finish(2, summary=summary | {"search_score": 2, "winner": winner} if fresh else None)
    return folder


@pytest.fixture
def study(tmp_path):
    for seed, fresh in enumerate([1, 2, 6]):
        made(tmp_path / "runs" / "=plain" / f"seed-{seed}", fresh, seed)
        made(tmp_path / "runs" / "<b>$x^$" / f"seed-{seed}", fresh + 1, seed, tokens=True)
    return tmp_path / "runs"


def test_a_group_has_its_mean_and_its_interval_over_runs(study):
    found = json.loads(cli("compare", study, "--json").out)
    paid, plain = found["groups"]
    assert (plain["name"], plain["runs"], plain["score"], plain["lines"]) == ("=plain", 3, 3, 2)
    # The standard deviation is the root of 7, and Student's t for two degrees of freedom 4.3027.
    assert plain["error"] == pytest.approx((7 / 3) ** 0.5)
    assert plain["margin"] == pytest.approx(4.3027 * (7 / 3) ** 0.5, abs=1e-3)
    assert (paid["tokens"], plain["cost"], found["warnings"]) == (110, None, [])
    assert re.search(r"4\.0000 ± 6\.5724 .* \$0\.0044", cli("compare", study).out)


def test_the_tables_are_tidy_and_hold_no_formula(study, tmp_path):
    cli("compare", study, "--csv", tmp_path / "runs.csv", "--curves-csv", tmp_path / "curves.csv")
    runs, curves = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8").splitlines()))
        for name in ("runs.csv", "curves.csv")
    )
    assert [(row["group"], row["seed"], row["fresh_score"]) for row in runs[3:]] == [
        ("'=plain", str(seed), fresh) for seed, fresh in enumerate(["1.0", "2.0", "6.0"])
    ]
    points = [(row["iteration"], row["tokens"], row["search_score"]) for row in curves[:2]]
    assert points == [("0", "0", "1.0"), ("1", "110", "2.0")]


@pytest.mark.slow
def test_the_page_s_figures_are_files_of_their_own(study, tmp_path):
    cli("compare", study, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    figures = re.findall(r'href="data:image/svg\+xml;base64,([^"]*)" download="(\w+)\.svg"', page)
    assert [name for _, name in figures] == ["fresh_score", "size", "iterations", "tokens"]
    for content, _ in figures:
        assert "<b>$x^$" in "".join(ElementTree.fromstring(base64.b64decode(content)).itertext())
    assert "<b>$x" not in page
    printable = re.findall(r'href="data:application/pdf;base64,([^"]*)"', page)
    assert [base64.b64decode(each)[:4] for each in printable] == [b"%PDF"] * 4


@pytest.mark.slow
def test_runs_of_the_first_release_are_scored_anew_and_stay_as_they_are(tmp_path):
    for name in ("finished", "killed"):
        with tarfile.open(Path(__file__).parents[1] / f"released/4f10985/{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    before = (tmp_path / "finished/run.sqlite").read_bytes()
    found = json.loads(cli("compare", tmp_path, "--json", "--workers", 1).out)
    game, other = found["runs"]
    config, winner = stored_config(tmp_path / "finished"), tmp_path / "finished/best_program.py"
    played = (task.evaluate(str(winner), seed, config.model_dump()) for seed in fresh_seeds(config))
    assert game["fresh_score"] == fmean(each.metrics["combined_score"] for each in played)
    assert 1 < game["unseen_score"] < 5 and other["unseen_score"] is None and other["tokens"]
    assert "different rules" in found["warnings"][0]
    assert (tmp_path / "finished/run.sqlite").read_bytes() == before


def test_other_rules_are_warned_of_and_other_searches_only_listed(tmp_path):
    usual = made(tmp_path / "usual", 2)
    small = made(tmp_path / "small", 2, database={"num_islands": 1})
    found = compare([usual, small])
    assert (found.warnings, found.differences) == ([], {"database.num_islands": ["4", "1"]})
    noisy = made(tmp_path / "noisy", 2, game={"noise": 0.1})
    warned = cli("compare", usual, noisy).err
    assert "different rules" in warned and "game.noise is 0.0 in usual, 0.1 in noisy" in warned


def test_unfinished_and_copied_runs_are_named_and_one_given_twice_counts_once(tmp_path):
    runs = [made(tmp_path / "a" / "1", 3), made(tmp_path / "a" / "2", None)]
    found = compare([*runs, tmp_path / "a"])
    assert [row.finished for row in found.rows] == [True, False]
    assert found.groups[0].cell("fresh_score") == "3.0000 (1 of 2)"
    assert "1 of 2 runs have not ended" in found.warnings[0] and "copies" in found.warnings[1]


def test_wrong_arguments_lose_nothing(study, tmp_path):
    (tmp_path / "config.yaml").write_text("kept")
    assert "holds no run" in cli("compare", tmp_path / "missing", expect=2).err
    for flag in ("--csv", "-o"):
        cli("compare", study, flag, tmp_path / "config.yaml", expect=2)
    assert (tmp_path / "config.yaml").read_text() == "kept"
