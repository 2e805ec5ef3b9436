"""Hits in a project's files, each checked against the disk before it is returned."""

import math
import re
from bisect import bisect_right
from typing import Any, NamedTuple

from msgspec import UNSET, UnsetType

from postil.memory.features.search.citations import Citations
from postil.memory.features.search.excerpts import find_matches, read_named_source
from postil.memory.features.search.fresh import read_fresh
from postil.memory.features.search.links import find_linked_sections, find_linked_symbols
from postil.memory.features.search.ranker import Ranking, rank
from postil.memory.features.search.report_ranker import find_similar_fix, gather_evidence, rank_report
from postil.memory.features.search.unread import remark_on_unread
from postil.memory.request import Request
from postil.protocol.display.commits import format_similar_fix
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import CODE_ROLES, DOCUMENT_ROLES, SEARCHED_ROLES
from postil.protocol.methods.search import CodeHit, DocHit, DocLink, FileHit, SymbolHit, SymbolLink
from postil.protocol.secrets import redact, redact_start
from postil.protocol.text import clip
from postil.ranking.query import Query
from postil.ranking.reports.report import Report
from postil.ranking.words import text_terms
from postil.store.index.reader import File, Reader

_ROLES_BY_TYPE = {"all": SEARCHED_ROLES, "symbol": CODE_ROLES, "doc": DOCUMENT_ROLES}
_MAX_TITLE_CHARS = 200
_COMPOUND_NAME = re.compile(r"\b(?=\w*?(?:[a-z][A-Z]|[^\W_]_[^\W_]))\w+", re.ASCII)


class FileHits(NamedTuple):
    """What a search of the files found."""

    hits: list[FileHit]
    unread: str | None = None
    """A remark on files that are not searched, if the answer may lie in one."""
    unknown_names: tuple[str, ...] = ()
    """The query's identifiers that no file holds."""
    similar_fix: str | None = None
    """For a report, a line on the commit that reads most like it and changed the first hit's file, if it is close."""
    probability: float = 0.0
    """For a report, how likely it is that the first hit's file is the one to change."""


def search_files(
    request: Request, query: Query, type: str, count: int, explain: bool, *, is_brief: bool = False
) -> tuple[FileHits, bool]:
    """Return the best `count` hits, and whether the index was up to date. A brief answer to a name may have fewer."""

    def search(reader: Reader, citations: Citations) -> FileHits:
        roles = _ROLES_BY_TYPE[type]
        ranking = rank(
            reader, query, roles, count, citations, loose_lines=type == "all", explain=explain, is_brief=is_brief
        )
        hits = _build_hits(reader, query, ranking, citations, explain)
        return FileHits(hits, remark_on_unread(reader, query, ranking), _find_unknown_names(query, ranking))

    found, is_current = read_fresh(request, search, lambda found: [hit.path for hit in found.hits])
    return found or FileHits([]), is_current


def search_report(
    request: Request, query: Query, report: Report, type: str, count: int, explain: bool
) -> tuple[FileHits, bool]:
    """Return the best `count` hits for a bug report, and whether the index was up to date."""

    def search(reader: Reader, citations: Citations) -> FileHits:
        view = request.project.commits.ready(request.settings)
        evidence = gather_evidence(reader, query, report, _ROLES_BY_TYPE[type], citations, view)
        ranking = rank_report(evidence, query, count, loose_lines=type == "all")
        hits = _build_hits(reader, query, ranking, citations, explain)
        similar_fix = None
        if evidence and view and hits and (fix := find_similar_fix(evidence, hits[0].path)):
            similar_fix = format_similar_fix(fix.id, fix.date, fix.subject, view.reverted_by(fix.age))
        unread = None if hits else remark_on_unread(reader, query, ranking)
        return FileHits(hits, unread, (), similar_fix, ranking.probability)

    found, is_current = read_fresh(request, search, lambda found: [hit.path for hit in found.hits])
    return found or FileHits([]), is_current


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
        summary=redact(section.summary),
        symbols=symbols,
        page=section.page or UNSET,
        **_citation_fields(file, section.line, section.end_line),
    )


def _build_hits(reader: Reader, query: Query, ranking: Ranking, citations: Citations, explain: bool) -> list[FileHit]:
    """Build a hit for each result whose file has not changed."""
    current = [result for result in ranking.results if citations.is_current(result.file)]
    hits: list[FileHit] = []
    for result, match in zip(current, find_matches(current, ranking.matcher, citations), strict=True):
        gap = result.scored.score - current[0].scored.score
        score = max(1, round(100 * ranking.confidence * math.exp(gap / ranking.spread)))
        if isinstance(entry := result.entry, Symbol):
            hit: FileHit = _build_symbol_hit(reader, result.file, entry, score, citations)
        elif entry:
            hit = build_doc_hit(reader, result.file, entry, score, citations)
        else:
            line = result.scored.line
            text = citations.read_lines(result.file, line, line).strip() or result.file.path
            title = clip(redact_start(text, 2 * _MAX_TITLE_CHARS), _MAX_TITLE_CHARS)
            hit = CodeHit(title=title, score=score, **_citation_fields(result.file, line, line))
        hit.match = match
        if result.file.has_text and (cell_lines := reader.stored_text(result.file).cell_lines):
            hit.cell = _find_cell(cell_lines, hit.line)
        if explain:
            hit.why = {name: round(part, 2) for name, part in result.scored.parts.items() if round(part, 2)}
        hits.append(hit)
    if ranking.is_named and hits and isinstance(hits[0], SymbolHit) and isinstance(best := current[0].entry, Symbol):
        hits[0].source = read_named_source(query, current[0].file, best, citations) or UNSET
    return hits


def _find_unknown_names(query: Query, ranking: Ranking) -> tuple[str, ...]:
    """Return the identifiers that no file holds, as they were typed."""
    if not ranking.unknown_identifiers:
        return ()
    names = dict.fromkeys(_COMPOUND_NAME.findall(query.text))
    return tuple(name for name in names if not ranking.unknown_identifiers.isdisjoint(text_terms(name)))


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
