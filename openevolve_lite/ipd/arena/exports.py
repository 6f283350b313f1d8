"""Results as CSV that a spreadsheet shows and does not run."""

import re
from collections.abc import Mapping, Sequence

_FORMULA = r'[\s"]*[=+\-@]'
# Where a cell could start in a spreadsheet that splits at semicolons or tabs. A quote there, the
# closing one too, would turn the quoting of all later rows inside out.
_INNER_START = re.compile(rf'(?<=[;\t\r\n])(?={_FORMULA}|"|\Z)')


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """A line for each row, under the first row's keys.

    Text beyond ASCII brings a byte order mark, without which Excel would not read it as UTF-8.
    """
    lines = [*map(list, rows[:1]), *(row.values() for row in rows)]
    text = "".join(",".join(map(_cell, line, range(len(line)))) + "\r\n" for line in lines)
    return text if text.isascii() else f"\ufeff{text}"


def defused(text: str) -> str:
    """With an apostrophe wherever a spreadsheet could see a formula start within the text."""
    return _INNER_START.sub("'", text)


def _cell(value: object, column: int) -> str:
    """An apostrophe goes wherever a spreadsheet could see a cell start with a formula.

    Where semicolons or tabs separate, quotes hold only the first column together. The `csv` module
    cannot be told to quote for separators other than its own.
    """
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = f"'{value}" if re.match(_FORMULA, value) else value
    text = defused(text) if column else text
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[,;"\t\r\n]', text) else text
