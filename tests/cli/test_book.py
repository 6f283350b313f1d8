import json
from pathlib import Path

import pytest
import yaml
from projects import SMALL_GAME, cli
from reference import SEEDS, reference_figures

from openevolve_lite.ipd.rules.formats import layout_of
from openevolve_lite.ipd.rules.rule_list import TIT_FOR_TAT

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def _small_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configure()


def configure(**game):
    Path("config.yaml").write_text(yaml.safe_dump({"game": SMALL_GAME | game}))


def book(*flags):
    result = cli("book", "Tit For Tat", "--json", *flags)
    return json.loads(result.out), result.err


def test_a_seed_and_a_number_of_matches_give_one_book_on_any_number_of_workers():
    one, _ = book("--matches", 50_000, "--workers", 1)
    two, _ = book("--matches", 50_000, "--workers", 2, "-o", "again.py")
    assert Path("Tit_For_Tat_book.py").read_text() == Path("again.py").read_text()
    assert one | {"file": "again.py"} == two
    # Exploiting Alternator is worth 0.08, and the last turn against the three nice ones 0.03.
    assert one["core_score"] + 0.09 < one["score"] <= one["identity_known"]
    assert one["unseen_score"] != one["core_unseen_score"]
    assert not one["out_of_time"]


def test_under_noise_it_says_that_a_book_brings_nothing():
    configure(noise=0.45, opponents=["Defector"])
    found, said = book("--max-minutes", 0.001, "--workers", 1)
    assert (found["lines"], found["out_of_time"]) == (0, True)
    assert found["score"] == found["core_score"]
    assert "A book brings nothing here" in said


def test_refitting_mends_the_rules_for_what_the_book_leaves_to_them():
    configure(opponents=["Random", "Cooperator"])
    Path("core.py").write_text(layout_of((SEEDS / "seed1.py").read_text(), ".py").code(TIT_FOR_TAT))
    flags = ("--matches", 5000, "--refit", 40, "--workers", 1, "--json")
    found = json.loads(cli("book", "core.py", *flags).out)
    # Tit For Tat earns 2.25 against a coin, and defecting earns 3. The book earns 5 of the other.
    assert found["score"] > 3.85
    assert reference_figures(Path("core_book.py"), opponents=["Random"])["score"] > 2.7


def test_a_file_that_had_the_name_is_kept():
    Path("mine.py").write_text("# Mine\n")
    book("--matches", 1, "--workers", 1, "-o", "mine.py")
    assert Path("mine.py.1.bak").read_text() == "# Mine\n"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([EXAMPLES / "prison/mirror.asm", "--workers", 1], "must be a Python file"),
        (["Grudger", "-o", "book.txt"], "ends in .py"),
        ([EXAMPLES / "champion.py", "-o", EXAMPLES / "champion.py"], "also uses"),
        (["Grudger", "-o", "config.yaml/book.py"], "Cannot make the folder"),
        (["Grudger", "--refit", 1], "cannot be refitted"),
        (["Grudger", "--max-minutes", 0], "more than 0"),
        (["Grudger", "--max-minutes", "nan"], "more than 0"),
    ],
)
def test_bad_usage_is_refused_before_any_planning(arguments, advice):
    assert advice in cli("book", *arguments, expect=2).err
