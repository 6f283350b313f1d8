"""The one rule for when untrusted code may run: only if this machine can hold it to its `Access`.

Every child is started through `require`, on the machine where it would run. So a cluster's worker
follows the same rule as the machine that sent it the work.
"""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox.settings import NO_FILES, Access, SandboxSettings
from openevolve_lite.sandbox.system import landlock, seccomp

_WINDOWS = (
    "Candidates cannot run on Windows itself. Install WSL 2 (`wsl --install`) "
    "and run this command there."
)


def refusal(settings: SandboxSettings, access: Access = NO_FILES) -> str | None:
    """Why untrusted code with this access may not run here, or None if it may."""
    if sys.platform == "win32":
        return _WINDOWS
    if not settings.enabled or not (cause := _lacking(access)):
        return None
    return (
        f"Untrusted code cannot run on {socket.gethostname()}: {cause}. Use another machine or "
        "container. Only if you trust the code with all that you can do there, set "
        "sandbox.enabled to false."
    )


def require(settings: SandboxSettings, access: Access = NO_FILES) -> None:
    """Raise the refusal, if there is one."""
    if reason := refusal(settings, access):
        raise UsageError(reason)


def imports_late() -> bool:
    """Whether a child can import what its zygote has not. Without Landlock it can open no file."""
    return sys.platform != "linux" or landlock.version() > 0


def check(settings: SandboxSettings) -> list[str]:
    """What a command should tell its user about the sandbox as it starts."""
    if sys.platform == "win32":
        raise UsageError(_WINDOWS)
    if not settings.enabled:
        return [
            "The sandbox is off (sandbox.enabled): candidates can read and write your files, "
            "use the network and start processes."
        ]
    return ["macOS does not enforce sandbox.memory_mb."] if sys.platform == "darwin" else []


@cache
def _has_seccomp() -> bool:
    """Only trying tells: gVisor has filters, but denies it if asked. One binds just its thread."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(seccomp.works).result()


def _lacking(access: Access) -> str | None:
    system = str(sys.platform)
    if system == "darwin":
        return None
    if system != "linux":
        return f"there is no sandbox for {system}"
    if not _has_seccomp():
        return (
            "nothing would keep it from the network and from other processes, since seccomp "
            "filters cannot be installed (they need x86_64 or aarch64, and a container's consent)"
        )
    if access.needs_files and not landlock.version():
        return (
            "it needs some files, and nothing would keep it from the others, since Landlock is "
            "missing (it needs Linux 5.13, and a container's consent)"
        )
    return None
