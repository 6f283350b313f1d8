"""Confined child processes for untrusted code. docs/reference/sandbox.md says what is enforced.

`host` starts and watches children, `inside` runs in them, and `system` holds what confines them.
The modules here are what the two sides share.

A warm process, the zygote, imports what candidates need and never holds a key, a seed or an
opponent. It forks for each candidate. The fork closes all descriptors but its own and confines
itself, and only then receives the code. Nothing that it sends is unpickled.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openevolve_lite.sandbox.channel import Channel, report_failure
    from openevolve_lite.sandbox.host.cache import cache_folder
    from openevolve_lite.sandbox.host.child import Child
    from openevolve_lite.sandbox.host.process import Process
    from openevolve_lite.sandbox.host.support import check, imports_late, refusal, require
    from openevolve_lite.sandbox.host.zygote import Zygote
    from openevolve_lite.sandbox.settings import NO_FILES, Access, SandboxSettings

__all__ = [
    "NO_FILES",
    "Access",
    "Channel",
    "Child",
    "Process",
    "SandboxSettings",
    "Zygote",
    "cache_folder",
    "check",
    "imports_late",
    "refusal",
    "report_failure",
    "require",
]

# Imported on demand, lightest first: every fork pays for what the zygote holds.
_HOMES = ("channel", "settings", "host.cache", "host.support", "host.zygote")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module in (import_module(f"{__name__}.{home}") for home in _HOMES if name in __all__):
            if hasattr(module, name):
                return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
