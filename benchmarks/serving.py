"""A hosted contest under load, and what a pair costs. Run `python benchmarks/serving.py`.

It takes about a minute. It starts `serve` on loopback, uploads 100 entries and lets all pairs play.
Then it times the standings page, with nothing to play and while new versions keep every core busy.
The targets: a 95th percentile of at most three times the idle one, one row of pairs for a new
version, and nothing lost. It exits with 1 if one is missed.

Last, it measures a pair of each format, and says how large a contest two cores keep current.
`--field DIR` adds a folder of entries in the format of carykh's contest.
"""

import argparse
import asyncio
import itertools
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import psutil

from openevolve_lite.commands.arena.setting import RuleChoices
from openevolve_lite.ipd.arena.conditions import PRESETS
from openevolve_lite.ipd.arena.entrants import gather
from openevolve_lite.ipd.players.sources import Entry, read_entry
from openevolve_lite.sandbox import SandboxSettings
from openevolve_lite.server.contest import organiser
from openevolve_lite.server.contest.play import play_pair
from openevolve_lite.server.contest.records import new_token
from openevolve_lite.server.contest.starters import STARTERS
from openevolve_lite.server.contest.store import ContestStore
from openevolve_lite.server.contest.uploads import read_upload

CORES = 2
TARGET_RATIO = 3
# How many readers there are, and the mean seconds that each rests. A browser rests for 3.
AUDIENCES = {"1 reader": (1, 0.02), "50 readers": (50, 1.0), "50 without rest": (50, 0.0)}
LIBRARY = ("Tit For Tat", "Random", "Grudger", "Omega TFT", "Evolved ANN", "Second by Borufsen")
# The first entries are quick ones, so that the table fills in a minute. New versions are Python.
FIRST = "RDRAND R0\nCMPI R0, #{}\nJLT d\nPLAY COOPERATE\nd: PLAY DEFECT"
LATER = "def strategy(mine, theirs):\n    return len(mine) % {} > 0 and False not in theirs[-1:]"


def cpu_seconds(root: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:4]) for each in (root, *root.children(recursive=True)))


class Contest:
    def __init__(self, store: ContestStore, entrants: int, http: httpx2.Client) -> None:
        self.store, self.http = store, http
        names, secret = [f"Entrant {n}" for n in range(entrants)], new_token()
        with store.writing():
            organiser.invite(store, names, secret)
        self.tokens = store.tokens(secret)
        self.accepted = dict.fromkeys(self.tokens, 0)
        self._turns = enumerate(itertools.cycle(self.tokens), 2)

    def upload(self, name: str, filename: str, code: str) -> None:
        bearer = {"Authorization": f"Bearer {self.tokens[name]}"}
        answer = self.http.post("/api/entries", headers=bearer, files={"file": (filename, code)})
        assert answer.status_code == 202, answer.text
        self.accepted[name] += 1

    def upload_next_version(self) -> None:
        number, name = next(self._turns)
        self.upload(name, "later.py", LATER.format(number))

    def standings(self) -> dict[str, Any]:
        return dict(self.http.get("/api/standings").json())

    def settle(self) -> None:
        while self.standings()["pending"]:
            time.sleep(0.5)

    def lost(self) -> int:
        """Accepted uploads that did not pass, entrants without a rank, and pairs not played."""
        passed = sum(
            upload.state == "passed"
            for entrant in self.store.entrants()
            for upload in self.store.uploads_of(entrant)
        )
        ranked = sum(bool(row["rank"]) for row in self.standings()["standings"])
        expected = sum(self.accepted.values()) + len(self.tokens) + math.comb(len(self.tokens), 2)
        return expected - passed - ranked - len(self.store.pairs())


@contextmanager
def hosted(entrants: int) -> Iterator[tuple[Contest, psutil.Process]]:
    with tempfile.TemporaryDirectory() as folder:
        store = ContestStore(Path(folder, "contest"), "create")
        organiser.configure(store, choices=RuleChoices("axelrod", games=1), seed=1)
        command = [sys.executable, "-m", "openevolve_lite", "serve", "contest", "--port", "0"]
        with subprocess.Popen(
            [*command, "--workers", str(CORES)], stdout=subprocess.PIPE, text=True, cwd=folder
        ) as server:
            assert server.stdout
            try:
                address = server.stdout.readline().split()[-1]
                with httpx2.Client(base_url=address, timeout=60, trust_env=False) as http:
                    yield Contest(store, entrants, http), psutil.Process(server.pid)
            finally:
                server.terminate()


