"""Narrows thousands of anchors down to the few that may be in one file.

An anchor stores only its original path, and locating every anchor on each request would be too slow. So an inverted
index maps *keys* to anchors: their original paths, and the names, clues and line hashes that their code would carry
into another file. Only two kinds of anchor are then located for a file: those placed in it or above it, and its *move
candidates* that are no longer at their original paths.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping

from msgspec import Struct

from postil.memory.anchors.names import to_dotted_name
from postil.memory.cache import Cache
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import WORD, ParsedSymbol, token_hash, unpack, word_hashes
from postil.protocol.stored.anchors import Anchor, Location
from postil.protocol.stored.notes import Note
from postil.ranking import anchor_thresholds as thresholds

_MAX_CACHED_CANDIDATES = 200_000
_CACHED_FILE_WEIGHT = 50
"""What a file weighs in the cache of move candidates, besides 1 for each candidate."""
_MAX_RECORDED_MOVES = 5000
_ANY_FOLDER_KEY = ("folders",)

_Locate = Callable[[Anchor], Location]


class _NoteAnchor(Struct, eq=False):
    """One anchor of one note. It compares by identity, which spares hashing its baseline."""

    note: Note
    anchor: Anchor


class MoveCandidates(Struct):
    """The anchors from other files that one version of a file resembles, and that may have moved into it."""

    digest: int | None
    generation: int
    """The generation of the index from which they were taken."""
    by_original_path: dict[str | None, list[_NoteAnchor]]
    intact_versions: dict[str | None, Hashable] = {}
    """For each original path, the version in which all its candidates were still there."""
    displaced: list[_NoteAnchor] = []
    """The candidates that were not at their original paths when last checked."""
    checked_at: float = float("-inf")


class AnchorsByFile:
    """An inverted index of a project's anchors. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notes: Mapping[str, Note] = {}
        self._generation = 0
        """It goes up whenever the indexed anchors change."""
        self._by_note: dict[str, list[_NoteAnchor]] = {}
        self._by_key: dict[Hashable, dict[_NoteAnchor, None]] = defaultdict(dict)
        self._move_candidates: Cache[str, MoveCandidates] = Cache(_MAX_CACHED_CANDIDATES)
        self._moved_from: Cache[str, frozenset[str]] = Cache(_MAX_RECORDED_MOVES)
        """For a path, the original paths of the anchors that have been followed into it."""

    def anchored_in(
        self, snapshot: Snapshot, path: str, notes: Mapping[str, Note], locate: _Locate
    ) -> list[tuple[Note, Location]]:
        """List the anchors that `locate` puts in this file or on a folder above it."""
        path_and_folders = [path, *(folder or "." for folder in ancestors(path))]
        with self._lock:
            self._update_index(notes)
            if not self._by_key:
                return []
            original_paths = (*path_and_folders, *(self._moved_from.get(path) or ()))
            entries = [entry for original in original_paths for entry in self._by_key.get(("path", original), ())]
        entries += self._find_displaced(snapshot, path, notes, locate)
        located = []
        for entry in dict.fromkeys(entries):
            location = locate(entry.anchor)
            is_above = location.path in path_and_folders and not location.symbol and location.state == "current"
            if location.path == path or is_above:
                located.append((entry.note, location))
        return located

    def record_move(self, original_path: str, path: str) -> None:
        """Remember that an anchor was followed into `path`, which may keep too little of its code to match a key."""
        self._moved_from.put(path, (self._moved_from.get(path) or frozenset()) | {original_path})

    def _find_displaced(
        self, snapshot: Snapshot, path: str, notes: Mapping[str, Note], locate: _Locate
    ) -> list[_NoteAnchor]:
        """List the file's move candidates that are no longer at their original paths."""
        candidates, digest = self._move_candidates.get(path), snapshot.digest(path)
        if not candidates or (candidates.digest, candidates.generation) != (digest, self._generation):
            candidates = self._find_move_candidates(snapshot, path, notes)
            weight = _CACHED_FILE_WEIGHT + sum(map(len, candidates.by_original_path.values()))
            self._move_candidates.put(path, candidates, weight)
        is_slow_to_check = len(candidates.by_original_path) > thresholds.MAX_CHECKED_PATHS
        if is_slow_to_check and time.monotonic() - candidates.checked_at < thresholds.RECHECK_SECONDS:
            return candidates.displaced
        displaced = []
        for original_path, entries in candidates.by_original_path.items():
            version = original_path and (snapshot.digest(original_path) or snapshot.exists(original_path))
            if version and candidates.intact_versions.get(original_path) == version:
                continue
            if gone := [entry for entry in entries if not _is_at_original_path(snapshot, entry.anchor, locate)]:
                displaced += gone
            else:
                candidates.intact_versions[original_path] = version
        candidates.displaced, candidates.checked_at = displaced, time.monotonic()
        return displaced

    def _find_move_candidates(self, snapshot: Snapshot, path: str, notes: Mapping[str, Note]) -> MoveCandidates:
        """Look the file's name, lines and words up in the index."""
        source = snapshot.source_if_readable(path)
        words = source.words() if source else set()
        line_sample = source.line_sample if source else []
        file_keys = [_ANY_FOLDER_KEY, ("file", path.rpartition("/")[2]), *line_sample]
        with self._lock:
            self._update_index(notes)
            generation, index = self._generation, self._by_key
            entries = [entry for key in file_keys for entry in index.get(key, ())]
            by_name = {word: list(index["name", word]) for word in words if ("name", word) in index}
            clue_counts = Counter(entry for word in words for entry in index.get(word, ()))
        by_clues = [entry for entry, count in clue_counts.items() if _is_enough_clues(count, _clues(entry.anchor))]

        from_other_files = [
            entry for group in (by_clues, *by_name.values()) for entry in group if entry.anchor.path != path
        ]
        if _are_in_few_unchanged_files(snapshot, from_other_files):
            # Checking their files on each request costs less than parsing this one to rule them out.
            entries += from_other_files
        else:
            entries += _filter_by_symbols(snapshot.symbols_in(path), by_name, by_clues)

        by_original_path = defaultdict(list)
        for entry in dict.fromkeys(entries):
            if entry.anchor.path != path:
                by_original_path[entry.anchor.path].append(entry)
        return MoveCandidates(snapshot.digest(path), generation, by_original_path)

    def _update_index(self, notes: Mapping[str, Note]) -> None:
        """Index the notes that have changed since the last call. The caller holds the lock."""
        if notes is self._notes:
            return
        stale_ids = [id for id, entries in self._by_note.items() if notes.get(id) is not entries[0].note]
        for id in stale_ids:
            self._remove_note(id)
        added = {id: note for id, note in notes.items() if note.anchors and id not in self._by_note}
        for id, note in added.items():
            self._add_note(id, note)
        self._notes = notes
        if stale_ids or added:
            self._generation += 1

    def _add_note(self, id: str, note: Note) -> None:
        self._by_note[id] = [_NoteAnchor(note, anchor) for anchor in note.anchors]
        for entry in self._by_note[id]:
            for key in _index_keys(entry.anchor):
                self._by_key[key][entry] = None

    def _remove_note(self, id: str) -> None:
        for entry in self._by_note.pop(id):
            for key in set(_index_keys(entry.anchor)):
                del self._by_key[key][entry]
                if not self._by_key[key]:
                    del self._by_key[key]


