"""Narrows thousands of anchors down to the few that may stand in one file."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping

from msgspec import Struct

from postil.memory.anchors.names import dotted
from postil.memory.cache import Cache
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import name_of, telling_tokens, token_hash, unpack
from postil.protocol.stored.anchors import Anchor, Location
from postil.protocol.stored.notes import Note

_SAMPLED_LINES = 6
_SHARE_OF_CLUES = 0.6
_HOMES_CHECKED_EACH_TIME = 40
_RECHECK_SECONDS = 2.0
"""For a file that looks like more homes than that, while it stays the same itself."""
_FOLDERS = ("folders",)


class _Entry(Struct, eq=False):
    note: Note
    anchor: Anchor


class MoveCandidates(Struct):
    """The anchors from elsewhere that one version of a file resembles."""

    digest: int | None
    generation: int
    by_home: dict[str | None, list[_Entry]]
    homes: dict[str | None, Hashable] = {}
    """The version of each home in which all its anchors were found at home."""
    away: list[_Entry] = []
    checked_at: float = float("-inf")


class AnchorsByFile:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: Mapping[str, Note] = {}
        self._generation = 0
        self._entries: dict[str, list[_Entry]] = {}
        self._by_key: dict[Hashable, dict[_Entry, None]] = defaultdict(dict)
        self._visitors: Cache[str, MoveCandidates] = Cache(200_000)
        self._origins: Cache[str, frozenset[str]] = Cache(5000)

    def anchored_in(
        self, snapshot: Snapshot, path: str, notes: Mapping[str, Note], locate: Callable[[Anchor], Location]
    ) -> list[tuple[Note, Location]]:
        places = [path, *(folder or "." for folder in ancestors(path))]
        with self._lock:
            self._take(notes)
            if not self._by_key:
                return []
            homes = (*places, *(self._origins.get(path) or ()))
            entries = [entry for home in homes for entry in self._by_key.get(("home", home), ())]
        found = []
        for entry in dict.fromkeys([*entries, *self._away_from_home(snapshot, path, notes, locate)]):
            location = locate(entry.anchor)
            is_above = location.path in places and not location.symbol and location.state == "current"
            if location.path == path or is_above:
                found.append((entry.note, location))
        return found

    def record_move(self, home: str, path: str) -> None:
        """A move that has been followed once is known here too, however little of the code is left."""
        self._origins.put(path, (self._origins.get(path) or frozenset()) | {home})

    def _away_from_home(
        self, snapshot: Snapshot, path: str, notes: Mapping[str, Note], locate: Callable[[Anchor], Location]
    ) -> list[_Entry]:
        visitors, digest = self._visitors.get(path), snapshot.digest(path)
        if not visitors or (visitors.digest, visitors.generation) != (digest, self._generation):
            visitors = self._find_visitors(snapshot, path, notes)
            self._visitors.put(path, visitors, 50 + sum(map(len, visitors.by_home.values())))
        now = time.monotonic()
        if len(visitors.by_home) > _HOMES_CHECKED_EACH_TIME and now - visitors.checked_at < _RECHECK_SECONDS:
            return visitors.away
        away = []
        for home, entries in visitors.by_home.items():
            version = home and (snapshot.digest(home) or snapshot.exists(home))
            if not version or visitors.homes.get(home) != version:
                if gone := [entry for entry in entries if not _is_at_home(snapshot, entry.anchor, locate)]:
                    away += gone
                else:
                    visitors.homes[home] = version
        visitors.away, visitors.checked_at = away, time.monotonic()
        return away

    def _find_visitors(self, snapshot: Snapshot, path: str, notes: Mapping[str, Note]) -> MoveCandidates:
        source = snapshot.readable(path)
        words = source.words() if source else set()
        marks = [_FOLDERS, ("file", path.rpartition("/")[2]), *(source.line_sample if source else ())]
        with self._lock:
            self._take(notes)
            generation, index = self._generation, self._by_key
            entries = [entry for mark in marks for entry in index.get(mark, ())]
            named = {word: list(index["name", word]) for word in words if ("name", word) in index}
            counts = Counter(entry for word in words for entry in index.get(word, ()))
        likely = [entry for entry, count in counts.items() if count >= _SHARE_OF_CLUES * len(_clues(entry.anchor))]
        strangers = [entry for group in (likely, *named.values()) for entry in group if entry.anchor.path != path]
        if _are_few_and_unmoved(snapshot, strangers):
            entries += strangers  # Watching their homes costs less than parsing this file to rule them out.
        else:
            parsed_symbols = snapshot.symbols_in(path)
            entries += [
                entry for name in {symbol.name for symbol, _ in parsed_symbols} for entry in named.get(name, ())
            ]
            holders: dict[int, list[int]] = defaultdict(list)
            for number, parsed in enumerate(parsed_symbols):
                for token in telling_tokens(parsed.fingerprint):
                    holders[token].append(number)
            verdicts = {clues: _meet(clues, holders) for clues in {_clues(entry.anchor) for entry in likely}}
            entries += [entry for entry in likely if verdicts[_clues(entry.anchor)]]
        by_home = defaultdict(list)
        for entry in dict.fromkeys(entries):
            if entry.anchor.path != path:
                by_home[entry.anchor.path].append(entry)
        return MoveCandidates(snapshot.digest(path), generation, by_home)

    def _take(self, notes: Mapping[str, Note]) -> None:
        """Only the notes that have changed are indexed again."""
        if notes is self._notes:
            return
        stale = [key for key, entries in self._entries.items() if notes.get(key) is not entries[0].note]
        for entry in (entry for key in stale for entry in self._entries.pop(key)):
            for mark in set(_keys(entry.anchor)):
                del self._by_key[mark][entry]
                if not self._by_key[mark]:
                    del self._by_key[mark]
        fresh = {key: note for key, note in notes.items() if note.anchors and key not in self._entries}
        for key, note in fresh.items():
            self._entries[key] = [_Entry(note, anchor) for anchor in note.anchors]
            for entry in self._entries[key]:
                for mark in _keys(entry.anchor):
                    self._by_key[mark][entry] = None
        self._notes = notes
        self._generation += bool(stale or fresh)


def _keys(anchor: Anchor) -> Iterator[Hashable]:
    """Clues and line hashes stand for themselves."""
    baseline = anchor.baseline
    yield "home", anchor.path
    if baseline and baseline.fingerprint:
        yield "name", name_of(baseline.fingerprint)
        yield from _clues(anchor)
    elif anchor.symbol:
        yield "name", dotted(anchor.symbol).rpartition(".")[2]
    elif baseline and anchor.path:
        yield _FOLDERS if baseline.is_folder else ("file", anchor.path.rpartition("/")[2])
        yield from unpack(baseline.line_sample)[:_SAMPLED_LINES]


def _clues(anchor: Anchor) -> tuple[str, ...]:
    return tuple(anchor.baseline.clues.split()) if anchor.baseline else ()


def _meet(clues: tuple[str, ...], holders: Mapping[int, list[int]]) -> bool:
    """Whether most of the clues stand in one symbol."""
    counts = Counter(number for clue in clues for number in holders.get(token_hash(clue), ()))
    return max(counts.values(), default=0) >= _SHARE_OF_CLUES * len(clues)


def _are_few_and_unmoved(snapshot: Snapshot, entries: list[_Entry]) -> bool:
    anchors = [entry.anchor for entry in entries]
    return len({anchor.path for anchor in anchors}) <= _HOMES_CHECKED_EACH_TIME and all(
        anchor.path and anchor.baseline and snapshot.digest(anchor.path) == anchor.baseline.file_digest
        for anchor in anchors
    )


def _is_at_home(snapshot: Snapshot, anchor: Anchor, locate: Callable[[Anchor], Location]) -> bool:
    if not (anchor.path and anchor.baseline):
        return False
    if not anchor.symbol:
        return snapshot.exists(anchor.path)
    if snapshot.digest(anchor.path) == anchor.baseline.file_digest:
        return True
    location = locate(anchor)
    return location.path == anchor.path and location.state != "missing"
