"""The background thread that has a project's TypeScript files enriched, the most wanted first."""

import threading
from collections.abc import Iterable
from contextlib import closing, suppress

from postil.extractors.typescript.compiler import Compiler, Reply, Worker
from postil.memory.backoff import Backoff
from postil.memory.index.indexer import Indexer
from postil.memory.index.plan import Urgency
from postil.memory.typescript.freshness import Digests, without_outdated
from postil.memory.typescript.targets import is_enriched, targets_of
from postil.memory.workspace.roots import relative_to
from postil.protocol.errors import Cancelled, LayerFailed, PostilError
from postil.protocol.extracted.inferred import TypedFile
from postil.protocol.logs import lazy_logger
from postil.protocol.settings import TypeScriptSettings
from postil.protocol.text import one_line
from postil.store.layers.errors import LayerErrors
from postil.store.layers.types import TypeFile

_BATCH_FILES = 32
_IDLE_SECONDS = 30
"""Then the worker, and the memory that its program takes, are given up."""
_DEBOUNCE_SECONDS = 0.3
"""Edits come in bursts, and each costs a new program."""
_FAILURES_IN_A_ROW = 3
_BACKOFF_SECONDS = 300
_log = lazy_logger(__name__)


class TypeInferrer:
    def __init__(self, indexer: Indexer, layer_errors: LayerErrors, *, works: bool) -> None:
        """Unless it `works`, it only reads what a sidecar has cached."""
        self.indexer, self.layer_errors, self._works = indexer, layer_errors, works
        self.cache = TypeFile(indexer.home, indexer.folder)
        self.digests = Digests()
        self._lock = threading.Lock()
        self._urgent: dict[str, Urgency] = {}
        self._woken, self._closed = threading.Event(), indexer.scheduler.lifetime.cancelled
        self._is_running = self._is_working = False
        self._worker: Worker | None = None
        self._fatal: dict[str, str] = {}
        """The digests of files that brought the compiler down. Each is passed over until it or a setting changes."""
        self._failures = 0
        self._backoff = Backoff(_BACKOFF_SECONDS)
        self._settings: TypeScriptSettings | None = None
        """Those under which the failures happened."""
        with suppress(PostilError):
            self.cache.refresh()
        self.wake()

    @property
    def busy(self) -> bool:
        return self._is_working or self._woken.is_set()

    def wake(self, paths: Iterable[str] = (), urgency: Urgency = Urgency.BACKFILL) -> None:
        if not self._works:
            return
        with self._lock:
            for path in filter(is_enriched, paths):
                self._urgent[path] = min(urgency, self._urgent.get(path, urgency))
            self._woken.set()
            if not self._is_running:
                self._is_running = True
                self.indexer.scheduler.start_worker("typescript", self._run)

    def has(self, path: str, compiler: Compiler) -> bool:
        known = self.cache.files.get(path)
        return known is not None and known.compiler == compiler.version

    def probe(self, path: str, compiler: Compiler) -> None:
        with closing(Worker(self.indexer.home.settings().typescript.node)) as worker:
            if (reply := next(worker.infer(compiler, self.indexer.root, [path]))).problem:
                raise LayerFailed(_failure(path, compiler, reply))

    def close(self) -> None:
        self._woken.set()
        self._stop_worker()
        self.cache.close()

    def _run(self) -> None:
        while self._await_work():
            self._is_working = True
            self._closed.wait(_DEBOUNCE_SECONDS)
            self._woken.clear()
            try:
                self._work_unless_resting(self.indexer.home.settings().typescript)
            except (
                PostilError
            ):  # Postil is closing, or its settings have changed or are wrong, which every request says.
                self._stop_worker()
            except Exception:
                _log.exception("Enriching failed")
            self._is_working = False

    def _await_work(self) -> bool:
        if self._closed.is_set() or not self._woken.wait(_IDLE_SECONDS):
            self._stop_worker()
        with self._lock:
            self._is_running = self._woken.is_set() and not self._closed.is_set()
            return self._is_running

    def _work_unless_resting(self, settings: TypeScriptSettings) -> None:
        if settings != self._settings:
            self._settings, self._fatal, self._failures = settings, {}, 0
            self._backoff.reset()
        if not settings.enabled:
            self._stop_worker()
            return
        if self._backoff.is_waiting:
            return
        try:
            self._work(settings)
        except Cancelled:
            raise
        except PostilError as refusal:
            self._stop_worker()
            if self._failures:
                self._backoff.record_failure()
                self._failures = 0
            self.layer_errors.report("typescript", refusal.args[0])

    def _work(self, settings: TypeScriptSettings) -> None:
        """Until all is done, or something has changed that may be more urgent."""
        job, work_tree = self.indexer.scheduler.low_priority_job(), self.indexer.work_tree()
        job.stop_if_cancelled()
        self.cache.refresh()
        digests = {path: self.digests.of(work_tree, path) for path in job.paced([*self.cache.files, *self._fatal])}
        self.cache.save(without_outdated(self.cache.files, digests))
        self._fatal = {path: digest for path, digest in self._fatal.items() if digests[path] == digest}
        targets = targets_of(self.indexer)
        wanted = [path for path in targets if not self.has(path, targets[path])]
        with self._lock:
            urgencies = {path: self._urgent.get(path, Urgency.BACKFILL) for path in wanted}
            self._urgent = {path: urgency for path, urgency in self._urgent.items() if path in urgencies}
        wanted = sorted(urgencies.keys() - self._fatal.keys(), key=lambda path: (urgencies[path], path))
        while wanted:
            kind = targets[wanted[0]], urgencies[wanted[0]]
            batch = [path for path in wanted[:_BATCH_FILES] if (targets[path], urgencies[path]) == kind]
            reached = self._enrich(batch, kind[0], settings)
            wanted = [path for path in wanted if path not in reached and not self.has(path, targets[path])]
            if wanted and self._woken.is_set():
                return
        if not self._fatal:
            self.layer_errors.clear("typescript")

    def _enrich(self, paths: list[str], compiler: Compiler, settings: TypeScriptSettings) -> set[str]:
        """Returns the files that were reached."""
        self._stop_if_unwanted(settings)
        if not (worker := self._worker) or worker.node != settings.node:
            self._stop_worker()
            worker = self._worker = Worker(settings.node)
        found: dict[str, TypedFile] = {}
        reached: set[str] = set()
        for path, reply in zip(paths, worker.infer(compiler, self.indexer.root, paths), strict=True):
            self._stop_if_unwanted(settings)
            reached.add(path)
            if reply.problem:
                self._give_up(path, _failure(path, compiler, reply))
                break
            self._failures = 0
            found |= {name: file for name, file in self._inputs(reply).items() if name not in reached - {path}}
            if path in found:
                found[path].compiler, found[path].inferred = compiler.version, reply.inferred
        self.cache.refresh()  # Another process may be at the same work.
        self.cache.save(without_outdated(self.cache.files, {path: file.digest for path, file in found.items()}))
        enriched = {path for path, file in self.cache.files.items() if file.compiler}
        self.cache.save({path: file for path, file in found.items() if file.compiler or path not in enriched})
        return reached

    def _stop_if_unwanted(self, settings: TypeScriptSettings) -> None:
        if self._closed.is_set() or self.indexer.home.settings().typescript != settings:
            self._woken.set()
            raise Cancelled("Postil is closing, or its settings have changed.")

    def _inputs(self, reply: Reply) -> dict[str, TypedFile]:
        """A file that is missing or that we may not read, such as a link, has no digest until that changes."""
        work_tree, root = self.indexer.work_tree(), self.indexer.root

        def names(paths: Iterable[str]) -> dict[str, str]:
            return {path: name for path in paths if (name := relative_to(root, path))}

        return {
            name: TypedFile(
                self.digests.of(work_tree, name) and reply.inputs[path].digest,
                [*names(reply.inputs[path].imports).values()],
            )
            for path, name in names(reply.inputs).items()
        }

    def _give_up(self, path: str, problem: str) -> None:
        self._stop_worker()
        self._fatal[path] = self.digests.of(self.indexer.work_tree(), path)
        self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW:
            raise LayerFailed(problem)
        self.layer_errors.report("typescript", problem)

    def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()


def _failure(path: str, compiler: Compiler, reply: Reply) -> str:
    return f"TypeScript {compiler.version} failed on {path}: {one_line(reply.problem, 200)}."
