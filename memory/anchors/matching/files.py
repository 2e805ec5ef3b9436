"""Finds an anchored file again, once its path no longer exists.

Only a file that was added in the step that deleted it can be the moved one. As with symbols, the best must lead by a
margin, over the other new files and over the *rivals*: the similar files that the step also deleted.
"""

import os
from typing import NamedTuple

from postil.memory.anchors.matching.scoring import path_overlap
from postil.memory.anchors.matching.steps import (
    LACKS_CONTENT,
    Diff,
    HistoryLacking,
    Route,
    changes_along,
    plan_route,
    require_history,
    steps_through_merged_branch,
    whole_span,
)
from postil.memory.workspace.history import HistoryStep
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
    """Return the path to which a file has moved, or None. Raise `HistoryLacking` if this clone cannot tell."""
    route = plan_route(snapshot, baseline)
    original = _DeletedFile(path, list(unpack(baseline.line_sample)), baseline.file_digest)
    steps, current = _drop_older_namesake(snapshot, original, baseline, route), path
    while not snapshot.exists(current):
        if remaining := _skip_to_deletion(snapshot, current, steps):
            step, *steps = remaining
        elif steps == route.steps and route.first_step:
            step, *steps = steps  # It moved before it was ever committed.
        else:
            return _follow_off_route(snapshot, original, baseline, route)
        diff = Diff(snapshot, step)
        moved = find_moved_file(diff, current, baseline.similar_files)
        if not moved and current == path and not baseline.crowded:  # The baseline may be closer than the commit.
            moved = _choose_file(diff, original, baseline.similar_files)
        if not moved:
            if diff.lacks_content and diff.added:
                raise HistoryLacking(LACKS_CONTENT)
            return _follow_off_route(snapshot, original, baseline, route) if step.is_backward else None
        current = moved
    return current


def find_moved_file(diff: Diff, path: str, lookalikes: tuple[str, ...] = ()) -> str | None:
    """Return what a committed file that a step deletes has become. `lookalikes` are older than they may seem."""
    if source := diff.old_sources([path]).get(path):
        return _choose_file(diff, _DeletedFile(path, source.line_sample, source.digest), lookalikes)
    # A file that is secret, huge or not in the clone is known only by the id of its content.
    if not (change := diff.blobs.get(path)):
        return None
    moved = [other for other in diff.added if diff.blobs[other].new_blob == change.old_blob]
    return moved[0] if len(moved) == 1 else None


def _skip_to_deletion(snapshot: Snapshot, path: str, steps: list[HistoryStep]) -> list[HistoryStep]:
    """Return the steps from the one that last deleted a file, or none if no commit among them holds it."""
    changes = [(number, change) for number, change in changes_along(snapshot, steps, path) if change.path == path]
    if not changes or changes[-1][1].new_blob:
        return steps[-1:] if steps and not steps[-1].new and path in Diff(snapshot, steps[-1]).deleted else []
    number = changes[-1][0]
    branch = steps_through_merged_branch(snapshot, steps[number])
    on_branch = _skip_to_deletion(snapshot, path, branch[:-1])
    return [*on_branch, branch[-1], *steps[number + 1 :]] if on_branch else steps[number:]


def _follow_off_route(snapshot: Snapshot, original: _DeletedFile, baseline: Baseline, route: Route) -> str | None:
    """Look for a file that no commit on the route holds. Nothing shows when it went, so only a plain move counts."""
    require_history(snapshot, baseline, route)
    if baseline.crowded:
        return None
    moved = _choose_file(Diff(snapshot, whole_span(snapshot, baseline)), original, baseline.similar_files)
    if not (moved and (source := snapshot.source_if_readable(moved))):
        return None
    is_nearly_same = source.line_similarity(original.line_sample) >= thresholds.INCOMPLETE_HISTORY_SIMILARITY
    return moved if is_nearly_same or _has_same_name(moved, original.path) else None


