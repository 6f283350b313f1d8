"""Confined child processes for untrusted code. docs/reference/sandbox.md says what is enforced.

`host` starts and watches children, `inside` runs in them, and `system` holds what confines them.
The modules here are what the two sides share.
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

# Imported on demand: every fork pays for what the zygote holds, and it needs no pydantic.
_HOMES = {
    "channel": ("Channel", "report_failure"),
    "settings": ("NO_FILES", "Access", "SandboxSettings"),
    "host.cache": ("cache_folder",),
    "host.child": ("Child",),
    "host.process": ("Process",),
    "host.support": ("check", "imports_late", "refusal", "require"),
    "host.zygote": ("Zygote",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
