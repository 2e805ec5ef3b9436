"""Works out where an anchor is now, without the cache of locations, and describes what has changed."""

from typing import NamedTuple

from postil.memory.anchors.baseline import baseline_text, redacted_signature, redacted_text
from postil.memory.anchors.lines.locating import locate_lines
from postil.memory.anchors.matching.candidates import find_candidates
from postil.memory.anchors.matching.files import follow_file
from postil.memory.anchors.matching.folders import follow_folder
from postil.memory.anchors.matching.steps import HistoryLacking
from postil.memory.anchors.matching.symbols import follow_symbol
from postil.memory.anchors.names import find_stored_name, is_ambiguous, to_dotted_name
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol, is_same_code, name_of
from postil.protocol.stored.anchors import Anchor, AnchorState, Baseline, Fingerprint, Location
from postil.ranking.index.roles import role_of

_MAX_CHOICES_SHOWN = 3


class Resolution(NamedTuple):
    """An anchor's location, and the symbol that is there if one was found."""

    location: Location
    parsed: ParsedSymbol | None = None


def resolve_anchor(snapshot: Snapshot, indexer: Indexer, anchor: Anchor) -> Resolution:
    """Find an anchor in the snapshot. Raise `Unreadable` if its original file cannot be read or parsed."""
    try:
        return _find_anchor(snapshot, indexer, anchor) or Resolution(_describe_loss(snapshot, anchor))
    except HistoryLacking as lack:
        return Resolution(_describe_loss(snapshot, anchor, lack))


def _find_anchor(snapshot: Snapshot, indexer: Indexer, anchor: Anchor) -> Resolution | None:
    path, baseline = anchor.path, anchor.baseline
    if baseline and (original := baseline.fingerprint):
        if parsed := follow_symbol(snapshot, baseline, original):
            state: AnchorState = "current" if is_same_code(original, parsed.fingerprint) else "changed"
            return _resolve_to(parsed, state, _describe_change(snapshot, baseline, original, parsed))
    elif anchor.symbol:
        name, matches = to_dotted_name(anchor.symbol), find_stored_name(snapshot, indexer, anchor)
        if is_ambiguous(matches):
            return Resolution(Location(path, None, anchor.symbol, "unknown", change=_describe_ambiguity(name, matches)))
        if matches:
            return _resolve_to(matches[0], "current")
    elif path and baseline and baseline.is_on_lines:
        new_path = path if snapshot.exists(path) else follow_file(snapshot, path, baseline)
        if new_path and (source := snapshot.source(new_path)):
            return Resolution(locate_lines(snapshot, path, baseline, source))
    elif path and snapshot.exists(path):
        return Resolution(Location(path, None, None, "current"))
    elif path and baseline:
        follow = follow_folder if baseline.is_folder else follow_file
        if new_path := follow(snapshot, path, baseline):
            return Resolution(Location(new_path, None, None, "current", change=f"moved from {path}"))
    return None


def _describe_loss(snapshot: Snapshot, anchor: Anchor, lack: HistoryLacking | None = None) -> Location:
    """Offer the candidates for an anchor that was not found. If more history could choose one, it is `unknown`."""
    if not (candidates := find_candidates(snapshot, anchor)):
        return Location(anchor.path, None, anchor.symbol, "missing")
    offer = "it may now be " + " or ".join(" ".join(filter(None, candidate)) for candidate in candidates)
    citations = tuple(candidate.citation for candidate in candidates)
    if lack:
        return Location(anchor.path, None, anchor.symbol, "unknown", change=f"{lack}; {offer}", candidates=citations)
    return Location(anchor.path, None, anchor.symbol, "missing", change=offer, candidates=citations)


def _resolve_to(parsed: ParsedSymbol, state: AnchorState, change: str | None = None) -> Resolution:
    symbol, path = parsed.symbol, parsed.fingerprint.path
    return Resolution(Location(path, symbol.line, symbol.qualified_name, state, symbol.end_line, change), parsed)


def _describe_ambiguity(name: str, matches: list[ParsedSymbol]) -> str:
    source_first = sorted(matches, key=lambda parsed: role_of(parsed.fingerprint.path, document=False))
    choices = ", ".join(
        f"{fingerprint.path}:{symbol.line}" for symbol, fingerprint in source_first[:_MAX_CHOICES_SHOWN]
    )
    more = " and more" if len(matches) > _MAX_CHOICES_SHOWN else ""
    return f"{name} is ambiguous: {choices}{more}; cite one as path:line"


def _describe_change(snapshot: Snapshot, baseline: Baseline, original: Fingerprint, parsed: ParsedSymbol) -> str | None:
    """Say in one line how the symbol was renamed, moved or edited. Return None if it was not."""
    new, parts = parsed.fingerprint, []
    if name_of(new) != name_of(original):
        parts.append(f"renamed from {original.symbol}")
    if new.path != original.path:
        parts.append(f"moved from {original.path}")
    elif not parts and new.symbol != original.symbol:
        parts.append(f"was {original.symbol}")
    if not is_same_code(original, new):
        source = snapshot.source_if_readable(new.path)
        signature = redacted_signature(source, parsed) if source else baseline.signature
        if new.signature_hash != original.signature_hash and signature != baseline.signature:
            subject = "" if original.kind in ("field", "key") else "signature "
            parts.append(f"{subject}was `{baseline.signature}`, is now `{signature}`")
        else:
            parts.append(_describe_edit(baseline_text(baseline), redacted_text(source, parsed) if source else ""))
    return "; ".join(parts) or None


def _describe_edit(old_text: str, new_text: str) -> str:
    """Count the lines added and removed, or say only "edited" if the stored text does not show the edit."""
    old, new = _stripped_lines(old_text), _stripped_lines(new_text)
    if not old or old == new:
        return "edited"
    import difflib

    kept = sum(block.size for block in difflib.SequenceMatcher(None, old, new).get_matching_blocks())
    added, removed = len(new) - kept, len(old) - kept
    noun = "line" if added == 1 else "lines"
    return f"{added} {noun} added, {removed} removed"


def _stripped_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
