"""Finds an anchored file or folder again, once its path no longer exists."""

import os
from collections import Counter, defaultdict

from postil.memory.anchors.baseline import SIMILAR_FILE
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import overlap, unpack
from postil.protocol.stored.anchors import Baseline

_MARGIN = 0.04
_TINY_LINES = 3


def follow_file(snapshot: Snapshot, path: str, baseline: Baseline) -> str | None:
    commit = snapshot.history.nearest_commit(baseline.commit, baseline.committed_at)
    if baseline.commit and not commit:
        return None
    held = set(snapshot.history.files_at(commit)) if commit else set()
    changed = snapshot.differing_from(commit)
    added = [other for other in changed if other not in held and snapshot.exists(other)]
    if baseline.is_folder:
        return _follow_folder(path, held, added)
    sample, digest = list(unpack(baseline.line_sample)), baseline.file_digest
    deleted = [other for other in changed if other in held and other != path and not snapshot.exists(other)]
    if commit and (renamed := snapshot.history.path_at_head(path, commit)) != path:
        # git pairs empty files at random.
        is_telling = bool(sample) or not digest
        if is_telling and snapshot.exists(renamed):
            return renamed
        head = snapshot.history.head[0]
        if head and (last := snapshot.history.sources_at(head, [renamed], bool).get(renamed)):
            sample, digest = last.line_sample, last.digest
    if baseline.crowded or not digest:
        return None
    extension = os.path.splitext(path)[1]
    ranked = sorted(
        (
            (_affinity(path, sample, digest, source), source)
            for source in snapshot.scan(other for other in added if other not in baseline.similar_files)
            if _is_credible(path, sample, digest, source, extension)
        ),
        key=lambda scored: -scored[0],
    )
    if not ranked or (len(ranked) > 1 and ranked[0][0] - ranked[1][0] < _MARGIN):
        return None
    score, best = ranked[0]
    rivals = [_affinity(other, sample, digest, best) for other in baseline.similar_files if not snapshot.exists(other)]
    if commit:
        old = snapshot.history.sources_at(
            commit, deleted, lambda rival: best.likeness(rival.line_sample) >= SIMILAR_FILE
        )
        rivals += [_affinity(rival.path, rival.line_sample, rival.digest, best) for rival in old.values()]
    return best.path if score - max(rivals, default=0) >= _MARGIN else None


def _is_credible(path: str, sample: list[int], digest: int, source: Source, extension: str) -> bool:
    if not sample:
        return source.digest == digest and source.path.split("/")[-2:] == path.split("/")[-2:]
    if source.digest == digest:
        return True
    if len(sample) < _TINY_LINES and os.path.basename(source.path) != os.path.basename(path):
        return False
    return source.likeness(sample) >= (SIMILAR_FILE if source.path.endswith(extension) else 0.7)


def _affinity(path: str, sample: list[int], digest: int, source: Source) -> float:
    return (
        source.likeness(sample)
        + 0.1 * (source.digest == digest)
        + 0.2 * (os.path.basename(path) == os.path.basename(source.path))
        + 0.2 * overlap(frozenset(path.split("/")), frozenset(source.path.split("/")))
    )


def _follow_folder(folder: str, held: set[str], added: list[str]) -> str | None:
    """The one folder where most of its files have turned up under their old names."""
    members = [path.removeprefix(folder) for path in held if path.startswith(folder + "/")]
    by_name = defaultdict(list)
    for path in added:
        by_name[os.path.basename(path)].append(path)
    votes = Counter(
        path.removesuffix(member)
        for member in members
        for path in by_name[os.path.basename(member)]
        if path.endswith(member)
    )
    winners = [new for new, count in votes.items() if count > len(members) / 2]
    return winners[0] if len(winners) == 1 else None
