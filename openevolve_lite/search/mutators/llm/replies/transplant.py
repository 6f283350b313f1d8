"""A Python rewrite, moved into the block statement by statement."""

import ast
import re
from collections.abc import Collection, Sequence

from openevolve_lite.errors import CandidateError
from openevolve_lite.programs.blocks import Source, markers
from openevolve_lite.search.mutators.llm.replies import lines, splice, syntax
from openevolve_lite.search.mutators.llm.replies.site import (
    Site,
    declared_global,
    find_site,
    with_globals,
)
from openevolve_lite.search.mutators.llm.replies.syntax import Function, Import, Parsed, bound, used


def rewrite(parent: Source, code: str) -> Source:
    site, reply = find_site(parent), syntax.parse(code)
    if site is None:
        return splice.rewrite(parent, code)
    if reply is None:
        return _broken(parent, code)
    if site.owner:
        return _into_class(parent, site, site.owner, reply)
    methods = bound(*filter(syntax.is_method, reply.body))
    for node in site.inside:
        if isinstance(node, ast.ClassDef) and methods & bound(*node.body):
            return _into_unmarked_class(parent, site, node, code)
    new = _new(reply.body, site.beside, reply)
    if not bound(*new):
        raise _no_definition(site)
    if bound(*new) <= bound(*site.inside) and _is_excerpt(new, reply):
        return Source(parent.frozen, (_merged(site, reply, new, parent),))
    if not any(parent.frozen):
        return splice.rewrite(parent, reply.text(reply.body, "") if code[0].isspace() else code)
    if not any(map(_is_main_guard, site.inside)):
        new = [node for node in new if not _is_main_guard(node)]
    if site.beside and syntax.is_docstring(site.beside[0]):
        new = [node for node in new if not syntax.is_docstring(node)]
    return Source(parent.frozen, (_opened(reply.text(new, "", _comments(parent))),))


def _into_class(parent: Source, site: Site, owner: ast.ClassDef, reply: Parsed) -> Source:
    twin = _twin(owner, reply)
    if twin and twin.name != owner.name:
        renamed = re.sub(
            rf"(?<![\w.'\"]){twin.name}\b(?!['\"])", owner.name, lines.join(reply.lines)
        )
        reply = syntax.parse(renamed) or reply
        twin = _twin(owner, reply)
    rest = _new([node for node in reply.body if node is not twin], site.outer, reply)
    rest = [node for node in rest if not _is_main_guard(node)]
    old_names = bound(*owner.body) - declared_global(owner.body)
    if twin:
        if _header(twin) != _header(owner):
            raise splice.frozen_edit(reply.lines[twin.lineno - 1])
        members, carried = twin.body, [node for node in rest if not syntax.is_docstring(node)]
    else:
        carried = [
            node
            for node in rest
            if isinstance(node, Import | Function)
            and not (syntax.is_method(node) or bound(node) & old_names)
        ]
        taken = set(carried)
        members = [node for node in rest if node not in taken]
    declared = declared_global(members)
    members = _new(
        [node for node in members if not isinstance(node, ast.Global)], site.beside, reply
    )
    if not twin and not bound(*members) & old_names:
        raise _no_definition(site)
    needed = used(*members, *carried, *owner.body)
    carried = [node for node in carried if not isinstance(node, Import) or _keeps(node, needed)]
    names = bound(*carried)
    for node in carried:
        if not isinstance(node, Function) and owner.name in used(node):
            raise splice.frozen_edit(reply.lines[node.lineno - 1])
    if clash := (names - declared) & bound(*(n for n in members if not isinstance(n, Import))):
        raise CandidateError(
            "name_clash", f"`{min(clash)}` is defined both in the class and outside it. Keep one."
        )
    if not twin and _is_excerpt(members, reply):
        body = _merged(site, reply, members, parent, replaced=names)
        declared |= declared_global(site.inside)
        docstring = site.inside[:1] if syntax.is_docstring(site.inside[0]) else []
        head = site.parsed.text(docstring, site.indent)
    else:
        body = reply.text(members, site.indent, _comments(parent))
        docstring = members[:1] if members and syntax.is_docstring(members[0]) else []
        head = reply.text(docstring, site.indent, _comments(parent))
    if carried:
        moved = _opened("".join(_movable(node, reply, site.indent) for node in carried))
        body = f"{_opened(head)}{moved}\n{_opened(_opened(body).removeprefix(_opened(head)))}"
    return with_globals(Source(parent.frozen, (_opened(body),)), parent, names | declared)


def _into_unmarked_class(parent: Source, site: Site, owner: ast.ClassDef, code: str) -> Source:
    """Methods alone, for a class that lies wholly inside the block."""
    text = site.parsed.lines
    start, end = syntax.first_line(owner.body[0]) - 1, owner.end_lineno or 0
    if start < owner.lineno:
        raise _no_definition(site)
    head, body, tail = map(lines.join, (text[:start], text[start:end], text[end:]))
    child = rewrite(Source((head, tail), (body,)), code)
    return Source(parent.frozen, Source.parse(child.with_blocks(child.blocks)).blocks)


