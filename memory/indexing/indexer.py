"""One work tree's index over time: what is scanned, observed and watched, and what happens when it breaks."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from postil.extractors.pool import CORES, ParserPool
from postil.memory.indexing.admission import SECRET_FILE_REASON, Disk, is_secret, is_supported
from postil.memory.indexing.background import Background, Courteous
from postil.memory.indexing.checkouts import head_stamp
from postil.memory.indexing.listing import Targets, list_files
from postil.memory.indexing.plan import Plan, Urgency
from postil.memory.roots import is_git_root, is_too_wide, is_under
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, NotFound, Refusal, RootTooWide, StoreDamaged
from postil.protocol.logs import lazy_logger
from postil.protocol.methods.indexing import IndexReport, Skipped
from postil.store.home import Home
from postil.store.index import coverage
from postil.store.index.schema import FILE_NAME

if TYPE_CHECKING:  # An open index needs numpy, which a hook has no time to load.
    from postil.store.index.index import Index, Known

PATIENCE_SECONDS = 3.0
"""How long a query waits for files that were observed before it."""
_CATCH_UP_PATIENCE_SECONDS = 0.5
_TIDY_DELAY_SECONDS = 0.2
_UNSEEN_SAMPLE = 32
_FEW_FILES = 2000
"""So few can be compared with the disk before each query."""

_log = lazy_logger(__name__)
T = TypeVar("T")


class Indexer:
    def __init__(self, root: str, home: Home, pool: ParserPool) -> None:
        self.root = root
        self.home = home
        self.pool = pool
        self.folder = home.index_folder(root)
        self.background = Background()
        self.on_growth: Callable[[], None] = lambda: None
        """Called when there may be more folders to watch."""
        self.on_change: Callable[[Collection[str], Urgency], None] = lambda paths, urgency: None
        """Called after indexing, with the files if they are few and known."""
        self._path = str(self.folder / FILE_NAME)
        self._lock = threading.RLock()
        self._index: Index | None = None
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
        self._tidy_timer: threading.Timer | None = None
        self._lifetime = Job()

    @property
    def exists(self) -> bool:
        return self._index is not None or os.path.exists(self._path)

    @property
    def is_scanning(self) -> bool:
        """A reconcile would then only repeat that work."""
        return bool(self._scans)

    def disk(self) -> Disk:
        return Disk(self.root, self.home.settings().index)

    def use(self, action: Callable[[Index], T]) -> T:
        """Run `action` on the index. If that proves damaged, it is started afresh and `action` runs again."""
        index = self._open()
        try:
            return action(index)
        except Exception as error:
            # Torn pages can give wrong rows without a word from SQLite, and then anything may be raised.
            if not isinstance(error, StoreDamaged) and (isinstance(error, Refusal) or index.is_sound()):
                raise
            self._lifetime.stop_if_cancelled()
            with self._lock:
                if self._index is index:
                    _log.warning("Rebuilding the index: %s", error.__cause__ or error)
                    self.discard(index)
                    self._refill_soon()
        return action(self._open())

    def discard(self, index: Index) -> None:
        with self._lock:
            if self._index is index:
                self._index = None
                index.discard()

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
        paths = list(filter(is_supported, list_files(self.root, [target])))
        report = self._run(
            lambda index: Plan(paths, _known_under(index, target), is_folder, force),
            job,
            scanned=target if is_folder else None,
        )
        self._file_count = max(self._file_count, len(paths))
        if is_folder:
            self._unseen = [path for path in self._unseen if not is_under(path, target)]
            coverage.choose(self.folder, "scan", target)
        elif not paths and os.path.lexists(absolute):
            report.skipped.append(Skipped(target, _why_unlisted(self.root, target)))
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
        new = [path for path in paths if path not in known and is_supported(path)]
        if admitted := [*known, *filter(set(new).__contains__, list_files(self.root, new))]:
            self._run(lambda index: Plan(admitted, index.known(admitted), False, is_edit=True), self._lifetime)
            self.on_change(admitted, urgency)

    def reconcile(self) -> None:
        """Catch every change to the indexed files, and new files in watched folders."""
        if not self.exists or not os.path.isdir(self.root):
            return
        job, head = self.routine_job(), head_stamp(self.root)
        watched = self.followed()
        known = self.use(lambda index: dict(job.paced(index.all_known())))
        self._file_count = len(known)
        covered = Targets(watched)
        whole = self.use(lambda index: index.scanned()) & {""}
        listed = list_files(self.root, whole or watched | known.keys())
        paths = [path for path in job.paced(listed) if path in known or (covered.cover(path) and is_supported(path))]
        self._run(lambda index: Plan(paths, known), job, quiet=True)
        others = (path for path in job.paced(listed) if path not in known and not covered.cover(path))
        self._unseen = list(islice(filter(self.disk().would_index, others), _UNSEEN_SAMPLE))
        self._head = head

    def notice_checkout(self) -> None:
        """What a checkout has brought is in no file that a query would cite, and its events come too late."""
        if (head := head_stamp(self.root)) != self._head:
            self._head = head
            is_small = self._file_count <= _FEW_FILES
            self.background.start(self.reconcile, PATIENCE_SECONDS if is_small else _CATCH_UP_PATIENCE_SECONDS)

    def routine_job(self) -> Courteous:
        return Courteous(self._lifetime, lambda: self.queried_at)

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

    def close(self) -> None:
        self._lifetime.cancelled.set()
        with self._lock:
            if self._tidy_timer:
                self._tidy_timer.cancel()
            if self._index:
                self._index.close()

    def _open(self) -> Index:
        with self._lock:
            self._lifetime.stop_if_cancelled()
            if self._index and self._index.is_replaced():
                self.discard(self._index)
                self._refill_soon()
            if self._index is None:
                from postil.store.index.index import Index

                self.home.make_folder(self.folder)
                self._index = Index(self.folder)
            return self._index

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

        from postil.memory.indexing.sync import sync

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
            if report.indexed > 64:
                self.use(lambda index: index.compact())
        finally:
            with self._lock:
                self._syncs -= not quiet
                self._scans -= quiet or scanned is not None
        if report.indexed or report.removed or report.skipped:
            self._tidy_soon()
            self.on_change((), Urgency.BACKFILL)
        return report

    def _tidy_soon(self) -> None:
        with self._lock:
            if self._tidy_timer is None:
                self._tidy_timer = threading.Timer(_TIDY_DELAY_SECONDS, self._tidy)
                self._tidy_timer.daemon = True
                self._tidy_timer.start()

    def _tidy(self) -> None:
        self.routine_job().await_lull()
        self._tidy_timer = None
        try:
            self.use(lambda index: index.tidy())
        except Cancelled:
            pass
        except Refusal as refusal:
            _log.warning("%s", refusal)


def _known_under(index: Index, target: str) -> dict[str, Known]:
    return {path: known for path, known in index.all_known() if is_under(path, target)}


def _why_unlisted(root: str, path: str) -> str:
    if is_secret(path):
        return SECRET_FILE_REASON
    if not is_supported(path):
        return "not a supported language or document format"
    if not os.path.isfile(os.path.join(root, path)):
        return "not a regular file"
    return "ignored by git" if is_git_root(root) else "in a .gitignore, or in a hidden, build or dependency folder"
