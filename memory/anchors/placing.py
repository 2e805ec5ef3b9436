"""Turns the files, citations and names that a caller gives into anchors."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from postil.memory.anchors.baseline import file_anchor, symbol_anchor
from postil.memory.anchors.names import dotted, is_ambiguous, named_anywhere, named_in
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.roots import inside
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol
from postil.protocol.errors import BadParams
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Anchor

VALUE_KINDS = ("constant", "variable")

_MAX_OVERLOADS = 8
_CITATION = lazy_pattern(r"(.+?)(?::|#L)(\d{1,9})(?:[:C]\d+)?(?:[-–]L?(\d{1,9})(?:[:C]\d+)?)?:?", re.DOTALL)


class _Citation(NamedTuple):
    path: str
    first: int | None = None
    last: int | None = None


def place(snapshot: Snapshot, indexer: Indexer, files: Sequence[str], symbols: Sequence[str]) -> list[Anchor]:
    citations = [_citation(snapshot, text) for text in files]
    paths = list(dict.fromkeys(citation.path for citation in citations))
    cited = [_cited(snapshot, citation) for citation in citations]
    named: list[ParsedSymbol | Anchor] = []
    for name in filter(None, map(dotted, symbols)):
        named += _named(snapshot, indexer, name, paths, [parsed for parsed in cited if parsed])
    covered = {parsed.fingerprint.path for parsed in named if isinstance(parsed, ParsedSymbol)}
    wanted = [
        parsed or Anchor(citation.path)
        for citation, parsed in zip(citations, cited, strict=True)
        if parsed or citation.path not in covered
    ]
    unique = {id(target) if isinstance(target, ParsedSymbol) else target: target for target in (*wanted, *named)}
    anchors = list(dict.fromkeys(anchor_of(snapshot, target) for target in unique.values()))
    indexer.observe(
        anchor.path for anchor in anchors if anchor.path and anchor.baseline and not anchor.baseline.is_folder
    )
    return anchors


def anchor_of(snapshot: Snapshot, target: ParsedSymbol | Anchor) -> Anchor:
    """With a baseline, if it exists."""
    if isinstance(target, Anchor):
        is_file = target.path and not target.symbol and snapshot.exists(target.path)
        return file_anchor(snapshot, target.path) if is_file and target.path else target
    if source := snapshot.readable(target.fingerprint.path):
        return symbol_anchor(snapshot, source, target)
    return Anchor(target.fingerprint.path, target.fingerprint.symbol)


def _citation(snapshot: Snapshot, text: str) -> _Citation:
    if not text.strip() or "\0" in text:
        raise BadParams(f"{text!r} is not a path. Give one such as src/a.py or src/a.py:42.")
    found = _CITATION.fullmatch(text)
    if not found or snapshot.exists(text):
        return _Citation(inside(snapshot.root, text) or ".")
    first, last = sorted((int(found[2]), int(found[3] or found[2])))
    return _Citation(inside(snapshot.root, found[1]) or ".", first, last)


def _cited(snapshot: Snapshot, citation: _Citation) -> ParsedSymbol | None:
    path, first, last = citation
    if first is None or last is None:
        return None
    parsed_symbols = snapshot.symbols_in(path)
    if last > first and (source := snapshot.readable(path)):
        # A selection often takes in the blank lines round a function.
        lines = source.text.split("\n")[first - 1 : last]
        filled = [number for number, line in enumerate(lines, first) if line.strip()] or [first]
        first, last = filled[0], filled[-1]
    around = [
        parsed for parsed in parsed_symbols if parsed.symbol.start_line <= first and last <= parsed.symbol.end_line
    ]
    if on_line := [parsed for parsed in around if parsed.symbol.line == first]:
        return on_line[0]
    enclosing = [parsed for parsed in around if parsed.symbol.kind not in VALUE_KINDS]
    return min(reversed(enclosing), key=lambda parsed: parsed.symbol.end_line - parsed.symbol.start_line, default=None)


def _named(
    snapshot: Snapshot, indexer: Indexer, name: str, paths: list[str], cited: list[ParsedSymbol]
) -> Sequence[ParsedSymbol | Anchor]:
    found: list[ParsedSymbol | Anchor] = []
    for path in paths:
        parsed_symbols = named_in(snapshot, name, [path])
        parsed_symbols = [parsed for parsed in parsed_symbols if parsed in cited] or parsed_symbols
        found += [Anchor(path, name)] if is_ambiguous(parsed_symbols) else parsed_symbols[:_MAX_OVERLOADS]
    if found:
        return found
    folders = tuple(f"{path}/" for path in paths if snapshot.is_folder(path))
    parsed_symbols = named_anywhere(snapshot, indexer, name)
    parsed_symbols = [
        parsed for parsed in parsed_symbols if parsed.fingerprint.path.startswith(folders)
    ] or parsed_symbols
    if parsed_symbols and not is_ambiguous(parsed_symbols):
        return parsed_symbols[:_MAX_OVERLOADS]
    return [Anchor(paths[0] if len(paths) == 1 and not folders else None, name)]
