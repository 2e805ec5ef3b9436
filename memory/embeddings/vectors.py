"""Keeps one project's vectors up to date with its texts, in the background.

Vectors are stored under a digest of their text, in a file that processes share, so an unchanged text is not embedded
again. Searches read an immutable `VectorTable` for each corpus, which is replaced as the work goes on.
"""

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
from postil.memory.embeddings.texts import CORPORA, Corpus, CorpusTexts, TextRefused
from postil.memory.index.indexer import Indexer
from postil.protocol.calls import Job
from postil.protocol.errors import BadSettings, Cancelled, PostilError
from postil.store.home import Home
from postil.store.layers.errors import LayerErrors
from postil.store.layers.vectors import VectorFile

_STORED_DTYPE = "<f2"
_PUBLISH_SECONDS = 2
"""During a long update, the table that searches read is replaced this often."""
_UPDATE_TIMEOUT_SECONDS = 1.0
"""A search waits this long for the vector of a text that was just written."""
_CLOSE_TIMEOUT_SECONDS = 1
_MAX_STALE_SECTIONS = 2000
"""This many deleted sections keep their vectors, since a checkout may bring them back. No other deleted text does."""


class VectorTable(NamedTuple):
    """The vectors of one corpus, as a search reads them."""

    embedder: Embedder
    rows: dict[Hashable, int]
    """The row of `matrix` for each text that has a vector, by the text's key."""
    matrix: Vectors
    left: int
    """How many texts have no vector yet."""


