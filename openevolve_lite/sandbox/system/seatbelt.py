"""Seatbelt: macOS's limits on files, sockets, signals and new processes."""

import ctypes
import json
from pathlib import Path

from openevolve_lite.sandbox.order import Order
from openevolve_lite.sandbox.system import paths


def profile(order: Order) -> str:
    rules = [
        "(version 1)",
        "(deny default)",
        # The default leaves these open, and they give out other processes' environments.
        "(deny process-info*)",
        "(allow process-info* (target self))",
        "(allow file-read-metadata)",
        '(allow file-read-data (literal "/"))',
        '(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os"))',
        '(allow sysctl-read (sysctl-name "kern.hostname") (sysctl-name "kern.version"))',
        "(allow signal (target same-sandbox))",
        f"(allow file-read* file-map-executable {_beneath(paths.readable(order))})",
        f"(allow file-read* file-write* file-map-executable {_beneath(paths.writable(order))})",
    ]
    if order.browse:
        folders = f"(require-any {_beneath(list(order.browse))})"
        rules.append(f"(allow file-read-data (require-all (vnode-type DIRECTORY) {folders}))")
    if order.executes:
        rules.append("(allow process-exec)")
    if order.subprocesses:
        rules.append("(allow process-fork ipc-posix-sem)")
    if order.network:
        rules += [
            "(allow system-socket)",
            '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))',
            "(allow network-bind network-inbound (local ip))",
        ]
    return "\n".join(rules)


def _beneath(folders: list[str]) -> str:
    quoted = (json.dumps(str(Path(each).resolve()), ensure_ascii=False) for each in folders)
    return " ".join(f"(subpath {each})" for each in quoted)


def restrict(order: Order) -> None:
    reason = ctypes.c_char_p()
    start = ctypes.CDLL(None).sandbox_init
    if start(profile(order).encode(), ctypes.c_uint64(0), ctypes.byref(reason)):
        raise OSError((reason.value or b"Seatbelt refused the profile").decode(errors="replace"))
