"""What the host tells a fresh child. It bypasses the zygote, which must never hold a secret."""

import sys
from typing import NamedTuple


class Order(NamedTuple):
    """Either `function` or `argv` says what to run. Paths are absolute."""

    function: str = ""
    argv: tuple[str, ...] = ()
    confined: bool = True
    memory_mb: int = 0
    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    network: bool = False
    subprocesses: bool = False
    cwd: str | None = None
    browse: tuple[str, ...] = ()

    @property
    def kept(self) -> bool:
        """Whether the child can have descendants, and so runs under a keeper."""
        return sys.platform == "linux" and (self.subprocesses or not self.confined)

    @property
    def executes(self) -> bool:
        return self.subprocesses or bool(self.argv)
