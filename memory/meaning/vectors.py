"""One project's vectors, kept level with its texts in the background."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from postil.memory.indexing.background import Background
from postil.memory.indexing.indexer import Indexer
from postil.memory.meaning.embedder import Embedder
from postil.memory.meaning.model import Vectors
from postil.memory.meaning.texts import SOURCES, Source, Texts
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, Refusal
from postil.store.index.troubles import Troubles
from postil.store.index.vectors import VectorFile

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
    def __init__(self, indexer: Indexer, troubles: Troubles) -> None:
        self._troubles = troubles
        self.lifetime = Job()
        self.embedded = 0
        """How many texts this process has embedded."""
        self.tables: dict[Source, Table] = {}
        self.background = {source: Background() for source in SOURCES}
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
            self._versions[source] = version
            is_queued, self._wanted[source] = source in self._wanted, (embedder, texts)
        if not is_queued:
            self.background[source].start(lambda: self._catch_up(source), _FRESH_PATIENCE_SECONDS)

    def fill(self, source: Source, texts: Texts, embedder: Embedder, job: Job) -> None:
        """Embed what lacks a vector, now. What is done before a failure is kept."""
        with self._working[source]:
            self._fill(source, texts.read(), embedder, job, lambda: False)

    def clear(self) -> None:
        self._file.clear()
        self.tables, self._versions = {}, {}

    def close(self) -> None:
        self.lifetime.cancelled.set()
        for background in self.background.values():
            # A model that is still running when Python exits would abort the process.
            background.wait_longer(1)
            background.settle()
        self._file.close()

    def _catch_up(self, source: Source) -> None:
        with self._working[source]:
            with self._lock:
                embedder, texts = self._wanted.pop(source)
            try:
                self._fill(source, texts.read(), embedder, self.lifetime, lambda: source in self._wanted)
            except Refusal as refusal:
                self._versions.pop(source, None)
                if not isinstance(refusal, Cancelled):
                    self._troubles.report("embeddings", refusal.args[0])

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
        try:
            if not distinct:
                return
            loaded = embedder.load(job)
            model, length = loaded.model, loaded.length
            known = file.read(embedder.identity, length, distinct)
            missing, published_at = [digest for digest in distinct if digest not in known], 0.0
            for start in range(0, len(missing), model.batch_size):
                if time.monotonic() - published_at > _PUBLISH_SECONDS:
                    self.tables[source], published_at = _table(embedder, digests, known), time.monotonic()
                batch = missing[start : start + model.batch_size]
                known |= file.read(embedder.identity, length, batch)  # Another process may be ahead of us.
                if batch := [digest for digest in batch if digest not in known]:
                    rows = embedder.embed([distinct[digest] for digest in batch], job).astype("<f2")
                    fresh = {digest: row.tobytes() for digest, row in zip(batch, rows, strict=True)}
                    file.save(source, embedder.identity, length, fresh)
                    self._troubles.clear("embeddings")
                    known |= fresh
                    self.embedded += len(fresh)
                job.progress(len(known), len(distinct))
                if is_outdated():
                    break
        finally:
            self.tables[source] = _table(embedder, digests, known)


def _digest(source: Source, text: str) -> int:
    return xxh3_64_intdigest(f"{source} {text}".encode(errors="replace")) >> 1


def _table(embedder: Embedder, digests: Mapping[Hashable, int], known: Mapping[int, bytes]) -> Table:
    keys = [key for key, digest in digests.items() if digest in known]
    values = np.frombuffer(b"".join(known[digests[key]] for key in keys), "<f2").astype(np.float32)
    rows = {key: row for row, key in enumerate(keys)}
    return Table(embedder, rows, values.reshape(len(keys), -1 if keys else 0), len(digests) - len(keys))
