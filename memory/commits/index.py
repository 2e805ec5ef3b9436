"""Keeps one work tree's commits in step with its `HEAD`.

Reading always runs as one background task. The methods differ in whether they start it, and in how long they wait:

- `known`: starts nothing.
- `ready`: for ranking and `follower.py`. A server starts it and never waits. A command or a hook leaves the first
  reading alone, but takes a moment to catch up on a stored history.
- `wait`: starts it, and waits for a while or to the end. It is for those who have asked for the history itself.

A view is given out only while all its commits are ancestors of `HEAD`, which is checked at each call.
"""

import math
import threading
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress

import msgspec

from postil.memory.backoff import Backoff
from postil.memory.commits.packing import PackedCommits, Tip
from postil.memory.commits.updating import update_history
from postil.memory.commits.view import CommitView
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.git import Git
from postil.memory.workspace.git_process import GitFailed
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, PostilError
from postil.protocol.settings import Settings
from postil.store.layers.commits import CommitFile

_POLL_SECONDS = 0.1
_CATCH_UP_SECONDS = 0.6
_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 600


class CommitIndex:
    """One project's commits. No method raises because git or the disk fails: `failure` says why there is no view."""

    def __init__(self, indexer: Indexer, *, updates_unasked: bool) -> None:
        self.failure: str | None = None
        """Why the last update failed, if it did."""
        self._indexer = indexer
        self._updates_unasked = updates_unasked
        self._store = CommitFile(indexer.home, indexer.folder)
        self._updates = indexer.scheduler.new_group("commits")
        self._backoff = Backoff(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
        self._lock = threading.Lock()
        self._is_wanted = False
        self._view: CommitView | None = None
        self._loaded_for: Tip | None = None
        """The tip for which the store was last asked for its view."""
        self._resolved_head: tuple[Hashable, str | None] = None, None
        self._checked_ancestry: tuple[Hashable, bool] = None, False
        self.close = self._store.close

    @property
    def exists(self) -> bool:
        """Whether this server has wanted the history, or any process has begun to read it."""
        return self._is_wanted or self._store.exists

    def tip(self, settings: Settings) -> Tip | None:
        """Return where the history starts now. It is None without git or a commit, and if the history is turned off."""
        if not settings.history.max_commits:
            return None
        git = Git(self._indexer.root)
        if (head := git.head_in_files()) is None:
            stamp, head = self._resolved_head
            if stamp != (new_stamp := git.refs_stamp()):
                head = git.resolve_commit("HEAD")
                self._resolved_head = new_stamp, head
        return Tip(head, git.shallow_stamp(), settings.history.max_commits) if head else None

    def known(self, settings: Settings) -> CommitView | None:
        """Return what has been read of the ancestors of `HEAD`, which may lack the latest or the oldest."""
        return self._find_view(tip) if (tip := self.tip(settings)) else None

    def ready(self, settings: Settings) -> CommitView | None:
        """Return what is known at once, and have the rest read in the background, unless files are being scanned.

        A process that is about to end has no background, so it waits briefly. Otherwise one rebase would cost
        those who run no server their history.
        """
        if not (tip := self.tip(settings)):
            return None
        view = self._find_view(tip)
        self._is_wanted |= self._updates_unasked  # So the next `index_path` reads it, if nothing starts now.
        if _is_whole(view, tip) or self._backoff.is_waiting or self._indexer.is_scanning:
            return view
        if self._updates_unasked:
            self._start_update(tip)
        elif self._store.exists and self._start_update(tip):
            self._updates.wait(time.monotonic() + _CATCH_UP_SECONDS)
            return self._find_view(tip)
        return view

    def wait(
        self, settings: Settings, job: Job, seconds: float = math.inf, *, force: bool = False
    ) -> tuple[CommitView | None, bool]:
        """Bring the history up to `HEAD`, for at most this long. Return what there is then, and whether that is all.

        With `force`, every commit is read again.
        """
        deadline, has_tried = time.monotonic() + seconds, False
        while tip := self.tip(settings):
            is_idle, view = not self._updates.busy, self._find_view(tip)
            if _is_whole(view, tip) and not (force and not (has_tried and is_idle)):
                return view, True
            if time.monotonic() >= deadline or (has_tried and is_idle and self.failure):
                return view, False
            has_tried |= self._start_update(tip, force=force and not has_tried)
            self._updates.wait(min(deadline, time.monotonic() + _POLL_SECONDS))
            job.stop_if_cancelled()
            self._indexer.scheduler.lifetime.stop_if_cancelled()
        return None, True

    def bodies(self, ids: Sequence[str]) -> dict[str, str]:
        """Return the bodies of these commits' messages, by id. Those that the store cannot give are left out."""
        with suppress(PostilError):
            bodies = self._store.bodies(ids) if ids else {}
            if len(bodies) < len(ids):  # The store has been deleted or replaced, so the next request fills it again.
                self._view = self._loaded_for = None
            return bodies
        return {}

    def _find_view(self, tip: Tip) -> CommitView | None:
        """Return the latest view, from this process or from another, if it holds only ancestors of this tip."""
        if not _is_whole(self._view, tip) and self._loaded_for != tip and not self._updates.busy:
            self._loaded_for = tip
            self._view = self._load_view() or self._view
        view = self._view
        if view is None or view.tip == tip:
            return view
        if view.tip._replace(head=tip.head) != tip:
            return None
        checked, is_ancestor = self._checked_ancestry
        if checked != (pair := (view.tip.head, tip.head)):
            is_ancestor = Git(self._indexer.root).is_ancestor(*pair)
            self._checked_ancestry = pair, is_ancestor
        return view if is_ancestor else None

    def _load_view(self) -> CommitView | None:
        with suppress(PostilError, msgspec.DecodeError):
            if self._store.exists and (packed := self._store.load_view()):
                return CommitView(msgspec.msgpack.decode(packed, type=PackedCommits))
        return None

    def _start_update(self, tip: Tip, *, force: bool = False) -> bool:
        """Start an update unless one is running. Return whether it starts."""
        with self._lock:
            if self._updates.busy:
                return False
            self._is_wanted, self.failure = True, None
            self._updates.start(lambda: self._update(tip, force=force), math.inf)
            return True

    def _update(self, tip: Tip, *, force: bool) -> None:
        job = self._indexer.scheduler.low_priority_job()
        failure: str | None = "Postil had an internal error; see its log"
        try:
            for packed in update_history(Git(self._indexer.root), self._store, tip, job, force=force):
                self._view = CommitView(packed)
            failure = None
            self._backoff.reset()
        except Cancelled:
            raise
        except (GitFailed, PostilError) as error:
            failure = str(error)
        finally:
            self.failure = failure
            if failure:
                self._backoff.record_failure()


def _is_whole(view: CommitView | None, tip: Tip) -> bool:
    return view is not None and view.tip == tip and view.is_complete
