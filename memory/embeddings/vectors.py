"""One project's vectors, kept level with its texts in the background."""

import random
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from postil.memory.embeddings.embedder import SETTINGS_CHANGED, Embedder
from postil.memory.embeddings.model import Vectors
from postil.memory.embeddings.texts import SOURCES, Source, TextRefused, Texts
from postil.memory.index.indexer import Indexer
from postil.protocol.calls import Job
from postil.protocol.errors import BadSettings, Cancelled, PostilError
from postil.store.home import Home
from postil.store.layers.errors import LayerErrors
from postil.store.layers.vectors import VectorFile

_PUBLISH_SECONDS = 2
_FRESH_PATIENCE_SECONDS = 1.0
"""A search waits this long for the vector of a text that was just written."""
_SPARE_SECTIONS = 2000
"""Another branch's documents keep their vectors, since a checkout may bring them back. Deleted notes do not."""


class Table(NamedTuple):
    """The texts of one source that have a vector."""

    embedder: Embedder
    rows: dict[Hashable, int]
    matrix: Vectors
    left: int


class ProjectVectors:
    def __init__(self, indexer: Indexer, layer_errors: LayerErrors) -> None:
        self._home, self._layer_errors = indexer.home, layer_errors
        self._lifetime = indexer.scheduler.lifetime
        self.embedded = 0
        """How many texts this process has embedded."""
        self.tables: dict[Source, Table] = {}
        self.background = {source: indexer.scheduler.new_group("embeddings") for source in SOURCES}
        self._lock = threading.Lock()
        self._wanted: dict[Source, tuple[Embedder, Texts]] = {}
        self._versions: dict[Source, object] = {}
        self._working = {source: threading.Lock() for source in SOURCES}
        self._file = VectorFile(indexer.home, indexer.folder)

    @property
    def busy(self) -> bool:
        return any(background.busy for background in self.background.values())

    def follow(self, source: Source, texts: Texts, embedder: Embedder) -> None:
        """Start on these texts, unless that has been done."""
        with self._lock:
            table, version = self.tables.get(source), (embedder, texts.version)
            is_outgrown = table and len(table.matrix) and table.matrix.shape[1] != embedder.length
            if self._versions.get(source) == version and not is_outgrown:
                return
            if embedder.backoff.is_waiting and table and table.embedder is embedder:
                return
            self._versions[source] = version
            is_queued, self._wanted[source] = source in self._wanted, (embedder, texts)
        if not is_queued:
            self.background[source].start(lambda: self._catch_up(source), _FRESH_PATIENCE_SECONDS)

    def fill(self, source: Source, texts: Texts, embedder: Embedder, job: Job) -> None:
        """Embed what lacks a vector, now. What is done before a failure is kept."""
        with self._working[source]:
            self._fill(source, texts.read(), embedder, job, lambda: False)

    def count(self, source: Source, texts: Texts, embedder: Embedder) -> tuple[int, int]:
        """How many texts have a vector and how many lack one, without the model."""
        table, is_followed = self.tables.get(source), self._versions.get(source) == (embedder, texts.version)
        if table and table.embedder is embedder and is_followed:
            return len(table.rows), table.left
        stored = self._file.digests(embedder.identity, embedder.length)
        has_vector = [_digest(source, text) in stored for text in texts.read().values()]
        return has_vector.count(True), has_vector.count(False)

    def clear(self) -> None:
        self._file.clear()
        self.tables, self._versions = {}, {}

    def close(self) -> None:
        for background in self.background.values():
            background.set_timeout(1)
        for background in self.background.values():
            background.wait()
        self._file.close()

    def _catch_up(self, source: Source) -> None:
        with self._working[source]:
            with self._lock:
                embedder, texts = self._wanted.pop(source)
            try:
                self._fill(source, texts.read(), embedder, self._lifetime, lambda: source in self._wanted)
            except Cancelled:
                self._versions.pop(source, None)
            except PostilError as refusal:
                if not isinstance(refusal, TextRefused):  # Only a change of the texts could mend that.
                    self._versions.pop(source, None)
                self._layer_errors.report("embeddings", refusal.args[0])

    def _fill(
        self,
        source: Source,
        texts: Mapping[Hashable, str],
        embedder: Embedder,
        job: Job,
        is_outdated: Callable[[], bool],
    ) -> None:
        digests = {key: _digest(source, text) for key, text in texts.items()}
        distinct = dict(zip(digests.values(), texts.values(), strict=True))
        file = self._file
        file.prune(source, distinct, _SPARE_SECTIONS if source == "docs" else 0)
        known: dict[int, bytes] = {}
        job, refusal = _WhileChosen(job, embedder, self._home), None
        try:
            if not distinct:
                return
            job.stop_if_cancelled()
            was_loaded, loaded = embedder.length, embedder.load(job)
            if not was_loaded:
                self._layer_errors.clear("embeddings")
            model, length = loaded.model, loaded.length
            known = file.read(embedder.identity, length, distinct)
            missing, published_at = [digest for digest in distinct if digest not in known], 0.0
            batches = [missing[at : at + model.batch_size] for at in range(0, len(missing), model.batch_size)]
            random.shuffle(batches)  # In the same order, two processes would each embed every text.
            while batches:
                if time.monotonic() - published_at > _PUBLISH_SECONDS:
                    self.tables[source], published_at = _table(embedder, digests, known), time.monotonic()
                batch = batches.pop()
                known |= file.read(embedder.identity, length, batch)  # Another process may be ahead of us.
                if batch := [digest for digest in batch if digest not in known]:
                    try:
                        rows = embedder.embed([distinct[digest] for digest in batch], job).astype("<f2")
                    except TextRefused as error:
                        if half := len(batch) // 2:
                            batches += batch[:half], batch[half:]
                        refusal = error
                        continue
                    fresh = {digest: row.tobytes() for digest, row in zip(batch, rows, strict=True)}
                    file.save(source, embedder.identity, length, fresh)
                    self._layer_errors.clear("embeddings")
                    known |= fresh
                    self.embedded += len(fresh)
                job.progress(len(known), len(distinct))
                if is_outdated():
                    break
            if refusal and len(known) < len(distinct):
                raise refusal
        finally:
            self.tables[source] = _table(embedder, digests, known)


class _WhileChosen(Job):
    """Nothing more goes to a model once the user has switched it off, or chosen another."""

    def __init__(self, job: Job, embedder: Embedder, home: Home) -> None:
        super().__init__(job.progress, job.cancelled)
        self._embedder, self._home = embedder, home

    def stop_if_cancelled(self) -> None:
        super().stop_if_cancelled()
        with suppress(BadSettings):
            if self._embedder.is_chosen(self._home.settings().embeddings):
                return
        raise Cancelled(SETTINGS_CHANGED)


def _digest(source: Source, text: str) -> int:
    return xxh3_64_intdigest(f"{source} {text}".encode(errors="replace")) >> 1


def _table(embedder: Embedder, digests: Mapping[Hashable, int], known: Mapping[int, bytes]) -> Table:
    keys = [key for key, digest in digests.items() if digest in known]
    values = np.frombuffer(b"".join(known[digests[key]] for key in keys), "<f2").astype(np.float32)
    rows = {key: row for row, key in enumerate(keys)}
    return Table(embedder, rows, values.reshape(len(keys), -1 if keys else 0), len(digests) - len(keys))
