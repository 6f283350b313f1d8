"""What a run found, in words."""

import shlex
import sys
from pathlib import Path

from openevolve_lite.cli import terminal
from openevolve_lite.llm.money import dollars
from openevolve_lite.search.history import Status
from openevolve_lite.search.running.run import Ending
from openevolve_lite.search.summary import HELD_OUT, UNSEEN, Exam, FreshScore, Replay, Summary

_TITLES = {
    UNSEEN: "Against opponents that the search never met",
    HELD_OUT: "Against the opponents that were held out",
}


def show(folder: Path, ending: Ending) -> None:
    summary = ending.summary
    terminal.say(f"Stopped: {ending.reason}.")
    show_counts(ending.status)
    title = f"On {summary.fresh_seeds} seeds that the search never saw"
    _show_exam(title, summary, "the field's best")
    for name, exam in summary.exams.items():
        rival = "the field's best there" if name == HELD_OUT else "the library's best"
        _show_exam(_TITLES.get(name, name), exam, rival)
    _show_front(folder, summary)
    terminal.say()
    if summary.replay:
        _show_replay(summary.replay)
    terminal.say(f"Winner: {ending.best_program}")
    terminal.say(f"Report: {folder / 'report.html'}")
    if summary.baselines:
        terminal.say(f"To rank it: openevolve-lite validate {shlex.quote(str(folder))}")


def show_status(status: Status) -> None:
    show_counts(status)
    for title, score in (
        ("On seeds that the search never saw", status.fresh_score),
        (_TITLES[UNSEEN], status.unseen_score),
        (_TITLES[HELD_OUT], status.held_out_score),
    ):
        if score is not None:
            terminal.say(f"{title}: {score:.4f}")
    if status.replay_agrees is False:
        terminal.say(
            "WARNING: the winner scored differently when it was replayed with no shortcut."
        )


def show_counts(status: Status) -> None:
    made = ", ".join(f"{count:,} {name}" for name, count in status.mutators.items())
    drafts = f", {status.drafts:,} drafts screened" if status.drafts else ""
    terminal.say(
        f"{status.iterations:,} iterations, {status.evaluations:,} evaluations ({made}){drafts}"
    )
    if status.best_score is not None:
        terminal.say(f"Best score in the search: {status.best_score:.4f}")
    if status.failures:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in status.failures.items())
        failed, steps = sum(status.failures.values()), sum(status.mutators.values())
        terminal.say(f"{failed:,} of {steps:,} steps failed: {kinds}. `export` gives each error.")
    if status.tokens:
        cost = "" if status.cost is None else f", {dollars(status.cost)}"
        terminal.say(f"{status.tokens:,} tokens{cost}")


def _show_exam(title: str, exam: Exam, baseline: str) -> None:
    if exam.winner:
        terminal.say(f"\n{title}:")
        rows = [
            _row("winner", exam.winner),
            *(_row(f"{baseline}, {each.name}", each) for each in exam.baselines),
            *(_row(each.name, each) for each in exam.seeds),
        ]
        terminal.say_table(["program", ">score", "standard error"], rows)


def _show_front(folder: Path, summary: Summary) -> None:
    if summary.front:
        scored = ", on the seeds that the search never saw" if summary.fresh_seeds else ""
        terminal.say(f"\nThe front of score against size{scored}:")
        rows = [
            [
                f"{each.lines:,}",
                f"{each.characters:,}",
                f"{each.score:.4f}",
                str(folder / each.file),
            ]
            for each in summary.front
        ]
        terminal.say_table([">lines", ">characters", ">score", "file"], rows)


def _show_replay(replay: Replay) -> None:
    if replay.agrees:
        terminal.say("Replayed with no shortcut, the winner gets the same score.")
        return
    terminal.say(replay.warning)
    if not sys.stdout.isatty():
        terminal.note(replay.warning)


def _row(name: str, score: FreshScore) -> list[str]:
    if score.mean is None:
        return [name, "failed", score.error or ""]
    error = score.standard_error
    return [name, f"{score.mean:.4f}", "" if error is None else f"± {error:.4f}"]
