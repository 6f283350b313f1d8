"""`evolve --checkpoint`.

OpenEvolve 0.4.1 wrote square_root/checkpoint_6, in six iterations on the project around it, with
the scripted replies of make_checkpoint.py. One of its programs has the score NaN.
"""

import json
import shutil
from pathlib import Path

import pytest
from projects import cli, export, status

from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.compat import foreign_checkpoint
from openevolve_lite.search.settings import DatabaseSettings

pytestmark = pytest.mark.slow


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("square_root"), tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    return Path("checkpoint_6")


def evolve(checkpoint, output="run", expect=0):
    flags = ["--checkpoint", checkpoint, "-o", output, "-i", 3, "--mutator", "builtin"]
    return cli("evolve", "initial_program.py", "evaluator.py", *flags, expect=expect)


def read(checkpoint, **settings):
    return foreign_checkpoint.read(checkpoint, DatabaseSettings(**settings), print)


def best_file(checkpoint):
    best = json.loads((checkpoint / "metadata.json").read_text())["best_program_id"]
    return checkpoint / "programs" / f"{best}.json"


def test_a_run_goes_on_with_the_islands_and_leaves_the_checkpoint_untouched(checkpoint):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in checkpoint.rglob("*")}

    before = contents()
    assert "iteration 6 with 7 of its 7 programs" in evolve(checkpoint).err
    assert contents() == before

    islands = json.loads((checkpoint / "metadata.json").read_text())["islands"]
    seeds = [each for each in export("run") if each["mutator"] == "seed"]
    assert {(each["island"], each["detail"]) for each in seeds} == {
        (at, f"checkpoint {each[:8]}") for at, members in enumerate(islands) for each in members
    }
    theirs = json.loads(best_file(checkpoint).read_text())
    assert (seeds[0]["code"], seeds[0]["score"]) == (theirs["code"], *theirs["metrics"].values())
    assert sum("bad_score" in (each["error"] or "") for each in seeds) == 1
    assert status("run")["iterations"] == 3 and status("run")["best_score"] >= seeds[0]["score"]


def test_a_smaller_population_takes_each_islands_best(checkpoint):
    def guesses(**settings):
        return [(each.island, each.code.split()[5]) for each in read(checkpoint, **settings)]

    assert guesses(population_size=3) == [(1, "1.4"), (0, "1.2"), (1, "1.5")]
    assert guesses(population_size=1) == [(0, "1.4")]


def test_only_id_and_code_are_needed_and_a_lost_marker_frees_the_whole_file(checkpoint):
    path = best_file(checkpoint)
    code = "x = 1  # EVOLVE-BLOCK-START\r\ndef root(): return 1.41\r\n"
    path.write_text("\ufeff" + json.dumps({"id": path.stem, "code": code}), encoding="utf-8")
    assert Source.parse(read(checkpoint)[0].code).blocks == (
        "x = 1  # \ndef root(): return 1.41\n",
    )


@pytest.mark.parametrize(
    ("text", "says"), [('{"id": "a", "co', "not valid JSON"), ('{"id": "a"}', "damaged at code")]
)
def test_a_damaged_file_is_named_before_there_is_a_run(checkpoint, text, says):
    best_file(checkpoint).write_text(text)
    message = evolve(checkpoint, expect=2).err
    assert says in message and best_file(checkpoint).name in message
    assert not Path("run").exists()


def test_a_wrong_folder_is_refused_with_the_right_one(checkpoint):
    assert "The latest in it is checkpoint_6" in evolve(".", "../run", expect=2).err
    assert "metadata.json" in evolve("missing", expect=2).err
    assert "is in the checkpoint" in evolve(checkpoint, checkpoint / "run", expect=2).err
    shutil.rmtree(checkpoint / "programs")
    assert "holds no program" in evolve(checkpoint, expect=2).err
