"""Searches one step for a symbol's successor. It gathers the old and the new symbols, and `successor.py` decides."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, cast

from msgspec.structs import replace

from postil.memory.anchors.matching.files import find_moved_file
from postil.memory.anchors.matching.prefilter import choose_clues, paths_that_may_hold, prefilter_paths, prefilter_score
from postil.memory.anchors.matching.scoring import peers_of, resembles
from postil.memory.anchors.matching.steps import LACKS_CONTENT, Diff, HistoryLacking
from postil.memory.anchors.matching.successor import find_successor
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, is_same_code, text_hash, unpack
from postil.protocol.errors import Unreadable
from postil.protocol.stored.anchors import Baseline, Fingerprint
from postil.ranking import anchor_thresholds as thresholds

_Sides = tuple[list[Fingerprint], list[Fingerprint]]
"""The other symbols that there were before a step, and those to consider after it."""


class SymbolVersion(NamedTuple):
    """The anchored symbol as it was last seen: in the baseline, or in a later version of a file."""

    fingerprint: Fingerprint
    clues: list[str]
    others: list[Fingerprint]
    """Its overloads in that version. For the baseline, all its look-alikes."""
    is_baseline: bool = False


def build_version(snapshot: Snapshot, source: Source, fingerprint: Fingerprint) -> SymbolVersion:
    """Record one of a file's symbols as the anchored one."""
    parsed_symbols = snapshot.parse(source)
    symbol = next(symbol for symbol, other in parsed_symbols if other == fingerprint)
    others = [other for each, other in parsed_symbols if other.symbol == fingerprint.symbol and each is not symbol]
    return SymbolVersion(fingerprint, choose_clues(fingerprint, source.text_of(symbol)), peers_of(fingerprint, others))


def fingerprints_in(snapshot: Snapshot, source: Source | None) -> list[Fingerprint]:
    """Return the symbols of any version of a file, or none if it cannot be parsed."""
    try:
        return [parsed.fingerprint for parsed in snapshot.parse(source)] if source else []
    except Unreadable:
        return []


def search_step(diff: Diff, baseline: Baseline, last: SymbolVersion) -> SymbolVersion | None:
    """Return what a symbol became in one step, or None. Raise `HistoryLacking` if a file that matters is not here."""
    if not diff.step.new:
        return _find_in_moved_file(diff, baseline, last) or _search_changed_files(diff, baseline, last)
    # A commit never changes, and a missing symbol is looked for again after every edit.
    cache, key = diff.snapshot.cache.derived, ("successor", diff.step, hash(baseline), last.fingerprint)
    version = last.is_baseline, diff.snapshot.work_tree.settings, tuple(_digest_lookalikes(diff.snapshot, baseline))
    if (known := cache.get(key)) and known[0] == version:
        return cast(SymbolVersion | None, known[1])
    found = _find_in_moved_file(diff, baseline, last) or _search_changed_files(diff, baseline, last)
    cache.put(key, (version, found))
    return found


def _digest_lookalikes(snapshot: Snapshot, baseline: Baseline) -> Iterator[int | None]:
    """Yield the digests of the other files that had look-alikes. Only these are read from the work tree."""
    own_path = baseline.fingerprint and baseline.fingerprint.path
    return (snapshot.digest(other.path) for other in baseline.lookalikes if other.path != own_path)


def _find_in_moved_file(diff: Diff, baseline: Baseline, last: SymbolVersion) -> SymbolVersion | None:
    """Find a symbol that went unchanged with its whole file. This spares a search for each of many anchors."""
    original = last.fingerprint
    if baseline.crowded or original.path not in diff.deleted or not diff.added:
        return None
    path = find_moved_file(diff, original.path)
    if not path or any(other.path == path for other in baseline.lookalikes):
        return None
    source = next(diff.new_sources([path]), None)
    peers = peers_of(original, fingerprints_in(diff.snapshot, source))
    namesakes = [other for other in peers if other.symbol == original.symbol]
    if any((other.path, other.symbol) == (original.path, original.symbol) for other in last.others):
        return None
    if source and len(namesakes) == 1 and is_same_code(original, namesakes[0]):
        return build_version(diff.snapshot, source, namesakes[0])
    return None


def _search_changed_files(diff: Diff, baseline: Baseline, last: SymbolVersion) -> SymbolVersion | None:
    snapshot, original = diff.snapshot, last.fingerprint
    changed = [path for path in paths_that_may_hold(original, diff.paths) if path != original.path]

    # The files that may hold the successor.
    likely_paths = prefilter_paths(diff.new_code(changed), original, last.clues)[: thresholds.MAX_SEARCHED_FILES]
    new_sources = {source.path: source for source in diff.new_sources([original.path, *likely_paths])}
    paths = {
        path
        for path, source in new_sources.items()
        if any(resembles(original, other) for other in fingerprints_in(snapshot, source))
    }
    match = None
    if paths:
        before, now = _gather(diff, baseline, last, paths | {original.path}, changed)
        is_history_complete = not (last.is_baseline and baseline.crowded)
        match = find_successor(original, before, now, is_history_complete=is_history_complete)
        match = match or _find_in_renamed_file(diff, original, peers_of(original, before), peers_of(original, now))
    if diff.lacks_content and not (match and (is_same_code(original, match) or match.path == original.path)):
        raise HistoryLacking(LACKS_CONTENT)
    source = match and next(diff.new_sources([match.path]), None)
    if not (match and source and match in fingerprints_in(snapshot, source)):
        return None
    return build_version(snapshot, source, match)


