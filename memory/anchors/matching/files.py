"""Finds an anchored file or folder again, once its path no longer exists.

Only a file that is new since the baseline can be the moved one. As with symbols, the best must lead by a margin, over
the other new files and over the *rivals*: the similar files that have also been deleted.
"""

import os
from collections import Counter, defaultdict
from typing import NamedTuple

from postil.memory.anchors.matching.scoring import path_overlap
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import unpack
from postil.protocol.stored.anchors import Baseline
from postil.ranking import anchor_thresholds as thresholds


class _DeletedFile(NamedTuple):
    """What is known of a file that no longer exists."""

    path: str
    line_sample: list[int]
    digest: int


def follow_file(snapshot: Snapshot, path: str, baseline: Baseline) -> str | None:
    """Return the path to which a file or folder has moved, or None if that is not clear."""
    history = snapshot.history
    commit = history.nearest_commit(baseline.commit, baseline.committed_at)
    if baseline.commit and not commit:
        return None
    committed = set(history.files_at(commit)) if commit else set()
    changed = snapshot.differing_from(commit)
    added = [other for other in changed if other not in committed and snapshot.exists(other)]
    if baseline.is_folder:
        return _follow_folder(path, committed, added)

    original = _DeletedFile(path, list(unpack(baseline.line_sample)), baseline.file_digest)
    if commit and (renamed := history.path_at_head(path, commit)) != path:
        is_empty = original.digest and not original.line_sample
        if not is_empty and snapshot.exists(renamed):  # git pairs empty files at random.
            return renamed
        # It may have moved again since the last commit, whose version of it is closer than the baseline's.
        head = history.head[0]
        if head and (latest := history.sources_at(head, [renamed]).get(renamed)):
            original = _DeletedFile(path, latest.line_sample, latest.digest)
    if baseline.crowded or not original.digest:
        return None

    best = _find_best_match(snapshot, original, [other for other in added if other not in baseline.similar_files])
    if not best:
        return None
    # The baseline keeps only the paths of the files that were similar, so they are taken to have had the same content.
    rivals = [original._replace(path=other) for other in baseline.similar_files if not snapshot.exists(other)]
    if commit:
        deleted = [other for other in changed if other in committed and other != path and not snapshot.exists(other)]
        rivals += _find_committed_rivals(snapshot, commit, deleted, best)
    rival_score = max((_match_score(rival, best) for rival in rivals), default=0)
    return best.path if _match_score(original, best) - rival_score >= thresholds.FILE_SCORE_MARGIN else None


def _find_best_match(snapshot: Snapshot, original: _DeletedFile, paths: list[str]) -> Source | None:
    """Return the credible file with the highest score, or None if there is none or there is a tie."""
    scored = [
        (_match_score(original, source), source) for source in snapshot.scan(paths) if _is_credible(original, source)
    ]
    scored.sort(key=lambda pair: -pair[0])
    if not scored or (len(scored) > 1 and scored[0][0] - scored[1][0] < thresholds.FILE_SCORE_MARGIN):
        return None
    return scored[0][1]


def _find_committed_rivals(snapshot: Snapshot, commit: str, deleted: list[str], new: Source) -> list[_DeletedFile]:
    """List the deleted files that, as `commit` holds them, are similar to `new`."""
    similar = snapshot.history.sources_at(
        commit, deleted, lambda old: new.line_similarity(old.line_sample) >= thresholds.SIMILAR_FILE_SIMILARITY
    )
    return [_DeletedFile(old.path, old.line_sample, old.digest) for old in similar.values()]


def _is_credible(old: _DeletedFile, new: Source) -> bool:
    """Whether `new` could be `old`. The less content the file had, the more of its path it must keep."""
    if not old.line_sample:
        has_same_name_and_folder = new.path.split("/")[-2:] == old.path.split("/")[-2:]
        return new.digest == old.digest and has_same_name_and_folder
    if new.digest == old.digest:
        return True
    if len(old.line_sample) < thresholds.TINY_FILE_LINES and os.path.basename(new.path) != os.path.basename(old.path):
        return False
    if new.path.endswith(os.path.splitext(old.path)[1]):
        return new.line_similarity(old.line_sample) >= thresholds.SIMILAR_FILE_SIMILARITY
    return new.line_similarity(old.line_sample) >= thresholds.OTHER_EXTENSION_SIMILARITY


def _match_score(old: _DeletedFile, new: Source) -> float:
    score = new.line_similarity(old.line_sample)
    if new.digest == old.digest:
        score += thresholds.FILE_SAME_CONTENT_WEIGHT
    if os.path.basename(old.path) == os.path.basename(new.path):
        score += thresholds.FILE_SAME_NAME_WEIGHT
    return score + thresholds.FILE_PATH_OVERLAP_WEIGHT * path_overlap(old.path, new.path)


def _follow_folder(folder: str, committed: set[str], added: list[str]) -> str | None:
    """Return the one folder where most of this folder's files have appeared under their old names."""
    members = [path.removeprefix(folder) for path in committed if path.startswith(folder + "/")]
    added_by_name = defaultdict(list)
    for path in added:
        added_by_name[os.path.basename(path)].append(path)
    votes = Counter(
        path.removesuffix(member)
        for member in members
        for path in added_by_name[os.path.basename(member)]
        if path.endswith(member)
    )
    winners = [new for new, count in votes.items() if count > thresholds.MOVED_FOLDER_SHARE * len(members)]
    return winners[0] if len(winners) == 1 else None
