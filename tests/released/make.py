"""Writes a release's files: `python make.py COMMIT PATH/TO/ITS/openevolve-lite`.

Each run is kept as that release left it, with what its `status` and `export` printed.
"""

import json
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import time
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))
from endpoint import Endpoint
from projects import SMALL_GAME, edit, guesser, guessing

RELEASE, COMMAND = sys.argv[1:]
HERE = Path(__file__).parent / RELEASE
# The runs name this folder, which is removed, as if they had been copied from another machine.
WORK = Path("/tmp/released-projects")


def released(*arguments):
    line = [COMMAND, *map(str, arguments)]
    return subprocess.run(line, check=True, capture_output=True, text=True, cwd=WORK).stdout


def game(name, **settings):
    evaluator = {"seeds": 2, "seed_interval": 8, "fresh_seeds": 2, "parallel_evaluations": 1}
    values = {"game": SMALL_GAME, "evaluator": evaluator, "max_iterations": 20} | settings
    (WORK / "project" / f"{name}.yaml").write_text(yaml.safe_dump(values))
    released("evolve", "-c", f"project/{name}.yaml", "-o", name)
    (WORK / "project" / f"{name}.yaml").unlink()


def killed():
    """One call hangs, so that later replies are stored and their steps are not."""
    over = threading.Event()
    with Endpoint(lambda r: guesser(r) if r.number != 7 else str(over.wait())) as endpoint:
        config = guessing(
            WORK / "guessing", endpoint, search={"tuning": True, "polish_interval": 1}
        )
        with (WORK / "guessing" / "evaluator.py").open("a") as evaluator:
            evaluator.write("def mutate(brief): pass\n")
        with subprocess.Popen([COMMAND, "evolve", "-c", config, "-o", WORK / "killed"]) as process:
            while len(endpoint.requests) < 9:
                time.sleep(0.1)
            time.sleep(2)
            process.send_signal(signal.SIGKILL)
        over.set()


def asked():
    """One good reply, and one that failed and awaits its repair."""
    config = guessing(WORK / "guessing")
    for line in ("return [3, 14, 1, 1]", "return oops"):
        (WORK / "reply.txt").write_text(edit(released("ask", "asked", "-c", config), line))
        released("tell", "asked", "reply.txt", "--author", "first")
    released("ask", "asked")


def pack(name):
    def anonymous(entry):
        return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    for page in list((WORK / name).rglob("*.html")):
        page.unlink()
    with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as archive:
        archive.add(WORK / name, name, filter=anonymous)
        if name not in ("project", "experiment"):
            # Only now, since reading folds a killed run's log into its file.
            printed = {
                "status": json.loads(released("status", name, "--json")),
                "export": [json.loads(line) for line in released("export", name).splitlines()],
            }
            (WORK / "printed.json").write_text(json.dumps(printed))
            archive.add(WORK / "printed.json", "printed.json", filter=anonymous)


(WORK / "guessing").mkdir(parents=True)
released("init", "project")
game("finished")
released("validate", "finished", "--repetitions", 1, "--workers", 1)
game("self_play", search={"hall_of_fame": 2})
killed()
asked()
names = ["project", "finished", "self_play", "killed", "asked"]
if RELEASE != "4f10985":
    unending = {key: value for key, value in SMALL_GAME.items() if key != "turns"}
    game("prob_end", game=unending | {"prob_end": 0.01}, max_iterations=2)
    released("experiment", guessing(WORK / "guessing"), "--runs", 2, "-i", 4, "-o", "experiment")
    names += ["prob_end", "experiment"]
shutil.rmtree(WORK / "project" / "__pycache__", ignore_errors=True)
HERE.mkdir(exist_ok=True)
for each in names:
    pack(each)
shutil.rmtree(WORK)
