"""Runs the `Expect` lines in players' files."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from openevolve_lite.commands.arena import setting
from openevolve_lite.errors import CandidateError
from openevolve_lite.ipd.arena import expectations
from openevolve_lite.ipd.arena.entrants import gather
from openevolve_lite.ipd.players.sources import Entry, as_player
from openevolve_lite.sandbox import SandboxSettings


class CheckedLine(NamedTuple):
    # "none" is for a file that plays, and has no such line.
    verdict: Literal["ok", "FAIL", "none"]
    detail: str


def check_files(
    paths: Sequence[str], config: Path | None = None, notify: setting.Notify = setting.ignore
) -> Iterator[CheckedLine]:
    """Gives each verdict as soon as it is known."""
    entrants = gather(paths, files_only=True)
    _, sandbox = setting.read_sections(config, notify)
    setting.note_gaps(entrants.entries.values(), sandbox, notify)
    for reason in entrants.unreadable.values():
        yield CheckedLine("FAIL", reason)
    for path, entry in entrants.entries.items():
        yield from _check(path, entry, sandbox)


def _check(path: str, entry: Entry, sandbox: SandboxSettings) -> Iterator[CheckedLine]:
    try:
        player = as_player(entry, sandbox, expectations.SECONDS)
        tests = expectations.read_expectations(entry.content.decode(errors="replace"))
        if not tests:
            expectations.require_first_move(player)
            yield CheckedLine("none", f"{path} has no Expect lines")
    except CandidateError as error:
        yield CheckedLine("FAIL", f"{path}: {error}")
        return
    for test in tests:
        if difference := expectations.first_difference(player, test):
            yield CheckedLine("FAIL", f"{path}:{test.line}: {difference}")
        else:
            yield CheckedLine("ok", f"{path}:{test.line}")
