"""A warm process from which confined children are forked."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

from openevolve_lite.errors import WorkError
from openevolve_lite.sandbox.host import cache, descriptors
from openevolve_lite.sandbox.host.child import Child
from openevolve_lite.sandbox.host.control import Control
from openevolve_lite.sandbox.host.process import Process
from openevolve_lite.sandbox.host.support import require
from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.settings import NO_FILES, Access, SandboxSettings


class Zygote:
    """Imports `module` and `libraries` once, on first use, in a process that holds no secret."""

    def __init__(self, module: str, libraries: Sequence[str] = ()) -> None:
        self._modules = " ".join([*libraries, module])
        self._control: Control | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def spawn(
        self, function: str, settings: SandboxSettings, seconds: float, access: Access = NO_FILES
    ) -> Child:
        """Call `module.function(channel)` in a child, and wait on it for `seconds` in all."""
        with self._starting(settings, access) as (control, order):
            output_kb = settings.output_kb if access.keeps_output else 0
            return Child(control, order._replace(function=function), seconds, output_kb)

    def launch(
        self, argv: Sequence[str | Path], settings: SandboxSettings, access: Access = NO_FILES
    ) -> Process:
        """Run an executable, which is granted to itself. A script needs a grant to be read."""
        program = Path(shutil.which(argv[0]) or argv[0]).absolute()
        command = tuple(map(str, (program, *argv[1:])))
        access = replace(access, read=[*access.read, program])
        with self._starting(settings, access) as (control, order):
            return Process(control, order._replace(argv=command), settings.output_kb)

    def close(self) -> None:
        """End the warm process and all its children. The next use starts another."""
        if self._control is not None:
            self._control.close()

    @contextmanager
    def _starting(
        self, settings: SandboxSettings, access: Access
    ) -> Iterator[tuple[Control, Order]]:
        require(settings, access)
        try:
            with self._lock:
                if self._control is None or not self._control.alive:
                    self.close()
                    descriptors.prepare()
                    self._control = Control(self._modules)
                control = self._control
            yield control, _order(settings, access)
        except OSError as error:
            raise WorkError(f"The sandbox could not start a process: {error}") from error


def _order(settings: SandboxSettings, access: Access) -> Order:
    return Order(
        confined=settings.enabled,
        memory_mb=settings.memory_mb,
        read=tuple(str(_absolute(path)) for path in (*access.read, *access.write)),
        write=tuple(map(str, cache.left_out([_absolute(path) for path in access.write]))),
        env=tuple(access.env.items()),
        network=access.network,
        subprocesses=access.subprocesses,
        cwd=None if access.cwd is None else str(_absolute(access.cwd)),
        browse=tuple(str(_absolute(path)) for path in access.browse),
    )


def _absolute(path: str | Path) -> Path:
    return Path(path).expanduser().resolve()
