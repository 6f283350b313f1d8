"""Function, assembly and inner-block files evolve with either mutator."""

import json

import pytest
from arena_support import COOPERATOR, MIRROR, write
from endpoint import Endpoint
from projects import cli, dilemma, export, status

from openevolve_lite.blocks import Source

INNER = """\
import axelrod as axl


class Evolvo(axl.Player):
    def strategy(self, opponent):
        # EVOLVE-BLOCK-START
        return axl.Action.C
        # EVOLVE-BLOCK-END
"""
# The seed; a model's edit; what the prompt must say, and what it must not.
FORMS = {
    "function.py": (
        "def strategy(my_history, opp_history):\n    return True\n",
        ("    return True", "    return all(opp_history)"),
        ("True to cooperate", "self.history"),
    ),
    "machine.asm": (
        COOPERATOR,
        ("PLAY COOPERATE", MIRROR),
        ("LOAD Rd, LASTSELF", "self.history"),
    ),
    "inner.py": (
        INNER,
        (
            "        return axl.Action.C",
            "        return axl.Action.D if opponent.defections else axl.Action.C",
        ),
        ("self.history", "LOAD Rd"),
    ),
}


def scores(folder, name, config):
    paths = (folder / name, *(folder / "run").glob("best_program.*"))
    flags = ("-c", config, "--seed", 99, "--repetitions", 5, "--json")
    return [json.loads(cli("evaluate", path, *flags).out)["score"] for path in paths]


@pytest.mark.parametrize("name", FORMS)
def test_the_builtin_mutator_improves_it(name, tmp_path):
    seed = FORMS[name][0]
    write(tmp_path, name, seed)
    config = dilemma(
        tmp_path,
        initial_programs=[name],
        max_iterations=60,
        database={"num_islands": 1},
        evaluator={"seed_interval": 40},
    )
    cli("evolve", "-c", config, "-o", tmp_path / "run")
    before, after = scores(tmp_path, name, config)
    assert after > before + 0.15
    assert sum(status(tmp_path / "run")["failures"].values()) <= 10
    frozen = {
        Source.parse(each["code"]).frozen for each in export(tmp_path / "run") if each["code"]
    }
    assert frozen == {Source.parse(seed).frozen}


@pytest.mark.parametrize("name", FORMS)
def test_a_model_is_told_its_interface_and_improves_it(name, tmp_path):
    seed, (old, new), (told, untold) = FORMS[name]
    write(tmp_path, name, seed)
    with Endpoint(lambda _: f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE") as endpoint:
        config = dilemma(
            tmp_path, endpoint, initial_programs=[name], max_iterations=1, search={"tuning": False}
        )
        cli("evolve", "-c", config, "-o", tmp_path / "run")
    assert told in endpoint.requests[0].user
    assert untold not in endpoint.requests[0].user
    before, after = scores(tmp_path, name, config)
    assert after > before + 0.1
