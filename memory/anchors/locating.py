"""Works out where an anchor stands now, and says what is different."""

from typing import NamedTuple

from postil.memory.anchors.baseline import shown_text, stored_text
from postil.memory.anchors.matching.files import follow_file
from postil.memory.anchors.matching.symbols import follow_symbol
from postil.memory.anchors.names import dotted, is_ambiguous, named_anywhere, named_in
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol, is_same_code, name_of
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Anchor, Baseline, Fingerprint, Location
from postil.ranking.index.roles import role_of

_MAX_CHOICES_SHOWN = 3


class Found(NamedTuple):
    location: Location
    parsed: ParsedSymbol | None = None


def find(snapshot: Snapshot, indexer: Indexer, anchor: Anchor) -> Found:
    """Raises `Unreadable` if the anchor's own file cannot be read or parsed."""
    path, baseline = anchor.path, anchor.baseline
    if baseline and (own := baseline.fingerprint):
        if parsed := follow_symbol(snapshot, baseline, own):
            change = _change(snapshot, baseline, own, parsed)
            return _at(parsed, is_changed=not is_same_code(own, parsed.fingerprint), change=change)
    elif anchor.symbol:
        name = dotted(anchor.symbol)
        parsed_symbols = named_in(snapshot, name, [path] if path else []) or named_anywhere(snapshot, indexer, name)
        if is_ambiguous(parsed_symbols):
            return Found(Location(path, None, anchor.symbol, "unknown", change=_ambiguity(name, parsed_symbols)))
        if parsed_symbols:
            return _at(parsed_symbols[0])
    elif path and snapshot.exists(path):
        return Found(Location(path, None, None, "current"))
    elif path and baseline and (moved := follow_file(snapshot, path, baseline)):
        return Found(Location(moved, None, None, "current", change=f"moved from {path}"))
    return Found(Location(path, None, anchor.symbol, "missing"))


def _at(parsed: ParsedSymbol, *, is_changed: bool = False, change: str | None = None) -> Found:
    symbol, path = parsed.symbol, parsed.fingerprint.path
    location = Location(
        path, symbol.line, symbol.qualified_name, "changed" if is_changed else "current", symbol.end_line, change
    )
    return Found(location, parsed)


def _ambiguity(name: str, parsed_symbols: list[ParsedSymbol]) -> str:
    source_first = sorted(parsed_symbols, key=lambda parsed: role_of(parsed.fingerprint.path, document=False))
    choices = ", ".join(f"{new.path}:{symbol.line}" for symbol, new in source_first[:_MAX_CHOICES_SHOWN])
    more = " and more" if len(parsed_symbols) > _MAX_CHOICES_SHOWN else ""
    return f"{name} is ambiguous: {choices}{more}; cite one as path:line"


def _change(snapshot: Snapshot, baseline: Baseline, own: Fingerprint, parsed: ParsedSymbol) -> str | None:
    new, parts = parsed.fingerprint, []
    if name_of(new) != name_of(own):
        parts.append(f"renamed from {own.symbol}")
    if new.path != own.path:
        parts.append(f"moved from {own.path}")
    elif not parts and new.symbol != own.symbol:
        parts.append(f"was {own.symbol}")
    if not is_same_code(own, new):
        signature, source = redact(parsed.symbol.signature), snapshot.readable(new.path)
        if new.signature_hash != own.signature_hash and signature != baseline.signature:
            parts.append(f"signature was `{baseline.signature}`, is now `{signature}`")
        else:
            parts.append(_edit(stored_text(baseline), shown_text(source, parsed) if source else ""))
    return "; ".join(parts) or None


def _edit(then: str, now: str) -> str:
    old, new = ([line.strip() for line in text.split("\n") if line.strip()] for text in (then, now))
    if not old or old == new:
        return "edited"
    import difflib

    kept = sum(block.size for block in difflib.SequenceMatcher(None, old, new).get_matching_blocks())
    added = len(new) - kept
    return f"{added} line{'' if added == 1 else 's'} added, {len(old) - kept} removed"
