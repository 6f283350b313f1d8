"""A contest's results as CSV, and its entries as a field for `evolve`."""

import re
from dataclasses import asdict
from pathlib import Path

import yaml

from openevolve_lite.disk import outputs
from openevolve_lite.errors import UsageError
from openevolve_lite.ipd.arena.exports import as_csv
from openevolve_lite.ipd.players.sources import Entry
from openevolve_lite.server.contest.board import present_board
from openevolve_lite.server.contest.store import ContestStore

_SUFFIXES = {"python": ".py", "prison": ".asm", "bastille": ".run"}


def standings_csv(store: ContestStore) -> bytes:
    """It is made to be handed round, so it has no error output before the code is published."""
    rows = present_board(store).rows(with_errors=store.settings().published)
    return as_csv([asdict(row) for row in rows]).encode()


def suffix_of(entry: Entry) -> str:
    return _SUFFIXES.get(entry.kind, ".txt")


def exported_files(store: ContestStore) -> dict[str, bytes]:
    """By relative path: entries/, disqualified/, standings.csv, and a config for `evolve`."""
    files, opponents, stems = {}, [], set()
    with store.snapshot():
        board, conditions = present_board(store), store.settings().conditions
        for name, entrant in board.field.items():
            entry, out = store.entry(entrant.playing), name in board.public_reasons
            opponent = name
            if entry.kind != "axelrod":
                stem = _safe_stem(name)
                while stem.casefold() in stems:
                    stem += f"-{entrant.id}"
                stems.add(stem.casefold())
                opponent = f"{'disqualified' if out else 'entries'}/{stem}{suffix_of(entry)}"
                files[opponent] = entry.content
            if not out:
                opponents.append(opponent)
        files["standings.csv"] = standings_csv(store)
    if not opponents:
        raise UsageError("No entry is playing yet, so there is no field to export.")
    game = conditions.rules.model_dump()
    if conditions.opening_rounds and conditions.rules.prob_end:
        # A config has no opening turns, so it gets an unknown length with the same mean.
        game["prob_end"] = 1 / (conditions.opening_rounds + 1 / conditions.rules.prob_end)
    config = {"game": game | {"opponents": opponents}}
    files["config.yaml"] = yaml.safe_dump(config, allow_unicode=True, sort_keys=False).encode()
    return files


def write_export(store: ContestStore, folder: Path) -> None:
    files = exported_files(store)
    outputs.claim_folder(folder)
    if any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Name a new folder.")
    for name, content in files.items():
        outputs.save(folder / name, content)


def _safe_stem(name: str) -> str:
    """A plain name stays as it is, so that `tournament` draws the same luck for its file."""
    stem = re.sub(r"[^\w .,'()+-]", "_", name).lstrip("._- ") or "entry"
    return stem.encode()[:200].decode(errors="ignore")
