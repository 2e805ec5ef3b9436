"""Bringing the index up to date with a list of files.

Each file goes through three tests, the cheapest first, and stops at the first that shows it unchanged: its stamp (one
`stat`), its digest (one read), and then a parse. Results are saved in batches, so a long scan becomes searchable as it
goes, and loses little if it is cancelled.

No lock is held meanwhile. Each saved version names the one that it replaces, and the index refuses it if another
thread or process has stored that file since. Such *conflicts* are read again from the disk.
"""

import os
import time
from collections.abc import Iterable, Iterator

from postil.extractors.pool import CORES, ParserPool, is_parser_failure
from postil.memory.index import retries
from postil.memory.index.plan import Plan
from postil.memory.scheduler import map_unordered
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.files import WorkTree
from postil.protocol.calls import Job
from postil.protocol.errors import Unreadable
from postil.protocol.extracted import unread
from postil.protocol.methods.indexing import IndexReport, Skipped
from postil.protocol.text import well_formed
from postil.store.index.index import Index, StoredFile, Version

BATCH_FILES = 96
_BATCH_SECONDS = 0.25
_MAX_GROUP_FILES = 16
_MAX_GROUPED_BYTES = 32 << 10
_MIN_GROUPS_PER_CORE = 8
_MERGE_FILES = 2048
_ATTEMPTS = 3


def sync(index: Index, work_tree: WorkTree, pool: ParserPool, plan: Plan, job: Job) -> IndexReport:
    """Carry out a plan, and report what was indexed, unchanged, removed and skipped."""
    report = IndexReport()
    for _ in range(_ATTEMPTS):
        conflicts = _SyncPass(index, work_tree, pool, plan, report).run(job)
        if not conflicts:
            break
        plan = Plan(conflicts, index.find_stored(conflicts), trust_stamps=False)
    report.skipped.sort(key=lambda skipped: skipped.path)
    return report


