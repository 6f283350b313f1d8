"""Gathers what a page shows from a run or a match database, and writes the page."""

from pathlib import Path

from openevolve_lite.errors import UsageError, WorkError
from openevolve_lite.files import write_text
from openevolve_lite.report import render
from openevolve_lite.report.gather.run import gather_run

__all__ = ["write_arena_report", "write_run_report"]


def write_run_report(folder: Path, output: Path | None = None) -> Path:
    """By default to report.html in the run's folder. The run may still be going."""
    return _write(output or folder / "report.html", render.run_page(gather_run(folder)))


def write_arena_report(results: Path, output: Path | None = None) -> Path:
    """From a match database or a matches.json; by default beside it, as a .html file."""
    # The ratings need scipy.sparse, which a run's page should not wait for.
    from openevolve_lite.report.gather.arena import gather_arena

    page = render.arena_page(gather_arena(results))
    return _write(output or results.with_suffix(".html"), page)


def _write(path: Path, page: str) -> Path:
    # A slip in the arguments must not replace a database or a program.
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise UsageError(f"Cannot write the page to {path}. Name a file that ends in .html.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, page)
    except OSError as error:
        raise WorkError(f"Cannot write {path}: {error.strerror}.") from error
    return path
