"""A warm process from which confined children are forked."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from openevolve_lite.errors import WorkError
from openevolve_lite.sandbox.host.child import Child
from openevolve_lite.sandbox.host.control import Control
from openevolve_lite.sandbox.host.process import Process
from openevolve_lite.sandbox.host.support import check
from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.settings import Access, SandboxSettings

_NO_ACCESS = Access()
_OPEN_FILES = 8192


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
        self, function: str, settings: SandboxSettings, seconds: float, access: Access = _NO_ACCESS
    ) -> Child:
        """Call `module.function(channel)` in a child, and wait on it for `seconds` in all."""
        order = _order(settings, access, function=function)
        with self._starting(settings, access) as control:
            return Child(control, order, seconds, settings.output_kb)

    def launch(
        self, argv: Sequence[str | Path], settings: SandboxSettings, access: Access = _NO_ACCESS
    ) -> Process:
        """Run an executable, which is granted to itself. A script needs a grant to be read."""
        program = Path(shutil.which(argv[0]) or argv[0]).absolute()
        order = _order(settings, access, argv=tuple(map(str, (program, *argv[1:]))))
        with self._starting(settings, access) as control:
            return Process(control, order, settings.output_kb)

    def close(self) -> None:
        """End the warm process and all its children. The next use starts another."""
        if self._control is not None:
            self._control.close()

    @contextmanager
    def _starting(self, settings: SandboxSettings, access: Access) -> Iterator[Control]:
        check(settings, access.subprocesses)
        try:
            with self._lock:
                if self._control is None or not self._control.alive:
                    self.close()
                    _allow_many_children()
                    self._control = Control(self._modules)
                control = self._control
            yield control
        except OSError as error:
            raise WorkError(f"The sandbox could not start a process: {error}") from error


def _allow_many_children() -> None:
    """Each child costs the host three descriptors, and macOS starts with 256."""
    import resource  # Not on Windows, where the package must still import.

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _order(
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
        browse=tuple(_absolute(path) for path in access.browse),
        verbose=access.verbose,
    )


def _absolute(path: str | Path) -> str:
    return str(Path(path).expanduser().resolve())
