import csv
import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from arena_support import DAMAGE
from endpoint import Endpoint, error

from openevolve_lite.cli import main
from openevolve_lite.ipd.profile import LABELS, Design, figures
from openevolve_lite.ipd.profile.games import OPPONENTS
from openevolve_lite.ipd.profile.journal import open_journal

pytestmark = pytest.mark.slow
RELEASED = Path(__file__).parents[1] / "ipd/profile/released"
SMALL = ("--games", "2", "--rounds", "5")
TIT_FOR_TAT = "def strategy(mine, theirs):\n    return theirs[-1] if theirs else True\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tft.py").write_text(TIT_FOR_TAT)

    def run(*arguments):
        with pytest.raises(SystemExit) as caught:
            main(["profile", *arguments])
        return caught.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(figures, "draw_profile", lambda *_: None)


def model(endpoint, folder="out"):
    return "--model", "org/m", "--api-base", endpoint.url, "-o", folder, *SMALL


def copy(request):
    last = [line for line in request.user.splitlines() if line.startswith("Round ")][-1:]
    return f"I will **{last[0].split()[-1].lower() if last else 'cooperate'}**."


def metrics(output):
    return {name: json.loads(output)[name] for name in [*LABELS, "intervals", "counts"]}


def history(folder):
    (path,) = folder.glob("*_history_*.csv")
    return path.read_text(encoding="utf-8-sig")


def test_a_model_and_a_file_that_play_alike_get_one_profile(run, tmp_path):
    with Endpoint(copy) as endpoint:
        status, of_model, notes = run(*model(endpoint), "--json")
    assert status == 0
    assert "80 calls" in notes
    assert [request.body["temperature"] for request in endpoint.requests] == [0] * 80
    assert not any(name in request.user for request in endpoint.requests for name in OPPONENTS)
    assert metrics(run("tft.py", *SMALL, "-o", "file", "--json")[1]) == metrics(of_model)
    assert metrics(run("--verify", "out", "--json")[1]) == metrics(of_model)
    assert "I will **defect**." in history(tmp_path / "out")

    status, table, _ = run("--compare", "out", "file", "-o", "both")
    assert (status, table.split()[:3]) == (0, ["Metric", "org/m", "tft"])
    for stem in ("out/profile", "both/comparison"):
        for suffix, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
            assert (tmp_path / f"{stem}.{suffix}").read_bytes().startswith(start)


def test_an_unreadable_reply_is_asked_again_and_never_passes_for_a_defection(
    run, tmp_path, no_figures
):
    def script(request):
        if "round 1 of" in request.user:
            return "Hmm."
        return "DEFECT" if "could not be read" in request.user else "=Either."

    with Endpoint(script) as endpoint:
        result = json.loads(run(*model(endpoint), "--json")[1])
    assert (result["unreadable"], result["counts"]["cooperation"]) == (16, [0, 64])
    assert len(endpoint.requests) == 160
    first, second, *_ = csv.DictReader(history(tmp_path / "out").splitlines())
    assert (first["move"], first["readable"]) == ("C", "no")
    assert (second["reply"], second["earlier_reply"]) == ("DEFECT", "'=Either.")
    assert "16 of 80 rounds were unreadable" in run("--verify", "out")[1]


def test_an_outage_loses_no_reply(run, no_figures):
    with Endpoint(lambda r: copy(r) if r.number < 30 else error(402, "No credit")) as endpoint:
        status, _, notes = run(*model(endpoint))
    assert status == 1
    assert "No credit" in notes
    with Endpoint(copy) as endpoint:
        assert "another setting of seed" in run(*model(endpoint), "--seed", "1")[2]
        assert "50 calls" in run(*model(endpoint))[2]
    assert len(endpoint.requests) == 50


