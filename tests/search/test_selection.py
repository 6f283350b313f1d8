"""The population and the planner, driven by scores that the tests choose."""

import itertools
import random
import re

import pytest
from openevolve_lite.search.selection.schedule import open_rounds

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.mutators import tuner
from openevolve_lite.search.selection import planner
from openevolve_lite.search.selection.archive import archive, pareto_front
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import DatabaseSettings, EvaluatorSettings, SearchConfig
from openevolve_lite.search.steps import Evaluation, Outcome


def scored(round, score, **details):
    return Evaluation.of(round, score, EvaluationResult({"combined_score": score}, **details))


def program(id, score, **details):
    made = Program(id, f"program {id}")
    made.add(scored(0, score, **details), keep=5)
    return made


def search(steps, evaluate, **settings):
    """`evaluate(program, round)` gives an Evaluation, or None for a failure."""
    usual = {"database": {"num_islands": 1}, "evaluator": {"seeds": 4, "seed_interval": 0}}
    config = SearchConfig.model_validate(usual | settings)
    population = Population(config, planner.first_state(config, 1), [])
    planning = planner.Planner(config, population, planner.BUILTIN, True, ".py")
    plans, leaders = [], []
    for _ in range(steps):
        plans.append(plan := population.state.pending[0])
        played = tuple(evaluate(plan.program, each) for each in plan.rounds)
        outcome = Outcome("builtin", code=f"program_{plan.program:04}", evaluations=played)
        planning.tell(outcome if all(played) else outcome.failed("exception", "boom"))
        leaders.append(population.best.id)
    return population, plans, leaders


def test_one_lucky_round_crowns_no_one():
    def evaluate(program, round):
        return scored(round, 1 if program == 1 else 1.5 if round == program % 4 else 0.5)

    _, plans, leaders = search(120, evaluate, search={"window": 1})
    assert any(plan.kind == "rescore" and plan.program > 1 for plan in plans)
    assert set(leaders) == {1}


def test_a_tiny_gain_of_a_near_duplicate_is_kept():
    def evaluate(program, round):
        return scored(round, round + 1e-6 * (program == 20), behaviour=b"alike")

    population, _, leaders = search(60, evaluate)
    assert leaders[-1] == 20
    assert population.state.islands[0].members == [20]


def test_a_leader_that_fails_on_a_later_seed_is_no_parent_from_then_on():
    def evaluate(program, round):
        return None if (program, round) == (3, 2) else scored(round, 9 if program == 3 else 1)

    settings = {"evaluator": {"seeds": 2, "seed_interval": 20}, "search": {"window": 1}}
    _, plans, leaders = search(90, evaluate, **settings)
    failure = next(at for at, plan in enumerate(plans) if (plan.program, plan.rounds) == (3, (2,)))
    assert leaders[failure - 1] == 3
    assert 3 not in {*leaders[failure:], *(plan.parent for plan in plans[failure + 1 :])}


@pytest.mark.parametrize("specialists", [True, False])
def test_a_specialist_is_crossed_with_the_leader_and_sets_a_record(specialists):
    def evaluate(program, round):
        cases = {"a": 3, "b": 1} if program == 1 else {"a": 0, "b": 2 if program in (7, 8) else 0}
        return scored(round, sum(cases.values()), cases=cases)

    _, plans, _ = search(60, evaluate, search={"specialists": specialists})
    mutations = [plan for plan in plans if plan.kind == "mutate" and plan.parent == 1]
    assert any(plan.mates == (7, 8) for plan in mutations) == specialists
    [gap] = mutations[-1].gaps
    assert (gap.case, gap.score, gap.gap, gap.program) == ("b", 2, 1, 7)


def test_stagnation_is_flagged_until_there_is_progress():
    def evaluate(program, round):
        return scored(round, program == 30)

    _, plans, _ = search(42, evaluate, search={"stagnation": 10, "window": 1})
    flags = [plan.stagnant for plan in plans if plan.kind == "mutate"]
    assert [flag for flag, _ in itertools.groupby(flags)] == [False, True, False]


def test_the_population_keeps_to_its_size():
    def evaluate(program, round):
        return scored(round, random.Random(program).random())

    population, _, _ = search(300, evaluate, database={"population_size": 7, "num_islands": 3})
    assert [len(island.members) for island in population.state.islands] == [3, 2, 2]


def test_rounds_open_one_by_one_and_then_roll():
    settings = EvaluatorSettings(seeds=3, seed_interval=10)
    opened = [list(open_rounds(settings, at)) for at in (0, 4, 5, 10, 19, 20, 30)]
    assert opened == [[0], [0], [0, 1], [0, 1, 2], [0, 1, 2], [1, 2, 3], [2, 3, 4]]


def test_the_archive_keeps_the_best_of_each_kind_of_behaviour():
    ranked = [
        program(id, 10 - id, artifacts={"kindness": kindness})
        for id, kindness in enumerate([0.9, 1.0, 0.0, 0.1])
    ]
    settings = DatabaseSettings(feature_dimensions=["kindness"], feature_bins=2)
    assert [each.id for each in archive(ranked, settings)] == [0, 2]


def test_the_front_counts_the_cases_on_which_each_program_is_best():
    rows = [(3, 3, 1), (3, 2, 2), (1, 1, 1)]
    ranked = [
        program(id, 0, cases=dict(zip("abc", row, strict=True))) for id, row in enumerate(rows)
    ]
    assert {each.id: wins for each, wins in pareto_front(ranked).items()} == {0: 2, 1: 1}


def test_the_tuner_moves_constants_towards_the_optimum_and_touches_nothing_else():
    code = "k = 5.0\n# EVOLVE-BLOCK-START\nx = (1.0, 8.0, '7')  # 3\n# EVOLVE-BLOCK-END\n"
    pattern = r"\((\S+), (\S+),"

    def score(text):
        x, y = map(float, re.search(pattern, text).groups())
        return -((x - 1.6) ** 2) - (y / 8 - 0.5) ** 2

    scores = []
    for trial in range(tuner.TRIALS):
        tried = tuner.trial_code(code, ".py", 1, trial, scores)
        assert re.sub(pattern, "", tried) == re.sub(pattern, "", code)
        scores.append(score(tried))
    assert max(scores) > score(code) / 2
    assert sum(scores[-tuner.GENERATION :]) > sum(scores[: tuner.GENERATION])
