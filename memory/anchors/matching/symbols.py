"""Finds an anchored symbol again. It gathers the symbols that there were and are, and `successor.py` decides."""

from contextlib import suppress

from postil.extractors.code.languages import may_be_code
from postil.memory.anchors.matching.prefilter import prefilter_paths, prefilter_score
from postil.memory.anchors.matching.scoring import resembles
from postil.memory.anchors.matching.successor import find_in_place, find_successor
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, text_hash, unpack
from postil.protocol.errors import Unreadable
from postil.protocol.stored.anchors import Baseline, Fingerprint
from postil.ranking import anchor_thresholds as thresholds


def follow_symbol(snapshot: Snapshot, baseline: Baseline, original: Fingerprint) -> ParsedSymbol | None:
    """Return what a symbol has become, or None. Raise `Unreadable` if its original file cannot be read or parsed."""
    source = snapshot.source(original.path)
    parsed_symbols = snapshot.parse(source) if source else []
    if source and source.digest == baseline.file_digest:
        for parsed in parsed_symbols:
            if (parsed.symbol.line, parsed.symbol.qualified_name) == (baseline.line, original.symbol):
                return parsed
    in_file = [parsed.fingerprint for parsed in parsed_symbols]
    match = find_in_place(original, baseline.lookalikes, in_file) or _search_changed_files(snapshot, baseline, original)
    if not match:
        return None
    return next((parsed for parsed in snapshot.symbols_in(match.path) if parsed.fingerprint == match), None)


def _search_changed_files(snapshot: Snapshot, baseline: Baseline, original: Fingerprint) -> Fingerprint | None:
    """Look for the symbol in its original file and in those that differ from the baseline's commit."""
    commit, clues = snapshot.history.nearest_commit(baseline.commit, baseline.committed_at), baseline.clues.split()
    changed = [path for path in snapshot.differing_from(commit) if path != original.path and may_be_code(path)]

    # The files that may hold the successor.
    likely_paths = prefilter_paths(snapshot.scan_code(changed), original, clues)[: thresholds.MAX_SEARCHED_FILES]
    paths = {
        path
        for path in (original.path, *likely_paths)
        if any(resembles(original, other) for _, other in snapshot.symbols_in(path))
    }
    if not paths:
        return None
    paths.add(original.path)

    # The files that may have held its rivals.
    old_sources: dict[str, Source] = {}
    if commit:
        old_sources = snapshot.history.sources_at(
            commit,
            [original.path, *changed],
            lambda source: source.path in paths or prefilter_score(source, original, clues) > 0,
        )
        paths.update(prefilter_paths(old_sources.values(), original, clues)[: thresholds.MAX_SEARCHED_FILES])
    paths.update(other.path for other in baseline.lookalikes)

    before, now = [], []
    for path in sorted(paths):
        # If a file's old version cannot be parsed, nothing in it can be called new, so the file is left out.
        with suppress(Unreadable):
            old_source = old_sources.get(path)
            if path == original.path:
                old, new = _gather_from_original_file(snapshot, baseline, original, old_source)
            else:
                old, new = _gather_from_other_file(snapshot, baseline, path, old_source, is_changed=path in changed)
            before += old
            now += new
    is_history_complete = commit == baseline.commit and not baseline.crowded
    match = find_successor(original, before, now, is_history_complete=is_history_complete)
    return match or _find_in_renamed_file(snapshot, baseline, original, before, now)


def _gather_from_original_file(
    snapshot: Snapshot, baseline: Baseline, original: Fingerprint, old_source: Source | None
) -> tuple[list[Fingerprint], list[Fingerprint]]:
    """Return the other symbols that the original file had at the baseline, and those to consider in it now."""
    now = [parsed.fingerprint for parsed in snapshot.symbols_in(original.path)]
    committed = snapshot.parse(old_source) if old_source else []
    if old_source and old_source.digest == baseline.file_digest:
        position = baseline.line, original.symbol
        return [other for symbol, other in committed if (symbol.line, other.symbol) != position], now

    # git does not hold the file as it was, so only the baseline's look-alikes can be rivals. A committed symbol that
    # is gone now may have gone before the baseline, or be an earlier form of the original.
    lookalikes = [other for other in baseline.lookalikes if other.path == original.path]
    old_name_hashes = set(unpack(baseline.neighbours))
    lists_whole_file = len(old_name_hashes) < thresholds.LIGHT_NEIGHBOURS
    if not lists_whole_file:
        old_name_hashes.update(text_hash(other.symbol) for _, other in committed)
    kept_names = {original.symbol, *(other.symbol for other in lookalikes)}
    return lookalikes, _drop_old_names(now, old_name_hashes, kept_names)


def _gather_from_other_file(
    snapshot: Snapshot, baseline: Baseline, path: str, old_source: Source | None, *, is_changed: bool
) -> tuple[list[Fingerprint], list[Fingerprint]]:
    """Return the symbols that another file had at the baseline, and those to consider in it now."""
    now = [parsed.fingerprint for parsed in snapshot.symbols_in(path)]
    lookalikes = [other for other in baseline.lookalikes if other.path == path]
    lookalike_names = {other.symbol for other in lookalikes}
    if not is_changed:
        return lookalikes, [other for other in now if other.symbol in lookalike_names]
    committed = [parsed.fingerprint for parsed in snapshot.parse(old_source)] if old_source else []
    if text_hash(path) not in unpack(baseline.edited_paths):
        return lookalikes + [other for other in committed if other.symbol not in lookalike_names], now

    # The file had uncommitted edits at the baseline, so here too only the look-alikes can be rivals.
    return lookalikes, _drop_old_names(now, {text_hash(other.symbol) for other in committed}, lookalike_names)


def _drop_old_names(now: list[Fingerprint], old_name_hashes: set[int], kept_names: set[str]) -> list[Fingerprint]:
    """Drop the symbols that are known to be old but have no old fingerprint to pair with, or they would seem new."""
    return [other for other in now if other.symbol in kept_names or text_hash(other.symbol) not in old_name_hashes]


def _find_in_renamed_file(
    snapshot: Snapshot, baseline: Baseline, original: Fingerprint, before: list[Fingerprint], now: list[Fingerprint]
) -> Fingerprint | None:
    """Find the symbol by name alone, however much its code has changed, in the file to which git traces its own."""
    name = original.symbol, original.declared_only
    same_name = [other for other in now if (other.symbol, other.declared_only) == name]
    if not (same_name and baseline.commit and baseline.commit.isalnum()):
        return None
    had_overloads = any(other.path == original.path and (other.symbol, other.declared_only) == name for other in before)
    if had_overloads or snapshot.exists(original.path):
        return None
    new_path = snapshot.history.path_at_head(original.path, baseline.commit)
    matches = [other for other in same_name if other.path == new_path]
    return matches[0] if len(matches) == 1 else None
