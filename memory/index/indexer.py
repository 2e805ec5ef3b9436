"""One work tree's index over time: what is scanned, observed and watched."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import TYPE_CHECKING

from postil.extractors.pool import CORES, ParserPool
from postil.memory.index.handle import IndexHandle
from postil.memory.index.plan import Plan, Urgency
from postil.memory.scheduler import LowPriorityJob, TaskGroup
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import head_stamp
from postil.memory.workspace.listing import Targets, list_files, why_unlisted
from postil.memory.workspace.roots import is_too_wide, is_under
from postil.protocol.calls import Job
from postil.protocol.errors import NotFound, RootTooWide
from postil.protocol.methods.indexing import IndexReport, Skipped
from postil.store.home import Home
from postil.store.index import coverage

if TYPE_CHECKING:  # An open index needs numpy, which a hook has no time to load.
    from postil.store.index.index import Index, Known

PATIENCE_SECONDS = 3.0
"""How long a query waits for files that were observed before it."""
_CATCH_UP_PATIENCE_SECONDS = 0.5
_COMPACT_AT_ONCE_FILES = 64
_UNSEEN_SAMPLE = 32
_FEW_FILES = 2000
"""So few can be compared with the disk before each query."""


class Indexer:
    def __init__(self, root: str, home: Home, pool: ParserPool) -> None:
        self.root = root
        self.home = home
        self.pool = pool
        self.folder = home.index_folder(root)
        self.background = TaskGroup()
        self.on_growth: Callable[[], None] = lambda: None
        """Called when there may be more folders to watch."""
        self.on_change: Callable[[Collection[str], Urgency], None] = lambda paths, urgency: None
        """Called after indexing, with the files if they are few and known."""
        self._handle = IndexHandle(home, self.folder, self._refill_soon)
        self.use, self.discard, self.close = self._handle.use, self._handle.discard, self._handle.close
        self._lifetime = self._handle.lifetime
        self._lock = threading.RLock()
        self._observed: set[str] = set()
        self._draining = threading.Semaphore(CORES + 1)
        self._syncs = 0
        self._scans = 0
        self.queried_at = 0.0
        self._has_backfilled = False
        self._follows_all = False
        self._file_count = 0
        self._head = head_stamp(root)
        self._refilling = threading.local()
        self._unseen: list[str] = []
        """Some of the files that have appeared since the scan, in folders that are not watched."""

    @property
    def exists(self) -> bool:
        return self._handle.exists

    @property
    def is_scanning(self) -> bool:
        """A reconcile would then only repeat that work."""
        return bool(self._scans)

    def disk(self) -> WorkTree:
        return WorkTree(self.root, self.home.settings().index)

    def is_complete(self) -> bool:
        if not self.exists or self._syncs or not self.use(lambda index: index.is_whole()):
            return False
        unseen = self._unseen
        return not unseen or len(self.use(lambda index: index.known(unseen))) == len(unseen)

    def scan(self, target: str, job: Job, *, force: bool = False) -> IndexReport:
        """Index a file, or all that a folder holds."""
        absolute = os.path.normpath(os.path.join(self.root, target))
        is_folder = os.path.isdir(absolute)
        if is_folder and is_too_wide(absolute):
            raise RootTooWide(f"{absolute} is never scanned or watched whole. Name a project's folder inside it.")
        if not os.path.lexists(absolute) and not (self.exists and self.use(lambda index: _known_under(index, target))):
            raise NotFound(f"{target!r} does not exist in {self.root}. Check the path.")
        listed = list_files(self.root, [target])
        paths = list(filter(self.disk().supports, listed))
        report = self._run(
            lambda index: Plan(paths, _known_under(index, target), is_folder, force),
            job,
            scanned=target if is_folder else None,
        )
        self._file_count = max(self._file_count, len(paths))
        if is_folder:
            self._unseen = [path for path in self._unseen if not is_under(path, target)]
            coverage.choose(self.folder, "scan", target)
        if target and not (listed if is_folder else paths) and (reason := why_unlisted(self.disk(), target)):
            report.skipped.append(Skipped(target, reason))
        return report

    def observe(self, paths: Iterable[str]) -> None:
        """Index these soon. The next query waits for them."""
        with self._lock:
            waiting = bool(self._observed)
            self._observed.update(paths)
            if self._observed and not waiting:
                self.background.start(self._drain, PATIENCE_SECONDS)

    def update(self, paths: Collection[str], urgency: Urgency = Urgency.OBSERVED) -> None:
        """Index these files now, unless they are ignored, and forget those that are gone."""
        known = self.use(lambda index: index.known(list(paths))) if self.exists else {}
        new = list(filter(self.disk().supports, (path for path in paths if path not in known)))
        if admitted := [*known, *filter(set(new).__contains__, list_files(self.root, new))]:
            self._run(lambda index: Plan(admitted, index.known(admitted), False, is_edit=True), self._lifetime)
            self.on_change(admitted, urgency)

    def reconcile(self) -> None:
        """Catch every change to the indexed files, and new files in watched folders."""
        if not self.exists or not os.path.isdir(self.root):
            return
        job, head, disk = self.routine_job(), head_stamp(self.root), self.disk()
        watched = self.followed()
        known = self.use(lambda index: dict(job.paced(index.all_known())))
        self._file_count = len(known)
        covered = Targets(watched)
        whole = self.use(lambda index: index.scanned()) & {""}
        listed = list_files(self.root, whole or watched | known.keys())
        paths = [path for path in job.paced(listed) if path in known or (covered.cover(path) and disk.supports(path))]
        self._run(lambda index: Plan(paths, known), job, quiet=True)
        others = (path for path in job.paced(listed) if path not in known and not covered.cover(path))
        self._unseen = list(islice(filter(disk.would_index, others), _UNSEEN_SAMPLE))
        self._head = head

    def notice_checkout(self) -> None:
        """What a checkout has brought is in no file that a query would cite, and its events come too late."""
        if (head := head_stamp(self.root)) != self._head:
            self._head = head
            is_small = self._file_count <= _FEW_FILES
            self.background.start(self.reconcile, PATIENCE_SECONDS if is_small else _CATCH_UP_PATIENCE_SECONDS)

    def routine_job(self) -> LowPriorityJob:
        return LowPriorityJob(self._lifetime, lambda: self.queried_at)

    def catch_up(self) -> None:
        """Make up for what happened while no process was serving this project."""
        if self.exists:
            self.background.start(self.reconcile, _CATCH_UP_PATIENCE_SECONDS)
        if self.home.settings().index.backfill:
            self.backfill()
        else:
            self._refill_soon()

    def backfill(self) -> None:
        """Index the whole project in the background, once in the life of this process."""
        with self._lock:
            if not self._has_backfilled and not is_too_wide(self.root):
                self._has_backfilled = True
                self.background.start(lambda: self.scan("", self._lifetime), PATIENCE_SECONDS)

    def follow_all(self) -> None:
        """For a host that reports no files: index them all, new ones too. The next query waits for that."""
        if is_too_wide(self.root):
            return
        self._follows_all = True
        if not self._has_backfilled:
            self.backfill()
        elif self._file_count <= _FEW_FILES and not self.background.busy:
            # The watcher has yet to hear of a file that was written a moment ago.
            self.background.start(self.reconcile, PATIENCE_SECONDS)
        self.background.wait_longer(PATIENCE_SECONDS)

    def followed(self) -> set[str]:
        """The folders whose new files this process indexes."""
        return {""} if self._follows_all else self.watched()

    def watched(self) -> set[str]:
        return coverage.chosen(self.folder, "watch")

    def set_watched(self, target: str, watched: bool) -> None:
        if watched:
            coverage.choose(self.folder, "watch", target)
        for path in () if watched else self.watched():
            if is_under(path, target):
                coverage.drop(self.folder, "watch", path)
        self.on_growth()

    def _refill_soon(self) -> None:
        """A refill that meets damage starts no other, or a failing disk would keep us rebuilding for ever."""
        if coverage.chosen(self.folder, "scan") and not hasattr(self._refilling, "here"):
            self.background.start(self._scan_what_was_chosen, PATIENCE_SECONDS)

    def _scan_what_was_chosen(self) -> None:
        self._refilling.here = True
        for target in sorted(coverage.chosen(self.folder, "scan")):
            if target not in self.use(lambda index: index.scanned()) and os.path.isdir(os.path.join(self.root, target)):
                self.scan(target, self._lifetime)

    def _drain(self) -> None:
        with self._draining:
            with self._lock:
                paths, self._observed = self._observed, set()
            self.update(paths)

    def _run(
        self, plan: Callable[[Index], Plan], job: Job, *, quiet: bool = False, scanned: str | None = None
    ) -> IndexReport:
        """A quiet run does not make answers partial: it nearly always finds nothing."""
        from postil.memory.index.sync import sync

        def run(index: Index) -> IndexReport:
            planned = plan(index)
            report = sync(index, self.disk(), self.pool, planned, job)
            if scanned is not None:  # On this very index: one that replaced it meanwhile is not whole.
                index.mark_scanned(scanned)
            if report.indexed and not all(map(planned.known.__contains__, planned.paths)):
                self.on_growth()
            return report

        with self._lock:
            self._syncs += not quiet
            self._scans += quiet or scanned is not None
        try:
            report = self.use(run)
            if report.indexed > _COMPACT_AT_ONCE_FILES:
                self.use(lambda index: index.merge_segments())
        finally:
            with self._lock:
                self._syncs -= not quiet
                self._scans -= quiet or scanned is not None
        if report.indexed or report.removed or report.skipped:
            self._handle.tidy_soon(self.routine_job())
            self.on_change((), Urgency.BACKFILL)
        return report


def _known_under(index: Index, target: str) -> dict[str, Known]:
    return {path: known for path, known in index.all_known() if is_under(path, target)}
