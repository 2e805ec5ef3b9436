"""Infers the types of a project's TypeScript and JavaScript files in the background, the most urgent first.

`wake` starts a thread, which ends after a while with nothing to do. Each pass drops the cached types that are out of
date, and then sends the files that lack types to the compiler, which runs in a Node.js process: the *worker*. A file
on which the compiler fails is skipped until it changes, and several failures in a row start a backoff.
"""

import threading
from collections.abc import Iterable
from contextlib import closing, suppress

from postil.extractors.typescript.compiler import Compiler, Reply, Worker
from postil.memory.backoff import Backoff
from postil.memory.index.indexer import Indexer
from postil.memory.index.plan import Urgency
from postil.memory.typescript.freshness import FileDigests, plan_invalidation
from postil.memory.typescript.targets import find_targets, is_inferable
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
"""After this long with no work, the worker is stopped, to free the memory that the compiler takes."""
_DEBOUNCE_SECONDS = 0.3
"""A pass starts after this delay, since edits come in bursts and each makes the compiler build a new program."""
_MAX_CONSECUTIVE_FAILURES = 3
_BACKOFF_SECONDS = 300
_log = lazy_logger(__name__)


class TypeInferrer:
    """One project's cache of inferred types, and the thread that keeps it current."""

    def __init__(self, indexer: Indexer, layer_errors: LayerErrors, *, runs_in_background: bool) -> None:
        """Without `runs_in_background`, it starts no thread, and only reads what a long-lived process has cached."""
        self.indexer = indexer
        self.layer_errors = layer_errors
        self.cache = TypeFile(indexer.home, indexer.folder)
        self.digests = FileDigests()
        self._runs_in_background = runs_in_background
        self._lock = threading.Lock()
        self._urgencies: dict[str, Urgency] = {}
        self._woken = threading.Event()
        self._closed = indexer.scheduler.lifetime.cancelled
        self._has_thread = False
        self._is_in_pass = False
        self._worker: Worker | None = None
        self._failed_digests: dict[str, str] = {}
        """The digests of the files on which the compiler failed. Each is skipped until it or a setting changes."""
        self._consecutive_failures = 0
        self._backoff = Backoff(_BACKOFF_SECONDS)
        self._last_settings: TypeScriptSettings | None = None
        """The settings under which those failures happened."""
        with suppress(PostilError):
            self.cache.refresh()
        self.wake()

    @property
    def busy(self) -> bool:
        """Whether a pass is running or about to run."""
        return self._is_in_pass or self._woken.is_set()

    def wake(self, paths: Iterable[str] = (), urgency: Urgency = Urgency.BACKFILL) -> None:
        """Ask for a pass, in which these files have at least this urgency."""
        if not self._runs_in_background:
            return
        with self._lock:
            for path in filter(is_inferable, paths):
                self._urgencies[path] = min(urgency, self._urgencies.get(path, urgency))
            self._woken.set()
            if not self._has_thread:
                self._has_thread = True
                self.indexer.scheduler.start_worker("typescript", self._run)

    def has_types(self, path: str, compiler: Compiler) -> bool:
        """Whether the cache holds types for this file that this version of the compiler inferred."""
        cached = self.cache.files.get(path)
        return cached is not None and cached.compiler == compiler.version

    def probe(self, path: str, compiler: Compiler) -> None:
        """Try the compiler on one file, in a worker of its own. Raise `LayerFailed` if it fails."""
        with closing(Worker(self.indexer.home.settings().typescript.node)) as worker:
            reply = next(worker.infer(compiler, self.indexer.root, [path]))
            if reply.problem:
                raise LayerFailed(_describe_failure(path, compiler, reply))

    def close(self) -> None:
        """Stop the worker and close the cache. The scheduler must be closed first, so that the thread ends."""
        self._woken.set()
        self._stop_worker()
        self.cache.close()

    def _run(self) -> None:
        while self._wait_for_work():
            self._is_in_pass = True
            self._closed.wait(_DEBOUNCE_SECONDS)
            self._woken.clear()
            try:
                self._try_pass(self.indexer.home.settings().typescript)
            except PostilError:
                # Postil is closing, or its settings have changed, or they are invalid, which every request reports.
                self._stop_worker()
            except Exception:
                _log.exception("Type inference failed")
            self._is_in_pass = False

    def _wait_for_work(self) -> bool:
        """Wait to be woken. Return False if the thread should end, because it is idle or the project is closing."""
        if self._closed.is_set() or not self._woken.wait(_IDLE_SECONDS):
            self._stop_worker()
        with self._lock:
            self._has_thread = self._woken.is_set() and not self._closed.is_set()
            return self._has_thread

    def _try_pass(self, settings: TypeScriptSettings) -> None:
        """Run a pass unless the layer is off or backing off, and report its failure."""
        if settings != self._last_settings:
            self._last_settings = settings
            self._failed_digests = {}
            self._consecutive_failures = 0
            self._backoff.reset()
        if not settings.enabled:
            self._stop_worker()
            return
        if self._backoff.is_waiting:
            return
        try:
            self._run_pass(settings)
        except Cancelled:
            raise
        except PostilError as error:
            self._stop_worker()
            if self._consecutive_failures:
                self._backoff.record_failure()
                self._consecutive_failures = 0
            self.layer_errors.report("typescript", error.args[0])

    def _run_pass(self, settings: TypeScriptSettings) -> None:
        """Infer types until every file has them, or until `wake` brings work that may be more urgent."""
        self._invalidate_changed_files()
        targets = find_targets(self.indexer)
        untyped = [path for path in targets if not self.has_types(path, targets[path])]
        with self._lock:
            urgencies = {path: self._urgencies.get(path, Urgency.BACKFILL) for path in untyped}
            self._urgencies = {path: urgency for path, urgency in self._urgencies.items() if path in urgencies}
        queue = sorted(urgencies.keys() - self._failed_digests.keys(), key=lambda path: (urgencies[path], path))
        while queue:
            compiler, urgency = targets[queue[0]], urgencies[queue[0]]
            batch = [path for path in queue[:_BATCH_FILES] if (targets[path], urgencies[path]) == (compiler, urgency)]
            attempted = self._infer_batch(batch, compiler, settings)
            queue = [path for path in queue if path not in attempted and not self.has_types(path, targets[path])]
            if queue and self._woken.is_set():
                return
        if not self._failed_digests:
            self.layer_errors.clear("typescript")

    def _invalidate_changed_files(self) -> None:
        """Drop the cached types, and forget the failures, that a change on the disk has made out of date."""
        job, work_tree = self.indexer.scheduler.low_priority_job(), self.indexer.work_tree()
        job.stop_if_cancelled()
        self.cache.refresh()
        paths = [*self.cache.files, *self._failed_digests]
        digests = {path: self.digests.get(work_tree, path) for path in job.paced(paths)}
        self.cache.save(plan_invalidation(self.cache.files, digests))
        self._failed_digests = {path: old for path, old in self._failed_digests.items() if digests[path] == old}

    def _infer_batch(self, paths: list[str], compiler: Compiler, settings: TypeScriptSettings) -> set[str]:
        """Infer and cache the types of these files, up to the first failure. Return the files that were attempted."""
        self._stop_if_cancelled(settings)
        worker = self._worker
        if not worker or worker.node != settings.node:
            self._stop_worker()
            worker = self._worker = Worker(settings.node)
        files: dict[str, TypedFile] = {}
        attempted: set[str] = set()
        for path, reply in zip(paths, worker.infer(compiler, self.indexer.root, paths), strict=True):
            self._stop_if_cancelled(settings)
            attempted.add(path)
            if reply.problem:
                self._record_failure(path, _describe_failure(path, compiler, reply))
                break
            self._consecutive_failures = 0
            for input_path, file in self._read_inputs(reply).items():
                if input_path == path or input_path not in attempted:  # Earlier files of the batch keep their types.
                    files[input_path] = file
            if path in files:
                files[path].compiler, files[path].inferred = compiler.version, reply.inferred
        self._save_files(files)
        return attempted

    def _save_files(self, files: dict[str, TypedFile]) -> None:
        """Cache a batch's files. One that was only imported does not replace an entry that has current types."""
        self.cache.refresh()  # Another process may be doing the same work.
        self.cache.save(plan_invalidation(self.cache.files, {path: file.digest for path, file in files.items()}))
        typed = {path for path, file in self.cache.files.items() if file.compiler}
        self.cache.save({path: file for path, file in files.items() if file.compiler or path not in typed})

    def _stop_if_cancelled(self, settings: TypeScriptSettings) -> None:
        """Raise `Cancelled` if the project is closing or the settings have changed. New settings get a new pass."""
        if self._closed.is_set() or self.indexer.home.settings().typescript != settings:
            self._woken.set()
            raise Cancelled("Postil is closing, or its settings have changed.")

    def _read_inputs(self, reply: Reply) -> dict[str, TypedFile]:
        """Make an entry with no types for each file of the project that the compiler read.

        A file that is missing or that may not be read, such as a link, has an empty digest until that changes.
        """
        work_tree, root = self.indexer.work_tree(), self.indexer.root
        files = {}
        for absolute_path, input_file in reply.inputs.items():
            if path := relative_to(root, absolute_path):
                digest = input_file.digest if self.digests.get(work_tree, path) else ""
                imports = (relative_to(root, imported) for imported in dict.fromkeys(input_file.imports))
                files[path] = TypedFile(digest, [imported for imported in imports if imported])
        return files

    def _record_failure(self, path: str, problem: str) -> None:
        """Skip this file from now on. Raise `LayerFailed` if too many have failed in a row."""
        self._stop_worker()
        self._failed_digests[path] = self.digests.get(self.indexer.work_tree(), path)
        self._consecutive_failures += 1
        if self._consecutive_failures >= _MAX_CONSECUTIVE_FAILURES:
            raise LayerFailed(problem)
        self.layer_errors.report("typescript", problem)

    def _stop_worker(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()


def _describe_failure(path: str, compiler: Compiler, reply: Reply) -> str:
    return f"TypeScript {compiler.version} failed on {path}: {one_line(reply.problem, 200)}."
