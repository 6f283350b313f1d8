"""Entrants' names, typed one by one or taken from a list as people paste or save it."""

import csv
import io
import re
import unicodedata

from openevolve_lite.errors import UsageError

MAX_NAME = 60
MAX_LIST_BYTES = 1 << 20
_ADDRESS = re.compile(r"[<(]?(?:mailto:)?[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+[>)]?")
# What spreadsheets and chats put around a table.
_FRAME = re.compile(r"\A\ufeff?(sep=.\s)?|^```.*|^total[,;\t].*", re.IGNORECASE | re.MULTILINE)
# The headings of a class list, without accents, spaces or punctuation.
_HEADINGS = {
    "first": r"(student)?(first|given|fore)(names?)?|vorname|prenom|nombre|voornaam",
    "last": r"(student)?(last|family|sur)(name)?|nachname|nom(defamille)?|apellidos?|achternaam",
    "whole": r"(full|display|(student|pupil|entrant|participant|player|team)s?)?(names?)?|naam",
    "address": r"e?mail(add?ress?e?)?|courriel|correo",
}


def checked_name(typed: str) -> str:
    name = _tidy(typed)
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise UsageError(f"A name is 1 to {MAX_NAME} visible characters, unlike {typed[:80]!r}.")
    if _ADDRESS.search(name):
        raise UsageError(f"Names are public, and {name!r} has an e-mail address. Give a name.")
    return name


def folded(name: str) -> str:
    """Names that differ only in letter case or in the form of a letter are one name."""
    storable = _tidy(name).encode(errors="replace").decode()
    return unicodedata.normalize("NFKC", storable).casefold()


def _tidy(typed: str) -> str:
    """Without the marks of no width that come along when text is copied."""
    words = re.sub("[\u00ad\u200b-\u200f\ufeff]", "", typed).split()
    return unicodedata.normalize("NFC", " ".join(words))


def list_text(filename: str, content: bytes) -> str:
    if len(content) > MAX_LIST_BYTES:
        raise UsageError(f"{filename} is over 1 MB, which is too large for a list of names.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{filename} is not UTF-8 text. Save it as “CSV UTF-8”.") from None


def read_names(text: str) -> list[str]:
    """From lines of names, a spreadsheet's rows or an e-mail's recipients. All else is left out."""
    rows = _rows(text)
    columns, rows = _name_columns(rows) or _guessed_columns(rows)
    names = []
    for row in rows:
        name = " ".join(_without_address(row[at]) for at in columns if at < len(row)).strip()
        if name:
            names.append(checked_name(name))
        elif address := _ADDRESS.search(" ".join(row)):
            raise UsageError(f"The list has no name for {address[0]}. Addresses are not shown.")
    if not names:
        raise UsageError("The list has no names. Give one on each line.")
    return names


def _rows(text: str) -> list[list[str]]:
    """The cells of each row that has any. A list on one line becomes a row for each person."""
    text = _FRAME.sub("", text).strip("\r\n")
    lines = text.splitlines()
    is_line = len(lines) == 1
    if is_line and len(people := re.split(r"(?<=>)\s*[,;]", text)) > 1:
        return [[person] for person in people]
    separator = max("\t;,", key=lambda each: sum(each in line for line in lines))
    try:
        table = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
        rows = [[cell.strip() for cell in row] for row in table if "".join(row).strip()]
    except csv.Error as error:
        raise UsageError(f"Cannot read the list: {error}.") from error
    has_data = any(_ADDRESS.fullmatch(cell) or cell.isdecimal() for row in rows for cell in row)
    has_header = any(row[1:] and any(map(_heading, row)) for row in rows[:10])
    if has_data or has_header or separator == "\t":
        return rows
    if is_line and rows and (separator == ";" or len(rows[0]) > 2):
        return [[cell] for cell in rows[0]]
    # In a plain list, a comma is part of a name such as "Müller, Bob".
    return [[", ".join(filter(None, row))] for row in rows] if separator == "," else rows


def _heading(cell: str) -> str | None:
    word = re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", cell.casefold()))
    kinds = (kind for kind, words in _HEADINGS.items() if word and re.fullmatch(words, word))
    return next(kinds, None)


def _name_columns(rows: list[list[str]]) -> tuple[list[int], list[list[str]]] | None:
    """The columns that a header calls names, and the rows below it. Above it may be a title."""
    for at, row in enumerate(rows[:10]):
        if at and not row[1:] and "name" not in row[0].lower():
            continue  # Further down a plain list, "Player" is someone's name.
        kinds = [_heading(cell) for cell in row]
        # Beside a first name, a plain "Name" is the last one.
        for wanted in (("first", "last"), ("first", "whole"), ("whole",), ("first",), ("last",)):
            if set(wanted) <= set(kinds):
                return [kinds.index(kind) for kind in wanted], rows[at + 1 :]
    return None


def _guessed_columns(rows: list[list[str]]) -> tuple[list[int], list[list[str]]]:
    """The first column of words. If those are single words, the next is taken as last names."""
    addressed = [any(map(_ADDRESS.fullmatch, row)) for row in rows]
    if addressed[1:] and all(addressed[1:]) and not addressed[0] and all(rows[0][:2]):
        rows = rows[len(rows[0]) > 1 :]  # A header in words that we do not know.

    def mostly(at: int, pattern: str) -> bool:
        cells = [_without_address(row[at]) for row in rows if at < len(row)]
        return 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > len(rows)

    first = next((at for at in range(20) if mostly(at, r"(?s).*[^\W\d].*")), 0)
    has_last = mostly(first, r"\S+") and mostly(first + 1, r"\D{2,}")
    return [first, first + 1][: 1 + has_last], rows


def _without_address(cell: str) -> str:
    rest = _ADDRESS.sub("", cell)
    return cell if rest == cell else rest.strip(" \"',;:-")
