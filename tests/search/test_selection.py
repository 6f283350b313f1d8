"""The population and the planner, driven by scores that the tests choose."""

import itertools
import random
import re
from statistics import fmean

import pytest

from openevolve_lite.evaluation import EvaluationResult
from openevolve_lite.search.mutators import tuner
from openevolve_lite.search.selection import parents
from openevolve_lite.search.selection.archive import archive
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.selection.planner import Planner, first_state
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.selection.programs import Program
from openevolve_lite.search.settings import DatabaseSettings, SearchConfig
from openevolve_lite.search.steps import Outcome, Survey, TrialEvaluation

ONE_ISLAND = {"database": {"num_islands": 1}, "evaluator": {"seeds": 4, "seed_interval": 0}}


def scored(trial, score, **details):
    return TrialEvaluation.of(trial, score, EvaluationResult({"combined_score": score}, **details))


def program(id, score, **details):
    return Program(id, f"program {id}", (scored(0, score, **details),))


def search(
    steps, evaluate, pace=None, lines=lambda _: 1, hooks=(), first=None, drafts=0, **settings
):
    """`evaluate(program, trial)` gives a result, or None for a failure. A plan makes one step.

    A child plays only the `first` so many of its plan's trials.
    """
    config = SearchConfig.model_validate(ONE_ISLAND | settings)
    state = first_state(config, [None] * config.database.num_islands)
    population = Population(config, state, [])
    planner = Planner(config, population, pace or Pace(8, 8), Survey(True, hooks=frozenset(hooks)))
    plans, leaders = [], []
    for _ in range(steps):
        plans.append(plan := planner.ask()[0])
        made = plan.parent if plan.kind == "rescore" else plan.number
        played = tuple(
            evaluate(made, each) for each in plan.trials[: first if plan.is_iteration else None]
        )
        outcome = Outcome("any", "", f"program_{made:04}", played, lines=lines(made), drafts=drafts)
        planner.tell([outcome if all(played) else outcome.failed("exception", "boom")])
        leaders.append(population.best.id)
    return population, plans, leaders


def test_one_lucky_trial_crowns_no_one():
    def evaluate(program, trial):
        return scored(trial, 1 if program == 1 else 1.5 if trial == program % 4 else 0.5)

    _, plans, leaders = search(120, evaluate, first=1, search={"window": 1})
    assert any(plan.kind == "rescore" and plan.parent > 1 for plan in plans)
    assert set(leaders) == {1}


def test_a_tiny_gain_of_a_near_duplicate_is_kept():
    def evaluate(program, trial):
        return scored(trial, trial + 1e-6 * (program == 20), behaviour=b"alike")

    population, _, leaders = search(60, evaluate)
    assert leaders[-1] == 20
    assert population.state.islands[0].members == [20]


def test_a_leader_that_fails_on_a_later_seed_is_no_parent_from_then_on():
    def evaluate(program, trial):
        return None if (program, trial) == (3, 2) else scored(trial, 9 if program == 3 else 1)

    settings = {"evaluator": {"seeds": 2, "seed_interval": 20}, "search": {"window": 1}}
    _, plans, leaders = search(90, evaluate, **settings)
    failure = next(
        at
        for at, plan in enumerate(plans)
        if (plan.kind, plan.parent, plan.trials) == ("rescore", 3, (2,))
    )
    assert leaders[failure - 1] == 3
    assert 3 not in {*leaders[failure:], *(plan.parent for plan in plans[failure + 1 :])}


@pytest.mark.parametrize("crossing", [True, False])
def test_a_specialist_is_crossed_with_the_leader_and_sets_a_record(crossing):
    def evaluate(program, trial):
        cases = {"a": 3, "b": 1} if program == 1 else {"a": 0, "b": 2 if program in (7, 8) else 0}
        return scored(trial, sum(cases.values()), cases=cases)

    _, plans, _ = search(60, evaluate, search={"specialists": crossing})
    mutations = [plan for plan in plans if plan.kind == "mutate" and plan.parent == 1]
    assert any(plan.mates == (7,) for plan in mutations) == crossing
    [gap] = mutations[-1].gaps
    assert (gap.case, gap.score, gap.gap, gap.program) == ("b", 2, 1, 7)


