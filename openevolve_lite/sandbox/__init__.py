"""Confined child processes for untrusted code. docs/reference/sandbox.md says what is enforced.

In the host: zygote (the way in), control, child, process, budget, failures, settings, support.
In the zygote and its forks: server, inmate, keeper, broker, and confinement with what it applies.
Between them: channel and order.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openevolve_lite.sandbox.channel import Channel, report_failure
    from openevolve_lite.sandbox.child import Child
    from openevolve_lite.sandbox.process import Process
    from openevolve_lite.sandbox.settings import Access, SandboxSettings
    from openevolve_lite.sandbox.support import check
    from openevolve_lite.sandbox.zygote import Zygote

__all__ = [
    "Access",
    "Channel",
    "Child",
    "Process",
    "SandboxSettings",
    "Zygote",
    "check",
    "report_failure",
]

# Imported on demand: every fork pays for what the zygote holds, and it needs no pydantic.
_HOMES = {
    "Access": "settings",
    "SandboxSettings": "settings",
    "check": "support",
    "report_failure": "channel",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, name.lower())}"), name)