def _broken(parent: Source, code: str) -> Source:
    """Code that does not parse keeps its fault, so that the repair can be shown the line."""
    try:
        child = splice.rewrite(parent, code)
        syntax.tree(child.with_blocks(child.blocks))
    except SyntaxError:
        return child
    except CandidateError:
        pass
    try:
        syntax.tree(f"if 1:\n{code}" if code[0] in " \t" else code)
    except SyntaxError as error:
        where = f", at `{error.text.strip()[:200]}`" if error.text else ""
        raise CandidateError("syntax", f"The code does not parse: {error.msg}{where}.") from error
    raise CandidateError("no_code", "The code in the reply holds no statement.")


def _twin(owner: ast.ClassDef, reply: Parsed) -> ast.ClassDef | None:
    """The reply's version of the class, under whatever name."""
    classes = [node for node in reply.body if isinstance(node, ast.ClassDef)]
    named = [node for node in classes if node.name == owner.name]
    methods = bound(*filter(syntax.is_method, owner.body)) - {"__init__"}
    alike = [node for node in classes if methods & bound(*node.body)]
    if not named and methods & bound(*reply.body):
        return None
    return next(reversed(named or alike), None)


def _header(node: ast.ClassDef) -> list[str]:
    parts = [*node.decorator_list, *node.bases, *node.keywords]
    return [ast.unparse(part).rpartition(".")[2] for part in parts]


def _new(nodes: Sequence[ast.stmt], frozen: Sequence[ast.stmt], reply: Parsed) -> list[ast.stmt]:
    """The statements that do not restate frozen ones. To redefine a frozen name is refused."""
    restated = set(map(ast.dump, frozen))
    meanings = {name: meaning for node in frozen for name, meaning in _meanings(node).items()}
    new = []
    for node in nodes:
        if ast.dump(node) in restated or getattr(node, "module", "") == "__future__":
            continue
        own = {} if _is_main_guard(node) else _meanings(node)
        if any(meanings.get(name, meaning) != meaning for name, meaning in own.items()):
            raise splice.frozen_edit(reply.lines[node.lineno - 1])
        if not own or not own.keys() <= meanings.keys():
            new.append(node)
    return new


def _meanings(node: ast.stmt) -> dict[str, str]:
    """What each bound name stands for, such that `Action.C` and `axl.Action.C` agree."""
    if isinstance(node, Import):
        return {min(bound(alias)): alias.name.rpartition(".")[2] for alias in node.names}
    if isinstance(node, ast.Assign) and len(node.targets) == 1:
        targets, values = (getattr(side, "elts", [side]) for side in (*node.targets, node.value))
        if len(targets) == len(values) and all(isinstance(v, ast.Attribute) for v in values):
            tails = (".".join(ast.unparse(value).split(".")[-2:]) for value in values)
            return dict(zip(map(ast.unparse, targets), tails, strict=True))
    return {} if _is_main_guard(node) else dict.fromkeys(bound(node), ast.dump(node))


def _is_excerpt(nodes: Sequence[ast.stmt], reply: Parsed) -> bool:
    """Whether the reply shows only the functions and constants that it changes."""
    marked = len(list(markers(lines.join(reply.lines)))) > 1
    return not marked and all(
        isinstance(node, Function | Import) or "".join(bound(node)).isupper() for node in nodes
    )


def _merged(
    site: Site, reply: Parsed, new: list[ast.stmt], parent: Source, replaced: Collection[str] = ()
) -> str:
    """The old block with each new statement in its namesake's place, or else at the end."""
    place = {name: i for i, node in enumerate(site.inside) for name in bound(node)}
    slots: list[list[ast.stmt]] = [[] for _ in range(len(site.inside) + 1)]
    at = len(site.inside)
    # What is new stays ahead of the statement that followed it, which may need it.
    for node in reversed(new):
        at = min((place[name] for name in bound(node) if name in place), default=at)
        slots[at].append(node)
    renewed = bound(*new) | set(replaced)
    text = []
    for slot, old in zip(slots, [*site.inside, None], strict=True):
        if slot:
            text.append("\n" + _opened(reply.text(slot[::-1], site.indent, _comments(parent))))
        if old and not isinstance(old, ast.Global) and not (bound(old) and bound(old) <= renewed):
            text.append(site.parsed.text([old], site.indent, _comments(parent)))
    return _opened("".join(text))


def _keeps(node: Import, needed: set[str]) -> bool:
    if "*" in bound(node):
        raise CandidateError("star_import", "`import *` cannot stand in a class. Name each import.")
    return bool(bound(node) & needed)


def _movable(node: ast.stmt, reply: Parsed, indent: str) -> str:
    if isinstance(node, ast.AnnAssign):
        # A name that is declared global cannot be annotated.
        value = node.value and f"{indent}{ast.unparse(node.target)} = {ast.unparse(node.value)}\n"
        return value or ""
    return reply.text([node], indent)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and "__name__" in used(node.test)


def _comments(parent: Source) -> set[str]:
    return {line.strip() for line in lines.split("".join(parent.frozen))} - {""}


def _opened(text: str) -> str:
    return text.lstrip("\n")


def _no_definition(site: Site) -> CandidateError:
    names = ", ".join(sorted(bound(*site.inside))[:10])
    return CandidateError(
        "no_code",
        f"The code defines nothing that the evolve-block defines ({names}). Give whole "
        "definitions, or use SEARCH/REPLACE edits.",
    )
