"""Small projects for whole runs, and a scripted model that answers them."""

import contextlib
import io
import json
import random
import re
import subprocess
import sys
from dataclasses import dataclass

import psutil
import yaml
from lifetimes import eventually, gone

from openevolve_lite.cli import main
from openevolve_lite.search import store

# Guess four numbers. It is no game, so its workers start quickly. While a file `hold-X` lies
# beside the evaluator, stage X says so with `held-X` and waits.
EVALUATOR = """
import random, time
from pathlib import Path
from openevolve_lite.errors import CandidateError
from openevolve_lite.evaluation import EvaluationResult

CONFINES_CANDIDATE = True
TARGETS = {"north": 3, "east": 14, "south": 15, "west": 9}

def hold(stage):
    while Path(__file__).with_name(f"hold-{stage}").exists():
        Path(__file__).with_name(f"held-{stage}").touch()
        time.sleep(0.02)

def describe():
    hold("start")
    return "Guess the four numbers."

def simplify(code, seeds):
    hold("closing")
    return code

def evaluate(program_path, seed=0):
    hold("evaluation")
    scope = {}
    try:
        exec(Path(program_path).read_text(encoding="utf-8"), scope)
        guesses = dict(zip(TARGETS, scope["guess"](), strict=True))
    except SyntaxError as error:
        raise CandidateError("syntax", error.msg)
    except Exception as error:
        raise CandidateError("exception", f"{type(error).__name__}: {error}")
    cases = {name: -abs(guesses[name] - target) for name, target in TARGETS.items()}
    return EvaluationResult(
        {"combined_score": sum(cases.values()) + random.Random(seed).random() / 100},
        {"hint": f"north is {'higher' if guesses['north'] < 3 else 'no higher'}"},
        cases,
        {name: f"guessed {guess}" for name, guess in guesses.items()},
    )
"""
SEED = """\
FROZEN = "größe"


def guess():
    # EVOLVE-BLOCK-START
    return [{}]
    # EVOLVE-BLOCK-END
"""
SMALL_GAME = {
    "opponents": ["Tit For Tat", "Defector", "Cooperator", "Random", "Grudger", "Alternator"],
    "turns": 30,
    "unseen_opponents": 8,
}


@dataclass
class Result:
    code: int
    out: str
    err: str


def cli(*arguments, expect=0):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(each) for each in arguments])
        except SystemExit as ending:
            result = Result(ending.code or 0, out.getvalue(), err.getvalue())
    assert result.code == expect, result.err
    return result


def guessing(folder, endpoint=None, seeds=("1, 1, 1, 1", "20, 10, 2, 30"), **settings):
    """Write the guessing project, and give its config's path."""
    (folder / "evaluator.py").write_text(EVALUATOR)
    for at, numbers in enumerate(seeds):
        (folder / f"seed{at}.py").write_text(SEED.format(numbers), encoding="utf-8")
    usual = {
        "initial_programs": [f"seed{at}.py" for at in range(len(seeds))],
        "database": {"num_islands": 2},
        "evaluator": {"seeds": 2, "seed_interval": 8, "fresh_seeds": 2},
        # The optimiser takes a second to import.
        "search": {"tuning": False},
    }
    return _config(folder, endpoint, usual, settings)


def dilemma(folder, endpoint=None, **settings):
    """The shipped seeds and evaluator, on a small field."""
    usual = {"game": SMALL_GAME, "evaluator": {"seeds": 2, "seed_interval": 8, "fresh_seeds": 2}}
    return _config(folder, endpoint, usual, settings)


def _config(folder, endpoint, usual, settings):
    values = {"max_iterations": 12, "mutator": "builtin", **usual}
    values["evaluator"]["parallel_evaluations"] = 1
    if endpoint:
        llm = {"primary_model": "scripted", "api_base": endpoint.url, "concurrency": 2}
        values |= {"mutator": "llm", "llm": llm | {"retry_delay": 0}}
    for key, value in settings.items():
        values[key] = values.get(key, {}) | value if isinstance(value, dict) else value
    (folder / "config.yaml").write_text(yaml.safe_dump(values))
    return folder / "config.yaml"


def edit(prompt, line):
    """A reply that replaces the current program's first `return` line."""
    old = re.search(r"# Current program.*?\n( +)(return [^\n]*)", prompt, re.DOTALL)
    return f"<<<<<<< SEARCH\n{old[1]}{old[2]}\n=======\n{old[1]}{line}\n>>>>>>> REPLACE"


def guesser(request):
    """A function of the whole prompt, so that any difference between two runs spreads."""
    rng = random.Random(request.user)
    draw = rng.random()
    if draw < 0.1:
        return "I have no idea."
    return edit(request.user, "return oops" if draw < 0.3 else f"return {rng.sample(range(20), 4)}")


def export(run):
    return [json.loads(line) for line in cli("export", run).out.splitlines()]


def status(run):
    return json.loads(cli("status", run, "--json").out)


def calls(run):
    with store.opened(run) as database:
        return [dict(row) for row in database.query("SELECT * FROM calls ORDER BY step, attempt")]


@contextlib.contextmanager
def started(*arguments, env=None):
    """The command in a process group of its own, as a shell starts it."""
    with subprocess.Popen(
        [sys.executable, "-m", "openevolve_lite", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        env=env,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def stop(process, signal):
    """Send the signal, see that every descendant ends, and give the standard error."""
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal)
    _, errors = process.communicate(timeout=60)
    eventually(lambda: gone(*family))
    return errors
