"""Comparing the code that a note was written about with that code as it is now."""

from contextlib import suppress
from difflib import SequenceMatcher

from postil.memory.anchors.baseline import MAX_TEXT_CHARS
from postil.memory.anchors.lines.excerpt import text_of_lines
from postil.memory.request import Request
from postil.protocol.errors import Unreadable
from postil.protocol.methods.panel import CodeLine, Comparison
from postil.protocol.secrets import redact
from postil.protocol.stored.anchors import Anchor, Location

_CONTEXT_LINES = 3


def compare_code(request: Request, anchor: Anchor, location: Location) -> Comparison:
    """Return the whole of both versions of an anchor's symbol or lines, with the lines that differ marked."""
    old_text, _ = request.anchors.compare(anchor)
    is_cut = False
    if len(old_text) >= MAX_TEXT_CHARS:
        whole = _find_committed_text(request, anchor)
        old_text, is_cut = whole or old_text.rpartition("\n")[0], not whole
    old, new = _split_lines(old_text), _split_lines(_read_text(request, location))
    comparison = Comparison(location, [], [], is_cut)
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    for index, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        is_first, is_last = index == 0, index == len(opcodes) - 1
        if tag == "equal":
            lines = old[old_start:old_end]
            folded = range(0 if is_first else _CONTEXT_LINES, len(lines) - (0 if is_last else _CONTEXT_LINES))
            same = [CodeLine(line, False, at in folded) for at, line in enumerate(lines)]
            comparison.before += same
            comparison.now += same
        else:
            is_beyond_cut = is_cut and tag == "insert" and old_start == len(old)
            comparison.before += [CodeLine(line, True, False) for line in old[old_start:old_end]]
            comparison.now += [CodeLine(line, not is_beyond_cut, False) for line in new[new_start:new_end]]
    return comparison


def _find_committed_text(request: Request, anchor: Anchor) -> str | None:
    """Return the baseline's symbol from the commit that it was taken at, or from `HEAD`, if either holds it."""
    baseline, snapshot = anchor.baseline, request.snapshot
    if not (baseline and (original := baseline.fingerprint)):
        return None
    history = snapshot.for_path(original.path).history
    for commit in filter(None, (history.nearest_commit(baseline.commit, baseline.committed_at), history.head[0])):
        for source in history.sources_at(commit, [original.path]).values():
            with suppress(Unreadable):
                for symbol, fingerprint in snapshot.parse(source):
                    if (fingerprint.symbol, fingerprint.body_hashes) == (original.symbol, original.body_hashes):
                        return redact(source.text_of(symbol))
    return None


def _read_text(request: Request, location: Location) -> str:
    """Return the whole text of the symbol or the lines at a location, or nothing if it is missing."""
    if location.path and location.line and (source := request.snapshot.source_if_readable(location.path)):
        if not location.symbol:
            return text_of_lines(source, location.line, location.end_line or 0)
        for symbol, _ in request.snapshot.symbols_in(location.path):
            if (symbol.line, symbol.qualified_name) == (location.line, location.symbol):
                return redact(source.text_of(symbol))
    return ""


def _split_lines(text: str) -> list[str]:
    return text.split("\n") if text else []
