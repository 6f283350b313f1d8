"""Plain axelrod as the yardstick, and our evaluator on the same terms."""

import math
import runpy
import textwrap
import warnings
from pathlib import Path

from openevolve_lite.ipd import task
from openevolve_lite.ipd.opponents.field import field_of
from openevolve_lite.ipd.players import library
from openevolve_lite.ipd.settings import Setup

SEEDS = Path(__file__).parents[1] / "seeds"
ARTIFACTS = [
    "Cooperation_rating",
    "Wins",
    *(f"{pair}{kind}_rate" for kind in ("", "_to_C") for pair in ("CC", "CD", "DC", "DD")),
]
# Deterministic and stochastic; tables, a team, and players that use the length or the payoffs.
MIXED = [
    "Tit For Tat",
    "Random",
    "Defector",
    "Cooperator",
    "GTFT",
    "BackStabber",
    "Adaptive",
    "Evolved FSM 6",
    "First by Joss",
    "Meta Hunter",
    "Contrite Tit For Tat",
    "PSO Gambler 1_1_1",
]


def player_file(folder, body, above="", name="candidate", base="axl.Player"):
    """`body` is a class body, or else the body of its `strategy`."""
    body = textwrap.dedent(body).strip()
    if body != "pass" and "def " not in body:
        body = f"def strategy(self, opponent):\n{textwrap.indent(body, '    ')}"
    path = folder / f"{name}.py"
    path.write_text(
        f"import axelrod as axl\nC, D = axl.Action.C, axl.Action.D\n{textwrap.dedent(above)}\n"
        f"class Evolvo({base}):\n    name = 'Evolvo'\n{textwrap.indent(body, '    ')}\n"
    )
    return path


def evaluate(path, seed=0, **game):
    return task.evaluate(str(path), seed, {"game": game})


def axelrod_player(path):
    library.load()
    return runpy.run_path(str(path))["Evolvo"]()


def tournament(path, seed, game, round_robin=False):
    """axelrod's results, with the file's player in first place."""
    axl, setup = library.load(), Setup.of({"game": game})
    rules, payoffs = setup.game, setup.game.payoffs
    players = [axelrod_player(path), *(each.strategy() for each in field_of(setup).players)]
    scoring = axl.Game(
        r=payoffs.reward, s=payoffs.sucker, t=payoffs.temptation, p=payoffs.punishment
    )
    hidden = {"length": math.inf, "game": scoring, "noise": rules.noise}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return axl.Tournament(
            players,
            game=scoring,
            edges=None if round_robin else [(0, at) for at in range(1, len(players))],
            turns=rules.turns,
            prob_end=rules.prob_end,
            noise=rules.noise,
            repetitions=rules.repetitions,
            match_attributes=hidden if rules.hide_length else None,
            seed=seed,
        ).play(progress_bar=False)


def reference_figures(path, seed=0, **game):
    results = tournament(path, seed, game)
    row = results.summarise()[results.ranking.index(0)]
    return {"score": row.Median_score, **{name: getattr(row, name) for name in ARTIFACTS}}


def figures(result):
    artifacts = {name: result.artifacts[name] for name in ARTIFACTS}
    return {"score": result.metrics["combined_score"], **artifacts}
