"""Finds what an anchor that is not found may have become. A candidate is only offered: a person or a model chooses."""

import os
from collections.abc import Iterable
from typing import NamedTuple, cast

from postil.memory.anchors.matching.folders import choose_folders, files_under, find_namesakes
from postil.memory.anchors.matching.prefilter import paths_that_may_hold, prefilter_paths
from postil.memory.anchors.matching.scoring import has_compatible_kind, match_score
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import name_of, similarity, unpack
from postil.protocol.stored.anchors import Anchor, Baseline, Fingerprint
from postil.ranking import anchor_thresholds as thresholds


class AnchorCandidate(NamedTuple):
    """A file, folder or symbol, cited as `files` takes it."""

    citation: str
    symbol: str | None = None


def find_candidates(snapshot: Snapshot, anchor: Anchor) -> list[AnchorCandidate]:
    """List the few things that are most like the anchored code, among what has changed since its baseline."""
    if not (anchor.path and (baseline := anchor.baseline)):
        return []
    # An `unknown` location is not cached, and its candidates may take a search of the whole project.
    key = "anchor candidates", hash(anchor)
    if (known := snapshot.cache.derived.get(key)) and known[0] == snapshot.version:
        return cast(list[AnchorCandidate], known[1])
    commit = baseline.commit
    if snapshot.history.nearest_commit(commit, baseline.committed_at) != commit:
        commit = None
    if baseline.fingerprint:
        found = _find_symbols(snapshot, baseline, baseline.fingerprint, commit)
    elif baseline.is_folder:
        found = _find_folders(snapshot, anchor.path, commit)
    else:
        found = _find_files(snapshot, anchor.path, baseline, commit)
    candidates = found[: thresholds.MAX_OFFERED]
    snapshot.cache.derived.put(key, (snapshot.version, candidates))
    return candidates


def _find_symbols(
    snapshot: Snapshot, baseline: Baseline, original: Fingerprint, commit: str | None
) -> list[AnchorCandidate]:
    clues = baseline.clues.split()
    paths = snapshot.differing_from(commit) if commit else _find_files_with(snapshot, [name_of(original), *clues[:2]])
    paths = dict.fromkeys([*paths, *snapshot.history.files_elsewhere_with(name_of(original))])
    sources = snapshot.scan_code(paths_that_may_hold(original, paths))
    likely_paths = prefilter_paths(sources, original, clues)[: thresholds.MAX_OFFERING_FILES]
    old = {(other.path, other.symbol) for other in baseline.lookalikes}
    found = [
        parsed
        for path in dict.fromkeys([original.path, *likely_paths])
        for parsed in snapshot.symbols_in(path)
        if (path, parsed.fingerprint.symbol) not in old or parsed.fingerprint.symbol == original.symbol
        if _is_worth_offering(original, parsed.fingerprint)
    ]
    found.sort(key=lambda parsed: -match_score(original, parsed.fingerprint))
    return [AnchorCandidate(f"{other.path}:{symbol.line}", other.symbol) for symbol, other in found]


def _find_files_with(snapshot: Snapshot, words: list[str]) -> Iterable[str]:
    """List the files that have any of these words, or every file if git cannot say."""
    answers = [snapshot.history.files_with_word(word) for word in words]
    if None in answers:
        return snapshot.differing_from(None)
    return {*snapshot.overlays, *(path for paths in answers for path in paths or ())}


def _is_worth_offering(original: Fingerprint, other: Fingerprint) -> bool:
    if not has_compatible_kind(original, other) or original.declared_only != other.declared_only:
        return False
    if (original.path, original.symbol) == (other.path, other.symbol):
        return True
    if name_of(original) == name_of(other):
        return similarity(original, other) >= thresholds.OFFERED_NAMESAKE_SIMILARITY
    return similarity(original, other) >= thresholds.OFFERED_SIMILARITY


def _find_files(snapshot: Snapshot, path: str, baseline: Baseline, commit: str | None) -> list[AnchorCandidate]:
    if not (sample := list(unpack(baseline.line_sample))):
        return []
    stem, extension = os.path.splitext(os.path.basename(path))
    paths = (
        other
        for other in snapshot.differing_from(commit)
        if other.endswith(extension) or os.path.splitext(os.path.basename(other))[0] == stem
    )
    ranked = sorted((-source.line_similarity(sample), source.path) for source in snapshot.scan(paths))
    return [AnchorCandidate(other) for score, other in ranked if -score >= thresholds.OFFERED_FILE_SIMILARITY]


def _find_folders(snapshot: Snapshot, folder: str, commit: str | None) -> list[AnchorCandidate]:
    if commit and (members := files_under(folder, snapshot.history.files_at(commit))):
        changed = filter(snapshot.exists, snapshot.differing_from(commit))
        return [AnchorCandidate(other) for other in choose_folders(find_namesakes(members, changed), len(members))]
    # Nothing is known of it but its name.
    name = f"/{os.path.basename(folder)}/"
    folders = {f"/{path}".partition(name)[0] + name for path in snapshot.files if name in f"/{path}"}
    return [AnchorCandidate(other.strip("/")) for other in sorted(folders)]
