import pytest

from openevolve_lite.errors import UsageError
from openevolve_lite.server.contest.names import list_text, read_names

A, B = "ada@example.org", "bob@example.org"


@pytest.mark.parametrize(
    "text",
    [
        "Ada King\nBob Müller",
        "\ufeff Ada  King \r\n\r\nBob Mu\u0308ller\r\n",
        "Name\rAda King\rBob Müller",
        f"Name\tEmail\nAda King\t{A}\nBob Müller\t{B}",
        f"Ada King,{A}\nBob Müller,{B}",
        f"{A};Ada King;Group one\n{B};Bob Müller;Group two",
        f"1\tAda\tKing\t{A}\n2\tBob\tMüller\t{B}",
        f"Class 7b,,\n,,\nLast name,First Name,E-Mail\nKing,Ada,{A}\n,,\nMüller,Bob,{B}",
        "sep=;\nNr.;Name;Vorname\n1;King;Ada\n2;Müller;Bob",
        'id,"STUDENT NAME",mark\n1,"Ada King",2.5\n2,"Bob Müller",3',
        f"Nimi,Sähköposti\nAda King,{A}\nBob Müller,{B}",
        f'"Ada King" <{A}>; Bob Müller <{B}>;',
        f"Ada King <{A}>\nBob Müller ({B})",
        "Ada King; Bob Müller",
        "```csv\nName,Mark\nAda\tKing,1\nBob Müller\u200e,2\nTotal,3\n```",
    ],
)
def test_a_list_gives_its_names_and_nothing_else(text):
    assert read_names(text) == ["Ada King", "Bob Müller"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("King, Ada\nMüller, Bob", ["King, Ada", "Müller, Bob"]),
        (f'Name,Email\n"King, Ada",{A}', ["King, Ada"]),
        ("Ada, Bob, Cy", ["Ada", "Bob", "Cy"]),
        ("Ada\nPlayer\n007", ["Ada", "Player", "007"]),
    ],
)
def test_commas_and_odd_names(text, names):
    assert read_names(text) == names


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{A}\n{B}".encode(), f"no name for {A}"),
        (f"Name,Email\nAda,{A}\n,{B}".encode(), f"no name for {B}"),
        (b"Name\n\n", "no names"),
        ("Müller".encode("cp1252"), "CSV UTF-8"),
        (b"Ada\n" * 300_000, "too large"),
    ],
    ids=range(5),
)
def test_a_list_that_cannot_be_used_says_why(content, message):
    with pytest.raises(UsageError, match=message):
        read_names(list_text("class.csv", content))
