"""Follows cited lines from their baseline to the work tree.

Lines that are plainly still there need no history. Others are taken through the versions of their file, since each
edit is small and git has the whole text on both sides of it, where a baseline has only hashes.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from postil.memory.anchors.baseline import baseline_text
from postil.memory.anchors.lines.edits import find_cited_lines
from postil.memory.anchors.lines.excerpt import Excerpt, Line, cite_lines, read_lines, unpack_excerpt
from postil.memory.anchors.matching.steps import HistoryLacking, changes_along, plan_route
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.source import Source
from postil.protocol.stored.anchors import Baseline
from postil.ranking import anchor_thresholds as thresholds

_LastSeen = tuple[Excerpt, bool]
"""The lines as they were last seen, and whether a later version of the file was without them."""


def follow_lines(snapshot: Snapshot, path: str, baseline: Baseline, source: Source) -> tuple[Excerpt, bool] | None:
    """Find the lines in `source`, which the file at `path` has become. Return them, and whether they are unchanged."""
    if source.digest == baseline.file_digest and (found := cite_lines(source, baseline.line, baseline.end_line)):
        return found, True
    if not (original := unpack_excerpt(baseline.neighbours, baseline_text(baseline))):
        return None
    lines = read_lines(source)
    found = find_cited_lines(original, lines)
    if not (found and found.cited_hashes == original.cited_hashes):
        with suppress(HistoryLacking):
            last, was_lost = _follow_commits(snapshot, [path, source.path], baseline, original)
            found = _find_after(last, lines, was_lost=was_lost) if last is not original else found
    return (found, found.cited_hashes == original.cited_hashes) if found else None


def _follow_commits(snapshot: Snapshot, paths: list[str], baseline: Baseline, original: Excerpt) -> _LastSeen:
    """Take the lines up to `HEAD`. The result is cached, as missing lines are looked for again after every edit."""
    key, status = ("lines", hash(baseline), *paths), snapshot.history.status
    version = status and status.head, snapshot.work_tree.settings
    if (known := snapshot.cache.derived.get(key)) and known[0] == version:
        return cast(_LastSeen, known[1] or (original, False))
    last, was_lost = original, False
    for source in _read_versions(snapshot, paths, baseline):
        if source.digest == baseline.file_digest:
            last, was_lost = cite_lines(source, baseline.line, baseline.end_line) or last, False
        elif found := _find_after(last, read_lines(source), was_lost=was_lost or last is original):
            last, was_lost = found, False
        else:
            was_lost = last is not original  # Lines that were never committed cannot be lost by a commit.
    weight = 1 + len(last.lines) // thresholds.CONTEXT_LINES
    snapshot.cache.derived.put(key, (version, None if last is original else (last, was_lost)), weight)
    return last, was_lost


def _find_after(last: Excerpt, lines: list[Line], *, was_lost: bool) -> Excerpt | None:
    """Find the lines in a later version. Once lost they must come back as they were, as they do in a revert."""
    found = find_cited_lines(last, lines)
    return found if found and not (was_lost and found.cited_hashes != last.cited_hashes) else None


def _read_versions(snapshot: Snapshot, paths: list[str], baseline: Baseline) -> Iterator[Source]:
    """Yield the committed versions of a file under these paths, from the baseline's. Of many, it yields a sample."""
    route = plan_route(snapshot, baseline)
    if not (baseline.commit and route.is_from_baseline):
        return
    yield from snapshot.history.sources_at(baseline.commit, paths[:1]).values()
    changes = [each for path in dict.fromkeys(paths) for each in changes_along(snapshot, route.steps, path)]
    changes.sort(key=lambda each: each[0])
    blobs = [(change.path, change.new_blob) for _, change in changes if change.new_blob and change.path in paths]
    stride = len(blobs) // thresholds.MAX_LINE_VERSIONS + 1
    yield from filter(None, snapshot.history.read_blobs(blobs[::stride]))
