"""The files that a child may read without a grant, and how to leave something out of a grant."""

import os
import site
import sys
import sysconfig
from collections.abc import Collection, Iterable
from contextlib import suppress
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
_MACOS_FRAMEWORK = ("Python", "Python3", "Resources", "Frameworks")
# Users export their keys in the scripts that activate an environment, and in conda's own list.
_ACTIVATION = ("bin/*[aA]ctivate*", "bin/.*", "etc/conda", "conda-meta/state")


def readable(order: Order) -> list[str]:
    return [*always_readable(order.executes, order.network), *order.read]


def writable(order: Order) -> list[str]:
    return ["/dev/null", *order.write]


@cache
def always_readable(executes: bool, network: bool) -> list[str]:
    """Python's and the system's own files, as far as such a child needs them."""
    paths = [sysconfig.get_path("stdlib"), *site.getsitepackages(), str(Path(__file__).parents[2])]
    paths += [each for each in sys.path if Path(each).name in ("site-packages", "dist-packages")]
    paths += [f"{sys.base_prefix}/lib", f"{sys.base_exec_prefix}/lib", *_LIBRARIES.split()]
    if executes:
        paths += _PROGRAMS.split()
        paths += [f"{sys.prefix}/bin", f"{sys.prefix}/pyvenv.cfg", f"{sys.base_prefix}/bin"]
    if network:
        paths += _NETWORK.split()
    if sys.platform == "darwin":
        paths += [*_MACOS.split(), *(f"{sys.base_prefix}/{each}" for each in _MACOS_FRAMEWORK)]
    prefixes = {Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()}
    scripts = {each for prefix in prefixes for name in _ACTIVATION for each in prefix.glob(name)}
    return sorted(map(str, without({Path(each).resolve() for each in paths}, scripts)))


def without(roots: Iterable[Path], closed: Collection[Path]) -> list[Path]:
    """Paths that cover the roots, but none of `closed`. All are taken to be resolved.

    A grant has no exceptions, so a folder with something closed in it is granted entry by entry.
    """
    split = {parent for each in closed for parent in each.parents}
    waiting, covering = list(roots), []
    while waiting:
        path = waiting.pop()
        if path not in closed:
            if path in split:
                waiting += entries(path)
            else:
                covering.append(path)
    return covering


def entries(folder: Path) -> list[Path]:
    """Without links: a grant for one would open whatever it leads to."""
    with suppress(OSError), os.scandir(folder) as found:
        return sorted(folder / each.name for each in found if not each.is_symlink())
    return []