def _gather(diff: Diff, baseline: Baseline, last: SymbolVersion, paths: set[str], changed: list[str]) -> _Sides:
    """Gather the symbols of these files, and of those that may have held the symbol's rivals."""
    snapshot, original = diff.snapshot, last.fingerprint
    old_sources = diff.old_sources(
        [original.path, *changed],
        lambda source: source.path in paths or prefilter_score(source, original, last.clues) > 0,
    )
    paths = paths.union(prefilter_paths(old_sources.values(), original, last.clues)[: thresholds.MAX_SEARCHED_FILES])
    if last.is_baseline:
        paths.update(other.path for other in baseline.lookalikes)
    new_sources = {source.path: source for source in diff.new_sources(paths)}

    before, now = [], []
    for path in sorted(paths):
        if path in diff.blobs and diff.blobs[path].old_blob and path not in old_sources:
            continue  # Nothing can be called new in a file whose old version cannot be read.
        with suppress(Unreadable):  # The same holds if it cannot be parsed.
            old_source = old_sources.get(path)
            committed = snapshot.parse(old_source) if old_source else []
            new = fingerprints_in(snapshot, new_sources.get(path))
            if not last.is_baseline:
                old = [other for _, other in committed if other != original]
                old = old + _find_uncommitted_lookalikes(baseline, [original, *old], new)
            elif path == original.path:
                is_exact = bool(old_source and old_source.digest == baseline.file_digest)
                old = _reconstruct_original_file(baseline, original, committed, new, is_exact=is_exact)
            elif path in changed:
                old = _reconstruct_changed_file(baseline, path, committed, new)
            else:
                old, new = _reconstruct_unchanged_file(snapshot, baseline, path)
            before += old
            now += new
    return before, now


def _find_uncommitted_lookalikes(
    baseline: Baseline, old: list[Fingerprint], new: list[Fingerprint]
) -> list[Fingerprint]:
    """List the baseline's look-alikes that only seem new, because they were not committed until this step."""
    places = {(other.path, other.symbol) for other in new} - {(other.path, other.symbol) for other in old}
    return [other for other in baseline.lookalikes if (other.path, other.symbol) in places]


def _reconstruct_original_file(
    baseline: Baseline, original: Fingerprint, committed: list[ParsedSymbol], new: list[Fingerprint], *, is_exact: bool
) -> list[Fingerprint]:
    """Return the other symbols that the original file had at the baseline."""
    if is_exact:
        position = baseline.line, original.symbol, original.is_secondary
        return [other for symbol, other in committed if (symbol.line, other.symbol, other.is_secondary) != position]

    # git does not hold the file as it was. A committed symbol that the baseline does not name may have gone before it,
    # or be an earlier form of the original, and so is no rival.
    lookalikes = [other for other in baseline.lookalikes if other.path == original.path]
    listed = {original.symbol, *(other.symbol for other in lookalikes)}
    old_name_hashes = set(unpack(baseline.neighbours))
    neighbours = [
        other for _, other in committed if other.symbol not in listed and text_hash(other.symbol) in old_name_hashes
    ]
    lists_whole_file = len(old_name_hashes) < thresholds.LIGHT_NEIGHBOURS
    if not lists_whole_file:
        old_name_hashes.update(text_hash(other.symbol) for _, other in committed)
    listed.update(other.symbol for other in neighbours)
    return lookalikes + neighbours + _stand_ins(new, old_name_hashes, listed)


def _reconstruct_changed_file(
    baseline: Baseline, path: str, committed: list[ParsedSymbol], new: list[Fingerprint]
) -> list[Fingerprint]:
    """Return the symbols that another file had at the baseline."""
    lookalikes = [other for other in baseline.lookalikes if other.path == path]
    listed = {other.symbol for other in lookalikes}
    if text_hash(path) not in unpack(baseline.edited_paths):
        return lookalikes + [other for _, other in committed if other.symbol not in listed]
    # The file had uncommitted edits at the baseline, so only the look-alikes can be rivals.
    return lookalikes + _stand_ins(new, {text_hash(other.symbol) for _, other in committed}, listed)


def _reconstruct_unchanged_file(snapshot: Snapshot, baseline: Baseline, path: str) -> _Sides:
    """Return a file's look-alikes, and those that are still there. One that has gone is a rival."""
    lookalikes = [other for other in baseline.lookalikes if other.path == path]
    listed = {other.symbol for other in lookalikes}
    return lookalikes, [other for _, other in snapshot.symbols_in(path) if other.symbol in listed]


def _stand_ins(new: list[Fingerprint], old_name_hashes: set[int], listed: set[str]) -> list[Fingerprint]:
    """Make old symbols without code for those of which only the name is known to be old, or they would seem new."""
    return [
        replace(other, body_hashes=(0,), tokens=b"")
        for other in new
        if other.symbol not in listed and text_hash(other.symbol) in old_name_hashes
    ]


def _find_in_renamed_file(
    diff: Diff, original: Fingerprint, before: list[Fingerprint], now: list[Fingerprint]
) -> Fingerprint | None:
    """Find the symbol by name alone, however much its code has changed, in the file that its own has become."""
    name = original.symbol, original.declared_only
    same_name = [other for other in now if (other.symbol, other.declared_only) == name]
    had_overloads = any(other.path == original.path and (other.symbol, other.declared_only) == name for other in before)
    if not same_name or had_overloads or original.path not in diff.deleted:
        return None
    new_path = find_moved_file(diff, original.path)
    matches = [other for other in same_name if other.path == new_path]
    return matches[0] if len(matches) == 1 else None