def test_stagnation_is_flagged_until_there_is_progress():
    def evaluate(program, trial):
        return scored(trial, program == 30)

    _, plans, _ = search(38, evaluate, search={"stagnation": 10, "window": 1})
    flags = [plan.stagnant for plan in plans if plan.kind == "mutate"]
    assert [flag for flag, _ in itertools.groupby(flags)] == [False, True, False]


def test_the_population_keeps_to_its_size():
    def evaluate(program, trial):
        return scored(trial, random.Random(program).random())

    population, _, _ = search(300, evaluate, database={"population_size": 7, "num_islands": 3})
    assert [len(island.members) for island in population.state.islands] == [3, 2, 2]


def island_run(gap, hooks, **database):
    """Island 0 starts `gap` ahead of island 1, and no child is any good."""

    def evaluate(program, trial):
        return scored(trial, {1: 1 + gap, 2: 1}.get(program, 0))

    database = {"num_islands": 2, "migration_interval": 5, **database}
    population, plans, _ = search(200, evaluate, hooks=hooks, database=database)
    leaders = [island.members[0] for island in population.state.islands]
    return leaders, [plan for plan in plans if plan.kind == "mutate"]


def test_a_mutate_hook_gets_its_islands_leader_and_the_other_islands_as_mates():
    leaders, plans = island_run(0.005, ["mutate"], migration_interval=1000)
    assert leaders == [1, 2] and all(plan.parent == leaders[plan.island] for plan in plans)
    assert all(leaders[1 - plan.island] in plan.mates for plan in plans)


@pytest.mark.parametrize(
    ("leads", "drafts", "pace", "leader"),
    [
        ((0.1, -0.1, 0.1, -0.2), 500, None, 3),
        ((0.1, -0.1, 0.1, -0.2), 0, None, 1),
        ((0.1, -0.1, 0.1, -0.2), 500, Pace.of_model(1), 1),
        ((-0.1, -0.2, -0.1, -0.2), 500, None, 1),
    ],
)
def test_a_screened_child_leads_unless_it_is_behind_by_more_than_luck(leads, drafts, pace, leader):
    def evaluate(program, trial):
        return scored(trial, {1: 1, 3: 1 + leads[trial % 4]}.get(program, 0))

    population, plans, _ = search(9, evaluate, pace, drafts=drafts, search={"window": 1})
    assert plans[2].is_iteration and population.best.id == leader


@pytest.mark.parametrize("hooks", [["mutate"], []])
def test_a_better_migrant_takes_over_an_island(hooks):
    assert island_run(0.005, hooks)[0] == [1, 1]


@pytest.mark.parametrize("off", [{"migration_interval": 0}, {"migration_rate": 0}])
def test_without_migration_nothing_passes_between_islands(off):
    leaders, plans = island_run(0.05, ["mutate"], **off)
    assert leaders == [1, 2] and not any(leaders[1 - plan.island] in plan.mates for plan in plans)
    assert all(plan.parent == leaders[plan.island] for plan in plans)


def test_every_member_can_breed_although_its_trials_have_closed():
    def evaluate(program, trial):
        return scored(trial, random.Random(program).random(), artifacts={"kind": program % 2})

    database = {"num_islands": 1, "population_size": 12, "feature_dimensions": ["kind"]}
    settings = {"database": database, "evaluator": {"seeds": 2, "seed_interval": 10}}
    population, _, _ = search(200, evaluate, **settings)
    [island], config, rng = population.state.islands, SearchConfig(**settings), random.Random(0)
    leader = population.leader(island)
    assert not all(leader.shared_trials(each) for each in population.ranked(island))
    drawn = {parents.choose(config, population, island, rng).id for _ in range(1000)}
    assert drawn == set(island.members) and len(drawn) == 12


def test_members_keep_their_order_when_the_trials_get_harder():
    def evaluate(program, trial):
        return scored(trial, 9 * (program == 1) + program / 100 - trial)

    population, _, _ = search(80, evaluate, evaluator={"seeds": 1, "seed_interval": 20})
    others = population.state.islands[0].members[1:]
    assert others == sorted(others, reverse=True)


