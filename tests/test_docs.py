"""The commands in the README and the docs are run, page by page, on a small field."""

import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer
import yaml
from projects import SMALL_GAME, cli

from openevolve_lite.cli.application import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
FENCE = re.compile(r"^```(?:sh|text|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These need a server, or files that stand for the reader's own. Their flags are still checked.
NOT_RUN = re.compile(
    r"--api-base|--model|--scheduler|flash|\bprogram\.py|initial_program|RUN|matches\.db"
)
# So few that a page's runs are quick, and a branch still finds its checkpoint.
ITERATIONS = {"evolve": "2", "resume": "3"}


def commands(page):
    """Each command's words, and the output that the page shows for it."""
    for block in FENCE.findall(page.read_text(encoding="utf-8")):
        line, _, shown = block.partition("\n") if block.startswith("$ ") else (block, "", "")
        for each in line.removeprefix("$ ").replace("\\\n", "").splitlines():
            if each.startswith(("openevolve-lite ", "python examples/")):
                yield shlex.split(each.partition(" > ")[0], comments=True), shown


def shortened(arguments):
    if arguments[0] == "evolve" and "-i" not in arguments:
        arguments = [*arguments, "-i", "2"]
    fewer = {"-i": ITERATIONS.get(arguments[0], "1"), "--from": "1"}
    return [
        word if word == "0" else fewer.get(before, word)
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]


@pytest.fixture
def checkout(tmp_path, monkeypatch, plain_pages):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    # The evolved examples are long, and explaining a program takes a score for each of its parts.
    shutil.copy(ROOT / "seeds/seed1.py", tmp_path / "examples/default_winner.py")
    config = {
        "game": SMALL_GAME,
        "checkpoint_interval": 1,
        "evaluator": {"parallel_evaluations": 1, "fresh_seeds": 2},
        "search": {"simplify": False, "tuning": False},
    }
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    example = tmp_path / "examples/self_play/config.yaml"
    settings = yaml.safe_load(example.read_text())
    settings["game"] |= {"turns": 20, "repetitions": 4, "unseen_opponents": 8}
    settings["evaluator"] |= {"seed_interval": 1, "fresh_seeds": 1}
    example.write_text(yaml.safe_dump(settings))
    (tmp_path / "reply.txt").write_text("```\ndef strategy(self, opponent):\n    return D\n```")
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(commands(page))], ids=lambda page: page.name
)
def test_commands(page, checkout, monkeypatch):
    for (program, *arguments), shown in commands(page):
        if program == "python":
            monkeypatch.setattr(sys, "argv", arguments)
            runpy.run_path(arguments[0], run_name="__main__")
        elif NOT_RUN.search(" ".join(arguments)):
            typer.main.get_command(app).commands[arguments[0]].make_context("", arguments[1:])
        else:
            printed = {line.rstrip() for line in cli(*shortened(arguments)).out.splitlines()}
            assert set(shown.splitlines()) <= printed or not shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
