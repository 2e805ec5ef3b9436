"""Finds an anchored symbol again: gathers what there was and what there is, for `matching` to decide."""

from contextlib import suppress

from postil.extractors.code.languages import may_be_code
from postil.memory.anchors.baseline import NEIGHBOURS_AT_LEAST
from postil.memory.anchors.matching.affinity import resembles
from postil.memory.anchors.matching.prefilter import prefilter_score, prefiltered
from postil.memory.anchors.matching.successor import in_place, successor
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, text_hash, unpack
from postil.protocol.errors import Unreadable
from postil.protocol.stored.anchors import Baseline, Fingerprint

_MAX_FILES_PARSED = 30
"""Of the present files, and again of their old versions."""


def follow_symbol(snapshot: Snapshot, baseline: Baseline, own: Fingerprint) -> ParsedSymbol | None:
    """Raises `Unreadable` if its own file cannot be read or parsed."""
    home = snapshot.source(own.path)
    parsed_symbols = snapshot.parse(home) if home else []
    if home and home.digest == baseline.file_digest:
        for parsed in parsed_symbols:
            if (parsed.symbol.line, parsed.symbol.qualified_name) == (baseline.line, own.symbol):
                return parsed
    found = in_place(own, baseline.lookalikes, [parsed.fingerprint for parsed in parsed_symbols]) or _search(
        snapshot, baseline, own
    )
    return (
        next((parsed for parsed in snapshot.symbols_in(found.path) if parsed.fingerprint == found), None)
        if found
        else None
    )


def _search(snapshot: Snapshot, baseline: Baseline, own: Fingerprint) -> Fingerprint | None:
    commit, clues = snapshot.history.nearest_commit(baseline.commit, baseline.committed_at), baseline.clues.split()
    changed = [path for path in snapshot.differing_from(commit) if path != own.path and may_be_code(path)]
    promising = [own.path, *prefiltered(snapshot.scan_code(changed), own, clues)[:_MAX_FILES_PARSED]]
    paths = {path for path in promising if any(resembles(own, other) for _, other in snapshot.symbols_in(path))}
    if not paths:
        return None
    paths.add(own.path)
    old: dict[str, Source] = {}
    if commit:
        old = snapshot.history.sources_at(
            commit, [own.path, *changed], lambda source: source.path in paths or prefilter_score(source, own, clues) > 0
        )
        paths.update(prefiltered(old.values(), own, clues)[:_MAX_FILES_PARSED])
    paths.update(other.path for other in baseline.lookalikes)
    before, now = [], []
    for path in sorted(paths):
        # With no word on what a file held, nothing in it can be called new.
        with suppress(Unreadable):
            was, present = _both_sides(snapshot, baseline, own, path, old.get(path), is_changed=path in changed)
            before += was
            now += present
    found = successor(own, before, now, is_all_known=commit == baseline.commit and not baseline.crowded)
    return found or _in_renamed_home(snapshot, baseline, own, before, now)


def _in_renamed_home(
    snapshot: Snapshot, baseline: Baseline, own: Fingerprint, before: list[Fingerprint], now: list[Fingerprint]
) -> Fingerprint | None:
    """In the file that git says its own has become, its name is enough, however much its code has changed."""
    name = own.symbol, own.declared_only
    namesakes = [other for other in now if (other.symbol, other.declared_only) == name]
    had_overloads = any(other.path == own.path and (other.symbol, other.declared_only) == name for other in before)
    if not (namesakes and baseline.commit and baseline.commit.isalnum()) or had_overloads or snapshot.exists(own.path):
        return None
    home = snapshot.history.path_at_head(own.path, baseline.commit)
    there = [other for other in namesakes if other.path == home]
    return there[0] if len(there) == 1 else None


def _both_sides(
    snapshot: Snapshot, baseline: Baseline, own: Fingerprint, path: str, old: Source | None, *, is_changed: bool
) -> tuple[list[Fingerprint], list[Fingerprint]]:
    """The other symbols that a file had when the baseline was taken, and those that it has now."""
    is_home = path == own.path
    now = [parsed.fingerprint for parsed in snapshot.symbols_in(path)]
    recorded = [other for other in baseline.lookalikes if other.path == path]
    settled = {other.symbol for other in recorded}
    if not (is_home or is_changed):
        return recorded, [other for other in now if other.symbol in settled]
    committed = snapshot.parse(old) if old else []
    if is_home and old and old.digest == baseline.file_digest:
        own_place = baseline.line, own.symbol
        return [other for symbol, other in committed if (symbol.line, other.symbol) != own_place], now
    if not is_home and text_hash(path) not in unpack(baseline.edited_paths):
        return recorded + [other for _, other in committed if other.symbol not in settled], now
    # git does not hold this file as it was. What it lacks now may have gone before our time, or be our former self.
    known = set(unpack(baseline.neighbours)) if is_home else set()
    if not is_home or len(known) >= NEIGHBOURS_AT_LEAST:
        known.update(text_hash(other.symbol) for _, other in committed)
    settled |= {own.symbol} if is_home else set()
    return recorded, [other for other in now if other.symbol in settled or text_hash(other.symbol) not in known]