async def read_page(port: int, rest: float, until: float) -> list[float]:
    """One reader, who asks for the whole page every time. Gives each answer's seconds."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    seconds = []
    await asyncio.sleep(random.uniform(0, rest))
    while (began := time.perf_counter()) < until:
        writer.write(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        head = await reader.readuntil(b"\r\n\r\n")
        page = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        seconds.append(time.perf_counter() - began)
        assert head.startswith(b"HTTP/1.1 200") and b"</html>" in page[-9:]
        await asyncio.sleep(random.uniform(rest / 2, 1.5 * rest))
    writer.close()
    return seconds


async def audience(port: int, readers: int, rest: float, seconds: float) -> list[float]:
    until = time.perf_counter() + seconds
    each = await asyncio.gather(*(read_page(port, rest, until) for _ in range(readers)))
    return list(itertools.chain(*each))


def fill(contest: Contest, server: psutil.Process) -> float:
    """Plays the whole table. Gives the CPU seconds of a pair, of which most is the hosting."""
    began, cpu, entrants = time.monotonic(), cpu_seconds(server), len(contest.tokens)
    for number, name in enumerate(contest.tokens):
        contest.upload(name, "first.asm", FIRST.format(number * 255 // entrants - 128))
    contest.settle()
    pairs, cpu = len(contest.store.pairs()), cpu_seconds(server) - cpu
    print(
        f"{entrants} uploads and {pairs:,} pairs of one game in assembly: "
        f"{time.monotonic() - began:.0f} s, {1000 * cpu / pairs:.1f} ms of CPU a pair"
    )
    return cpu / pairs


def pairs_of_a_new_version(contest: Contest) -> int:
    """A pair that is played again is stored with another duration."""
    before, began = contest.store.pairs(), time.monotonic()
    contest.upload_next_version()
    contest.settle()
    seconds = time.monotonic() - began
    again = sum(played != before[pair] for pair, played in contest.store.pairs().items())
    print(f"One new version played {again} pairs, in {seconds:.1f} s")
    return again


def slowdown(contest: Contest, seconds: float) -> float:
    """The largest ratio of a 95th percentile under play to that with nothing to play."""
    port = contest.http.base_url.port or 0

    def percentiles() -> list[float]:
        times = (asyncio.run(audience(port, *each, seconds)) for each in AUDIENCES.values())
        return [1000 * statistics.quantiles(each, n=20)[-1] for each in times]

    idle = percentiles()
    for _ in range(len(contest.tokens) // 2):
        contest.upload_next_version()
    playing = percentiles()
    assert contest.standings()["pending"], "Play ended too soon. Give more --entrants."
    print(f"\n{'95th percentile':18}{'idle':>10}{'playing':>11}{'ratio':>7}")
    for name, calm, busy in zip(AUDIENCES, idle, playing, strict=True):
        print(f"{name:18}{calm:7.2f} ms{busy:8.2f} ms{busy / calm:7.2f}")
    return max(busy / calm for calm, busy in zip(idle, playing, strict=True))


def pair_cost(entries: list[Entry], preset: str, seconds: float) -> float:
    """The mean CPU seconds of a pair, with the sandbox's. No pair plays twice."""
    # Bastille's games are long and have a process each, so a twentieth of them stands for all.
    share = 20 if preset == "bastille" else 1
    conditions = PRESETS[preset].changed({"games": PRESETS[preset].games // share})
    first, *pairs = itertools.combinations(entries, 2)
    random.Random(1).shuffle(pairs)
    play_pair(*first, PRESETS["prison"], 0, SandboxSettings())  # Warms up.
    me = psutil.Process()
    began, count, stop = cpu_seconds(me), 0, time.monotonic() + seconds
    while pairs and time.monotonic() < stop:
        play_pair(*pairs.pop(), conditions, count := count + 1, SandboxSettings())
    return share * (cpu_seconds(me) - began) / count


def costs(hosting: float, field: Path | None) -> None:
    """`hosting` is added to each pair's CPU seconds, for the queue, the store and the board."""

    def copies(filename: str) -> list[Entry]:
        """Each has a comment of its own, so that no result can be reused."""
        text = STARTERS[filename].code + (";" if filename.endswith(".asm") else "#")
        return [read_upload(str(n), filename, f"{text} {n}\n".encode()) for n in range(50)]

    cases = [(name, copies(name), "axelrod") for name in STARTERS]
    cases += [("The library", [*map(read_entry, LIBRARY)], "axelrod")]
    cases += [("function.py", copies("function.py"), "autoevolve")]
    cases += [("program.sh", copies("program.sh"), "bastille")]
    if field:
        cases += [(field.name, [*gather([str(field)]).by_name().values()], "contest")]
    print(f"\nOn {CORES} cores: the wait for one row of 200, and the most entrants who can each")
    print(
        f"upload once an hour\n{'Entries':14}{'Preset':12}{'CPU a pair':>11}{'A row':>9}{'Most':>7}"
    )
    for name, entries, preset in cases:
        cost = hosting + pair_cost(entries, preset, 10 if preset == "contest" else 1)
        most = math.sqrt(CORES * 3600 / cost)
        print(f"{name:14}{preset:12}{cost:9.4f} s{199 * cost / CORES:7.1f} s{most:7.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=4, help="The length of a reading.")
    parser.add_argument("--field", type=Path)
    arguments = parser.parse_args()
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with hosted(arguments.entrants) as (contest, server):
        hosting = fill(contest, server)
        row = pairs_of_a_new_version(contest)
        lost = contest.lost()
        print(f"Uploads accepted: {sum(contest.accepted.values())}. Lost: {lost}")
        ratio = slowdown(contest, arguments.seconds)
    costs(hosting, arguments.field)
    print(f"Load average at the end: {os.getloadavg()[0]:.1f}")
    if ratio > TARGET_RATIO or row != arguments.entrants - 1 or lost:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
