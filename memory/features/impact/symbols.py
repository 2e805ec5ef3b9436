"""Comparing the symbols of two versions by their tokens, so that a reformat or a comment is no change."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from postil.extractors.code.languages import language_of
from postil.memory.features.impact.files import FileDiff
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import is_same_code, similarity
from postil.protocol.errors import Unreadable
from postil.protocol.extracted.entries import Symbol
from postil.protocol.impact import ChangeStatus
from postil.protocol.stored.anchors import Fingerprint

_FUNCTION_KINDS = frozenset({"function", "method", "constructor", "property"})
_MIN_RENAME_SIMILARITY = 0.7
_MIN_RENAME_MARGIN = 0.1
_MAX_RENAME_PAIRS = 2500
_MIN_DISTINCTIVE_TOKENS = 12
"""Shorter code, such as `x = 0`, is too common for a match in another scope to mean a rename."""
_TOKEN = re.compile(r"""\w+|[^\w\s"'`,;(){}\\]""")
_SETTINGS_COMMENT = re.compile(r"(?m)(?:^|[ \t])(?:#|//|-- ).*|^[ \t]*;.*|<!--[^<]*-->")


@dataclass(eq=False)
class Node:
    """A symbol in one version of a file, with those around and inside it."""

    source: Source
    symbol: Symbol
    fingerprint: Fingerprint
    parent: "Node | None" = None
    children: "list[Node]" = field(default_factory=list)
    counterpart: "Node | None" = None
    """The same symbol in the other version."""


class Edit(NamedTuple):
    """What happened to one symbol or, if it has neither version, to a file."""

    status: ChangeStatus
    file: FileDiff
    old: Node | None = None
    new: Node | None = None
    detail: str | None = None


class _Parsed(NamedTuple):
    file: FileDiff
    old: list[Node]
    new: list[Node]


def list_edits(snapshot: Snapshot, files: list[FileDiff]) -> list[Edit]:
    """List the innermost symbols that changed, the outermost that came or went, and the changes outside symbols."""
    parsed = [_parse_versions(snapshot, file) for file in files]
    for _, old, new in parsed:
        _match_in_file(old, new)
    old_nodes = [node for each in parsed for node in each.old]
    new_nodes = [node for each in parsed for node in each.new]
    _match_unique(old_nodes, new_nodes, _move_key)
    _match_unique(old_nodes, new_nodes, _rename_key)
    _match_members(old_nodes)
    tokens = _OwnTokens()
    return [edit for each in parsed for edit in _list_file_edits(each, tokens)]


def _parse_versions(snapshot: Snapshot, file: FileDiff) -> _Parsed:
    if not file.unread:
        try:
            return _Parsed(file, _build_nodes(snapshot, file.old), _build_nodes(snapshot, file.new))
        except Unreadable as error:
            file.unread = str(error)
    return _Parsed(file, [], [])


def _build_nodes(snapshot: Snapshot, source: Source | None) -> list[Node]:
    """List a version's symbols, each after the one that it lies in."""
    if source is None:
        return []
    nodes = [Node(source, *parsed) for parsed in snapshot.parse(source)]
    around: list[Node] = []
    for node in nodes:
        symbol = node.symbol
        while around and around[-1].symbol.end_line < symbol.line:
            around.pop()
        owners = (
            each for each in reversed(around) if symbol.qualified_name.startswith(f"{each.symbol.qualified_name}.")
        )
        if parent := next(owners, None):
            node.parent = parent
            parent.children.append(node)
        around.append(node)
    return nodes


def _match_in_file(old: list[Node], new: list[Node]) -> None:
    """Match by name, telling overloads apart by code and then signature. What is left may have been renamed."""
    _match_in_order(old, new, lambda node: (node.symbol.qualified_name, node.fingerprint.body_hashes[0]))
    _match_in_order(old, new, lambda node: (node.symbol.qualified_name, node.fingerprint.signature_hash))
    _match_in_order(old, new, lambda node: node.symbol.qualified_name)
    removed = [node for node in old if not node.counterpart]
    added = [node for node in new if not node.counterpart]
    if len(removed) * len(added) > _MAX_RENAME_PAIRS:
        return
    for node in removed:
        rivals = [
            each
            for each in added
            if not each.counterpart and each.symbol.kind == node.symbol.kind and _have_same_owner(node, each)
        ]
        best = _find_most_similar(node, rivals)
        if best and _find_most_similar(best, _unmatched_beside(node, removed)) is node:
            node.counterpart, best.counterpart = best, node
            _match_in_order(node.children, best.children, lambda member: member.symbol.name)


