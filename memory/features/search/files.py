"""Hits in a project's code and documents, each checked against the disk before it is returned.

The index may be behind the disk, so a citation is never taken from it unchecked. Each file that a hit or one of its
links cites is read again, and its digest is compared with the indexed one. Only a document over 1 MiB is judged by its
stamp. A file that differs is indexed again, and the search is repeated. If files keep changing, or what matched has
left its file, the whole index is reconciled once. What is still stale at the deadline is left out, and the answer is
marked as partial.
"""

import math
import time
from bisect import bisect_right
from typing import Any, NamedTuple

from msgspec import UNSET, UnsetType

from postil.memory.features.search.citations import Citations
from postil.memory.features.search.links import find_linked_sections, find_linked_symbols
from postil.memory.features.search.ranker import Ranking, rank
from postil.memory.features.search.unread import remark_on_unread
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import CODE_ROLES, DOCUMENT_ROLES, SEARCHED_ROLES
from postil.protocol.methods.search import CodeHit, DocHit, DocLink, FileHit, SymbolHit, SymbolLink
from postil.protocol.secrets import redact_start
from postil.protocol.text import clip
from postil.ranking.query import Query
from postil.store.index.index import Index
from postil.store.index.reader import File, Reader

_ROLES_BY_TYPE = {"all": SEARCHED_ROLES, "symbol": CODE_ROLES, "doc": DOCUMENT_ROLES}
_SCORE_SPREAD = 10
"""A hit this many points behind the best scores 1/e of it."""
_MAX_TITLE_CHARS = 200


class FileHits(NamedTuple):
    """What a search of the files found."""

    hits: list[FileHit]
    is_current: bool
    """Whether the index was up to date."""
    unread: str | None = None
    """A remark on files that are not searched, if the answer may lie in one."""


def search_files(request: Request, query: Query, type: str, count: int, explain: bool) -> FileHits:
    """Find the best `count` hits."""
    indexer = request.project.indexer
    indexer.notice_checkout()
    is_idle = indexer.tasks.wait()
    if not indexer.exists:
        return FileHits([], is_idle)
    deadline = time.monotonic() + QUERY_WAIT_SECONDS
    retried_ids: set[int] = set()
    changed_paths: set[str] = set()
    has_reconciled = False

    def attempt(index: Index) -> tuple[list[FileHit], Citations, str | None]:
        indexer.scheduler.record_query()
        with index.reading() as reader:
            citations, roles = Citations(request.work_tree, reader), _ROLES_BY_TYPE[type]
            ranking = rank(reader, query, roles, count, citations, loose_lines=type == "all", explain=explain)
            return _build_hits(reader, ranking, citations, explain), citations, remark_on_unread(reader, query, ranking)

    while True:
        hits, citations, unread = indexer.use(attempt)
        stale_ids = {file.id for file in citations.stale}
        is_rebuilding = not hits and is_idle and indexer.tasks.busy
        needs_reconcile = False
        if changed_paths and not has_reconciled:
            # More files have changed, or what matched has left its file: after a checkout it may be in any other.
            needs_reconcile = bool(stale_ids) or changed_paths.isdisjoint(hit.path for hit in hits)
        if not (stale_ids - retried_ids or is_rebuilding or needs_reconcile) or time.monotonic() > deadline:
            return FileHits(hits, is_idle and not stale_ids, unread)
        if needs_reconcile:
            has_reconciled = True
            indexer.tasks.start(indexer.reconcile, deadline - time.monotonic())
        retried_ids |= stale_ids
        changed_paths |= {file.path for file in citations.stale}
        indexer.observe(file.path for file in citations.stale)
        is_idle = indexer.tasks.wait()


def build_doc_hit(reader: Reader, file: File, section: Section, score: int, citations: Citations) -> DocHit:
    """Build the hit for a section, with links to the symbols that it mentions."""
    symbols = [
        SymbolLink(symbol.name, source.path, symbol.line)
        for source, symbol in find_linked_symbols(reader, section)
        if citations.is_current(source)
    ]
    return DocHit(
        title=_section_title(file.path, section),
        score=score,
        summary=section.summary,
        symbols=symbols,
        page=section.page or UNSET,
        **_citation_fields(file, section.line, section.end_line),
    )


def _build_hits(reader: Reader, ranking: Ranking, citations: Citations, explain: bool) -> list[FileHit]:
    """Build a hit for each result whose file has not changed."""
    current = [result for result in ranking.results if citations.is_current(result.file)]
    hits: list[FileHit] = []
    for result in current:
        gap = result.scored.score - current[0].scored.score
        score = max(1, round(100 * ranking.confidence * math.exp(gap / _SCORE_SPREAD)))
        if isinstance(entry := result.entry, Symbol):
            hit: FileHit = _build_symbol_hit(reader, result.file, entry, score, citations)
        elif entry:
            hit = build_doc_hit(reader, result.file, entry, score, citations)
        else:
            line = result.scored.line
            text = citations.read_lines(result.file, line, line).strip() or result.file.path
            title = clip(redact_start(text, 2 * _MAX_TITLE_CHARS), _MAX_TITLE_CHARS)
            hit = CodeHit(title=title, score=score, **_citation_fields(result.file, line, line))
        if result.file.has_text and (cell_lines := reader.stored_text(result.file).cell_lines):
            hit.cell = _find_cell(cell_lines, hit.line)
        if explain:
            hit.why = {name: round(part, 2) for name, part in result.scored.parts.items() if round(part, 2)}
        hits.append(hit)
    return hits


def _build_symbol_hit(reader: Reader, file: File, symbol: Symbol, score: int, citations: Citations) -> SymbolHit:
    docs = [
        DocLink(document.path, section.line, _section_title(document.path, section), section.page or UNSET)
        for document, section in find_linked_sections(reader, file, symbol)
        if citations.is_current(document)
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
        **_citation_fields(file, symbol.line, symbol.end_line),
    )


def _find_cell(cell_lines: tuple[int, ...], line: int) -> int | UnsetType:
    """Return the number of the notebook's cell that holds a line, unless the whole file is one line."""
    if len(cell_lines) > 1 and cell_lines[-1] == 1:
        return UNSET
    return bisect_right(cell_lines, line) or UNSET


def _citation_fields(file: File, line: int, end_line: int) -> dict[str, Any]:
    return {"path": file.path, "line": line, "end_line": end_line, "citation": f"{file.path}:{line}"}


def _section_title(path: str, section: Section) -> str:
    return clip(section.title, _MAX_TITLE_CHARS) or path.rpartition("/")[2]
