"""CSV that a spreadsheet opens as text, and that can be read after it has saved it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice, repeat
from pathlib import Path

from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.exports import as_csv

Cell = str | float | None
Row = dict[str, Cell]

DECIMALS = 4
MAX_BYTES = 512 << 20
# As many as a spreadsheet holds.
MAX_ROWS = 1 << 20
_MAX_COLUMNS = 200
_MAX_LINE = 200_000
# A spreadsheet's cell holds 32,767 UTF-16 units, and a character can take two.
MAX_CELL_CHARACTERS = 16_000
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_HEADER_WITHIN_LINES = 20


def fitted(text: str) -> str:
    """Text that a cell can hold: no control characters, and a long text's two ends."""
    text = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
    if len(text) <= MAX_CELL_CHARACTERS:
        return text
    half = MAX_CELL_CHARACTERS // 2 - 10
    return f"{text[:half]} [...] {text[-half:]}"


def essence(text: str) -> str:
    """What is left of a text after any spreadsheet has saved it."""
    return " ".join(text.split()).lstrip("' ").casefold()


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        # Anything but a word could be taken for a formula, a number or a date.
        return f"'{cell}" if cell and not cell[0].isalpha() else cell
    return "" if cell is None else f"{cell:.{DECIMALS}f}".rstrip("0").rstrip(".")


def write(path: Path, rows: Sequence[Row]) -> None:
    def written(cell: Cell) -> object:
        return Decimal(shown(cell)) if isinstance(cell, int | float) else shown(cell)

    outputs.save(path, as_csv([{key: written(row[key]) for key in row} for row in rows]))


def read(path: Path, required: Iterable[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each filled row, with the number that a spreadsheet shows beside it. It reads on demand."""
    rows = _filled_rows(path)
    headings = (
        ["_".join(cell.lower().split()) for cell in cells]
        for _, cells in islice(rows, _HEADER_WITHIN_LINES)
    )
    header = next((names for names in headings if "player" in names), [])
    if missing := [name for name in required if header.count(name) != 1]:
        raise UsageError(f"{path} must have one column named {missing[0]}, as it was written.")
    for number, cells in rows:
        yield number, dict(zip(header, chain(map(str.strip, cells), repeat("")), strict=False))


def _filled_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    lines = _lines(path)
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    delimiter = max(",;\t|", key=lambda each: max((line.count(each) for line in top), default=0))
    reader = csv.reader(chain(top, lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            if number > MAX_ROWS:
                raise UsageError(f"{path} has more rows than the limit of {MAX_ROWS:,}.")
            if "".join(cells).strip():
                yield number, cells[:_MAX_COLUMNS]
    except csv.Error as error:
        raise UsageError(f"{path} is not CSV at line {reader.line_num}: {error}.") from error


def _lines(path: Path) -> Iterator[str]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(_MAX_LINE):
                if len(line) == _MAX_LINE:
                    raise UsageError(f"{path} has a line too long for a profile's table.")
                yield line
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def readings(text: str) -> list[float]:
    """The numbers that a cell can mean: `1,234` is one thing in London and another in Berlin."""
    text = re.sub(r"[\s']", "", text).replace("\u2212", "-")
    scale = 100 if text.endswith("%") else 1
    forms = [text.replace(",", ".")]
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        forms.insert(0, text.replace(",", ""))
    if re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?", text):
        forms.insert(0, text.replace(".", "").replace(",", "."))
    number = re.compile(r"[-+]?(\d{1,30}\.?\d*|\.\d+)([eE][-+]?\d\d?)?%?")
    return [float(form.rstrip("%")) / scale for form in forms if number.fullmatch(form)]


def says(text: str, cell: Cell) -> bool:
    if isinstance(cell, str):
        return text == cell or essence(text) == essence(cell)
    if text == shown(cell):
        return True
    return cell is not None and any(abs(n - cell) < 0.6 / 10**DECIMALS for n in readings(text))
