"""The search index of pages. Each list item or paragraph is indexed by itself, so that a hit cites its own lines."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from postil.extractors.decoding import decode
from postil.protocol.errors import PostilError, Unreadable
from postil.protocol.methods.pages import PageScope
from postil.protocol.methods.search import Match, PageHit
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import mask_lines, redact
from postil.protocol.text import one_line
from postil.ranking.index.lines import LineMatcher
from postil.ranking.query import Query
from postil.ranking.semantic import Blend
from postil.ranking.texts import TextIndex, scale_scores, weigh_terms
from postil.store.files import Stamp
from postil.store.pages import PageFile, PageFolder

Rescore = Callable[[Mapping[str, float], Callable[[str], bool]], Mapping[str, Blend] | None]
"""Blends entries' keyword scores with their semantic scores. It may add entries that the predicate accepts."""

_PageKey = tuple[PageScope, str]

_HEADING_TITLE = lazy_pattern(r" {0,3}#{1,6}\s+(.*)")
_CLOSING_HASHES = lazy_pattern(r"(?<!\S)#+$")
_BULLET = lazy_pattern(r"(?:[-*+•]|\d+[.)])\s+")
# The parser runs in this process, and would take many seconds over quotes and lists that are nested this deep.
_DEEP_NESTING = lazy_pattern(r"(?m)^(?:[ \t]*+(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){5,}+")
# A source may hold brackets of its own, as a Markdown link does.
_ORIGIN = lazy_pattern(
    r"[\[【](\s*(?:source|added|confidence)\s*[:：](?:[^\[\]【】]|[\[【][^\[\]【】]*[\]】])*)[\]】]", re.IGNORECASE
)
_ORIGIN_FIELD = lazy_pattern(r"(?:^|[;；])\s*(source|added|confidence)\s*[:：]\s*", re.IGNORECASE)
_TEXT_WEIGHT, _HEADING_WEIGHT, _PATH_WEIGHT = 1.5, 1.0, 1.2
_SUMMARY_CHARS = 500
_HEADING_CHARS = 200
_BLENDED_MATCHES = 50


class PageEntry(NamedTuple):
    """A list item, a paragraph, or a heading with nothing under it. Lines count from 1."""

    heading: str
    line: int
    end_line: int
    text: str


class _IndexedPage(NamedTuple):
    """A page's entries, with all that they were made from."""

    stamp: Stamp | None
    data: bytes
    encodings: tuple[str, ...]
    entries: list[PageEntry]


class PageIndex:
    """An index, in memory, of the pages that one project can see. Threads may share it.

    People edit pages by hand, so each method first brings the index up to date with the folders that it is given.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: dict[_PageKey, _IndexedPage] = {}
        self._entries: dict[str, tuple[PageScope, str, PageEntry]] = {}
        self._index = TextIndex()

    def search(
        self,
        folders: Mapping[PageScope, PageFolder],
        query: Query,
        count: int,
        rescore: Rescore | None = None,
    ) -> list[PageHit]:
        """Return the `count` entries that match best, the best first."""
        with self._lock:
            self._refresh(folders)
            limit = max(count, _BLENDED_MATCHES) if rescore else count
            matches = self._index.search(query.terms, limit, lambda id: True) if self._pages else []
            scores = scale_scores(matches)
            entries = dict(self._entries) if rescore else {id: self._entries[id] for id in scores}
        if rescore and entries and (blends := rescore(scores, entries.__contains__)):
            scores = {id: blend.score for id, blend in blends.items()}
        return [_build_hit(folders, *entries[id], score, query) for id, score in list(scores.items())[:count]]

    def entries(self, folders: Mapping[PageScope, PageFolder]) -> dict[str, PageEntry]:
        """Return every entry, by the id that `search` passes to `rescore`."""
        with self._lock:
            self._refresh(folders)
            return {id: entry for id, (_, _, entry) in self._entries.items()}

    def listing(self, folders: Mapping[PageScope, PageFolder]) -> list[PageHit]:
        """Return a hit for the first entry of each page, with the project's pages before the global ones."""
        with self._lock:
            self._refresh(folders)
            pages = dict(self._pages)
        hits = []
        for scope, path in sorted(pages, key=lambda key: (key[0] == "global", key[1])):
            entries = pages[scope, path].entries
            first = entries[0] if entries else PageEntry("", 1, 1, "")
            hits.append(_build_hit(folders, scope, path, first, 1.0))
        return hits

    def _refresh(self, folders: Mapping[PageScope, PageFolder]) -> None:
        """Index the pages that have changed, and remove those that are gone or cannot be read."""
        present = set()
        for scope, folder in folders.items():
            for file in folder.listing():
                if is_searched(file.path, scope):
                    with suppress(PostilError, Unreadable):
                        self._refresh_page(scope, folder, file)
                        present.add((scope, file.path))
        for key in self._pages.keys() - present:
            self._remove_page(key)

    def _refresh_page(self, scope: PageScope, folder: PageFolder, file: PageFile) -> None:
        key = scope, file.path
        cached = self._pages.get(key)
        if cached and cached.encodings != folder.encodings:
            cached = None
        if cached and file.stamp and cached.stamp == file.stamp:
            return
        data = folder.read(file.path)
        if cached and cached.data == data:
            self._pages[key] = cached._replace(stamp=file.stamp)
            return
        self._remove_page(key)
        entries = list(split_into_entries(decode(data, folder.encodings)))
        self._pages[key] = _IndexedPage(file.stamp, data, folder.encodings, entries)
        for entry in entries:
            id = _entry_id(key, entry)
            fields = [
                (_TEXT_WEIGHT, entry.text),
                (_HEADING_WEIGHT, entry.heading[:_HEADING_CHARS]),
                (_PATH_WEIGHT, file.path.rpartition(".")[0]),
            ]
            self._entries[id] = scope, file.path, entry
            self._index.put(id, weigh_terms(fields))

    def _remove_page(self, key: _PageKey) -> None:
        if page := self._pages.pop(key, None):
            for entry in page.entries:
                id = _entry_id(key, entry)
                self._index.remove(id)
                del self._entries[id]


