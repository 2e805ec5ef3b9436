"""Semantic search: the texts that are embedded, and how close a query is to each.

Any failure or delay gives no answer, and then words decide alone. While embeddings are off, this imports no model.
"""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from postil.memory.embeddings.active import get_embedder
from postil.memory.embeddings.texts import Corpus, CorpusTexts, TextRefused
from postil.memory.features.pages.folders import SCOPES, find_page_folder
from postil.memory.request import Request
from postil.protocol.errors import Cancelled, PostilError
from postil.protocol.stored.notes import Note
from postil.ranking.semantic import Blend, blend

if TYPE_CHECKING:
    from postil.memory.embeddings.embedder import Embedder, QueryVector
    from postil.store.index.index import Index

K = TypeVar("K", bound=Hashable)

_MAX_NEAREST = 50
_MAX_PROMPT_WAIT_SECONDS = 2.0


def semantic_query(request: Request, text: str, *, is_prompt: bool = False) -> "SemanticQuery | None":
    """Start a semantic search. Return None if embeddings are off."""
    if not (embedder := get_embedder(request.settings.embeddings)) or not text.strip():
        return None
    return SemanticQuery(request, embedder, text, is_prompt=is_prompt)


class SemanticQuery:
    """One semantic search.

    It waits for the query's vector and for the vectors of new texts, and all its waits share one deadline.
    """

    def __init__(self, request: Request, embedder: "Embedder", text: str, *, is_prompt: bool) -> None:
        self._request = request
        self._text = text
        self._embedder = embedder
        self._settings = settings = request.settings.embeddings
        if is_prompt:
            self._timeout = min(settings.wait_seconds, _MAX_PROMPT_WAIT_SECONDS)
        elif request.mode.long_lived:
            self._timeout = settings.wait_seconds
        else:  # A command has no later chance, and its model has yet to load.
            self._timeout = max(settings.wait_seconds, settings.timeout_seconds)
        self._deadline = time.monotonic() + self._timeout

    def blend_scores(
        self, source: Corpus, word_scores: Mapping[K, float], is_wanted: Callable[[K], bool]
    ) -> dict[K, Blend] | None:
        """Blend keyword scores with similarity, the best first. Return None if similarity cannot be measured now."""
        similarity = self.measure_similarity(source, word_scores, is_wanted)
        return None if similarity is None else blend(word_scores, similarity, self._settings.weight)

    def measure_similarity(
        self, source: Corpus, keys: Iterable[K], is_wanted: Callable[[K], bool]
    ) -> dict[K, float] | None:
        """Measure how close the query is to the texts under `keys`, and to the nearest wanted ones above the floor.

        A text that has no vector yet is left out. Return None if the model fails or is late.
        """
        vectors = self._request.project.vectors
        try:
            texts = collect_texts(self._request, source)
        except PostilError:
            return None
        vectors.schedule_update(source, texts, self._embedder)
        table = vectors.tables.get(source)
        if table and not (table.rows or table.left or vectors.task_groups[source].busy):
            return None  # There is nothing to compare with, so the query need not be embedded.
        if not (query := self._embed_query()):
            return None
        vectors.task_groups[source].wait(self._deadline)
        table = vectors.tables.get(source)
        if not (table and table.embedder is self._embedder and table.matrix.shape[1] == len(query.vector)):
            return None
        similarity = (table.matrix @ query.vector - query.unrelated) / (1 - query.unrelated)
        nearest: dict[Any, float] = {}
        keys_by_row = list(table.rows)
        near_rows = (similarity >= self._settings.floor).nonzero()[0]
        for row in near_rows[(-similarity[near_rows]).argsort(kind="stable")].tolist():
            if is_wanted(cast(K, keys_by_row[row])):
                nearest[keys_by_row[row]] = float(similarity[row])
                if len(nearest) == _MAX_NEAREST:
                    break
        return nearest | {key: float(similarity[table.rows[key]]) for key in keys if key in table.rows}

    def _embed_query(self) -> "QueryVector | None":
        """Return the query's vector, or None if it does not come in time. Record or clear the layer's error."""
        project = self._request.project
        try:
            future = self._embedder.query(self._text, project.scheduler.lifetime)
            query = future.result(max(self._deadline - time.monotonic(), 0))
        except TimeoutError:
            if self._embedder.length:  # Otherwise it is still loading, which is no fault.
                message = f"{self._embedder.name} took over {self._timeout:g} s for a query (embeddings.wait_seconds)."
                project.layer_errors.report("embeddings", message)
        except (Cancelled, TextRefused):
            pass
        except PostilError as error:
            project.layer_errors.report("embeddings", error.args[0])
        else:
            if self._embedder.backoff.is_waiting:  # The query was cached, but the texts' vectors may be behind.
                return None
            if not any(table.left for table in project.vectors.tables.values()):
                project.layer_errors.clear("embeddings")
            return query
        return None


def collect_texts(request: Request, source: Corpus) -> CorpusTexts:
    """Return the version of the texts of a source, which is quick, and a function that reads them, which is not."""
    if source == "notes":
        notes = request.notebook.notes()
        return CorpusTexts(_ByIdentity(notes), lambda: {id: _note_text(note) for id, note in notes.items()})
    if source == "pages":
        folders = {scope: folder for scope in SCOPES if (folder := find_page_folder(request, scope))}
        entries = request.project.page_index.entries(folders)
        return CorpusTexts(
            entries, lambda: {key: f"{entry.heading}\n{entry.text}".strip() for key, entry in entries.items()}
        )
    indexer = request.project.indexer
    if not indexer.exists:
        return CorpusTexts(None, dict)
    return CorpusTexts(indexer.use(_documents_version), lambda: indexer.use(_section_texts))


def _note_text(note: Note) -> str:
    return "\n".join([note.title, *note.evidence.symptoms, note.body, *note.steps])


def _documents_version(index: "Index") -> object:
    with index.reading() as reader:
        return index, reader.documents_version()


def _section_texts(index: "Index") -> dict[Hashable, str]:
    return {
        (path, section.line, section.page): f"{section.trail}\n{section.text}".strip()
        for path, section in index.all_sections()
        if section.text.strip()
    }


class _ByIdentity:
    """Wraps a value so that it compares by identity. The notes are the same mapping until one of them changes."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other._value is self._value

    def __hash__(self) -> int:
        return id(self._value)
