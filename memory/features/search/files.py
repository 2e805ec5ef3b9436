"""Hits in a project's files, each true of the disk at the moment it is returned."""

import math
import time
from typing import Any

from msgspec import UNSET

from postil.memory.features.search import links
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.ranker import rank
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.methods.search import CodeHit, DocHit, DocLink, FileHit, SymbolHit, SymbolLink
from postil.protocol.text import clip
from postil.ranking.query import Query
from postil.store.index.index import Index
from postil.store.index.reader import File, Reader

ROLES = {
    "all": frozenset(Role),
    "symbol": frozenset(role for role in Role if not role.is_document),
    "doc": frozenset(role for role in Role if role.is_document),
}
_SCORE_SPREAD = 10
"""A hit this many points behind the best scores 1/e of it."""
_MAX_TITLE_CHARS = 200


def search_files(request: Request, query: Query, type: str, count: int, explain: bool) -> tuple[list[FileHit], bool]:
    """The hits, and whether the index was up to date. A file that has changed is indexed again, or else left out."""
    indexer = request.project.indexer
    indexer.notice_checkout()
    settled = indexer.tasks.wait()
    if not indexer.exists:
        return [], settled
    deadline = time.monotonic() + QUERY_WAIT_SECONDS
    tried: set[int] = set()
    changed: set[str] = set()
    reconciled = False

    def attempt(index: Index) -> tuple[list[FileHit], Citations]:
        indexer.scheduler.record_query()
        citations = Citations(request.work_tree)
        with index.reading() as reader:
            return _hits(reader, query, type, count, citations, explain), citations

    while True:
        hits, citations = indexer.use(attempt)
        stale = {file.id for file in citations.stale}
        rebuilding = not hits and settled and indexer.tasks.busy
        # More files have changed, or what matched has left its file: after a checkout it may be in any other.
        moved = bool(changed) and not reconciled and bool(stale or changed.isdisjoint(hit.path for hit in hits))
        if not (stale - tried or rebuilding or moved) or time.monotonic() > deadline:
            return hits, settled and not stale
        if moved:
            reconciled = True
            indexer.tasks.start(indexer.reconcile, deadline - time.monotonic())
        tried |= stale
        changed |= {file.path for file in citations.stale}
        indexer.observe(file.path for file in citations.stale)
        settled = indexer.tasks.wait()


def _hits(reader: Reader, query: Query, type: str, count: int, citations: Citations, explain: bool) -> list[FileHit]:
    ranking = rank(reader, query, ROLES[type], count, citations, loose=type == "all", explain=explain)
    sound = [ranked for ranked in ranking.ranked if citations.hold(ranked.file)]
    hits: list[FileHit] = []
    for ranked in sound:
        score = max(
            1, round(100 * ranking.confidence * math.exp((ranked.scored.score - sound[0].scored.score) / _SCORE_SPREAD))
        )
        if isinstance(entry := ranked.entry, Symbol):
            hit: FileHit = _symbol_hit(reader, ranked.file, entry, score, citations)
        elif entry:
            hit = doc_hit(reader, ranked.file, entry, score, citations)
        else:
            line = ranked.scored.line
            text = citations.lines(ranked.file, line, line).strip() or ranked.file.path
            hit = CodeHit(title=clip(text, _MAX_TITLE_CHARS), score=score, **_place(ranked.file, line, line))
        if explain:
            hit.why = {name: round(part, 2) for name, part in ranked.scored.parts.items() if round(part, 2)}
        hits.append(hit)
    return hits


def _symbol_hit(reader: Reader, file: File, symbol: Symbol, score: int, citations: Citations) -> SymbolHit:
    docs = [
        DocLink(document.path, section.line, _title(document.path, section), section.page or UNSET)
        for document, section in links.sections_about(reader, file, symbol)
        if citations.hold(document)
    ]
    return SymbolHit(
        title=symbol.qualified_name,
        score=score,
        name=symbol.name,
        qualified_name=symbol.qualified_name,
        kind=symbol.kind,
        signature=symbol.signature,
        doc=symbol.doc,
        docs=docs,
        **_place(file, symbol.line, symbol.end_line),
    )


def doc_hit(reader: Reader, file: File, section: Section, score: int, citations: Citations) -> DocHit:
    symbols = [
        SymbolLink(symbol.name, source.path, symbol.line)
        for source, symbol in links.symbols_in(reader, section)
        if citations.hold(source)
    ]
    return DocHit(
        title=_title(file.path, section),
        score=score,
        summary=section.summary,
        symbols=symbols,
        page=section.page or UNSET,
        **_place(file, section.line, section.end_line),
    )


def _place(file: File, line: int, end_line: int) -> dict[str, Any]:
    return {"path": file.path, "line": line, "end_line": end_line, "citation": f"{file.path}:{line}"}


def _title(path: str, section: Section) -> str:
    return clip(section.title, _MAX_TITLE_CHARS) or path.rpartition("/")[2]
