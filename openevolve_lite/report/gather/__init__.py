"""Gathers what a page shows from a run or a match database, and writes the page."""

from pathlib import Path

from openevolve_lite.disk import outputs
from openevolve_lite.report import render
from openevolve_lite.report.gather.run import gather_run

__all__ = ["run_report", "write_arena_report", "write_page", "write_run_report"]


# The seconds for each part of a run's page that needs more matches. A slow program then gets a
# coarser fingerprint, and fewer matches explained. Nobody should wait long for a page unasked.
BRIEFLY, THOROUGHLY = 2, 30


def run_report(folder: Path, refresh: int | None = None, patience: float = BRIEFLY) -> str:
    """A run's page as text. It only reads the run, which may still be going.

    With `refresh`, it is a page to serve, which asks for news every so many seconds.
    """
    return render.run_page(gather_run(folder, patience, refresh))


def write_run_report(
    folder: Path, output: Path | None = None, play: bool = True, patience: float = BRIEFLY
) -> Path:
    """By default to RUN/report.html. Without `play`, it lacks the parts that need more matches."""
    check_page_name(path := output or folder / "report.html")
    return write_page(path, run_report(folder, patience=patience if play else 0))


def write_arena_report(results: Path, output: Path | None = None) -> Path:
    """From a match database or a matches.json; by default beside it, as a .html file."""
    # The ratings need scipy.sparse, which a run's page should not wait for.
    from openevolve_lite.report.gather.arena import gather_arena
    from openevolve_lite.report.render.arena import arena_page

    page = arena_page(gather_arena(results))
    return write_page(output or results.with_suffix(".html"), page)


def check_page_name(path: Path) -> None:
    """Refuse any name but a page's, so that a slip cannot replace a database or a program."""
    outputs.claim(path, ".html", ".htm")


def write_page(path: Path, page: str) -> Path:
    """A page that we wrote is replaced. Any other file of that name is kept as a copy."""
    check_page_name(path)
    outputs.save(path, outputs.sealed(page), outputs.is_sealed)
    return path
