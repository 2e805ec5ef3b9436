"""Turns the paths, citations and names that a caller gives into anchors."""

import os
import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from postil.memory.anchors.baseline import build_file_anchor, build_line_anchor, build_symbol_anchor
from postil.memory.anchors.list_items import is_known_only_by_position
from postil.memory.anchors.names import (
    find_named_in_files,
    find_named_in_project,
    is_ambiguous,
    is_first_release_symbol,
    to_dotted_name,
)
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.listing import find_by_ending
from postil.memory.workspace.roots import project_path
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol
from postil.protocol.errors import BadParams, OutsideProject
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Anchor, Baseline, Location

VALUE_KINDS = ("constant", "variable")

_CONTAINER_KINDS = ("key", "table", "resource")
"""The kinds whose lines each say something of their own, so that a note on one is not about the rest."""
_CALLABLE_KINDS = ("function", "method", "constructor", "property")
_MAX_OVERLOADS = 8
_CITATION = lazy_pattern(r"(.+?)(?::|#L)(\d{1,9})(?:[:C]\d+)?(?:[-–]L?(\d{1,9})(?:[:C]\d+)?)?:?", re.DOTALL)
"""A path with a line or a range, as in `a.py:7`, `a.py:7:9`, `a.py:6-8` or `a.py#L4-L7`. Columns are ignored."""
_NAME_IN_FILE = lazy_pattern(r"(.+?\.\w+)(?:::?|#)([^\W\d].*)")
"""A path with a name, as in `a.py::total`, `a.py:Cart.total` or `a.py#total`."""


class _CitedLines(NamedTuple):
    """A path, and the first and last line if the caller gave any."""

    path: str
    first: int | None = None
    last: int | None = None


class _TypedName(NamedTuple):
    """A dotted name, and its file if the caller wrote that before it."""

    name: str
    path: str | None = None


_Target = ParsedSymbol | _CitedLines | Anchor
"""What is to be anchored: a symbol that was found, a path with any lines in it, or a name that was not found."""


def place_anchors(snapshot: Snapshot, indexer: Indexer, files: Sequence[str], symbols: Sequence[str]) -> list[Anchor]:
    """Make an anchor for each distinct file, symbol or run of lines that is meant, and have their files indexed.

    A file in which one of the names is found only says where to look, and gets no anchor of its own.
    """
    citations, names = parse_targets(snapshot, files, symbols)
    paths = list(dict.fromkeys(citation.path for citation in citations))
    cited = [_find_cited_symbol(snapshot, citation) for citation in citations]
    named: list[_Target] = []
    for name, path in names:
        named += _find_named_targets(snapshot, indexer, name, [path] if path else paths, list(filter(None, cited)))

    paths_with_names = {target.fingerprint.path for target in named if isinstance(target, ParsedSymbol)}
    targets: list[_Target] = []
    for citation, parsed in zip(citations, cited, strict=True):
        if parsed:
            targets.append(parsed)
        elif citation.path not in paths_with_names:
            targets.append(citation)

    distinct = {_target_key(target): target for target in (*targets, *named)}
    anchors = list(dict.fromkeys(_build_anchor(snapshot, target) for target in distinct.values()))
    indexer.observe(
        anchor.path for anchor in anchors if anchor.path and anchor.baseline and not anchor.baseline.is_folder
    )
    return anchors


def parse_targets(
    snapshot: Snapshot, files: Sequence[str], symbols: Sequence[str]
) -> tuple[list[_CitedLines], list[_TypedName]]:
    """Return the citations and the names that were given. `path::name` is a name, in whichever list it stands."""
    citations, names = [], []
    for text in files:
        if name := _parse_name_in_file(snapshot, text):
            names.append(name)
        else:
            citations.append(_parse_citation(snapshot, text))
    names += [_parse_name_in_file(snapshot, text) or _TypedName(to_dotted_name(text)) for text in symbols]
    return citations, [typed for typed in names if typed.name]


def rebuild_anchor(snapshot: Snapshot, location: Location, parsed: ParsedSymbol | None) -> Anchor:
    """Make a new anchor on what an old one was found to be."""
    return _build_anchor(snapshot, parsed or _CitedLines(location.path or "", location.line, location.end_line))


def _build_anchor(snapshot: Snapshot, target: _Target) -> Anchor:
    """Make the anchor for a target. It has a baseline only if the target exists."""
    if isinstance(target, Anchor):
        return target
    snapshot = snapshot.for_path(target.path if isinstance(target, _CitedLines) else target.fingerprint.path)
    if isinstance(target, _CitedLines):
        path, first, last = target
        if not snapshot.exists(path):
            return Anchor(path)
        return build_line_anchor(snapshot, path, first, last) if first and last else build_file_anchor(snapshot, path)
    if is_known_only_by_position(snapshot, target):
        return build_line_anchor(snapshot, target.fingerprint.path, target.symbol.line, target.symbol.end_line)
    if source := snapshot.source_if_readable(target.fingerprint.path):
        return build_symbol_anchor(snapshot, source, target)
    return Anchor(target.fingerprint.path, target.fingerprint.symbol)


