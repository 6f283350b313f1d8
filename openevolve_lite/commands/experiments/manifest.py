"""experiment.json: the runs that an experiment's folder is to hold, and those that are done."""

import json
from pathlib import Path, PurePosixPath
from typing import Self

from pydantic import BaseModel

from openevolve_lite.disk import outputs
from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError, WorkError

FILE = "experiment.json"
FORMAT = 1


class Manifest(BaseModel):
    format: int = FORMAT
    folds: int | None = None
    # By GROUP/RUN, in the order of the configs: the iterations with which it ended, once it has.
    # A run with a limit on time would otherwise get that time again at every resume.
    runs: dict[str, int | None] = {}

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (path := folder / FILE).exists():
            return None
        try:
            stored = json.loads(read_text(path))
            if stored["format"] > FORMAT:
                raise UsageError(f"{path} is from a later release. Upgrade openevolve-lite.")
            return cls.model_validate(stored)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise WorkError(
                f"{path} is damaged. Delete it: the runs beside it are whole."
            ) from None

    def write(self, folder: Path) -> None:
        # `read` has taken in all that the file held.
        outputs.save(folder / FILE, self.model_dump_json(indent=2) + "\n", lambda earlier: True)

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(PurePosixPath(run).parent.name for run in self.runs))