def _index_keys(anchor: Anchor) -> Iterator[Hashable]:
    """Yield the keys under which an anchor is indexed. Clues and line hashes are used as they are."""
    baseline = anchor.baseline
    yield "path", anchor.path
    if baseline and baseline.fingerprint:
        yield "name", _last_word(baseline.fingerprint.symbol)
        yield from _clues(anchor)
    elif anchor.symbol:
        yield "name", _last_word(to_dotted_name(anchor.symbol))
    elif baseline and anchor.path:
        yield _ANY_FOLDER_KEY if baseline.is_folder else ("file", anchor.path.rpartition("/")[2])
        yield from unpack(baseline.line_sample)[: thresholds.MOVE_CANDIDATE_LINES]


def _last_word(name: str) -> str:
    """Return the end of a name as it is found among a file's words: `threshold` for `pool.leak-threshold`."""
    words: list[str] = WORD.findall(name)
    return words[-1] if words else name


def _clues(anchor: Anchor) -> tuple[str, ...]:
    return tuple(anchor.baseline.clues.split()) if anchor.baseline else ()


def _is_enough_clues(count: int, clues: tuple[str, ...]) -> bool:
    return count >= thresholds.MOVE_CANDIDATE_CLUE_SHARE * len(clues)


def _filter_by_symbols(
    parsed_symbols: list[ParsedSymbol], by_name: Mapping[str, list[_NoteAnchor]], by_clues: list[_NoteAnchor]
) -> list[_NoteAnchor]:
    """Keep the anchors whose name one of these symbols has, and those with enough of their clues in a single symbol."""
    names = {_last_word(symbol.name) for symbol, _ in parsed_symbols}
    named = [entry for name in names for entry in by_name.get(name, ())]

    symbols_by_word: dict[int, list[int]] = defaultdict(list)
    for number, parsed in enumerate(parsed_symbols):
        for word in word_hashes(parsed.fingerprint):
            symbols_by_word[word].append(number)
    matching_clues = set()
    for clues in {_clues(entry.anchor) for entry in by_clues}:
        counts = Counter(number for clue in clues for number in symbols_by_word.get(token_hash(clue), ()))
        if _is_enough_clues(max(counts.values(), default=0), clues):
            matching_clues.add(clues)
    return named + [entry for entry in by_clues if _clues(entry.anchor) in matching_clues]


def _are_in_few_unchanged_files(snapshot: Snapshot, entries: list[_NoteAnchor]) -> bool:
    anchors = [entry.anchor for entry in entries]
    if len({anchor.path for anchor in anchors}) > thresholds.MAX_CHECKED_PATHS:
        return False
    return all(
        anchor.path and anchor.baseline and snapshot.digest(anchor.path) == anchor.baseline.file_digest
        for anchor in anchors
    )


def _is_at_original_path(snapshot: Snapshot, anchor: Anchor, locate: _Locate) -> bool:
    if not (anchor.path and anchor.baseline):
        return False
    if not anchor.symbol:
        return snapshot.exists(anchor.path)
    if snapshot.digest(anchor.path) == anchor.baseline.file_digest:
        return True
    location = locate(anchor)
    return location.path == anchor.path and location.state != "missing"
