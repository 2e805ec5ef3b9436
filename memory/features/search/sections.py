"""Document hits by meaning as well as by words."""

from typing import TYPE_CHECKING

from postil.memory.embeddings.texts import SectionKey
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.files import doc_hit
from postil.memory.request import Request
from postil.protocol.extracted.entries import Section
from postil.protocol.methods.search import DocHit, FileHit
from postil.store.index.index import Index

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery

_NAMED_SCORE = 100
"""Only a hit that the query names has it, and such a hit stays first."""


def with_meaning(request: Request, hits: list[FileHit], closeness: "SemanticQuery", explain: bool) -> list[FileHit]:
    """Code keeps its scores. Sections get new ones, and those that share no word with the query join them."""
    by_key = {(hit.path, hit.line, hit.page or None): hit for hit in reversed(hits) if isinstance(hit, DocHit)}
    blends = closeness.blended("docs", {key: hit.score / 100 for key, hit in by_key.items()}, lambda key: True)
    if not blends:
        return hits
    added = request.project.indexer.use(
        lambda index: _hits_at(request, index, [key for key in blends if key not in by_key])
    )
    for key, hit in (by_key | added).items():
        if hit.score < _NAMED_SCORE and (blend := blends.get(key)):
            hit.score = max(1, min(round(100 * blend.score), _NAMED_SCORE - 1))
            if explain:
                hit.why = (hit.why or {}) | blend.parts
    return sorted([*hits, *added.values()], key=lambda hit: -hit.score)


def _hits_at(request: Request, index: Index, keys: list[SectionKey]) -> dict[SectionKey, DocHit]:
    """The vectors may be older than the index, and the index older than the disk."""
    citations, hits = Citations(request.work_tree), {}
    with index.reading() as reader:
        for path in dict.fromkeys(path for path, _, _ in keys):
            file = reader.file_at(path)
            for entry in reader.entries(file) if file and citations.hold(file) else ():
                if file and isinstance(entry, Section) and (key := (path, entry.line, entry.page)) in keys:
                    hits[key] = doc_hit(reader, file, entry, 0, citations)
    request.project.indexer.observe(file.path for file in citations.stale)
    return hits
