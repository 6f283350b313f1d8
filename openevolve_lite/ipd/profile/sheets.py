"""CSV that a spreadsheet opens as text, and that can be read after it has saved it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.files import read_text, write_text

Cell = str | float | None
Row = dict[str, Cell]

DECIMALS = 4
MAX_BYTES = 512 << 20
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
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(shown, row.values()) for row in rows)
    # Without the mark, Excel takes UTF-8 for the local code page.
    write_text(path, "\ufeff" + text.getvalue())


def read(path: Path, required: Iterable[str]) -> dict[int, dict[str, str]]:
    """The filled rows, by the number that a spreadsheet shows beside them."""
    text = read_text(path, MAX_BYTES)
    top = text.split("\n", _HEADER_WITHIN_LINES)[:-1] or [text]
    delimiter = max(",;\t|", key=lambda each: max(line.count(each) for line in top))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    header: list[str] = []
    rows = {}
    try:
        for number, cells in enumerate(reader, 1):
            if not header:
                names = ["_".join(cell.lower().split()) for cell in cells]
                header = names if "player" in names else []
            elif any(map(str.strip, cells)):
                padded = [*map(str.strip, cells), *[""] * (len(header) - len(cells))]
                rows[number] = dict(zip(header, padded, strict=False))
    except csv.Error as error:
        raise UsageError(f"{path} is not CSV at line {reader.line_num}: {error}.") from error
    if missing := [name for name in required if header.count(name) != 1]:
        raise UsageError(f"{path} must have one column named {missing[0]}, as it was written.")
    return rows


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
