"""OpenEvolve and we, on the same seed program and the same scripted endpoint.

python benchmarks/versus_openevolve.py PYTHON [ITERATIONS]
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yaml
from measured_runs import SEARCH_ONLY, query, shipped_config, watch

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from endpoint import Endpoint

ANCHOR = "        turn = len(self.history)"
PROGRAM = f"""\
import axelrod as axl

C, D = axl.Action.C, axl.Action.D


class Evolvo(axl.Player):
    name = "Evolvo"

    # EVOLVE-BLOCK-START
    def strategy(self, opponent):
{ANCHOR}
        return opponent.history[-1] if turn else C
    # EVOLVE-BLOCK-END
"""


def reply(request):
    """An edit that fits every parent, and changes how it plays."""
    rng = random.Random(request.number)
    test = f"turn % {rng.randint(5, 40)} == 4 and opponent.defections >= {rng.randrange(9)}"
    rule = f"        if {test}:\n            return {rng.choice('CD')}"
    return f"<<<<<<< SEARCH\n{ANCHOR}\n=======\n{ANCHOR}\n{rule}\n>>>>>>> REPLACE"


def measure(name, command, config, iterations, count):
    calls = []

    def script(request):
        calls.append(time.monotonic())
        return reply(request)

    with tempfile.TemporaryDirectory() as scratch, Endpoint(script) as endpoint:
        folder = Path(scratch)
        llm = {"primary_model": "scripted", "api_base": endpoint.url, "api_key": "none"}
        (folder / "config.yaml").write_text(yaml.safe_dump(config | {"llm": llm}))
        (folder / "program.py").write_text(PROGRAM)
        flags = ["-c", "config.yaml", "-o", "run", "-i", str(iterations)]
        began = time.monotonic()
        measured = watch(
            [*command, *flags], cwd=folder, stderr=subprocess.DEVNULL, env={"PATH": os.defpath}
        )
        evaluations = count(folder / "run")
    print(
        f"| {name} | {iterations} | {evaluations} | {evaluations / measured.cpu_seconds:.3g} "
        f"| {calls[0] - began:.1f} | {measured.peak_mb:.0f} |",
        flush=True,
    )


def compare(python, iterations=20):
    """`python` belongs to an environment with OpenEvolve and axelrod."""
    print(
        "\n| Tool | Model calls | Evaluations | Per CPU-second | Seconds to the first call | MB |"
        "\n|---|---|---|---|---|---|"
    )
    version = subprocess.check_output(
        [python, "-c", "import importlib.metadata as m; print(m.version('openevolve'))"], text=True
    )
    evaluator = Path(__file__).with_name("plain_tournament.py")
    measure(
        f"OpenEvolve {version.strip()}",
        [python, "-m", "openevolve.cli", "program.py", evaluator],
        {"evaluator": {"cascade_evaluation": False, "parallel_evaluations": 2, "timeout": 300}},
        iterations,
        lambda run: 1 + next(run.glob("logs/*.log")).read_text().count(" completed in "),
    )
    for ours in (iterations, 10 * iterations):
        measure(
            "openevolve-lite",
            [sys.executable, "-m", "openevolve_lite", "evolve", "program.py", "--workers=2"],
            shipped_config(SEARCH_ONLY, {"mutator": "llm", "max_tokens": None}),
            ours,
            lambda run: query(run, "SELECT sum(attempts) FROM steps WHERE error IS NULL")[0][0],
        )


if __name__ == "__main__":
    compare(Path(sys.argv[1]).absolute(), *map(int, sys.argv[2:]))
