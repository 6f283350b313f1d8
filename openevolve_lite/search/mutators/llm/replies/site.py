"""Where a block lies in a Python program, and which names its code can see."""

import ast
import builtins
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from openevolve_lite.programs.blocks import Source
from openevolve_lite.search.mutators.llm.replies import lines, syntax
from openevolve_lite.search.mutators.llm.replies.syntax import Function, Parsed, bound, used


@dataclass(frozen=True)
class Site:
    """A single block that holds whole statements of the module, or of its class `owner`."""

    parsed: Parsed
    owner: ast.ClassDef | None
    inside: list[ast.stmt]
    beside: list[ast.stmt]

    @property
    def indent(self) -> str:
        return lines.indent_of(self.parsed.lines[self.inside[0].lineno - 1])

    @property
    def outer(self) -> list[ast.stmt]:
        """The frozen statements of the module."""
        return [n for n in self.parsed.body if n is not self.owner] if self.owner else self.beside


def find_site(source: Source) -> Site | None:
    code = source.with_blocks(source.blocks)
    try:
        parsed = Parsed(lines.split(code), syntax.tree(code).body)
    except SyntaxError:
        return None
    editable = source.editable_lines
    if len(source.blocks) > 1 or not editable:
        return None
    first, last = min(editable), max(editable)
    for owner in (None, *(node for node in parsed.body if isinstance(node, ast.ClassDef))):
        inside, beside, straddles = [], [], False
        for node in owner.body if owner else parsed.body:
            start, end = syntax.first_line(node), node.end_lineno or 0
            if first <= start and end <= last:
                inside.append(node)
            else:
                beside.append(node)
                straddles |= start <= last and first <= end
        if inside and not straddles and (not owner or owner.lineno < first):
            ends = (owner.end_lineno or 0) if owner else last
            runs_on = any(ends < node.lineno <= last for node in parsed.body)
            return None if runs_on else Site(parsed, owner, inside, beside)
    return None


def with_globals(child: Source, parent: Source, carried: Collection[str] = ()) -> Source:
    """Declare global what a class body binds for its methods to use by bare name.

    Methods cannot see the names of the class body, and a block that is a class body has no other
    place for an import or a helper.
    """
    site = find_site(child)
    if site is None or site.owner is None:
        return child
    names = set(carried)
    methods = [node for node in site.inside if isinstance(node, Function | ast.ClassDef)]
    wanted = bound(*(node for node in site.inside if not syntax.is_method(node)))
    wanted &= {name for method in methods for name in _free_names(method)}
    wanted -= bound(*site.parsed.body) | set(dir(builtins)) | _attributes(site.owner)
    if wanted - declared_global(site.inside) and (old := find_site(parent)):
        names |= wanted - bound(*old.inside)
    names -= declared_global(site.inside)
    if not names:
        return child
    block = lines.split(child.blocks[0])
    opening = site.inside[0]
    offset = child.frozen[0].count("\n")
    at = (opening.end_lineno or 0) - offset if syntax.is_docstring(opening) else 0
    block.insert(at, f"{site.indent}global {', '.join(sorted(names))}")
    return Source(child.frozen, (lines.join(block),))


def declared_global(nodes: Sequence[ast.stmt]) -> set[str]:
    return {name for node in nodes if isinstance(node, ast.Global) for name in node.names}


def _free_names(node: ast.stmt) -> set[str]:
    body = getattr(node, "body", [])
    arguments = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    return used(*body) - bound(*body) - arguments


def _attributes(owner: ast.ClassDef) -> set[str]:
    return {
        node.attr
        for node in ast.walk(owner)
        if isinstance(node, ast.Attribute)
        and getattr(node.value, "id", None) in ("self", "cls", owner.name)
    }
