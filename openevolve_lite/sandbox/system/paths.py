"""The files that a child may read without a grant."""

import site
import sys
import sysconfig
from functools import cache
from pathlib import Path

from openevolve_lite.sandbox.order import Order

# Never all of /usr or of a prefix: projects live in /usr/src/app, and around their own venv.
_LIBRARIES = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/local/lib64 /nix/store
    /etc/ld.so.cache /etc/localtime /usr/share/zoneinfo /dev/random /dev/urandom /dev/zero
"""
_PROGRAMS = """
    /bin /sbin /usr/bin /usr/sbin /usr/libexec /usr/include /usr/share /usr/local/bin
    /usr/local/include /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
_NETWORK = """
    /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/services /etc/ssl/certs
    /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust
    /usr/share/ca-certificates
"""
_MACOS = """
    /System/Library /System/Volumes/Preboot/Cryptexes /private/var/db/dyld /private/var/db/timezone
    /opt/homebrew/Cellar /usr/local/Cellar /Library/Developer/CommandLineTools
"""


@cache
def _installation() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    folders += [each for each in sys.path if Path(each).name in ("site-packages", "dist-packages")]
    folders += [f"{prefix}/lib" for prefix in (sys.base_prefix, sys.base_exec_prefix)]
    return (*folders, str(Path(__file__).parents[2]))


def readable(order: Order) -> list[str]:
    paths = [*_installation(), *_LIBRARIES.split(), *order.read]
    if order.executes:
        paths += _PROGRAMS.split()
        paths += [f"{sys.prefix}/bin", f"{sys.prefix}/pyvenv.cfg", f"{sys.base_prefix}/bin"]
    if order.network:
        paths += _NETWORK.split()
    if sys.platform == "darwin":
        paths += [*_MACOS.split(), sys.base_prefix]
    return paths


def writable(order: Order) -> list[str]:
    return ["/dev/null", *order.write]
