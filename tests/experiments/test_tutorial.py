"""docs/tutorial.md from top to bottom, with less work in each run."""

import csv
import re
import shlex
from pathlib import Path

import pytest
from projects import SMALL_GAME, cli

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"
# Appended to each config, whose last section is `game`. A short run's time goes to its closing.
QUICK = f"""\
  turns: {SMALL_GAME["turns"]}
  unseen_opponents: {SMALL_GAME["unseen_opponents"]}
initial_programs: [patient.py]
evaluator: {{seeds: 1, fresh_seeds: 2, parallel_evaluations: 1}}
search: {{simplify: false, tuning: false}}
"""


@pytest.mark.slow
def test_the_tutorial(tmp_path, monkeypatch, plain_pages):
    monkeypatch.chdir(tmp_path)
    printed, names = {}, {}
    for language, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", PAGE.read_text("utf-8")):
        if file := re.match(r"# (\w+\.\w+)\n", text):
            Path(file[1]).write_text(text + QUICK * (language == "yaml"), "utf-8")
        elif language == "python":
            exec(text, names)
        else:
            _, *arguments = shlex.split(
                re.sub(r"-i \d+", "-i 1", text).replace("--runs 3", "--runs 2")
            )
            printed[arguments[0]] = cli(*arguments)

    assert "Alternator" in printed["evaluate"].out
    assert "game.objective is field in field, general in general" in printed["experiment"].err
    assert "Rank " in Path("first/report.html").read_text("utf-8")
    assert "Unseen score" in Path("study/comparison.html").read_text("utf-8")
    rows = list(csv.DictReader(Path("study/runs.csv").read_text("utf-8").splitlines()))
    assert [(row["group"], row["seed"]) for row in rows] == [
        (group, seed) for group in ("field", "general") for seed in "12"
    ]
    assert all(1 < float(row["unseen_score"]) < 5 for row in rows)
    assert names["best"].unseen_score == max(float(row["unseen_score"]) for row in rows)
