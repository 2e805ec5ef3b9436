"""The handler of `panel/search`: one search of notes, rules and pages, for a person who may type part of a word."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from postil.memory.features.notes.finding import find_notes, list_notes
from postil.memory.features.notes.views import build_note_hit
from postil.memory.features.pages.folders import SCOPES, find_page_folder, read_page
from postil.memory.features.search.intent import Search, plan_search
from postil.memory.request import Request
from postil.protocol.errors import PostilError
from postil.protocol.methods.panel import Findings, PageMatch
from postil.protocol.methods.search import QueryMemory
from postil.protocol.stored.notes import Note
from postil.protocol.text import one_line

_MAX_PAGES = 50
_EXCERPT_CHARS = 200
_EXCERPT_LEAD_CHARS = 60


def search_memory(request: Request, params: QueryMemory) -> Findings:
    """List notes or, given words, find notes and pages: first as an agent would, then any that hold the letters."""
    search = plan_search(request, params, None)
    parts = params.query.casefold().split()
    notes = _find_notes(search, parts) if parts else list_notes(request, search.filter)
    hits = [build_note_hit(request, note, 100) for note in notes[params.offset : search.count]]
    pages = _find_pages(search, parts) if parts and not (params.kind or params.anchor_state) else []
    return Findings(hits, None if parts else len(notes), pages)


def _find_notes(search: Search, parts: list[str]) -> list[Note]:
    request = search.request
    note_filter = search.filter if search.params.kind else search.filter._replace(kinds=())
    ranked = find_notes(request, search.query, note_filter, search.count, search.semantic)
    found = {match.note.id: match.note for match in ranked}
    if len(found) < search.count:
        found |= {note.id: note for note in list_notes(request, note_filter) if _holds(_text_of(note), parts)}
    return list(found.values())


def _text_of(note: Note) -> str:
    places = [name or "" for anchor in note.anchors for name in (anchor.path, anchor.symbol)]
    details = _strings_in(msgspec.to_builtins((note.evidence, note.trigger)))
    return "\n".join([note.title, note.body, *note.tags, *note.steps, *places, *details])


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(item)


def _find_pages(search: Search, parts: list[str]) -> list[PageMatch]:
    """Return one match for each page. Pages that agents' searches leave out, for their names, are read too."""
    request = search.request
    scopes = [scope for scope in SCOPES if search.params.scope in (None, scope)]
    folders = {scope: folder for scope in scopes if (folder := find_page_folder(request, scope))}
    found: dict[tuple[str, str], PageMatch] = {}
    for hit in request.project.page_index.search(folders, search.query, _MAX_PAGES):
        found.setdefault((hit.scope, hit.path), PageMatch(hit.path, hit.scope, one_line(hit.summary, _EXCERPT_CHARS)))
    for scope, folder in folders.items():
        for file in folder.listing():
            with suppress(PostilError):  # It is not text, or has just gone.
                text = read_page(folder, file.path, scope, request.project.decoder).text
                if _holds(f"{file.path}\n{text}", parts):
                    found[scope, file.path] = PageMatch(file.path, scope, _excerpt(text, parts))
    return list(found.values())[:_MAX_PAGES]


def _holds(text: str, parts: list[str]) -> bool:
    folded = text.casefold()
    return all(part in folded for part in parts)


def _excerpt(text: str, parts: list[str]) -> str:
    """Return the line that holds the most of the parts, from a little before the first of them."""
    line = max(text.split("\n"), key=lambda line: sum(part in line.casefold() for part in parts))
    first = min((at for part in parts if (at := line.casefold().find(part)) >= 0), default=0)
    start = max(0, first - _EXCERPT_LEAD_CHARS)
    return one_line(("…" if start else "") + line[start:], _EXCERPT_CHARS)