class ProjectVectors:
    """The vectors of one project's corpora. Threads may share it."""

    def __init__(self, indexer: Indexer, layer_errors: LayerErrors) -> None:
        self._home = indexer.home
        self._layer_errors = layer_errors
        self._lifetime = indexer.scheduler.lifetime
        self.embedded = 0
        """How many texts this process has embedded."""
        self.tables: dict[Corpus, VectorTable] = {}
        self.task_groups = {corpus: indexer.scheduler.new_group("embeddings") for corpus in CORPORA}
        """The task group in which each corpus is updated."""
        self._lock = threading.Lock()
        self._queued: dict[Corpus, tuple[Embedder, CorpusTexts]] = {}
        """For each corpus, the latest update that has not begun."""
        self._scheduled_versions: dict[Corpus, object] = {}
        """For each corpus, the embedder and the version of the texts that were last scheduled."""
        self._update_locks = {corpus: threading.Lock() for corpus in CORPORA}
        self._file = VectorFile(indexer.home, indexer.folder)

    @property
    def busy(self) -> bool:
        """Whether any corpus is being updated in the background."""
        return any(group.busy for group in self.task_groups.values())

    def schedule_update(self, corpus: Corpus, texts: CorpusTexts, embedder: Embedder) -> None:
        """Start embedding these texts in the background, unless this version of them has been scheduled already."""
        with self._lock:
            table, version = self.tables.get(corpus), (embedder, texts.version)
            has_wrong_length = table and len(table.matrix) and table.matrix.shape[1] != embedder.length
            if self._scheduled_versions.get(corpus) == version and not has_wrong_length:
                return
            if embedder.backoff.is_waiting and table and table.embedder is embedder:
                return
            self._scheduled_versions[corpus] = version
            was_queued = corpus in self._queued
            self._queued[corpus] = embedder, texts
        if not was_queued:
            self.task_groups[corpus].start(lambda: self._run_queued_update(corpus), _UPDATE_TIMEOUT_SECONDS)

    def fill(self, corpus: Corpus, texts: CorpusTexts, embedder: Embedder, job: Job) -> None:
        """Embed the texts that lack a vector, on this thread. What is done before a failure is kept."""
        with self._update_locks[corpus]:
            self._update(corpus, texts.read(), embedder, job, is_superseded=lambda: False)

    def count(self, corpus: Corpus, texts: CorpusTexts, embedder: Embedder) -> tuple[int, int]:
        """Count the texts that have a vector and those that lack one, without loading the model."""
        table = self.tables.get(corpus)
        is_scheduled = self._scheduled_versions.get(corpus) == (embedder, texts.version)
        if table and table.embedder is embedder and is_scheduled:
            return len(table.rows), table.left
        stored = self._file.digests(embedder.identity, embedder.length)
        has_vector = [_text_digest(corpus, text) in stored for text in texts.read().values()]
        return has_vector.count(True), has_vector.count(False)

    def clear(self) -> None:
        """Delete every vector, in memory and on the disk."""
        self._file.clear()
        self.tables, self._scheduled_versions = {}, {}

    def close(self) -> None:
        """Wait briefly for the updates under way, then close the file."""
        for group in self.task_groups.values():
            group.set_timeout(_CLOSE_TIMEOUT_SECONDS)
        for group in self.task_groups.values():
            group.wait()
        self._file.close()

    def _run_queued_update(self, corpus: Corpus) -> None:
        """Run the latest update of a corpus. If it fails, forget its version, so that it can be scheduled again."""
        with self._update_locks[corpus]:
            with self._lock:
                embedder, texts = self._queued.pop(corpus)
            try:
                self._update(
                    corpus, texts.read(), embedder, self._lifetime, is_superseded=lambda: corpus in self._queued
                )
            except Cancelled:
                self._scheduled_versions.pop(corpus, None)
            except PostilError as error:
                if not isinstance(error, TextRefused):  # The same texts would only be refused again.
                    self._scheduled_versions.pop(corpus, None)
                self._layer_errors.report("embeddings", error.args[0])

    def _update(
        self,
        corpus: Corpus,
        texts: Mapping[Hashable, str],
        embedder: Embedder,
        job: Job,
        *,
        is_superseded: Callable[[], bool],
    ) -> None:
        """Drop the vectors of texts that are gone and embed the new texts. Publish a table however that ends."""
        digests = {key: _text_digest(corpus, text) for key, text in texts.items()}
        texts_by_digest = dict(zip(digests.values(), texts.values(), strict=True))
        self._file.prune(corpus, texts_by_digest, _MAX_STALE_SECTIONS if corpus == "docs" else 0)
        vectors: dict[int, bytes] = {}

        def publish() -> None:
            self.tables[corpus] = _build_table(embedder, digests, vectors)

        try:
            if texts_by_digest:
                job = _EmbeddingJob(job, embedder, self._home)
                self._collect_vectors(corpus, texts_by_digest, vectors, embedder, job, publish, is_superseded)
        finally:
            publish()

    def _collect_vectors(
        self,
        corpus: Corpus,
        texts: Mapping[int, str],
        vectors: dict[int, bytes],
        embedder: Embedder,
        job: Job,
        publish: Callable[[], None],
        is_superseded: Callable[[], bool],
    ) -> None:
        """Add each text's vector to `vectors`, from the file or else from the model. Both are keyed on digests.

        A batch with a refused text is halved until that text is alone. The error is raised once the rest are done.
        """
        job.stop_if_cancelled()
        was_loaded = bool(embedder.length)
        loaded = embedder.load(job)
        if not was_loaded:
            self._layer_errors.clear("embeddings")
        vectors.update(self._file.read(embedder.identity, loaded.length, texts))
        missing = [digest for digest in texts if digest not in vectors]
        batch_size = loaded.model.batch_size
        batches = [missing[start : start + batch_size] for start in range(0, len(missing), batch_size)]
        random.shuffle(batches)  # In the same order, two processes would each embed every text.
        published_at = 0.0
        last_refused: TextRefused | None = None
        while batches:
            if time.monotonic() - published_at > _PUBLISH_SECONDS:
                publish()
                published_at = time.monotonic()
            batch = batches.pop()
            vectors.update(self._file.read(embedder.identity, loaded.length, batch))  # Another process may be ahead.
            if batch := [digest for digest in batch if digest not in vectors]:
                try:
                    rows = embedder.embed([texts[digest] for digest in batch], job).astype(_STORED_DTYPE)
                except TextRefused as error:
                    if len(batch) > 1:
                        half = len(batch) // 2
                        batches += [batch[:half], batch[half:]]
                    last_refused = error
                    continue
                new_vectors = {digest: row.tobytes() for digest, row in zip(batch, rows, strict=True)}
                self._file.save(corpus, embedder.identity, loaded.length, new_vectors)
                self._layer_errors.clear("embeddings")
                vectors.update(new_vectors)
                self.embedded += len(new_vectors)
            job.progress(len(vectors), len(texts))
            if is_superseded():
                break
        if last_refused and len(vectors) < len(texts):
            raise last_refused


class _EmbeddingJob(Job):
    """A job that also stops when the user turns the model off or chooses another, so that no more text goes to it."""

    def __init__(self, job: Job, embedder: Embedder, home: Home) -> None:
        super().__init__(job.progress, job.cancelled)
        self._embedder = embedder
        self._home = home

    def stop_if_cancelled(self) -> None:
        """Raise `Cancelled` if the job was cancelled, or if the settings are invalid or name another embedder."""
        super().stop_if_cancelled()
        with suppress(BadSettings):
            if self._embedder.matches(self._home.settings().embeddings):
                return
        raise Cancelled(SETTINGS_CHANGED)


def _text_digest(corpus: Corpus, text: str) -> int:
    """Hash a text to 63 bits, which fit SQLite's signed integers."""
    return xxh3_64_intdigest(f"{corpus} {text}".encode(errors="replace")) >> 1


def _build_table(embedder: Embedder, digests: Mapping[Hashable, int], vectors: Mapping[int, bytes]) -> VectorTable:
    keys = [key for key, digest in digests.items() if digest in vectors]
    values = np.frombuffer(b"".join(vectors[digests[key]] for key in keys), _STORED_DTYPE).astype(np.float32)
    matrix = values.reshape(len(keys), -1 if keys else 0)
    rows = {key: row for row, key in enumerate(keys)}
    return VectorTable(embedder, rows, matrix, left=len(digests) - len(keys))
