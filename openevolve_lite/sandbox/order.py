"""What the host tells a fresh child. It bypasses the zygote, which must never hold a secret."""

import sys
from pathlib import Path
from typing import NamedTuple

from openevolve_lite.sandbox.settings import Access, SandboxSettings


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

    @property
    def kept(self) -> bool:
        """Whether the child can have descendants, and so runs under a keeper."""
        return sys.platform == "linux" and (self.subprocesses or not self.confined)

    @property
    def executes(self) -> bool:
        return self.subprocesses or bool(self.argv)


def write_order(
    settings: SandboxSettings, access: Access, function: str = "", argv: tuple[str, ...] = ()
) -> Order:
    return Order(
        function=function,
        argv=argv,
        confined=settings.enabled,
        memory_mb=settings.memory_mb,
        read=tuple(_absolute(path) for path in (*access.read, *argv[:1])),
        write=tuple(_absolute(path) for path in access.write),
        env=tuple(access.env.items()),
        network=access.network,
        subprocesses=access.subprocesses,
        cwd=None if access.cwd is None else _absolute(access.cwd),
    )


def _absolute(path: str | Path) -> str:
    return str(Path(path).expanduser().resolve())
