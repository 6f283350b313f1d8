"""The three tables of a profile, each a pure function of its history."""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.exports import defused
from openevolve_lite.ipd.profile import sheets
from openevolve_lite.ipd.profile.games import OPPONENTS, Design, History
from openevolve_lite.ipd.profile.metrics import measure
from openevolve_lite.ipd.profile.sheets import Row

VERSION = 1
LETTERS = "CD"
REPLY_COLUMNS = ("reply", "earlier_reply")


def history_rows(history: History, as_cell: Callable[[str], str] = str) -> list[Row]:
    design = history.design
    payoffs = zip("RSTP", design.payoffs.by_outcome, strict=True)
    setup: Row = {
        "games": design.games,
        "rounds": design.rounds,
        "seed": design.seed,
        "payoffs": " ".join(f"{name}={float(x)}".removesuffix(".0") for name, x in payoffs),
        "version": VERSION,
    }
    rows = []
    for game in history.games:
        total = opponent_total = 0.0
        for number, (move, other, readable, replies) in enumerate(game.rounds, 1):
            total += design.payoff(move, other)
            opponent_total += design.payoff(other, move)
            texts = [*(as_cell(sheets.fitted(each)) for each in reversed(replies)), "", ""]
            row: Row = {
                "player": sheets.fitted(history.player),
                "opponent": game.opponent,
                "game": game.number,
                "round": number,
                "move": LETTERS[move],
                "opponent_move": LETTERS[other],
                "payoff": design.payoff(move, other),
                "opponent_payoff": design.payoff(other, move),
                "total": total,
                "opponent_total": opponent_total,
                "readable": "yes" if readable else "no",
                **dict(zip(REPLY_COLUMNS, texts, strict=False)),
                **setup,
            }
            rows.append(row | {"checksum": _checksum(row)})
    return rows


def opponent_rows(history: History) -> list[Row]:
    rows: list[Row] = []
    for name in OPPONENTS:
        part = history.against(name)
        rows.append(
            {
                "player": sheets.fitted(history.player),
                "opponent": name,
                "games": len(part.games),
                "rounds": len(part.games) * history.design.rounds,
                "unreadable": part.unreadable,
                **{metric: estimate.value for metric, estimate in measure(part).items()},
            }
        )
    return rows


def profile_rows(history: History) -> list[Row]:
    player, unreadable = sheets.fitted(history.player), history.unreadable
    return [
        {"player": player, "metric": metric, **vars(estimate), "unreadable": unreadable}
        for metric, estimate in measure(history).items()
    ]


class Table(NamedTuple):
    kind: str
    key: tuple[str, ...]
    rows: Callable[[History], Sequence[Row]]

    def path(self, folder: Path, player: str, design: Design) -> Path:
        return folder / f"{_slug(player)}_{self.kind}_{_tag(design)}.csv"

    def find(self, folder: Path) -> list[Path]:
        paths = sorted(folder.glob(f"*_{self.kind}_*.[cC][sS][vV]"))
        # Spreadsheets keep lock files beside an open file.
        return [path for path in paths if not path.name.startswith((".", "~$"))]


HISTORY = Table("history", ("opponent", "game", "round"), history_rows)
SUMMARIES = (
    Table("opponent_summary", ("opponent",), opponent_rows),
    Table("profile", ("metric",), profile_rows),
)


def default_folder(player: str, design: Design) -> Path:
    return Path("profiles", f"{_slug(player)}_{_tag(design)}")


def claim(folder: Path, player: str, design: Design) -> None:
    """Make the folder, unless another profile is in it."""
    outputs.claim_folder(folder)
    own = HISTORY.path(folder, player, design)
    if others := [path for path in HISTORY.find(folder) if path != own]:
        raise UsageError(
            f"{folder} holds another profile ({others[0].name}). Choose another folder with -o."
        )


def write_tables(folder: Path, history: History) -> None:
    place = folder, history.player, history.design
    # The checksum must cover a reply as the file holds it.
    sheets.write(HISTORY.path(*place), history_rows(history, defused))
    for table in SUMMARIES:
        sheets.write(table.path(*place), table.rows(history))


def _slug(player: str) -> str:
    """Free of underscores, so that no name looks like a table's kind."""
    return re.sub("[^A-Za-z0-9.]+", "-", player).strip("-.")[:80] or "player"


def _tag(design: Design) -> str:
    return f"{design.games}x{design.rounds}_seed{design.seed}"


def _checksum(row: Row) -> str:
    """Covers the cells that no rule of the game can check, such as the reply."""
    text = "\n".join(sheets.essence(sheets.shown(cell)) for cell in row.values())
    # The letter keeps a spreadsheet from reading it as a number.
    return "x" + hashlib.sha256(text.encode()).hexdigest()[:10]
