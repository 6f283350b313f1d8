"""`convert`."""

from dataclasses import dataclass
from typing import Any

from openevolve_lite.api import inputs
from openevolve_lite.api.arguments import checked, wrong
from openevolve_lite.api.inputs import ConfigLike, Location, PlayerLike
from openevolve_lite.api.results import _frame, log
from openevolve_lite.api.scoring import _subject
from openevolve_lite.commands import convert as command
from openevolve_lite.ipd.converting import Conversion


@dataclass(frozen=True)
class ConversionResult(Conversion):
    """A strategy's `code` in another format, and the `matches` in which it made the same moves."""

    def to_frame(self) -> Any:
        """A row for each of those matches, as a pandas DataFrame."""
        return _frame(self.matches)


@checked
def convert(
    program: PlayerLike, to: str, config: ConfigLike = None, *, output: Location | None = None
) -> ConversionResult:
    """Write a Python strategy in another format, as the `convert` command does."""
    if not isinstance(to, str):
        raise wrong("convert(): to", "the name of a format", to)
    file = None if inputs.code_of(program) else str(program)
    subject = _subject(program, config)
    made = command.convert(subject, to.lower(), inputs.path_of(output), file, log.warning)
    return ConversionResult(**vars(made))
