"""Which parts of the sandbox this operating system cannot enforce."""

import sys

from openevolve_lite.errors import UsageError
from openevolve_lite.sandbox.settings import SandboxSettings
from openevolve_lite.sandbox.system import landlock, seccomp


def check(settings: SandboxSettings, subprocesses: bool = False) -> list[str]:
    """One sentence for each gap in the sandbox.

    With `strict`, a gap is an error. One that only code with `subprocesses` has is an error only
    for such code.
    """
    if sys.platform == "win32":
        raise UsageError(
            "Candidates cannot run on Windows itself. Install WSL 2 (`wsl --install`) "
            "and run this command there."
        )
    gaps = _gaps(sys.platform) if settings.enabled else [_DISABLED]
    if settings.strict and (refused := [gap for gap in gaps if subprocesses or gap != _SIGNALS]):
        raise UsageError(" ".join([*refused, "To run all the same, set sandbox.strict to false."]))
    return gaps


_DISABLED = (
    "The sandbox is off (sandbox.enabled): candidates can read and write your files, "
    "use the network and start processes."
)
_SIGNALS = (
    "Without the Landlock of Linux 6.12, code that may start subprocesses "
    "can signal your other processes."
)


def _gaps(system: str) -> list[str]:
    if system == "linux":
        return _linux_gaps()
    if system == "darwin":
        return [
            "macOS does not enforce the memory limit.",
            "On macOS, a process that leaves its process group can outlive its evaluation.",
        ]
    return [f"On {system}, candidates can use your files, the network and new processes."]


def _linux_gaps() -> list[str]:
    gaps = []
    version = landlock.version()
    if not version:
        gaps.append(
            "Landlock is not available (it needs Linux 5.13, and a container must allow it): "
            "candidates can read and write your files, and read other processes' environments."
        )
    elif version < landlock.TRUNCATION:
        gaps.append("Before Linux 6.2, candidates can empty files that they may read.")
    if version < landlock.SIGNALS:
        gaps.append(_SIGNALS)
    if not seccomp.available():
        gaps.append(
            "Seccomp filters are not available (they need x86_64 or aarch64): candidates can "
            "open sockets, start and signal processes, and change files' modes and times."
        )
    return gaps