def _have_same_owner(old: Node, new: Node) -> bool:
    if old.parent and new.parent:
        return old.parent.counterpart is new.parent
    return old.parent is new.parent


def _unmatched_beside(node: Node, nodes: list[Node]) -> list[Node]:
    return [each for each in nodes if each.parent is node.parent and not each.counterpart]


def _find_most_similar(node: Node, rivals: list[Node]) -> Node | None:
    """Return the rival whose code is clearly the most like a symbol's, if there is one."""
    scores = [similarity(node.fingerprint, rival.fingerprint) for rival in rivals]
    best, second, *_ = *sorted(scores, reverse=True), 0.0, 0.0
    needed = _MIN_RENAME_SIMILARITY if _is_distinctive(node) else 1.0
    return rivals[scores.index(best)] if best >= needed and best - second >= _MIN_RENAME_MARGIN else None


def _is_distinctive(node: Node) -> bool:
    return len(node.fingerprint.tokens) // 2 >= _MIN_DISTINCTIVE_TOKENS


def _move_key(node: Node) -> Hashable:
    """Return what a symbol keeps when it moves to another file.

    A member matches nothing here. Nor does a setting, since one of the same name in another file is another setting.
    """
    if node.fingerprint.is_secondary or node.parent:
        return node
    return node.symbol.qualified_name, node.symbol.kind, node.source.path.rpartition(".")[2]


def _rename_key(node: Node) -> Hashable:
    return node.fingerprint.body_hashes[-1] if _is_distinctive(node) and not node.fingerprint.is_secondary else node


def _match_members(old: list[Node]) -> None:
    for node in old:
        if node.counterpart:
            _match_in_order(node.children, node.counterpart.children, lambda member: member.symbol.name)


def _match_in_order(old: list[Node], new: list[Node], key: Callable[[Node], Hashable]) -> None:
    """Pair the unmatched symbols that have the same key."""
    new_groups = _group_unmatched(new, key)
    for value, group in _group_unmatched(old, key).items():
        for before, after in zip(group, new_groups.get(value, ()), strict=False):
            before.counterpart, after.counterpart = after, before


def _match_unique(old: list[Node], new: list[Node], key: Callable[[Node], Hashable]) -> None:
    """Pair the unmatched symbols that are alone, on each side, in having their key."""
    new_groups = _group_unmatched(new, key)
    for value, group in _group_unmatched(old, key).items():
        if len(group) == len(others := new_groups.get(value, [])) == 1:
            group[0].counterpart, others[0].counterpart = others[0], group[0]


def _group_unmatched(nodes: list[Node], key: Callable[[Node], Hashable]) -> dict[Hashable, list[Node]]:
    groups = defaultdict(list)
    for node in nodes:
        if not node.counterpart:
            groups[key(node)].append(node)
    return groups


class _OwnTokens:
    """Reads what a symbol or a file holds besides the symbols in it.

    The parser's tokens of a symbol take in its members, and a file has none. These are rougher: words and operators.
    """

    def __init__(self) -> None:
        self._lines: dict[Source, list[str]] = {}

    def of_symbol(self, node: Node) -> list[str]:
        """List the tokens on a symbol's lines that are not its members'."""
        members = [
            each for each in node.children if each.symbol.line > node.symbol.line or each.fingerprint.is_secondary
        ]
        return self._read(node.source, node.symbol.start_line, node.symbol.end_line, members)

    def of_file(self, source: Source, nodes: list[Node]) -> list[str]:
        """List the tokens on the lines that no symbol takes."""
        return self._read(source, 1, None, [node for node in nodes if not node.parent])

    def _read(self, source: Source, first: int, last: int | None, members: list[Node]) -> list[str]:
        if source not in self._lines:
            self._lines[source] = _strip_comments(source).split("\n")
        taken = {line for each in members for line in range(each.symbol.start_line, each.symbol.end_line + 1)}
        lines = enumerate(self._lines[source][first - 1 : last], first)
        return [token for number, line in lines if number not in taken for token in _TOKEN.findall(line)]


