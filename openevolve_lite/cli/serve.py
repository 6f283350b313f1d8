"""`serve`, and the commands of a contest's organiser."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
