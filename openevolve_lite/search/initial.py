"""The programs that a run starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from openevolve_lite.disk.files import read_text
from openevolve_lite.errors import UsageError
from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.settings import SearchConfig


@dataclass(frozen=True)
class InitialProgram:
    name: str
    code: str
    # None deals the programs out to the islands in turn.
    island: int | None = None

    @classmethod
    def checked(cls, name: str, code: str, origin: object) -> Self:
        """Raises UsageError, which names `origin`, if its markers do not come in pairs."""
        try:
            Source.parse(code)
        except UsageError as error:
            raise UsageError(f"{origin}: {error}") from error
        return cls(name, code)


def read(config: SearchConfig) -> list[InitialProgram]:
    paths = [Path(each) for each in config.initial_programs]
    if len({path.suffix.lower() for path in paths}) > 1:
        raise UsageError("The initial programs must all have the same file ending.")
    return [InitialProgram.checked(path.stem, read_text(path), path) for path in paths]
