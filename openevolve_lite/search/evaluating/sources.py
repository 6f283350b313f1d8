"""What an evaluator is made of, found without running it: its files, and the packages it imports.

Two things follow from that: which of our tasks it uses, and whether it may have changed.
"""

import ast
import functools
import hashlib
import itertools
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib import metadata, util
from pathlib import Path

PACKAGE = "openevolve-lite"
_OURS = Path(__file__).parents[2]
# The most files that are followed, and that are looked at in a folder of data.
MAX_FILES = 2000
TASK = re.compile(r"openevolve_lite\.\w+\.task")


@dataclass
class Sources:
    # By path, the code of the evaluator and of the user's modules that it imports, however deep.
    code: dict[Path, bytes] = field(default_factory=dict)
    # The dotted names of everything else that those import.
    imports: set[str] = field(default_factory=set)
    # Each part of every text in that code which could be a path, as "data" in "data/cases.csv".
    names: set[str] = field(default_factory=set)

    @property
    def task(self) -> str | None:
        """The module of the task that the evaluator uses. See `evaluation.Task`."""
        return min(filter(TASK.fullmatch, self.imports), default=None)

    @property
    def passes_on_evaluate(self) -> bool:
        """Whether the file only imports its task's `evaluate`, and so has the task's own scores."""
        code, *helpers = self.code.values()
        nodes = _nodes(code)
        imported = {name for _, name in _imports(nodes)}
        assigned = {
            it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)
        }
        assigned |= {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
        is_lent = not imported.isdisjoint([f"{self.task}.evaluate", f"{self.task}.*"])
        return is_lent and not helpers and not any(each.startswith("evaluate") for each in assigned)


def read(path: Path, source: str, folders: Iterable[Path] = ()) -> Sources:
    """Modules are looked for beside the evaluator, in `folders`, and in folders that it names."""
    found, waiting = Sources({path: source.encode()}), [path]
    while waiting and len(found.code) < MAX_FILES:
        file = waiting.pop()
        nodes = _nodes(found.code[file])
        found.names.update(part for text in _texts(nodes) for part in text.split("/"))
        roots = [path.parent, file.parent, *folders]
        roots += [each for each in _named(roots, found.names) if each.is_dir()]
        for level, name in _imports(nodes):
            files = list(_files(name, file.parents[level - 1 : level] if level else roots))
            if not files and not level:
                found.imports.add(name)
            for each in set(files).difference(found.code):
                found.code[each] = each.read_bytes()
                waiting.append(each)
    return found


def basis(
    path: Path, source: str, readable: Iterable[str], writable: Iterable[str]
) -> dict[str, str]:
    """By name, a stamp of each thing on which the evaluator's scores may rest.

    It errs on the side of too much, since a change only makes a run check its scores.
    """
    folders = [Path(each) for each in readable]
    found = read(path, source, [path.parent.parent, *folders])
    packages = {name.partition(".")[0] for name in found.imports}
    stamps = {name: stamp for name in packages if (stamp := _package_stamp(name))}
    for each in _named([path.parent, *(each.parent for each in folders), *folders], found.names):
        if each not in found.code and not any(map(each.is_relative_to, writable)):
            stamps[each.name] = _digest(map(_file_stamp, _data(each)))
    for file, code in found.code.items():
        stamps[os.path.relpath(file, path.parent)] = _digest([code])
    return (
        stamps | {PACKAGE: package_stamp()} | {n: metadata.version(n) for n in ("axelrod", "numpy")}
    )


@functools.cache
def package_stamp() -> str:
    """A digest of this package's code, which holds the game's own scoring."""
    return _digest(map(Path.read_bytes, sorted(_OURS.rglob("*.py"))))


def _nodes(code: bytes) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError):
        return []  # Loading it will give the reason.


def _texts(nodes: Iterable[ast.AST]) -> Iterator[str]:
    constants = (each.value for each in nodes if isinstance(each, ast.Constant))
    return (each for each in constants if isinstance(each, str) and len(each) < 256)


def _imports(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, str]]:
    """Each dotted name that may be a module, with the number of dots before it."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, (home := node.module or "")
            yield from ((node.level, f"{home}.{each.name}".lstrip(".")) for each in node.names)


def _files(name: str, roots: Iterable[Path]) -> Iterator[Path]:
    """The user's files that importing this name runs."""
    parts = name.split(".")
    if parts[0] not in ("", _OURS.name):
        for root, depth in itertools.product(roots, range(1, len(parts) + 1)):
            place = root.joinpath(*parts[:depth])
            files = (place.with_suffix(".py"), place / "__init__.py")
            yield from (each for each in files if os.access(each, os.R_OK) and each.is_file())


def _named(folders: Iterable[Path], names: set[str]) -> list[Path]:
    """The entries of these folders that have one of the names."""
    readable = (each for each in folders if os.access(each, os.R_OK) and each.is_dir())
    return sorted({entry for each in readable for entry in each.iterdir() if entry.name in names})


def _data(path: Path) -> list[Path]:
    below = (each for each in path.rglob("*") if "__pycache__" not in each.parts)
    return sorted(each for each in (path, *itertools.islice(below, MAX_FILES)) if each.is_file())


def _package_stamp(name: str) -> str | None:
    """When an installed package, or any other that Python can find, was last written."""
    is_ours = name in sys.stdlib_module_names or name in (_OURS.name, "__main__")
    spec = None if is_ours else util.find_spec(name)
    return (
        _digest([_file_stamp(Path(spec.origin))])
        if spec and spec.has_location and spec.origin
        else None
    )


def _file_stamp(path: Path) -> bytes:
    found = path.stat()
    return repr((path.name, found.st_size, found.st_mtime_ns)).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
