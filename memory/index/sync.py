"""Bringing the index level with a list of files."""

import time
from collections.abc import Iterable, Iterator

from postil.extractors.pool import CORES, ParserPool
from postil.memory.index.plan import Plan
from postil.memory.scheduler import map_unordered
from postil.memory.workspace.file_filter import has_valid_name, is_supported
from postil.memory.workspace.files import WorkTree
from postil.protocol.calls import Job
from postil.protocol.errors import Unreadable
from postil.protocol.methods.indexing import IndexReport, Skipped
from postil.protocol.text import well_formed
from postil.store.index.index import Index, Known, Version

BATCH_FILES = 96
_BATCH_SECONDS = 0.25
_COMPACT_FILES = 2048
_ATTEMPTS = 3


def sync(index: Index, work_tree: WorkTree, pool: ParserPool, plan: Plan, job: Job) -> IndexReport:
    report = IndexReport()
    for _ in range(_ATTEMPTS):
        overtaken = _Pass(index, work_tree, pool, plan, report).run(job)
        if not overtaken:
            break
        plan = Plan(overtaken, index.known(overtaken), trust_stamps=False)
    report.skipped.sort(key=lambda skipped: skipped.path)
    return report


class _Pass:
    def __init__(self, index: Index, work_tree: WorkTree, pool: ParserPool, plan: Plan, report: IndexReport) -> None:
        self._index, self._work_tree, self._pool, self._plan, self._report = index, work_tree, pool, plan, report
        self._batch: list[Version] = []
        self._stamps: list[tuple[int, int]] = []
        self._overtaken: list[str] = []
        self._saved_at = time.monotonic()
        self._uncompacted = 0

    def run(self, job: Job) -> list[str]:
        for path in self._plan.known.keys() - set(self._plan.paths):
            self._take(Version(path, self._plan.known[path].id))
        suspects = list(self._suspects(job))
        done = len(self._plan.paths) - len(suspects)
        try:
            for version in self._examine_all(suspects, job):
                if version:
                    self._take(version)
                    done += 1
                if len(self._batch) >= BATCH_FILES or time.monotonic() - self._saved_at > _BATCH_SECONDS:
                    self._save()
                    job.progress(done, len(self._plan.paths))
        finally:
            self._save()
        return self._overtaken

    def _suspects(self, job: Job) -> Iterator[tuple[str, int]]:
        """The files that must be read, with their stamps. The rest are settled here."""
        for path in self._plan.paths:
            job.stop_if_cancelled()
            known = self._plan.known.get(path)
            if not has_valid_name(path):
                self._report.skipped.append(Skipped(well_formed(path), "its name is not valid UTF-8"))
                continue
            try:
                status = self._work_tree.admit(path)
            except Unreadable as error:
                self._take(Version(path, known.id if known else None, problem=str(error)))
                continue
            if status is None:
                if known:
                    self._take(Version(path, known.id))
                continue
            stamp = self._work_tree.stamp(status)
            if known and stamp and stamp == known.stamp and self._plan.trust_stamps and not self._plan.force:
                self._count_unchanged(path, known)
            else:
                yield path, stamp

    def _examine(self, path: str, stamp: int) -> Version:
        known = self._plan.known.get(path)
        replaces = known.id if known else None
        try:
            data = self._work_tree.read(path)
        except Unreadable as error:
            return Version(path, replaces, problem=str(error))
        if not is_supported(path, data):  # A script has lost its shebang.
            return Version(path, replaces)
        digest = self._work_tree.digest(data)
        if known and digest == known.digest and not self._plan.force:
            return Version(path, replaces, digest, stamp, problem=known.problem)
        return Version(path, replaces, digest, stamp, *self._pool.record(path, data, self._work_tree.settings))

    def _examine_all(self, suspects: list[tuple[str, int]], job: Job) -> Iterable[Version | None]:
        """Versions as they become ready, and None now and then while none is."""
        if len(suspects) <= 1 and self._plan.is_edit:
            yield from (self._examine(*suspect) for suspect in suspects)
        elif suspects:
            yield from map_unordered(
                lambda suspect: self._examine(*suspect), suspects, job, threads=CORES, ahead=2 * BATCH_FILES
            )

    def _take(self, version: Version) -> None:
        known = self._plan.known.get(version.path)
        if known and not version.record and (version.digest, version.problem) == (known.digest, known.problem):
            if version.stamp != known.stamp:
                self._stamps.append((version.stamp, known.id))
            self._count_unchanged(version.path, known)
            return
        self._batch.append(version)
        if version.problem:
            self._report.skipped.append(Skipped(version.path, version.problem))
        elif version.record:
            self._report.indexed += 1
        elif known and not known.problem:
            self._report.removed += 1

    def _count_unchanged(self, path: str, known: Known) -> None:
        if known.problem:
            self._report.skipped.append(Skipped(path, known.problem))
        else:
            self._report.unchanged += 1

    def _save(self) -> None:
        batch, stamps, self._batch, self._stamps = self._batch, self._stamps, [], []
        if batch:
            overtaken = self._index.save(batch)
            self._overtaken += overtaken
            self._report.indexed -= sum(bool(v.record) and not v.problem for v in batch if v.path in overtaken)
            self._report.skipped[:] = [s for s in self._report.skipped if s.path not in overtaken]
        if stamps:
            self._index.restamp(stamps)
        self._uncompacted += len(batch)
        if self._uncompacted >= _COMPACT_FILES:
            self._index.merge_segments()
            self._uncompacted = 0
        self._saved_at = time.monotonic()
