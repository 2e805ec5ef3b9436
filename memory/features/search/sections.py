"""Blending embedding similarity into the scores of document hits."""

from typing import TYPE_CHECKING

from postil.memory.embeddings.texts import SectionKey
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.excerpts import find_matches
from postil.memory.features.search.files import build_doc_hit
from postil.memory.features.search.ranked import RankedResult
from postil.memory.features.search.variants import NAMED_SCORE
from postil.memory.request import Request
from postil.memory.workspace.listing import PathSet
from postil.protocol.extracted.entries import Section
from postil.protocol.methods.search import DocHit, FileHit
from postil.ranking.index.lines import LineMatcher
from postil.ranking.index.ordering import Scored
from postil.ranking.query import Query
from postil.store.index.index import Index

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery


def blend_section_scores(
    request: Request, query: Query, hits: list[FileHit], semantic: "SemanticQuery", explain: bool
) -> list[FileHit]:
    """Score the sections again, and add similar ones that share no word with the query. Code keeps its scores."""
    by_key = {(hit.path, hit.line, hit.page or None): hit for hit in reversed(hits) if isinstance(hit, DocHit)}
    wanted = PathSet(query.within or [""])
    word_scores = {key: hit.score / 100 for key, hit in by_key.items()}
    blends = semantic.blend_scores("docs", word_scores, lambda key: wanted.covers(key[0]))
    if not blends:
        return hits
    new_keys = [key for key in blends if key not in by_key]
    added = request.project.indexer.use(lambda index: _load_section_hits(request, query, index, new_keys))
    for key, hit in (by_key | added).items():
        if hit.score < NAMED_SCORE and (blend := blends.get(key)):
            hit.score = max(1, min(round(100 * blend.score), NAMED_SCORE - 1))
            if explain:
                hit.why = (hit.why or {}) | blend.parts
    return sorted([*hits, *added.values()], key=lambda hit: -hit.score)


def _load_section_hits(
    request: Request, query: Query, index: Index, keys: list[SectionKey]
) -> dict[SectionKey, DocHit]:
    """Build hits for the sections that still exist. A vector may be older than the index, and that than the disk."""
    hits = {}
    with index.reading() as reader:
        citations = Citations(request.work_tree, reader)
        for path in dict.fromkeys(path for path, _, _ in keys):
            file = reader.file_at(path)
            if not file or not citations.is_current(file):
                continue
            for entry in reader.entries(file):
                if isinstance(entry, Section) and (key := (path, entry.line, entry.page)) in keys:
                    hits[key] = build_doc_hit(reader, file, entry, 0, citations)
                    result = RankedResult(file, Scored(0, 0, 0, 0, 0, {}), entry)
                    (hits[key].match,) = find_matches([result], LineMatcher(query), citations)
    request.project.indexer.observe(file.path for file in citations.stale)
    return hits
