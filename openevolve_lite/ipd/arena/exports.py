"""Results as CSV that a spreadsheet shows and does not run."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from openevolve_lite.errors import UsageError

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """A line for each row, under the first row's keys."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(list(row) for row in rows[:1])
    writer.writerows([_as_text(cell) for cell in row.values()] for row in rows)
    return text.getvalue()


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(as_csv(rows), encoding="utf-8", newline="")
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