def _target_key(target: _Target) -> Hashable:
    return id(target) if isinstance(target, ParsedSymbol) else target


def _parse_citation(snapshot: Snapshot, text: str) -> _CitedLines:
    """Split a citation into its path and lines. The name of a file that exists is never split."""
    if not text.strip() or "\0" in text:
        raise BadParams(f"{text!r} is not a path. Give one such as src/a.py or src/a.py:42.")
    match = _CITATION.fullmatch(text)
    if not match or snapshot.exists(text):
        return _CitedLines(_complete_path(snapshot, text))
    first, last = sorted((int(match[2]), int(match[3] or match[2])))
    return _CitedLines(_complete_path(snapshot, match[1]), first, last)


def _parse_name_in_file(snapshot: Snapshot, text: str) -> _TypedName | None:
    """Split `path::name`. Return None unless the project has that file, since `Shop.Cart#total` has the same form."""
    text = text.strip().strip("`")
    match = _NAME_IN_FILE.fullmatch(text)
    if not match or "\0" in text or _CITATION.fullmatch(text) or snapshot.exists(text):
        return None
    try:
        path = _complete_path(snapshot, match[1])
    except OutsideProject:
        return None
    return _TypedName(to_dotted_name(match[2]), path) if snapshot.work_tree.is_file(path) else None


def _complete_path(snapshot: Snapshot, text: str) -> str:
    """Return the path that was given or, if nothing is there, the one file that ends with it.

    An absolute path, or one that starts with `./`, says where it is meant to be, and so can name a file yet to come.
    """
    path = project_path(snapshot.root, text) or "."
    if snapshot.exists(path) or os.path.isabs(text) or text.startswith("./"):
        return path
    matches = list(filter(snapshot.exists, find_by_ending(snapshot.files, path)))
    return matches[0] if len(matches) == 1 else path


def _find_cited_symbol(snapshot: Snapshot, citation: _CitedLines) -> ParsedSymbol | None:
    """Of the symbols that hold all the cited lines, return the one named on the first, or else the smallest.

    Return None if the lines are better anchored by themselves.
    """
    path, first, last = citation
    if first is None or last is None:
        return None
    parsed_symbols = snapshot.symbols_in(path)
    if last > first and (source := snapshot.source_if_readable(path)):
        # A selection often includes the blank lines around a function.
        lines = source.text.split("\n")[first - 1 : last]
        not_blank = [number for number, line in enumerate(lines, first) if line.strip()] or [first]
        first, last = not_blank[0], not_blank[-1]
    enclosing = [
        parsed for parsed in parsed_symbols if parsed.symbol.start_line <= first and last <= parsed.symbol.end_line
    ]
    if any(parsed.symbol.kind in _CALLABLE_KINDS for parsed in enclosing):
        # `self.size = 0` is a line of its constructor, though it also defines a field.
        enclosing = [parsed for parsed in enclosing if parsed.symbol.kind != "field"]
    if named := [parsed for parsed in enclosing if parsed.symbol.line == first]:
        return min(named, key=lambda parsed: parsed.fingerprint.is_secondary)
    innermost_first = [parsed for parsed in reversed(enclosing) if parsed.symbol.kind not in VALUE_KINDS]
    smallest = min(innermost_first, key=lambda parsed: parsed.symbol.end_line - parsed.symbol.start_line, default=None)
    return None if smallest and smallest.symbol.kind in _CONTAINER_KINDS else smallest


def _find_named_targets(
    snapshot: Snapshot, indexer: Indexer, name: str, paths: list[str], cited: list[ParsedSymbol]
) -> Sequence[_Target]:
    """Find what a name means: in the given files, else under the given folders, else anywhere.

    A name that is ambiguous or not found is returned as an anchor with no fingerprint.
    """
    targets: list[_Target] = []
    for path in paths:
        matches = find_named_in_files(snapshot, name, [path])
        matches = [parsed for parsed in matches if parsed in cited] or matches
        if is_ambiguous(matches):
            targets.append(_build_name_anchor(path, name, matches))
        else:
            targets += matches[:_MAX_OVERLOADS]
    if targets:
        return targets

    folders = tuple(f"{path}/" for path in paths if snapshot.is_folder(path))
    matches = find_named_in_project(snapshot, indexer, name)
    matches = [parsed for parsed in matches if parsed.fingerprint.path.startswith(folders)] or matches
    if matches and not is_ambiguous(matches):
        return matches[:_MAX_OVERLOADS]
    only_file = paths[0] if len(paths) == 1 and not folders else None
    return [_build_name_anchor(only_file, name, matches)]


def _build_name_anchor(path: str | None, name: str, matches: list[ParsedSymbol]) -> Anchor:
    """Make the anchor for a name that fits no symbol or several.

    When a name is looked up again, the newer kinds of file give way. A name that is ambiguous now is marked, so that
    it is not settled in that way.
    """
    is_crowded = any(not is_first_release_symbol(parsed) and not parsed.fingerprint.is_secondary for parsed in matches)
    return Anchor(path, name, Baseline(crowded=True) if is_crowded else None)
