"""Bringing the stored commits up to one tip."""

import time
from collections import Counter
from collections.abc import Iterator

import msgspec

from postil.memory.commits.packing import PackedCommits, Tip, pack_commits
from postil.memory.commits.reading import base_of, read_commits
from postil.memory.workspace.git import Ancestor, Git
from postil.memory.workspace.git_process import GitFailed
from postil.protocol.calls import Job
from postil.store.layers.commits import CommitFile, StoredCommit

_BATCH_COMMITS = 1000
_PARTIAL_VIEW_SECONDS = 1.0
"""How long reading goes on before what it has is packed. The time doubles, so that packing stays a small part."""


def update_history(git: Git, store: CommitFile, tip: Tip, job: Job, *, force: bool) -> Iterator[PackedCommits]:
    """Read the commits that are not stored yet, newest first, and yield the history as it grows. The last is whole.

    Each batch is saved by itself, so a process that is killed loses one at most, and another process can use it.
    With `force`, stored commits are read again too. Raise `GitFailed` if git gives no answer.
    """
    if (by_date := git.ancestors(tip.head, tip.max_commits)) is None:
        raise GitFailed(git.failure or "git gave no answer")
    ancestors = _put_children_first(by_date)
    commits: list[StoredCommit] = []
    interval = _PARTIAL_VIEW_SECONDS
    packed_at = time.monotonic()
    for start in range(0, len(ancestors), _BATCH_COMMITS):
        job.stop_if_cancelled()
        if time.monotonic() - packed_at > interval and commits:
            yield _pack_and_save(store, tip, len(ancestors), commits, job)
            packed_at, interval = time.monotonic(), 2 * interval
        commits += _load_or_read(git, store, ancestors[start : start + _BATCH_COMMITS], job, force=force)
    whole = _pack_and_save(store, tip, len(ancestors), commits, job)
    store.prune(whole.ids, int(time.time()), spare=tip.max_commits)
    yield whole


def _put_children_first(by_date: list[Ancestor]) -> list[Ancestor]:
    """Move each commit behind its children, where equal or wrong dates have put it before one.

    Following renames needs that order. To give it, git may walk the whole history, however long.
    """
    children_left = Counter(parent for ancestor in by_date for parent in ancestor.parents)
    held_back: dict[str, Ancestor] = {}
    ordered = []
    for ancestor in by_date:
        held_back[ancestor.id] = ancestor
        due = [ancestor.id]
        while due:
            if (commit_id := due.pop()) in held_back and not children_left[commit_id]:
                ordered.append(commit := held_back.pop(commit_id))
                children_left.subtract(commit.parents)
                due += commit.parents
    return ordered


def _load_or_read(git: Git, store: CommitFile, batch: list[Ancestor], job: Job, *, force: bool) -> list[StoredCommit]:
    stored = {} if force else {commit.id: commit for commit in store.load([ancestor.id for ancestor in batch])}
    if missing := [each for each in batch if each.id not in stored or stored[each.id].base != base_of(each)]:
        read = read_commits(git, missing, job)
        job.stop_if_cancelled()
        store.save(read)
        stored |= {commit.id: commit for commit, _ in read}
    return [stored[ancestor.id] for ancestor in batch]


def _pack_and_save(store: CommitFile, tip: Tip, total: int, commits: list[StoredCommit], job: Job) -> PackedCommits:
    packed = pack_commits(tip, total, commits, job)
    store.save_view(msgspec.msgpack.encode(packed))
    return packed
