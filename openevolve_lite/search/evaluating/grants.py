"""What a confined evaluator may read: its project and the config's grants, without any key.

A grant covers a whole folder and has no exceptions. So a folder that holds a key is granted entry
by entry, and only its list of names as a whole.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from openevolve_lite.errors import UsageError
from openevolve_lite.search.settings import SearchConfig

MAX_ENTRIES = 20_000
MAX_FILE_BYTES = 1 << 20
MAX_TOTAL_BYTES = 64 << 20
# Local servers take dummies such as "ollama", which any file may mention.
_SHORTEST_KEY = 12
_SECRET_NAME = re.compile(r"\.env([.~_-].*|rc)?|.*\.env|\.git|\.netrc", re.IGNORECASE)
_LITERAL_KEY = re.compile(
    rb"""api_key["']?[ \t]*:\s*+(?!["']?\$\{|null\b|~|\#|""|''|\w+:\s)\S""", re.IGNORECASE
)
_NO_FILES = {Path("/proc"), Path("/sys")}
_YAML_NAME = re.compile(r"\.ya?ml", re.IGNORECASE)


@dataclass(frozen=True)
class Grants:
    read: tuple[str, ...] = ()
    browse: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    env: tuple[str, ...] = ()


def variables(config: SearchConfig, notice: Callable[[str], None]) -> tuple[str, ...]:
    """The names in `sandbox.env`, but for those that hold a key."""
    keys, reserved = _keys(config), config.llm.key_variables
    allowed = []
    for name in config.sandbox.env:
        if name in reserved or any(key in os.fsencode(os.environ.get(name, "")) for key in keys):
            notice(f"sandbox.env lists {name}, which is withheld: no candidate gets a model's key.")
        else:
            allowed.append(name)
    return tuple(allowed)


def refuse_keys(config: SearchConfig, name: object, text: str) -> None:
    if any(key in text.encode(errors="replace") for key in _keys(config)):
        raise UsageError(
            f"{name} holds the model's key, which would reach the candidates and the run's "
            "folder. Take it out."
        )


def for_evaluator(config: SearchConfig, notice: Callable[[str], None]) -> Grants:
    project = Path(config.evaluator.file or "").absolute().parent.resolve()
    asked = [Path(each).resolve() for each in config.sandbox.read]
    writable = [Path(each).resolve() for each in config.sandbox.write]
    for path in (*asked, *writable):
        if not path.exists():
            notice(f"{path} does not exist, so sandbox.read or sandbox.write cannot grant it.")
    # The project may be a home folder, whose dot files are where other programs keep their keys.
    dotted = {
        each for each in project.glob(".*") if not any(map(each.is_relative_to, asked + writable))
    }
    keys = _keys(config, [name for name in os.environ if name.endswith("_API_KEY")])
    secrets = set(_secrets([project, *asked, *writable], dotted | _NO_FILES, keys, notice))
    for secret in sorted(secrets):
        if config.sandbox.enabled and any(map(secret.is_relative_to, writable)):
            raise UsageError(
                f"sandbox.write would open {secret} to the candidates, and it may hold a key. "
                "Move it, or grant a folder without it."
            )
    read = [*_without(project, secrets | dotted, always=True)]
    for path in asked:
        read += _without(path, secrets)
    return Grants(
        read=tuple(map(str, read)),
        browse=tuple(map(str, (project, *asked))),
        withheld=tuple(sorted(map(str, secrets))),
        env=variables(config, notice),
    )


def _keys(config: SearchConfig, others: Sequence[str] = ()) -> list[bytes]:
    llm = config.llm
    literal = [each.api_key or "" for each in (llm, *llm.models)]
    found = [*literal, *(os.environ.get(name, "") for name in (*llm.key_variables, *others))]
    keys = (key.strip() for key in found if "${" not in key)
    return [os.fsencode(key) for key in keys if len(key) >= _SHORTEST_KEY]


def _secrets(
    roots: list[Path], closed: set[Path], keys: list[bytes], notice: Callable[[str], None]
) -> Iterator[Path]:
    """Breadth first, so that the search of a vast folder ends in its depths."""
    waiting, seen, spent = deque(roots), 0, 0
    while waiting:
        path = waiting.popleft()
        if seen > MAX_ENTRIES or spent > MAX_TOTAL_BYTES:
            notice(
                "The evaluator's folders are too large to search for keys; the search ended at "
                f"{path}. Candidates can read what lies that deep, so keep no key there."
            )
            return
        seen += 1
        with suppress(OSError):  # What we cannot read, no candidate can.
            if path not in roots and _SECRET_NAME.fullmatch(path.name):
                yield path
            elif path.is_dir():
                if path not in closed and not (path / "pyvenv.cfg").exists():
                    waiting += _entries(path)
            elif path.is_file() and 0 < path.stat().st_size <= MAX_FILE_BYTES:
                content = path.read_bytes()
                spent += len(content)
                is_config = _YAML_NAME.search(path.name) and _LITERAL_KEY.search(content)
                if is_config or any(key in content for key in keys):
                    yield path


def _entries(folder: Path) -> list[Path]:
    """Without links: a grant for one would open whatever it leads to."""
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(folder / each.name for each in entries if not each.is_symlink())
    return []


def _without(root: Path, hidden: set[Path], always: bool = False) -> Iterator[Path]:
    """`always` splits the root anyway, so that a key file that is put there later stays closed."""
    split = {parent for each in hidden for parent in each.parents} | ({root} if always else set())
    waiting = [root]
    while waiting:
        path = waiting.pop()
        if path in split:
            waiting += _entries(path)
        elif path not in hidden:
            yield path
