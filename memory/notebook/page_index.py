"""Searching pages, entry by entry."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from postil.extractors.decoding import decode
from postil.protocol.errors import PostilError, Unreadable
from postil.protocol.methods.pages import PageScope
from postil.protocol.methods.search import PageHit
from postil.protocol.patterns import lazy_pattern
from postil.protocol.secrets import redact
from postil.protocol.text import one_line
from postil.ranking.query import Query
from postil.ranking.semantic import Blend
from postil.ranking.texts import TextIndex, scores_of, weigh
from postil.store.pages import PageFolder

Rescore = Callable[[Mapping[str, float], Callable[[str], bool]], Mapping[str, Blend] | None]
"""Blends entries' scores on words with their closeness in meaning, and may add entries that pass the test."""

_HEADING = lazy_pattern(r" {0,3}#{1,6}\s+(.*)")
_CLOSING_MARKS = lazy_pattern(r"(?<!\S)#+$")
_BULLET = lazy_pattern(r"(?:[-*+•]|\d+[.)])\s+")
_FENCE = lazy_pattern(r"\s*(```|~~~)")
# A source may hold brackets of its own, as a Markdown link does.
_ORIGIN = lazy_pattern(
    r"[\[【](\s*(?:source|added|confidence)\s*[:：](?:[^\[\]【】]|[\[【][^\[\]【】]*[\]】])*)[\]】]", re.IGNORECASE
)
_ORIGIN_FIELD = lazy_pattern(r"(?:^|[;；])\s*(source|added|confidence)\s*[:：]\s*", re.IGNORECASE)
_TEXT_WEIGHT, _HEADING_WEIGHT, _PATH_WEIGHT = 1.5, 1.0, 1.2
_SUMMARY_CHARS = 500
_HEADING_CHARS = 200
_BLENDED_MATCHES = 50


class Entry(NamedTuple):
    """A list item, a paragraph, or a heading with nothing under it."""

    heading: str
    line: int
    end_line: int
    text: str


class _Loaded(NamedTuple):
    stamp: object
    data: bytes
    entries: list[Entry]


class PageIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: dict[tuple[PageScope, str], _Loaded] = {}
        self._entries: dict[str, tuple[PageScope, str, Entry]] = {}
        self._index = TextIndex()

    def search(
        self,
        folders: Mapping[PageScope, PageFolder],
        query: Query,
        count: int,
        rescore: Rescore | None = None,
    ) -> list[PageHit]:
        with self._lock:
            self._refresh(folders)
            limit = max(count, _BLENDED_MATCHES) if rescore else count
            scores = scores_of(self._index.search(query.terms, limit, lambda key: True) if self._pages else [])
            entries = dict(self._entries) if rescore else {key: self._entries[key] for key in scores}
        if rescore and entries and (blends := rescore(scores, entries.__contains__)):
            scores = {key: blend.score for key, blend in blends.items()}
        return [_hit(folders, *entries[key], score) for key, score in list(scores.items())[:count]]

    def entries(self, folders: Mapping[PageScope, PageFolder]) -> dict[str, Entry]:
        with self._lock:
            self._refresh(folders)
            return {key: entry for key, (_, _, entry) in self._entries.items()}

    def listing(self, folders: Mapping[PageScope, PageFolder]) -> list[PageHit]:
        """A hit for the start of each page."""
        with self._lock:
            self._refresh(folders)
            pages = sorted(self._pages.items(), key=lambda item: (item[0][0] == "global", item[0][1]))
        return [_hit(folders, *key, (page.entries or [Entry("", 1, 1, "")])[0], 1.0) for key, page in pages]

    def _refresh(self, folders: Mapping[PageScope, PageFolder]) -> None:
        present = set()
        for scope, folder in folders.items():
            for file in folder.listing():
                if not is_searched(file.path, scope):
                    continue
                with suppress(PostilError, Unreadable):
                    known = self._pages.get(key := (scope, file.path))
                    if not known or file.stamp is None or known.stamp != file.stamp:
                        self._load(key, file.stamp, folder.read(file.path))
                    present.add(key)
        for key in self._pages.keys() - present:
            self._drop(key)

    def _load(self, key: tuple[PageScope, str], stamp: object, data: bytes) -> None:
        if (known := self._pages.get(key)) and known.data == data:
            self._pages[key] = known._replace(stamp=stamp)
            return
        self._drop(key)
        entries = list(entries_of(decode(data)))
        self._pages[key] = _Loaded(stamp, data, entries)
        for entry in entries:
            fields = [(_TEXT_WEIGHT, entry.text), (_HEADING_WEIGHT, entry.heading[:_HEADING_CHARS])]
            self._entries[id := f"{key}:{entry.line}"] = (*key, entry)
            self._index.put(id, weigh([*fields, (_PATH_WEIGHT, key[1].rpartition(".")[0])]))

    def _drop(self, key: tuple[PageScope, str]) -> None:
        for entry in self._pages.pop(key).entries if key in self._pages else ():
            self._index.remove(id := f"{key}:{entry.line}")
            del self._entries[id]


def is_searched(path: str, scope: PageScope) -> bool:
    """A global README describes the collection, and its words would match everything."""
    name = path.rpartition("/")[2].lower()
    return name.endswith((".md", ".markdown")) and (scope, name) != ("global", "readme.md")


def entries_of(text: str) -> Iterator[Entry]:
    heading, bare_heading, start, fenced = "", 0, 0, False
    held: list[str] = []
    lines = [*text.split("\n"), "# "]  # A last heading closes whatever is open.
    for number, line in enumerate(lines, 1):
        title = _HEADING.match(line) if number == len(lines) or not fenced else None
        if held and (title or (not fenced and (not line.strip() or _BULLET.match(line.lstrip())))):
            yield Entry(heading, start, start + len(held) - 1, "\n".join(held))
            held, bare_heading = [], 0
        if title:
            if bare_heading:
                yield Entry(heading, bare_heading, bare_heading, heading)
            heading, bare_heading = _CLOSING_MARKS.sub("", title[1].strip()).rstrip(), number
        elif held or line.strip():
            start = start if held else number
            held.append(line)
            fenced ^= bool(_FENCE.match(line))


def _hit(folders: Mapping[PageScope, PageFolder], scope: PageScope, path: str, entry: Entry, score: float) -> PageHit:
    text = one_line(redact(entry.text))
    text = text[bullet.end() :] if (bullet := _BULLET.match(text)) else text
    origin = {}
    if found := _ORIGIN.search(text):
        parts = _ORIGIN_FIELD.split(found[1])[1:]
        origin = {name.lower(): value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
        text = text[: found.start()] + text[found.end() :].lstrip(".。")
    return PageHit(
        title=one_line(redact(entry.heading), _HEADING_CHARS) or path,
        score=max(1, round(100 * score)),
        path=path,
        line=entry.line,
        end_line=entry.end_line,
        citation=f"{path}:{entry.line}",
        scope=scope,
        file=str(folders[scope].root / path),
        summary=one_line(text, _SUMMARY_CHARS),
        source=origin.get("source"),
        added=origin.get("added"),
        confidence=origin.get("confidence"),
    )