def _drop_older_namesake(
    snapshot: Snapshot, original: _DeletedFile, baseline: Baseline, route: Route
) -> list[HistoryStep]:
    """Return the route's steps, without those of an unrelated file that had this path before the baseline."""
    if route.is_from_baseline or not (remaining := _skip_to_deletion(snapshot, original.path, route.steps)):
        return route.steps
    commit = whole_span(snapshot, baseline).old
    if not (commit and any(step.new == commit for step in remaining)):
        return route.steps
    deleted = Diff(snapshot, remaining[0]).old_sources([original.path]).get(original.path)
    return route.steps if not deleted or _is_credible(original, deleted) else remaining[1:]


def _choose_file(diff: Diff, original: _DeletedFile, lookalikes: tuple[str, ...]) -> str | None:
    """Return the added file that clearly continues `original`, if one does."""
    if not original.digest:
        return None
    added = diff.new_sources(other for other in diff.added if other not in lookalikes)
    credible = sorted(
        (new for new in added if _is_credible(original, new)), key=lambda new: -_match_score(original, new)
    )
    if not credible:
        return None
    # The baseline keeps only the paths of the files that were similar, so they are taken to have had the same content.
    rivals = [
        original._replace(path=other)
        for other in lookalikes
        if other not in diff.deleted and not diff.snapshot.exists(other)
    ]
    deleted = diff.old_sources(other for other in diff.deleted if other != original.path)
    rivals += [_DeletedFile(old.path, old.line_sample, old.digest) for old in deleted.values()]

    best, *others = credible[: thresholds.MAX_CANDIDATES]
    if _is_claimed(original, best, rivals):
        return None
    contenders = (new for new in others if _is_contender(original, best, new))
    return best.path if all(_is_claimed(original, new, rivals) for new in contenders) else None


def _is_claimed(original: _DeletedFile, new: Source, rivals: list[_DeletedFile]) -> bool:
    """Whether a rival matches `new` about as well as the original does."""
    needed = _match_score(original, new) - thresholds.FILE_SCORE_MARGIN
    return any(_is_credible(rival, new) and _match_score(rival, new) > needed for rival in rivals)


def _is_contender(original: _DeletedFile, best: Source, other: Source) -> bool:
    """Whether a second file leaves doubt, as the other half of a split does, or the edited file beside its backup."""
    if _match_score(original, best) - _match_score(original, other) < thresholds.FILE_SCORE_MARGIN:
        return True
    if _has_same_name(best.path, original.path) and not _has_same_name(other.path, original.path):
        return False
    lead = best.line_similarity(original.line_sample) - other.line_similarity(original.line_sample)
    return lead < thresholds.FILE_CONTENDER_MARGIN


def _has_same_name(one: str, other: str) -> bool:
    return os.path.basename(one) == os.path.basename(other)


def _is_credible(old: _DeletedFile, new: Source) -> bool:
    """Whether `new` could be `old`. The less content the file had, the more of its path it must keep."""
    if not old.line_sample:
        has_same_name_and_folder = new.path.split("/")[-2:] == old.path.split("/")[-2:]
        return new.digest == old.digest and has_same_name_and_folder
    if new.digest == old.digest:
        return True
    if len(old.line_sample) < thresholds.TINY_FILE_LINES and not _has_same_name(old.path, new.path):
        return False
    if new.path.endswith(os.path.splitext(old.path)[1]):
        return new.line_similarity(old.line_sample) >= thresholds.SIMILAR_FILE_SIMILARITY
    return new.line_similarity(old.line_sample) >= thresholds.OTHER_EXTENSION_SIMILARITY


def _match_score(old: _DeletedFile, new: Source) -> float:
    score = new.line_similarity(old.line_sample)
    if new.digest == old.digest:
        score += thresholds.FILE_SAME_CONTENT_WEIGHT
    if _has_same_name(old.path, new.path):
        score += thresholds.FILE_SAME_NAME_WEIGHT
    return score + thresholds.FILE_PATH_OVERLAP_WEIGHT * path_overlap(old.path, new.path)
