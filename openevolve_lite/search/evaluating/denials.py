"""Names the setting that would allow what the sandbox refused.

The kernel gives no notice of a refusal, so this reads the errors that the evaluator let out.
"""

import os
import re
import shutil
import sys
from pathlib import Path

from openevolve_lite.sandbox import cache_folder
from openevolve_lite.sandbox.system import landlock
from openevolve_lite.search.evaluating.grants import Grants
from openevolve_lite.search.settings import SearchConfig

_QUOTED = r"""\\?['"]([^'"\\\n\0]{1,300})"""
# Linux refuses a file with EACCES. macOS uses EPERM, as both do for a socket, which has no name.
_FILE = re.compile(rf"(?:Permission denied|Operation not permitted(?=: \\?['\"]))(?:: {_QUOTED})?")
# As a shell or a tool reports a file that macOS refused.
_TOOL_FILE = re.compile(r"(/[^\s:'\"\0]{1,300})'?: Operation not permitted")
# As Python, a shell and `env` report a command that they cannot start.
_COMMAND = re.compile(
    r"(?:No such file or directory|Permission denied|Operation not permitted): \\?['\"]"
    r"([\w.+-]{1,100})\\?['\"]|\b([\w.+-]{1,100})\W?: (?:command not found|not found|No such file)"
)
_NETWORK = re.compile(
    r"\[Errno 1\] Operation not permitted(?!: \\?['\"])|failure in name resolution"
    r"|Name or service not known|nodename nor servname"
)
_VARIABLE = re.compile(r"KeyError: '(\w{1,100})'")
_ENVIRON = re.compile(r'(?:<frozen os>|/os\.py)", line \d+, in __getitem__')


def advice(text: str, config: SearchConfig, grants: Grants) -> str:
    """Empty if the text shows no refusal."""
    if (variable := _VARIABLE.search(text)) and _ENVIRON.search(text):
        if variable[1] in config.sandbox.env and variable[1] not in grants.env:
            return f"The sandbox withholds {variable[1]}, because it holds the model's key."
        return f"The sandbox passes on the variable {variable[1]} only if sandbox.env lists it."
    for found in _COMMAND.finditer(text):
        if needed := _command_advice(found[1] or found[2], config, grants):
            return needed
    if not config.sandbox.enabled:
        return ""
    if "AccessDenied" in text and "pid=" in text:
        return "To let psutil look at processes, list /proc in sandbox.read."
    if "SocketListener" in text and _NETWORK.search(text):
        return "multiprocessing's managers need a Unix socket, and so sandbox.enabled: false."
    if "Invalid cross-device link" in text and sys.platform == "linux" and landlock.version() == 1:
        return "Before Linux 5.19 the sandbox lets no file change its folder. Use shutil.move."
    if denied := [*_FILE.finditer(text), *_TOOL_FILE.finditer(text)]:
        path = next((each[1] for each in denied if each[1]), None)
        return _file_advice(path, config, grants, text)
    if _NETWORK.search(text) and not config.sandbox.network:
        return "The sandbox refuses sockets. To allow them, set sandbox.network to true."
    return ""


def _command_advice(name: str, config: SearchConfig, grants: Grants) -> str:
    """For a command that is on the user's PATH, but not among the system's own."""
    usual = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    if shutil.which(name, path=usual) or not (found := shutil.which(name)):
        return ""
    path = Path(found).resolve()
    is_open = not config.sandbox.enabled or any(map(path.is_relative_to, grants.read))
    needs = [
        *["PATH in sandbox.env"] * ("PATH" not in grants.env),
        *[f"{path.parent} and what else it needs in sandbox.read"] * (not is_open),
    ]
    if not needs:
        return ""
    return f"The sandbox hides {found}. To allow it, list {', and '.join(needs)}."


def _file_advice(named: str | None, config: SearchConfig, grants: Grants, text: str) -> str:
    if named is None:
        if "SemLock" in text:
            return "Unless it forks, multiprocessing needs /dev/shm under sandbox.write."
        return "The sandbox refused a file. To allow it, list it in sandbox.read or sandbox.write."
    project, cache = Path(config.evaluator.file or "").parent, cache_folder().resolve()
    path = Path(os.path.realpath(project / named.removeprefix("<scratch>/project/")))
    if path.is_relative_to(cache) or (
        cache.is_relative_to(path.parent) and any(map(path.is_relative_to, config.sandbox.write))
    ):
        return (
            f"The sandbox refused {path}. Whatever is granted, it keeps {cache} as it is, "
            "and lets nothing be added to the folders above it."
        )
    if any(map(path.is_relative_to, grants.withheld)):
        return f"The sandbox withholds {path}, because it may hold a key."
    if any(map(path.is_relative_to, grants.read)):
        return f"The sandbox refused to change {path}. To allow it, list it in sandbox.write."
    return (
        f"The sandbox refused {path}. To allow it, list it or its folder in sandbox.read, "
        "or in sandbox.write to change it."
    )
