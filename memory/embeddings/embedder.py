"""Manages an embedding model: loads it on first use, backs off after a failure, and caches the vectors of queries."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from postil.memory.backoff import Backoff
from postil.memory.cache import Cache
from postil.memory.embeddings.model import EmbeddingModel, Vectors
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
_LOCAL_REVISION = 2
"""Raise it when the same local model would give other vectors, and the stored ones are made again."""
_FIRST_BACKOFF_SECONDS = 15
_LONGEST_BACKOFF_SECONDS = 600
_MAX_CACHED_QUERIES = 64
_MAX_PENDING_QUERIES = 4
_MAX_UNRELATED_COSINE = 0.99
"""Scores are divided by 1 minus that cosine, so it must stay below 1."""


class LoadedModel(NamedTuple):
    """A model that is ready for use."""

    model: EmbeddingModel
    neutral_vectors: Vectors
    """For each language, the mean vector of texts that are about nothing in particular."""

    @property
    def length(self) -> int:
        """The number of dimensions in its vectors."""
        return int(self.neutral_vectors.shape[1])


class QueryVector(NamedTuple):
    """An embedded query."""

    vector: Vectors
    unrelated: float
    """Its cosine with a text that has nothing to do with it. Scores are measured from there."""


class Embedder:
    """Embeds texts with the model that one set of settings names. Threads may share it."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = _model_settings(settings)
        self.name = settings.model or DEFAULT_MODELS[settings.provider]
        self.identity = self.name
        """Two vectors can be compared only if this and their length are equal."""
        if settings.provider == "openai":
            url_without_secrets = settings.base_url.rpartition("@")[2].partition("?")[0]
            self.identity += f" at {url_without_secrets}"
        else:
            self.identity += f" #{_LOCAL_REVISION}"
        self._load_lock = threading.Lock()
        self._loaded: LoadedModel | None = None
        self._is_closed = False
        self._lock = threading.Lock()
        self._queries: Cache[str, Future[QueryVector]] = Cache(_MAX_CACHED_QUERIES)
        self._pending_queries: list[Future[QueryVector]] = []
        self._last_problem = ""
        self.backoff = Backoff(_FIRST_BACKOFF_SECONDS, _LONGEST_BACKOFF_SECONDS)

    @property
    def length(self) -> int | None:
        """The number of dimensions in its vectors, or None until the model has loaded."""
        return loaded.length if (loaded := self._loaded) else None

    def matches(self, settings: EmbeddingSettings) -> bool:
        """Whether these settings still ask for this embedder."""
        return _model_settings(settings) == self._settings

    def load(self, job: Job) -> LoadedModel:
        """Return the model, loading it if need be."""
        with self._load_lock:
            if (loaded := self._loaded) is None:
                with self._guard_model_call():
                    model = self._open_model()
                    vectors = model.embed([text for group in NEUTRAL_TEXTS for text in group], job)
                    by_language = vectors.reshape(len(NEUTRAL_TEXTS), -1, vectors.shape[1])
                    loaded = LoadedModel(model, by_language.mean(axis=1))
                with self._lock:
                    self._loaded = None if self._is_closed else loaded
            return loaded

    def close(self) -> None:
        """Free the model as soon as the calls under way have ended, and never load it again."""
        with self._lock:
            self._is_closed = True
            self._loaded = None
            self._queries = Cache(_MAX_CACHED_QUERIES)

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        """Return a unit vector for each text. Secrets are redacted before the model sees them."""
        loaded = self.load(job)
        with self._guard_model_call():
            vectors = loaded.model.embed([redact(text) for text in texts], job, is_query=is_query)
        if vectors.shape[1] != loaded.length:
            self._loaded = None  # The next load learns the new length, after which no old vector is used.
            raise LayerFailed(f"{self.name} now gives vectors of another length. Its texts will be embedded again.")
        self.backoff.reset()
        return vectors

    def query(self, text: str, job: Job) -> Future[QueryVector]:
        """Start embedding a query on a thread of its own. Raise `TimeoutError` if too many are under way.

        The future is cached, so an answer that comes too late for one caller serves the next.
        """
        with self._lock:
            future = self._queries.get(text)
            if future is None or self._is_unusable(future):
                self._pending_queries = [pending for pending in self._pending_queries if not pending.done()]
                if len(self._pending_queries) >= _MAX_PENDING_QUERIES:
                    raise TimeoutError
                future = self._queries.put(text, run_detached("query", lambda: self._embed_query(text, job)))
                self._pending_queries.append(future)
            return future

    def _is_unusable(self, future: Future[QueryVector]) -> bool:
        """Whether a cached query has failed, or has a vector of a length that the model no longer gives."""
        if not future.done():
            return False
        return future.exception() is not None or len(future.result().vector) != self.length

    def _embed_query(self, text: str, job: Job) -> QueryVector:
        (vector,) = self.embed([text], job, is_query=True)
        neutral_cosines = self.load(job).neutral_vectors @ vector
        return QueryVector(vector, min(float(neutral_cosines.max()), _MAX_UNRELATED_COSINE))

    def _open_model(self) -> EmbeddingModel:
        if self._settings.provider == "local":
            from postil.memory.embeddings.local import LocalModel

            return LocalModel(self.name)
        from postil.memory.embeddings.endpoint import EndpointModel

        return EndpointModel(self._settings, self.name)

    @contextmanager
    def _guard_model_call(self) -> Iterator[None]:
        """Turn whatever the model's libraries raise into `LayerFailed` and back off. Refuse calls during a backoff."""
        if self._is_closed:
            raise Cancelled(SETTINGS_CHANGED)
        if self.backoff.is_waiting:
            raise LayerFailed(self._last_problem)
        try:
            yield
        except (Cancelled, TextRefused):
            raise
        except Exception as error:
            if isinstance(error, LayerFailed):
                self._last_problem = error.args[0]
            else:
                detail = one_line(redact(str(error)), 200)
                self._last_problem = f"{self.name} failed with {type(error).__name__}: {detail}"
            self.backoff.record_failure()
            raise LayerFailed(self._last_problem) from None


def _model_settings(settings: EmbeddingSettings) -> EmbeddingSettings:
    """Blank the settings that only affect a search, so that a change to them keeps the model loaded."""
    return msgspec.structs.replace(settings, weight=0, floor=0, wait_seconds=1)