class _SyncPass:
    """One attempt at a plan. It adds its counts to `report`."""

    def __init__(self, index: Index, work_tree: WorkTree, pool: ParserPool, plan: Plan, report: IndexReport) -> None:
        self._index, self._work_tree, self._pool, self._plan, self._report = index, work_tree, pool, plan, report
        self._batch: list[Version] = []
        self._stamps: list[tuple[int, int]] = []
        self._conflicts: list[str] = []
        self._saved_at = time.monotonic()
        self._unmerged = 0

    def run(self, job: Job) -> list[str]:
        """Carry out the plan, and return the paths that met a conflict."""
        for path in self._plan.known.keys() - set(self._plan.paths):
            self._add(Version(path, self._plan.known[path].id))
        to_read = list(self._find_files_to_read(job))
        done = len(self._plan.paths) - len(to_read)
        try:
            for version in self._read_versions(to_read, job):
                if version:
                    self._add(version)
                    done += 1
                if len(self._batch) >= BATCH_FILES or time.monotonic() - self._saved_at > _BATCH_SECONDS:
                    self._save()
                    job.progress(done, len(self._plan.paths))
        finally:
            self._save()
        return self._conflicts

    def _find_files_to_read(self, job: Job) -> Iterator[tuple[str, int]]:
        """Yield the files that must be read, with their stamps. The rest are dealt with here."""
        for path in self._plan.paths:
            job.stop_if_cancelled()
            known = self._plan.known.get(path)
            if not has_valid_name(path):
                self._report.skipped.append(Skipped(well_formed(path), "its name is not valid UTF-8"))
                continue
            try:
                status = self._work_tree.admit_to_index(path)
            except Unreadable as error:
                self._add(Version(path, known.id if known else None, problem=str(error)))
                continue
            if status is None:
                if known:
                    self._add(Version(path, known.id))
                continue
            stamp = self._work_tree.stamp(status)
            if known and stamp and stamp == known.stamp and self._plan.trust_stamps and not self._plan.force:
                self._count_unchanged(path, known)
            else:
                yield path, stamp

    def _read_version(self, path: str, stamp: int) -> Version:
        """Read a file, and parse it if its content has changed or a failed parse is due another try."""
        known = self._plan.known.get(path)
        replaces = known.id if known else None
        try:
            data = self._work_tree.read(path)
        except Unreadable as error:
            return Version(path, replaces, problem=str(error))
        digest = self._work_tree.digest(data)
        same = known if known and digest == known.digest else None
        if same and not self._plan.force and not retries.is_due(same.stamp):
            kept_stamp = same.stamp if retries.has_failed(same.stamp) else stamp
            return Version(path, replaces, digest, kept_stamp, problem=same.problem)
        record, problem = self._pool.record(path, data, self._work_tree.settings)
        if is_parser_failure(problem):
            stamp = retries.stamp_after_failure(same.stamp if same else 0)
        return Version(path, replaces, digest, stamp, record, problem)

    def _read_versions(self, to_read: list[tuple[str, int]], job: Job) -> Iterable[Version | None]:
        """Yield versions as they become ready, and None now and then while none is."""
        if len(to_read) <= 1 and self._plan.is_edit:
            yield from (self._read_version(*file) for file in to_read)
        elif to_read:
            size = min(len(to_read) // (_MIN_GROUPS_PER_CORE * CORES) + 1, _MAX_GROUP_FILES)
            groups = map_unordered(
                lambda group: [self._read_version(*file) for file in group if not job.cancelled.is_set()],
                self._group_by_type(to_read, size),
                job,
                threads=CORES,
                ahead=2 * BATCH_FILES // size,
            )
            for versions in groups:
                if versions is None:
                    yield None
                else:
                    yield from versions
            job.stop_if_cancelled()  # The last group may have been cut short.

    def _group_by_type(self, files: list[tuple[str, int]], size: int) -> list[list[tuple[str, int]]]:
        """Put up to `size` files with one extension in each group, in about their order. A large file goes alone.

        A thread mostly gets its last parser process again, so a rare type's grammar is loaded in only one of them.
        """
        groups: list[list[tuple[str, int]]] = []
        latest: dict[str, list[tuple[str, int]]] = {}
        for path, stamp in files:
            if self._work_tree.size_of(path) > _MAX_GROUPED_BYTES:
                groups.append([(path, stamp)])
                continue
            extension = os.path.splitext(path)[1]
            if extension not in latest or len(latest[extension]) == size:
                latest[extension] = []
                groups.append(latest[extension])
            latest[extension].append((path, stamp))
        return groups

    def _add(self, version: Version) -> None:
        """Count a version, and put it in the batch unless the index holds it already."""
        known = self._plan.known.get(version.path)
        if known and not version.record and (version.digest, version.problem) == (known.digest, known.problem):
            if version.stamp != known.stamp:
                self._stamps.append((version.stamp, known.id))
            self._count_unchanged(version.path, known)
            return
        self._batch.append(version)
        if version.problem and self._is_reported(version.problem):
            self._report.skipped.append(Skipped(version.path, version.problem))
        elif _is_searched(version):
            self._report.indexed += 1
        elif known and unread.is_searched(known.problem):
            self._report.removed += 1

    def _count_unchanged(self, path: str, known: StoredFile) -> None:
        if known.problem and self._is_reported(known.problem):
            self._report.skipped.append(Skipped(path, known.problem))
        elif unread.is_searched(known.problem):
            self._report.unchanged += 1

    def _is_reported(self, problem: str) -> bool:
        return problem not in unread.BY_DESIGN or (self._plan.is_named and not unread.is_searched(problem))

    def _save(self) -> None:
        """Save the batch, and take its conflicts back out of the report."""
        batch, stamps, self._batch, self._stamps = self._batch, self._stamps, [], []
        if batch:
            conflicts = self._index.save(batch)
            self._conflicts += conflicts
            refused = [version for version in batch if version.path in conflicts]
            self._report.indexed -= sum(map(_is_searched, refused))
            self._report.skipped[:] = [skipped for skipped in self._report.skipped if skipped.path not in conflicts]
        if stamps:
            self._index.update_stamps(stamps)
        self._unmerged += len(batch)
        if self._unmerged >= _MERGE_FILES:
            self._index.merge_segments()
            self._unmerged = 0
        self._saved_at = time.monotonic()


def _is_searched(version: Version) -> bool:
    return version.record is not None and unread.is_searched(version.problem)
