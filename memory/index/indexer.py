"""Keeps one work tree's index in step with its files.

The index is a cache of the disk, and everything here ends in the same step: `sync` compares some paths with what the
index holds for them, and stores the difference. The methods differ in which paths they compare, and in who waits:

- `scan`: a file or a whole folder, because somebody asked. The caller waits.
- `observe`: files that an agent or an editor has touched. It runs in the background, and the next query waits.
- `update`: the same, in the caller's thread. The watcher calls it with the paths of its events.
- `reconcile`: every indexed file, and the new files in followed folders. It catches what raised no event.

So nothing has to be noticed for an answer to be right. Events only say where to look, and a search checks each file
that it cites against the disk anyway. What a missed change can cost is a hit, which is why `is_complete` exists.

Which folders were scanned or are watched is kept beside the index, in `store.index.coverage`. An index that is damaged
or deleted is therefore filled again by itself.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeVar

from postil.extractors.pool import CORES, ParserPool
from postil.memory.index.handle import IndexHandle
from postil.memory.index.plan import Plan, Urgency
from postil.memory.scheduler import Scheduler
from postil.memory.workspace.file_filter import is_postils_own
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import PathSet, explain_unlisted, list_files
from postil.memory.workspace.roots import is_too_wide, is_under
from postil.protocol.calls import Job
from postil.protocol.errors import NotFound, PostilError, RootTooWide
from postil.protocol.methods.indexing import IndexReport, Skipped
from postil.store.home import Home
from postil.store.index import coverage

if TYPE_CHECKING:  # An open index needs numpy, which a hook has no time to load.
    from postil.store.index.index import Index, StoredFile
    from postil.store.index.reader import Reader

QUERY_WAIT_SECONDS = 3.0
"""How long a query waits for files that were observed before it."""
_CATCH_UP_WAIT_SECONDS = 0.5
"""How long it waits for the reconcile of a large project."""
_PRUNING_WAIT_SECONDS = 1
"""Removing old indexes goes on unwaited for after this, since a network drive may never answer."""
_MERGE_AT_ONCE_FILES = 64
_UNINDEXED_SAMPLE = 32
_SMALL_PROJECT_FILES = 2000
"""So few can be compared with the disk before each query."""

_Activity = Literal["adding", "listing"]
T = TypeVar("T")


class Indexer:
    """The index of one work tree, and all that fills it."""

    def __init__(
        self,
        root: str,
        home: Home,
        pool: ParserPool,
        scheduler: Scheduler,
        on_indexed: Callable[[Collection[str], Urgency], None],
    ) -> None:
        """`on_indexed` is called after the index has changed, with the files if they are few and known."""
        self.root = root
        self.home = home
        self.pool = pool
        self.scheduler = scheduler
        self.folder = home.index_folder(root)
        self.tasks = scheduler.new_group("indexing")
        """The background indexing that a query waits for."""
        self.on_folders_changed: Callable[[], None] = lambda: None
        """Called when there may be other folders to watch. The watcher sets it."""
        self._on_indexed = on_indexed
        self._git = Git(root)
        self._handle = IndexHandle(home, self.folder, scheduler, self._refill_soon)
        self._pruning = scheduler.new_group("pruning")
        self._lock = threading.RLock()
        self._observed: set[str] = set()
        self._draining: list[set[str]] = []
        self._drain_slots = threading.Semaphore(CORES + 1)
        self._running: dict[_Activity, int] = {"adding": 0, "listing": 0}
        self._has_backfilled = False
        self._follows_all = False
        self._file_count = 0
        self._head_stamp = self._git.head_stamp()
        self._refill_thread = threading.local()
        self._unindexed: list[str] = []
        """Some of the files that have appeared since the scan, in folders that are not followed."""

    @property
    def exists(self) -> bool:
        """Whether there is an index yet. Asking does not create one."""
        return self._handle.exists

    @property
    def is_scanning(self) -> bool:
        """Whether a folder scan or a reconcile is running. Another reconcile would only repeat its work."""
        return bool(self._running["listing"])

    def is_complete(self) -> bool:
        """Whether the index holds the whole project, as far as is known. If not, answers say that they are partial."""
        if not self.exists or self._running["adding"] or not self.use(lambda index: index.is_root_scanned()):
            return False
        unindexed = self._unindexed
        return not unindexed or len(self.use(lambda index: index.find_stored(unindexed))) == len(unindexed)

    def work_tree(self) -> WorkTree:
        """Return the project's files under the settings as they are now. A request has a work tree of its own."""
        return WorkTree(self.root, self.home.settings().index)

    def use(self, action: Callable[[Index], T]) -> T:
        """Run `action` on the index, which is created if need be and started afresh if it proves damaged."""
        return self._handle.use(action)

    def read(self, question: Callable[[Reader], list[T]]) -> list[T]:
        """Ask the index for a list that the caller can do without. It is empty if there is no usable index."""

        def ask(index: Index) -> list[T]:
            with index.reading() as reader:
                return question(reader)

        try:
            return self.use(ask) if self.exists else []
        except PostilError:
            return []

    def scan(self, target: str, job: Job, *, force: bool = False) -> IndexReport:
        """Index a file, or all that a folder holds. With `force`, unchanged files are parsed again too."""
        work_tree = self.work_tree()
        is_folder = work_tree.is_folder(target)
        if is_folder and is_too_wide(absolute := os.path.normpath(os.path.join(self.root, target))):
            raise RootTooWide(f"{absolute} is never scanned or watched whole. Name a project's folder inside it.")
        if not work_tree.exists(target) and not (self.exists and self.use(lambda index: _known_under(index, target))):
            raise NotFound(f"{target!r} does not exist in {self.root}. Check the path.")
        listed = list_files(self.root, [target])
        paths = [path for path in listed if not is_postils_own(path)]

        def plan(index: Index) -> Plan:
            return Plan(paths, _known_under(index, target), trust_stamps=is_folder, force=force, is_named=not is_folder)

        if is_folder:
            with self._counted_as("adding", "listing"):
                report = self._sync(work_tree, plan, job, scanned_folder=target)
        else:
            with self._counted_as("adding"):
                report = self._sync(work_tree, plan, job)
        self._after_sync(report)
        self._file_count = max(self._file_count, len(paths))
        if is_folder:
            self._unindexed = [path for path in self._unindexed if not is_under(path, target)]
            coverage.add(self.folder, "scan", target)
        found_nothing = not listed if is_folder else not paths
        if target and found_nothing and (reason := explain_unlisted(work_tree, target)):
            report.skipped.append(Skipped(target, reason))
        return report

    def observe(self, paths: Iterable[str]) -> None:
        """Index these files in the background. The next query waits for them."""
        with self._lock:
            is_drain_due = bool(self._observed)
            self._observed.update(paths)
            if self._observed and not is_drain_due:
                self.tasks.start(self._drain_observed, QUERY_WAIT_SECONDS)

    def pending_paths(self) -> set[str]:
        """Return the files that have been observed, and are not indexed yet."""
        with self._lock:
            return self._observed.union(*self._draining)

    def update(self, paths: Collection[str], urgency: Urgency = Urgency.OBSERVED) -> None:
        """Index these files now, unless they are ignored, and forget those that are gone."""
        work_tree = self.work_tree()
        known = self.use(lambda index: index.find_stored(list(paths))) if self.exists else {}
        new = [path for path in paths if path not in known and not is_postils_own(path)]
        if not (admitted := [*known, *sorted(set(new).intersection(list_files(self.root, new)))]):
            return

        def plan(index: Index) -> Plan:
            return Plan(admitted, index.find_stored(admitted), trust_stamps=False, is_edit=True)

        with self._counted_as("adding"):
            report = self._sync(work_tree, plan, self.scheduler.lifetime)
        self._after_sync(report)
        self._on_indexed(admitted, urgency)

    def reconcile(self) -> None:
        """Catch every change to the indexed files, and the new files in followed folders.

        It nearly always finds nothing, so it pauses for queries, and does not make their answers partial.
        """
        work_tree = self.work_tree()
        if not self.exists or not work_tree.is_folder(""):
            return
        job, head_stamp = self.scheduler.low_priority_job(), self._git.head_stamp()
        folders = self.followed_folders()
        followed = PathSet(folders)
        known = self.use(lambda index: dict(job.paced(index.stored_files())))
        self._file_count = len(known)
        was_scanned_whole = "" in self.use(lambda index: index.scanned_folders())
        listed = list_files(self.root, {""} if was_scanned_whole else folders | known.keys())
        paths = [
            path for path in job.paced(listed) if path in known or (followed.covers(path) and not is_postils_own(path))
        ]
        with self._counted_as("listing"):
            report = self._sync(work_tree, lambda index: Plan(paths, known), job)
        self._after_sync(report)
        others = (path for path in job.paced(listed) if path not in known and not followed.covers(path))
        self._unindexed = list(islice(filter(work_tree.would_index, others), _UNINDEXED_SAMPLE))
        self._head_stamp = head_stamp

    def notice_checkout(self) -> None:
        """Start a reconcile if git has moved to another commit.

        What a checkout brings may be in no file that a query would cite, and its file events come too late.
        """
        if (head_stamp := self._git.head_stamp()) != self._head_stamp:
            self._head_stamp = head_stamp
            self.tasks.start(self.reconcile, QUERY_WAIT_SECONDS if self._is_small else _CATCH_UP_WAIT_SECONDS)

    def catch_up(self) -> None:
        """Make up, in the background, for what happened while no process was serving this project."""
        if self.exists:
            self.tasks.start(self.reconcile, _CATCH_UP_WAIT_SECONDS)
        if self.home.settings().index.backfill:
            self.backfill()
        else:
            self._refill_soon()

    def backfill(self) -> bool:
        """Index the whole project in the background, once in the life of this process. Return whether it starts now."""
        with self._lock:
            if self._has_backfilled or is_too_wide(self.root):
                return False
            self._has_backfilled = True
            self.tasks.start(lambda: self.scan("", self.scheduler.lifetime), QUERY_WAIT_SECONDS)
            return True

    def follow_all(self) -> None:
        """Index every file, and new ones from now on, in this process. The next query waits for that."""
        if is_too_wide(self.root):
            return
        self._follows_all = True
        if not self._has_backfilled:
            self.backfill()
        elif self._is_small and not self.tasks.busy:
            # The watcher has yet to hear of a file that was written a moment ago.
            self.tasks.start(self.reconcile, QUERY_WAIT_SECONDS)
        self.tasks.set_timeout(QUERY_WAIT_SECONDS)

    def followed_folders(self) -> set[str]:
        """Return the folders whose new files this process indexes."""
        return {""} if self._follows_all else self.watched_folders()

    def watched_folders(self) -> set[str]:
        """Return the folders that a user has asked every process to follow."""
        return coverage.folders(self.folder, "watch")

    def watch(self, folder: str) -> None:
        """Keep `folder` indexed, in this process and in later ones."""
        coverage.add(self.folder, "watch", folder)
        self.on_folders_changed()

    def unwatch(self, folder: str) -> None:
        """Stop watching `folder` and every folder inside it."""
        for path in self.watched_folders():
            if is_under(path, folder):
                coverage.remove(self.folder, "watch", path)
        self.on_folders_changed()

    def discard(self, index: Index) -> None:
        """Delete this index. The next use starts an empty one."""
        self._handle.discard(index)

    def close(self) -> None:
        """Close the index. Closing the scheduler is what stops the work on it."""
        self._handle.close()

    @property
    def _is_small(self) -> bool:
        return self._file_count <= _SMALL_PROJECT_FILES

    def _refill_soon(self) -> None:
        """Scan again, in the background, the folders that were scanned into an index that has since been lost.

        A refill that meets damage starts no other, or a failing disk would keep us rebuilding for ever.
        """
        if coverage.folders(self.folder, "scan") and not getattr(self._refill_thread, "is_refilling", False):
            self.tasks.start(self._refill, QUERY_WAIT_SECONDS)

    def _refill(self) -> None:
        self._refill_thread.is_refilling = True
        for folder in sorted(coverage.folders(self.folder, "scan")):
            if folder not in self.use(lambda index: index.scanned_folders()) and self.work_tree().is_folder(folder):
                self.scan(folder, self.scheduler.lifetime)

    def _drain_observed(self) -> None:
        with self._drain_slots:
            with self._lock:
                paths, self._observed = self._observed, set()
                self._draining.append(paths)
            try:
                self.update(paths)
            finally:
                with self._lock:
                    self._draining.remove(paths)

    @contextmanager
    def _counted_as(self, *activities: _Activity) -> Iterator[None]:
        """Count the block as running: `adding` makes answers partial, and `listing` makes the watcher wait."""
        with self._lock:
            for activity in activities:
                self._running[activity] += 1
        try:
            yield
        finally:
            with self._lock:
                for activity in activities:
                    self._running[activity] -= 1

    def _sync(
        self, work_tree: WorkTree, make_plan: Callable[[Index], Plan], job: Job, scanned_folder: str | None = None
    ) -> IndexReport:
        """Carry out a plan. It is made anew if the index has to be started afresh on the way."""
        from postil.memory.index.sync import sync

        def run(index: Index) -> IndexReport:
            plan = make_plan(index)
            report = sync(index, work_tree, self.pool, plan, job)
            if scanned_folder is not None:  # On this very index: one that replaced it meanwhile is not whole.
                index.mark_scanned(scanned_folder)
            if report.indexed and any(path not in plan.known for path in plan.paths):
                self.on_folders_changed()
            return report

        report = self.use(run)
        if report.indexed > _MERGE_AT_ONCE_FILES:
            self.use(lambda index: index.merge_segments())
        return report

    def _after_sync(self, report: IndexReport) -> None:
        """Start the upkeep that a change to the index calls for."""
        if not (report.indexed or report.removed or report.skipped):
            return
        from postil.store.index import pruning

        self._handle.compact_soon()
        if pruning.record_origin(self.home, self.root):  # A new index is the occasion to clear old ones away.
            self._pruning.start(lambda: pruning.prune(self.home), _PRUNING_WAIT_SECONDS)
            self._pruning.wait()
        self._on_indexed((), Urgency.BACKFILL)


def _known_under(index: Index, target: str) -> dict[str, StoredFile]:
    return {path: known for path, known in index.stored_files() if is_under(path, target)}