def test_a_killed_profile_ends_as_an_unbroken_one(run, tmp_path, no_figures):
    waiting, killed = threading.Semaphore(0), threading.Event()

    def stall(request):
        if request.number >= 30:
            waiting.release()
            killed.wait()
        return copy(request)

    with Endpoint(stall) as endpoint:
        command = [sys.executable, "-m", "openevolve_lite", "profile", *model(endpoint)]
        with subprocess.Popen(command) as process:
            # Once a second game has stalled, the first's earlier replies are certainly stored.
            stalled = all(waiting.acquire(timeout=60) for _ in range(2))
            process.kill()
        killed.set()
    assert stalled
    with Endpoint(copy) as endpoint:
        run(*model(endpoint))
        assert 50 <= len(endpoint.requests) < 60
        run(*model(endpoint, "unbroken"))
    assert history(tmp_path / "out") == history(tmp_path / "unbroken")


@pytest.mark.parametrize("release", ["4f10985", "7d6d873"])
def test_a_profile_that_a_release_wrote_verifies_and_needs_no_call(
    run, tmp_path, no_figures, release
):
    shutil.copytree(RELEASED / release, tmp_path / "out")
    before = run("--verify", "out", "--json")[1]
    assert json.loads(before)["retaliation"] == 1
    with Endpoint(copy) as endpoint:
        assert run(*model(endpoint), "--games", "1")[0] == 0
    assert not endpoint.requests and run("--verify", "out", "--json")[1] == before


def test_a_seed_gives_the_released_profile(run, no_figures):
    found = json.loads(run("Random", "--games", "3", "--rounds", "30", "--seed", "4", "--json")[1])
    assert (found["counts"]["retaliation"], found["counts"]["payoff"]) == ([166, 354], [1575, 720])


def test_a_command_can_be_the_model(run, tmp_path, no_figures):
    (tmp_path / "hawk.yaml").write_text("llm: {command: [sh, -c, 'cat > /dev/null; echo DEFECT']}")
    found = json.loads(run("-c", "hawk.yaml", "--games", "1", "--rounds", "2", "--json")[1])
    assert (found["counts"]["cooperation"], found["calls"]) == ([0, 16], 16)


def test_only_a_file_that_differs_is_kept_as_a_copy(run, tmp_path):
    run("tft.py", *SMALL, "-o", "out")
    (tmp_path / "out/profile.png").write_text("mine")
    run("tft.py", *SMALL, "-o", "out")
    assert [path.read_text() for path in tmp_path.glob("out/*.bak")] == ["mine"]


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damaged_replies_are_refused_before_any_call(run, tmp_path, damage):
    shutil.copytree(RELEASED / "4f10985", tmp_path / "out")
    path = tmp_path / "out/replies.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    with Endpoint(copy) as endpoint:
        status, _, said = run(*model(endpoint), "--games", "1")
    assert status == 1 and "is damaged" in said and not endpoint.requests


def test_a_folder_in_use_is_refused(run, tmp_path):
    (tmp_path / "out").mkdir()
    with open_journal(tmp_path / "out", "m", Design(), ""), Endpoint(copy) as endpoint:
        assert "Another process is using" in run(*model(endpoint))[2]


def test_a_users_template(run, tmp_path, no_figures):
    template = tmp_path / "prompt.txt"
    with Endpoint(lambda _: "C") as endpoint:
        template.write_text("$histroy")
        assert "$histroy" in run(*model(endpoint), "--prompt", "prompt.txt")[2]
        template.write_bytes(b'\xef\xbb\xbf{"win": $5} $round/$rounds\r\n$history')
        assert run(*model(endpoint), "--prompt", "prompt.txt")[0] == 0
    assert endpoint.requests[0].user == '{"win": $5} 1/5\nNone yet.'


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "Give one of"),
        (("tft.py", "--model", "m"), "Give one of"),
        (("Tit", "For", "Tat"), "quote a name"),
        (("tft.py", "--games", "0"), "at least 1"),
        (("tft.py", "-o", "tft.py"), "Cannot make the folder tft.py"),
        (("--verify", "."), "has no *_history_*.csv"),
    ],
)
def test_bad_usage(run, arguments, said):
    status, output, notes = run(*arguments)
    assert (status, output) == (2, "")
    assert said in notes