def _strip_comments(source: Source) -> str:
    if language := language_of(source.path, source.data):
        return language.syntax.without_comments(source.text.encode(errors="replace")).decode(errors="replace")
    return _SETTINGS_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), source.text)


def _list_file_edits(parsed: _Parsed, tokens: _OwnTokens) -> Iterator[Edit]:
    file, old, new = parsed
    edits = [Edit("removed", file, old=node) for node in old if _is_outermost_unmatched(node)]
    for node in new:
        if node.counterpart:
            edits += _compare(file, node.counterpart, node, tokens)
        elif _is_outermost_unmatched(node) and not _is_set_in_function(node):
            edits.append(Edit("added", file, new=node))
    yield from edits
    if not file.new_path:
        yield Edit("removed", file)
    elif not file.old_path:
        if not edits:
            yield Edit("added", file, detail=file.unread)
    elif file.old_path != file.new_path:
        yield Edit("renamed", file)
    elif file.unread or not (file.old and file.new):
        yield Edit("changed", file, detail=f"not compared: {file.unread}")
    elif not (old or new or language_of(file.path, file.new.data)):
        yield Edit("changed", file)
    elif tokens.of_file(file.old, old) != tokens.of_file(file.new, new):
        yield Edit("changed", file, detail="outside its symbols")
    elif not (edits or language_of(file.path, file.new.data)) and (
        Counter(tokens.of_file(file.old, [])) != Counter(tokens.of_file(file.new, []))
    ):
        yield Edit("changed", file, detail="in a value that is not read, such as a credential")


def _is_outermost_unmatched(node: Node) -> bool:
    """Whether a symbol came or went by itself. A namespace stands for nothing, so its members speak for it."""
    if node.counterpart or (node.symbol.kind == "module" and node.children):
        return False
    return not node.parent or node.parent.counterpart is not None or node.parent.symbol.kind == "module"


def _is_set_in_function(node: Node) -> bool:
    """Whether it is a field such as `self.size = 0`, whose line belongs to the function that sets it."""
    siblings = node.parent.children if node.parent and node.symbol.kind == "field" else []
    functions = (each.symbol for each in siblings if each.symbol.kind in _FUNCTION_KINDS)
    return any(each.line < node.symbol.line <= each.end_line for each in functions)


def _compare(file: FileDiff, old: Node, new: Node, tokens: _OwnTokens) -> Iterator[Edit]:
    is_same = is_same_code(old.fingerprint, new.fingerprint)
    has_same_owner = _have_same_owner(old, new) or old.symbol.qualified_name == new.symbol.qualified_name
    if old.symbol.name != new.symbol.name:
        yield Edit("renamed", file, old, new, None if is_same else "and changed")
    elif not has_same_owner or (not new.parent and old.source.path != file.old_path):
        yield Edit("moved", file, old, new, None if is_same else "and changed")
    elif not is_same and not _is_set_in_function(new):
        has_edited_member = _has_edited_member(old) or _has_edited_member(new)
        if has_edited_member and tokens.of_symbol(old) == tokens.of_symbol(new):
            return
        is_new_signature = new.symbol.kind in _FUNCTION_KINDS and (
            old.fingerprint.signature_hash != new.fingerprint.signature_hash
        )
        yield Edit("changed", file, old, new, "new signature" if is_new_signature else None)


def _has_edited_member(node: Node) -> bool:
    return any(
        not each.counterpart
        or each.symbol.name != each.counterpart.symbol.name
        or not is_same_code(each.fingerprint, each.counterpart.fingerprint)
        for each in node.children
    )
