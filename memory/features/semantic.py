"""How close a query is to each text of a project. Any failure or delay gives no answer, and then words decide alone."""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeVar, cast

from postil.memory.embeddings.embedder import Embedder, QueryVector
from postil.memory.embeddings.model import TextRefused
from postil.memory.embeddings.texts import Source, texts_of
from postil.memory.request import Request
from postil.protocol.errors import Cancelled, PostilError
from postil.ranking.semantic import Blend, blend

K = TypeVar("K", bound=Hashable)

_NEAREST = 50
_LONGEST_PROMPT_SECONDS = 2.0


class SemanticQuery:
    """For one search, whose waits for the query's vector and for those of new texts share a deadline."""

    def __init__(self, request: Request, embedder: Embedder, text: str, *, is_prompt: bool) -> None:
        self._request, self._text = request, text
        settings = self._settings = request.settings.embeddings
        self._embedder = embedder
        self._wait = min(settings.wait_seconds, _LONGEST_PROMPT_SECONDS) if is_prompt else settings.wait_seconds
        if not (
            is_prompt or request.project.is_served
        ):  # A command has no later chance, and its model has yet to load.
            self._wait = max(self._wait, settings.timeout_seconds)
        self._deadline = time.monotonic() + self._wait

    def blended(self, source: Source, words: Mapping[K, float], wanted: Callable[[K], bool]) -> dict[K, Blend] | None:
        closeness = self.among(source, words, wanted)
        return None if closeness is None else blend(words, closeness, self._settings.weight)

    def among(self, source: Source, keys: Iterable[K], wanted: Callable[[K], bool]) -> dict[K, float] | None:
        """The closeness of these texts, and of the nearest wanted ones that are above the floor."""
        vectors = self._request.project.vectors
        try:
            texts = texts_of(self._request, source)
        except PostilError:
            return None
        vectors.follow(source, texts, self._embedder)
        table = vectors.tables.get(source)
        if table and not (table.rows or table.left or vectors.background[source].busy):
            return None
        if not (query := self._query()):
            return None
        vectors.background[source].settle(self._deadline)
        table = vectors.tables.get(source)
        if not (table and table.embedder is self._embedder and table.matrix.shape[1] == len(query.vector)):
            return None
        closeness = (table.matrix @ query.vector - query.unrelated) / (1 - query.unrelated)
        found: dict[Any, float] = {}
        every_key, near = list(table.rows), (closeness >= self._settings.floor).nonzero()[0]
        for row in near[(-closeness[near]).argsort(kind="stable")].tolist():
            if wanted(cast(K, every_key[row])):
                found[every_key[row]] = float(closeness[row])
                if len(found) == _NEAREST:
                    break
        return found | {key: float(closeness[table.rows[key]]) for key in keys if key in table.rows}

    def _query(self) -> QueryVector | None:
        project = self._request.project
        try:
            asked = self._embedder.query(self._text, project.vectors.lifetime)
            query = asked.result(max(self._deadline - time.monotonic(), 0))
        except TimeoutError:
            if self._embedder.length:  # Otherwise it is still loading, which is no fault.
                late = f"{self._embedder.name} took over {self._wait:g} s for a query (embeddings.wait_seconds)."
                project.layer_errors.report("embeddings", late)
        except (Cancelled, TextRefused):
            pass
        except PostilError as refusal:
            project.layer_errors.report("embeddings", refusal.args[0])
        else:
            if self._embedder.is_resting:  # The query was known already, but the texts' vectors may be behind.
                return None
            if not any(table.left for table in project.vectors.tables.values()):
                project.layer_errors.clear("embeddings")
            return query
        return None
