"""Confined child processes for untrusted code. docs/reference/sandbox.md says what is enforced.

`host` starts and watches children, `inside` runs in them, and `system` holds what confines them.
The modules here are what the two sides share.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openevolve_lite.sandbox.channel import Channel, report_failure
    from openevolve_lite.sandbox.host.child import Child
    from openevolve_lite.sandbox.host.process import Process
    from openevolve_lite.sandbox.host.support import check
    from openevolve_lite.sandbox.host.zygote import Zygote
    from openevolve_lite.sandbox.settings import Access, SandboxSettings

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
    "Channel": "channel",
    "Child": "host.child",
    "Process": "host.process",
    "SandboxSettings": "settings",
    "Zygote": "host.zygote",
    "check": "host.support",
    "report_failure": "channel",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