def is_searched(path: str, scope: PageScope) -> bool:
    """Tell whether search reads this page.

    It reads Markdown files. A global README is left out, since it describes the collection and would match everything.
    """
    name = path.rpartition("/")[2].lower()
    return name.endswith((".md", ".markdown")) and (scope, name) != ("global", "readme.md")


def split_into_entries(text: str) -> Iterator[PageEntry]:
    """Split a page at its `#` headings, bullets and blank lines. A code block is never split.

    Every line that is not blank belongs to an entry or is the heading of one, so all of a page can be found. A heading
    keeps its markup for the same reason.
    """
    # Imported on first use, since the parser is slow to load and neither hooks nor projects without pages need it.
    from postil.extractors.documents.outline import LineRole
    from postil.extractors.documents.readers.markdown import parse_markdown

    outline = parse_markdown(_DEEP_NESTING.sub("text ", text))
    heading, heading_line = "", 0
    blocks: list[tuple[int, list[str]]] = []  # The first line number and the lines of each entry under this heading.
    is_open = False
    for number, (line, role) in enumerate(zip(text.split("\n"), outline.roles, strict=True), 1):
        if role is LineRole.HEADING and (title := _HEADING_TITLE.match(line)):
            yield from _build_entries(heading, heading_line, blocks)
            heading, heading_line = _CLOSING_HASHES.sub("", title[1].strip()).rstrip(), number
            blocks, is_open = [], False
        elif is_open and (role in (LineRole.CODE, LineRole.DATA) or _continues_entry(line)):
            blocks[-1][1].append(line)
        elif line.strip():
            blocks.append((number, [line]))
            is_open = True
        else:
            is_open = False
    yield from _build_entries(heading, heading_line, blocks)


def _continues_entry(line: str) -> bool:
    return bool(line.strip()) and not _BULLET.match(line.lstrip())


def _build_entries(heading: str, heading_line: int, blocks: list[tuple[int, list[str]]]) -> list[PageEntry]:
    """Make the entries under one heading. If there are none, the heading itself is the entry."""
    if heading_line and not blocks:
        return [PageEntry(heading, heading_line, heading_line, heading)]
    return [PageEntry(heading, start, start + len(lines) - 1, "\n".join(lines)) for start, lines in blocks]


def _entry_id(key: _PageKey, entry: PageEntry) -> str:
    return f"{key}:{entry.line}"


def _build_hit(
    folders: Mapping[PageScope, PageFolder],
    scope: PageScope,
    path: str,
    entry: PageEntry,
    score: float,
    query: Query | None = None,
) -> PageHit:
    lines = mask_lines(entry.text).split("\n")
    best = LineMatcher(query).best_line(lines) if query else 0
    text = one_line(redact(entry.text))
    if bullet := _BULLET.match(text):
        text = text[bullet.end() :]
    text, origin = _split_off_origin(text)
    return PageHit(
        title=one_line(redact(entry.heading), _HEADING_CHARS) or path,
        score=max(1, round(100 * score)),
        path=path,
        line=entry.line,
        end_line=entry.end_line,
        citation=f"{path}:{entry.line}",
        match=Match(entry.line + best, one_line(lines[best], _SUMMARY_CHARS)),
        scope=scope,
        file=str(folders[scope].root / path),
        summary=one_line(text, _SUMMARY_CHARS),
        source=origin.get("source"),
        added=origin.get("added"),
        confidence=origin.get("confidence"),
    )


def _split_off_origin(text: str) -> tuple[str, dict[str, str]]:
    """Return the text without its `[source: ...; added: ...; confidence: ...]`, and those fields by name."""
    match = _ORIGIN.search(text)
    if not match:
        return text, {}
    parts = _ORIGIN_FIELD.split(match[1])[1:]
    origin = {name.lower(): value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
    return text[: match.start()] + text[match.end() :].lstrip(".。"), origin
