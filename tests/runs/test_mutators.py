"""What every mutator promises, and that a new one needs only a class and a registration."""

import asyncio
import dataclasses

import pytest
from endpoint import Endpoint
from projects import SEED, cli, edit, export, guessing, status

from openevolve_lite.commands import runs
from openevolve_lite.llm import Reply
from openevolve_lite.programs.blocks import keeps_frozen
from openevolve_lite.search import store
from openevolve_lite.search.mutators import registry
from openevolve_lite.search.mutators.mutator import Mutator
from openevolve_lite.search.running.observer import Observer
from openevolve_lite.search.running.start import Crew, started
from openevolve_lite.search.steps import Outcome, Unanswered

pytestmark = pytest.mark.slow
LIMIT = 200


@pytest.mark.parametrize("kind", registry.every(), ids=lambda each: each.name)
def test_children_are_scored_fit_the_limit_keep_frozen_text_and_repeat(tmp_path, kind):
    async def children(workshop, plan):
        mutator = kind(workshop)
        try:
            return await mutator.children(plan)
        except Unanswered as stop:
            text = edit(stop.question.prompt, "return [3, 1, 1, 1]")
            workshop.store.add_call(stop.question, Reply("someone", text=text), None)
            return await mutator.children(plan)
        finally:
            await mutator.close()

    async def twice(database):
        async with started(run, database, config, kind, Observer(), Crew()) as loop:
            plan = loop.planner.ask()[0]
            plan = dataclasses.replace(plan, kind="mutate", parent=1, trials=(0, 1))
            return [await children(loop.workshop, plan) for _ in range(2)]

    run = tmp_path / "run"
    with Endpoint(lambda request: edit(request.user, "return [3, 1, 1, 1]")) as endpoint:
        path = guessing(tmp_path, endpoint, seeds=["5, 5, 5, 5"], max_code_length=LIMIT)
        cli("evolve", "-c", path, "-o", run, "-i", 0)
        config = runs.stored_config(run)
        with store.locked(run) as database:
            before = database.state()
            first, second = asyncio.run(twice(database))
            assert database.state() == before
    assert first and first == second and len(endpoint.requests) <= 1
    parent = export(run)[0]["code"]
    for child in first:
        assert child.mutator == kind.name and {each.trial for each in child.evaluations} in (
            {0},
            {1},
            {0, 1},
        )
        assert (
            child.code != parent and len(child.code) <= LIMIT and keeps_frozen(child.code, parent)
        )


class Replacing(Mutator):
    name = "replacing"

    async def children(self, plan):
        code = self.workshop.parent(plan).code
        made = (code.replace("[1,", "[3,"), code.replace("FROZEN", "THAWED"), code + "#" * LIMIT)
        return [await self.workshop.score(Outcome(self.name, code=each), plan) for each in made]


def test_a_new_mutator_is_one_class_and_one_registration(tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "CHOICES", [*registry.CHOICES, Replacing])
    config, run = guessing(tmp_path, seeds=["1, 1, 1, 1"], max_code_length=LIMIT), tmp_path / "run"
    cli("evolve", "-c", config, "-o", run, "-i", 1, "--mutator", "replacing")
    assert "[3, 1, 1, 1]" in (run / "best_program.py").read_text(encoding="utf-8")
    assert status(run)["mutators"] == {"replacing": 3, "seed": 1, "rescore": 1}
    assert status(run)["failures"] == {"frozen": 1, "too_long": 1}
    assert "replacing" in (run / "report.html").read_text(encoding="utf-8")


def test_the_built_in_mutators_children_fit_a_tight_limit(tmp_path):
    numbers = "9, 9, 9, 9"
    config = guessing(tmp_path, seeds=[numbers], max_code_length=len(SEED.format(numbers)))
    cli("evolve", "-c", config, "-o", tmp_path / "run", "-i", 40)
    assert not status(tmp_path / "run")["failures"]
