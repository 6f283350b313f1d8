"""What a run found, in words."""

import shlex
from pathlib import Path

from openevolve_lite.cli import terminal
from openevolve_lite.search.history import Status
from openevolve_lite.search.running.closing import Estimate
from openevolve_lite.search.running.run import Ending


def show(folder: Path, ending: Ending, report: Path) -> None:
    summary = ending.summary
    terminal.say(f"Stopped: {ending.reason}.")
    show_status(ending.status)
    if summary.winner:
        terminal.say(f"\nOn {summary.fresh_seeds} seeds that the search never saw:")
        rows = [
            _row("winner", summary.winner),
            *(_row(f"the field's best, {each.name}", each) for each in summary.baselines),
            *(_row(each.name, each) for each in summary.seeds),
        ]
        terminal.say_table(["program", ">score", "standard error"], rows)
    terminal.say(f"\nWinner: {ending.best_program}")
    terminal.say(f"Report: {report}")
    if summary.baselines:
        terminal.say(f"To rank it: openevolve-lite validate {shlex.quote(str(folder))}")


def show_status(status: Status) -> None:
    made = ", ".join(f"{count:,} {name}" for name, count in status.mutators.items())
    terminal.say(f"{status.iterations:,} iterations, {status.evaluations:,} evaluations ({made})")
    if status.best_score is not None:
        terminal.say(f"Best score in the search: {status.best_score:.4f}")
    if status.failures:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in status.failures.items())
        failed, steps = sum(status.failures.values()), sum(status.mutators.values())
        terminal.say(f"{failed:,} of {steps:,} steps failed: {kinds}. `export` gives each error.")
    if status.tokens:
        cost = "" if status.cost is None else f", ${status.cost:,.2f}"
        terminal.say(f"{status.tokens:,} tokens{cost}")


def _row(name: str, estimate: Estimate) -> list[str]:
    if estimate.mean is None:
        return [name, "failed", estimate.error or ""]
    error = estimate.standard_error
    return [name, f"{estimate.mean:.4f}", "" if error is None else f"± {error:.4f}"]
