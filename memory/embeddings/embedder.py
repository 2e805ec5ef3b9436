"""A model in use: loading it, resting it after a failure, and embedding queries."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from postil.memory.backoff import Backoff
from postil.memory.cache import Cache
from postil.memory.embeddings.model import Model, Vectors
from postil.memory.embeddings.texts import TextRefused
from postil.memory.scheduler import run_detached
from postil.protocol.calls import Job
from postil.protocol.errors import Cancelled, LayerFailed
from postil.protocol.secrets import redact
from postil.protocol.settings import EmbeddingSettings
from postil.protocol.text import one_line
from postil.ranking.semantic import NEUTRAL_TEXTS

DEFAULT_MODELS = {"local": "ibm-granite/granite-embedding-107m-multilingual", "openai": "text-embedding-3-small"}
SETTINGS_CHANGED = "The settings of embeddings have changed. The vectors made so far are kept."
_FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS = 15, 600
_KEPT_QUERIES = 64
_MAX_PENDING_QUERIES = 4


class Loaded(NamedTuple):
    model: Model
    neutral: Vectors
    """For each language, the mean vector of texts that are about nothing in particular."""

    @property
    def length(self) -> int:
        return int(self.neutral.shape[1])


class QueryVector(NamedTuple):
    vector: Vectors
    unrelated: float
    """Its cosine with a text that has nothing to do with it."""


def _essence(settings: EmbeddingSettings) -> EmbeddingSettings:
    """A change of what only weighs the scores keeps the model loaded."""
    return msgspec.structs.replace(settings, weight=0, floor=0, wait_seconds=1)


class Embedder:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = _essence(settings)
        self.name = settings.model or DEFAULT_MODELS[settings.provider]
        self.identity = self.name
        """Vectors are comparable only if this and their length are equal."""
        if settings.provider == "openai":
            self.identity += f" at {settings.base_url.rpartition('@')[2].partition('?')[0]}"
        self._loading = threading.Lock()
        self._loaded: Loaded | None = None
        self._is_retired = False
        self._lock = threading.Lock()
        self._queries: Cache[str, Future[QueryVector]] = Cache(_KEPT_QUERIES)
        self._pending_queries: list[Future[QueryVector]] = []
        self._problem = ""
        self.backoff = Backoff(_FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS)

    @property
    def length(self) -> int | None:
        """Of its vectors, once it has loaded."""
        return loaded.length if (loaded := self._loaded) else None

    def is_chosen(self, settings: EmbeddingSettings) -> bool:
        return _essence(settings) == self._settings

    def load(self, job: Job) -> Loaded:
        with self._loading:
            if (loaded := self._loaded) is None:
                with self._trying():
                    model = self._open()
                    neutral = model.embed([text for group in NEUTRAL_TEXTS for text in group], job)
                    loaded = Loaded(model, neutral.reshape(len(NEUTRAL_TEXTS), -1, neutral.shape[1]).mean(axis=1))
                with self._lock:
                    self._loaded = None if self._is_retired else loaded
            return loaded

    def retire(self) -> None:
        """The model is let go as soon as the calls under way have ended, and is never loaded again."""
        with self._lock:
            self._is_retired, self._loaded, self._queries = True, None, Cache(_KEPT_QUERIES)

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        loaded = self.load(job)
        with self._trying():
            vectors = loaded.model.embed([redact(text) for text in texts], job, is_query=is_query)
        if vectors.shape[1] != loaded.length:
            self._loaded = None  # The next load learns the new length, and then no old vector counts.
            raise LayerFailed(f"{self.name} now gives vectors of another length. Its texts will be embedded again.")
        self.backoff.reset()
        return vectors

    def query(self, text: str, job: Job) -> Future[QueryVector]:
        """On a thread of its own. An answer that comes too late for one caller is kept for the next."""
        with self._lock:
            known = self._queries.get(text)
            if known is None or (known.done() and (known.exception() or len(known.result().vector) != self.length)):
                self._pending_queries = [future for future in self._pending_queries if not future.done()]
                if len(self._pending_queries) >= _MAX_PENDING_QUERIES:
                    raise TimeoutError
                known = self._queries.put(text, run_detached("query", lambda: self._embed_query(text, job)))
                self._pending_queries.append(known)
            return known

    def _embed_query(self, text: str, job: Job) -> QueryVector:
        (vector,) = self.embed([text], job, is_query=True)
        return QueryVector(vector, min(float((self.load(job).neutral @ vector).max()), 0.99))

    def _open(self) -> Model:
        if self._settings.provider == "local":
            from postil.memory.embeddings.local import LocalModel

            return LocalModel(self.name)
        from postil.memory.embeddings.endpoint import Endpoint

        return Endpoint(self._settings, self.name)

    @contextmanager
    def _trying(self) -> Iterator[None]:
        """Whatever the model's libraries raise is a failure of this layer alone, and starts a rest."""
        if self._is_retired:
            raise Cancelled(SETTINGS_CHANGED)
        if self.backoff.is_waiting:
            raise LayerFailed(self._problem)
        try:
            yield
        except (Cancelled, TextRefused):
            raise
        except Exception as error:
            unforeseen = f"{self.name} failed with {type(error).__name__}: {one_line(redact(str(error)), 200)}"
            self._problem = error.args[0] if isinstance(error, LayerFailed) else unforeseen
            self.backoff.record_failure()
            raise LayerFailed(self._problem) from None
