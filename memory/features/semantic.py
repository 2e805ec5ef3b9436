"""Search by meaning: the texts that are embedded, and how close a query is to each.

Any failure or delay gives no answer, and then words decide alone. While embeddings are off, this imports no model.
"""

import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from postil.memory.embeddings.active import embedder_for
from postil.memory.embeddings.texts import Source, TextRefused, Texts
from postil.memory.features.pages.folders import SCOPES, folder_of
from postil.memory.request import Request
from postil.protocol.errors import Cancelled, PostilError
from postil.protocol.stored.notes import Note
from postil.ranking.semantic import Blend, blend

if TYPE_CHECKING:
    from postil.memory.embeddings.embedder import Embedder, QueryVector
    from postil.store.index.index import Index

K = TypeVar("K", bound=Hashable)

_NEAREST = 50
_LONGEST_PROMPT_SECONDS = 2.0


def semantic_query(request: Request, text: str, *, is_prompt: bool = False) -> "SemanticQuery | None":
    """Start a search by meaning. Return None if embeddings are off, or in a hook, which has no time to load a model."""
    if request.mode.one_shot or not (embedder := embedder_for(request.settings.embeddings)) or not text.strip():
        return None
    return SemanticQuery(request, embedder, text, is_prompt=is_prompt)


class SemanticQuery:
    """For one search, whose waits for the query's vector and for those of new texts share a deadline."""

    def __init__(self, request: Request, embedder: "Embedder", text: str, *, is_prompt: bool) -> None:
        self._request, self._text = request, text
        settings = self._settings = request.settings.embeddings
        self._embedder = embedder
        self._wait = min(settings.wait_seconds, _LONGEST_PROMPT_SECONDS) if is_prompt else settings.wait_seconds
        if not (is_prompt or request.mode.long_lived):  # A command has no later chance, and its model has yet to load.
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
        vectors.background[source].wait(self._deadline)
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

    def _query(self) -> "QueryVector | None":
        project = self._request.project
        try:
            asked = self._embedder.query(self._text, project.scheduler.lifetime)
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
            if self._embedder.backoff.is_waiting:  # The query was known already, but the texts' vectors may be behind.
                return None
            if not any(table.left for table in project.vectors.tables.values()):
                project.layer_errors.clear("embeddings")
            return query
        return None


def texts_of(request: Request, source: Source) -> Texts:
    """It is quick. The reading, which is not, is left for the background."""
    if source == "notes":
        notes = request.notebook.notes()
        return Texts(_Same(notes), lambda: {id: _note_text(note) for id, note in notes.items()})
    if source == "pages":
        folders = {scope: folder for scope in SCOPES if (folder := folder_of(request, scope))}
        entries = request.project.page_index.entries(folders)
        return Texts(entries, lambda: {key: f"{entry.heading}\n{entry.text}".strip() for key, entry in entries.items()})
    indexer = request.project.indexer
    if not indexer.exists:
        return Texts(None, dict)
    return Texts(indexer.use(_documents_version), lambda: indexer.use(_sections))


def _note_text(note: Note) -> str:
    return "\n".join([note.title, *note.evidence.symptoms, note.body, *note.steps])


def _documents_version(index: "Index") -> object:
    with index.reading() as reader:
        return index, reader.documents_version()


def _sections(index: "Index") -> dict[Hashable, str]:
    return {
        (path, section.line, section.page): f"{section.trail}\n{section.text}".strip()
        for path, section in index.all_sections()
        if section.text.strip()
    }


class _Same:
    """Compares by identity, as the notes are the same mapping until one changes."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other._value is self._value

    def __hash__(self) -> int:
        return id(self._value)
