"""What islands, migration and the archive add to a keyless search.

    python benchmarks/ablations.py --seeds 6

The planner, the mutator and the scoring are the product's. To keep many runs affordable, the game
is smaller than the default, every island starts from Tit For Tat, and the rules are played in this
process instead of the sandbox. All scores are on seeds that the search never saw.
"""

import argparse
import functools
import time
from statistics import fmean, stdev

from openevolve_lite.config import STARTER, load_config
from openevolve_lite.evaluation import Brief, Specimen
from openevolve_lite.ipd.objectives import scoring
from openevolve_lite.ipd.objectives.registry import objective_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.rules import hooks
from openevolve_lite.ipd.rules.climbing.draft_player import DraftPlayer
from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.mutator import child_of
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT
from openevolve_lite.search.selection.pace import Pace
from openevolve_lite.search.selection.planner import Planner, first_state
from openevolve_lite.search.selection.population import Population
from openevolve_lite.search.steps import Outcome, Survey, TrialEvaluation
from openevolve_lite.search.trials import trial_seed
from openevolve_lite.seeding import derive_seed
from openevolve_lite.size import size_of

# The search derives its own seeds by hashing, so it never meets these.
FRESH_SEEDS = range(1, 6)
# By name, changes to the shipped config's `database`.
VARIANTS = {
    "everything": {},
    "one-island": {"num_islands": 1},
    "no-migration": {"migration_interval": 0},
    # Parents come from the archive, or are specialists, only where the elite is passed over.
    "no-archive": {"archive_size": 0, "exploitation_ratio": 1, "elite_selection_ratio": 0},
}


@functools.cache
def player(code):
    return DraftPlayer(layout_of(code, ".py").rules)


def carry_out(plan, config, population):
    setup, parent = config.setup, population.programs.get(plan.parent)

    def specimen(program):
        results = {trial_seed(config, trial): each for trial, each in program.results.items()}
        return Specimen(program.code, results)

    if plan.kind == "seed":
        code = layout_of((STARTER / "seeds/seed1.py").read_text(), ".py").code(TIT_FOR_TAT)
    elif plan.kind == "rescore":
        code = parent.code
    else:
        brief = Brief(
            specimen(parent),
            tuple(specimen(population.programs[each]) for each in plan.mates),
            island=plan.island,
            islands=len(population.state.islands),
            iteration=plan.iteration,
            line_price=population.state.line_price,
        )
        seed = derive_seed(config.random_seed, "mutate", plan.number)
        if (code := child_of(brief, seed, ".py", setup).code) == parent.code:
            return Outcome("builtin")
    evaluations = []
    for trial in plan.trials:
        result = scoring.score(player(code), setup, trial_seed(config, trial))
        evaluations.append(TrialEvaluation.of(trial, result.metrics["combined_score"], result))
    return Outcome("builtin", code=code, evaluations=tuple(evaluations), lines=size_of(code).lines)


def search(config):
    """The winner's score and lines, and the number of distinct leaders."""
    state = first_state(config, [None] * config.database.num_islands)
    population, outcomes = Population(config, state, []), {}
    survey = Survey(True, hooks=frozenset(["mutate"]), line_price=hooks.line_price())
    planner = Planner(config, population, Pace(), survey)
    while state.iterations < config.max_iterations:
        for plan in planner.ask():
            if plan.number not in outcomes:
                outcomes[plan.number] = carry_out(plan, config, population)
        planner.tell([outcomes.pop(state.pending[0].number)])
    best, objective = population.best, objective_of(config.setup)
    fresh = fmean(scoring.bare_score(player(best.code), objective, seed) for seed in FRESH_SEEDS)
    return fresh, best.lines, len({population.leader(island).code for island in state.islands})


def mean_and_error(values):
    error = stdev(values) / len(values) ** 0.5 if values[1:] else float("nan")
    return f"{fmean(values):.3f} ± {error:.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6, help="runs of each variant")
    parser.add_argument("--iterations", type=int, default=400)
    parser.add_argument("--turns", type=int, default=50)
    parser.add_argument("--every", type=int, default=3, help="meet every so-manyth opponent")
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options = parser.parse_args()
    field = [each.name for each in library.short_run_time()[:: options.every]]
    shipped = load_config(STARTER / "config.yaml")[0].changed(
        max_iterations=options.iterations, game={"opponents": field, "turns": options.turns}
    )
    runs = {name: [] for name in options.only}
    for seed in range(11, 11 + options.seeds):
        for name, found in runs.items():
            database, began = VARIANTS[name], time.process_time()
            figures = search(shipped.changed(random_seed=seed, database=database))
            found.append((*figures, time.process_time() - began))
            print(f"seed {seed}, {name}:", *(f"{each:.4g}" for each in found[-1]), flush=True)
    print("\n| | Winner | Its lines | Distinct leaders | CPU s |")
    print("|---|---|---|---|---|")
    for name, found in runs.items():
        winner, lines, leaders, seconds = zip(*found, strict=True)
        print(
            f"| {name} | {mean_and_error(winner)} | {fmean(lines):.0f} "
            f"| {fmean(leaders):.1f} | {fmean(seconds):.0f} |"
        )


if __name__ == "__main__":
    main()
