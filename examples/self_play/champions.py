"""Write a self-play run's champions into RUN/champions/, ready for `tournament`."""

import argparse
from pathlib import Path

from openevolve_lite.search import store


def write_champions(run: Path) -> None:
    folder = run / "champions"
    with store.opened(run) as database:
        suffix = database.fact("evaluator")["suffix"]
        crowned = [{"round": 0, "program": 1}, *database.fact("state")["champions"]]
        # A champion that kept its title is named after the round in which it first won it.
        first_rounds = {each["program"]: each["round"] for each in reversed(crowned)}
        folder.mkdir(exist_ok=True)
        for program, first in first_rounds.items():
            path = folder / f"round_{first:02}{suffix}"
            path.write_text(database.code(program), encoding="utf-8")
    print(f"{len(first_rounds)} programs in {folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    write_champions(parser.parse_args().run)