@pytest.mark.parametrize(("price", "winner"), [(0, 5), (0.002, 1)])
def test_a_longer_program_must_pay_for_its_lines(price, winner):
    def evaluate(program, trial):
        return scored(trial, {1: 1, 5: 1.01}.get(program, 0))

    settings = {"search": {"line_price": price}}
    assert search(40, evaluate, lines=lambda each: 10 * each, **settings)[2][-1] == winner


def test_a_costly_childs_gain_on_one_trial_alone_does_not_lead():
    def evaluate(program, trial):
        return scored(trial, 1 if program == 1 else 0.999 + 0.1 * (trial == 3))

    assert set(search(20, evaluate, Pace(1, 1, fits_trials=True))[2]) == {1}


def test_ten_replies_that_fit_the_trial_shown_leave_a_small_gap():
    """Each child truly gains a little, and gets 0.04 more on the trial that it saw."""
    gaps = []
    for run in range(10):
        fitted = {}

        def evaluate(program, trial, run=run, fitted=fitted):
            # Its first score is on the oldest of five trials, and its prompt showed a recent one.
            seen = fitted.setdefault(program, trial + 3 if program > 1 else -1)
            luck = random.Random(f"{run} {program} {trial}").gauss(0, 0.008)
            return scored(trial, program / 2000 + luck + 0.04 * (trial == seen))

        settings = {"evaluator": {"seeds": 5, "seed_interval": 100}}
        population, plans, _ = search(22, evaluate, Pace(1, 1, fits_trials=True), **settings)
        assert 9 <= plans[-1].iteration <= 11 and min(population.best.scores) >= 8
        gaps.append(population.best.mean - population.best.id / 2000)
    assert 0 < fmean(gaps) < 0.015


def test_the_oldest_trial_keeps_giving_way_to_a_new_one():
    _, plans, _ = search(
        40, lambda _, trial: scored(trial, 1), evaluator={"seeds": 3, "seed_interval": 10}
    )
    opened = {plan.iteration: plan.trials for plan in plans if plan.is_iteration}
    assert [opened[at] for at in (1, 10, 11, 21)] == [(0, 1, 2), (0, 1, 2), (1, 2, 3), (2, 3, 4)]


def test_each_built_in_child_is_made_from_its_islands_latest_leader():
    def evaluate(program, trial):
        return scored(trial, program)

    settings = {"database": {"num_islands": 4, "migration_interval": 0, "population_size": 4}}
    _, plans, _ = search(40, evaluate, Pace.of_builtin(4), **settings)
    children = [plan for plan in plans if plan.is_iteration]
    assert [plan.parent for plan in children[4:]] == [plan.number for plan in children[:-4]]


def test_the_archive_keeps_the_best_of_each_kind_of_behaviour():
    ranked = [
        program(id, 10 - id, artifacts={"kindness": kindness})
        for id, kindness in enumerate([0.9, 1.0, 0.0, 0.1])
    ]
    settings = DatabaseSettings(feature_dimensions=["kindness"], feature_bins=2)
    assert [each.id for each in archive(ranked, settings)] == [0, 2]


def test_the_specialist_is_the_other_program_that_is_best_on_most_cases():
    rows = [(3, 3, 1), (3, 2, 2), (1, 1, 1)]
    ranked = [
        program(id, 0, cases=dict(zip("abc", row, strict=True))) for id, row in enumerate(rows)
    ]
    assert [parents.specialist(each, ranked).id for each in ranked] == [1, 0, 0]


def test_the_tuner_moves_constants_towards_the_optimum_and_touches_nothing_else():
    code = "k = 5.0\n# EVOLVE-BLOCK-START\nx = (1.0, 8.0, '7')  # 3\n# EVOLVE-BLOCK-END\n"
    pattern = r"\((\S+), (\S+),"

    def score(text):
        x, y = map(float, re.search(pattern, text).groups())
        return -((x - 1.6) ** 2) - (y / 8 - 0.5) ** 2

    scores = []
    while len(scores) < tuner.SAMPLES:
        tried = tuner.generation(code, ".py", 1, scores)
        assert {re.sub(pattern, "", each) for each in tried} == {re.sub(pattern, "", code)}
        scores += map(score, tried)
    assert max(scores) > score(code) / 2
    assert sum(scores[-tuner.GENERATION :]) > sum(scores[: tuner.GENERATION])
