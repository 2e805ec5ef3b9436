"""The entry point to anchors: an `AnchorResolver` for each request, over the project's `AnchorCache`.

The package's docstring explains the model. The code that places and follows anchors is imported on first use, because
a hook needs none of it while files are unchanged.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from postil.memory.anchors.by_file import AnchorsByFile
from postil.memory.cache import Cache
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.roots import is_under
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.errors import Unreadable
from postil.protocol.stored.anchors import Anchor, Fingerprint, Location
from postil.protocol.stored.notes import Note

if TYPE_CHECKING:
    from postil.memory.anchors.locating import Resolution

_MAX_CACHED_LOCATIONS = 30_000


class _CachedLocation(NamedTuple):
    """A location, which is valid while the versions of the files that it depends on stay the same."""

    location: Location
    versions: tuple[int | None, int | None]


class AnchorCache:
    """What a project keeps about its anchors between requests. Threads may share it."""

    def __init__(self) -> None:
        self.locations: Cache[int, _CachedLocation] = Cache(_MAX_CACHED_LOCATIONS)
        """Keyed on an anchor's hash, so that a deleted note's baseline is not kept in memory."""
        self.by_file = AnchorsByFile()


class AnchorResolver:
    """Places new anchors in one snapshot, and locates stored ones in it."""

    def __init__(self, snapshot: Snapshot, indexer: Indexer, cache: AnchorCache) -> None:
        self._snapshot = snapshot
        self._indexer = indexer
        self._locations = cache.locations
        self._by_file = cache.by_file

    def place(self, files: Sequence[str], symbols: Sequence[str]) -> list[Anchor]:
        """Make anchors for these paths, citations and names.

        One that is not found gets no baseline, and is looked for again on each read.
        """
        from postil.memory.anchors.placing import place_anchors

        return place_anchors(self._snapshot, self._indexer, files, symbols)

    def advise(self, files: Sequence[str], symbols: Sequence[str], anchors: Sequence[Anchor]) -> list[str]:
        """Say where the anchors that `place` made for these paths and names may not be what was meant."""
        from postil.memory.anchors.advice import advise_on_anchors

        return advise_on_anchors(self._snapshot, self._indexer, files, symbols, anchors)

    def locate(self, anchor: Anchor) -> Location:
        """Return where an anchor is now, and in what state."""
        anchor = self._respell(anchor)
        path, baseline = anchor.path, anchor.baseline
        if baseline and self._is_in_unchanged_file(anchor):
            return Location(path, baseline.line, anchor.symbol, "current", baseline.end_line)
        if path and not anchor.symbol and not anchor.is_on_lines and self._snapshot.exists(path):
            return Location(path, None, None, "current")
        key = hash(anchor)
        cached = self._locations.get(key)
        if cached and cached.versions == self._dependency_versions(anchor, cached.location):
            return cached.location
        location = self._resolve(anchor).location
        if location.state != "unknown":
            self._locations.put(key, _CachedLocation(location, self._dependency_versions(anchor, location)))
        if path and location.path and location.path != path:
            self._by_file.record_move(path, location.path)
        return location

    def confirm(self, anchor: Anchor) -> Anchor:
        """Return the anchor with a new baseline, taken where it is now. One that is not found is returned as it is."""
        from postil.memory.anchors.placing import rebuild_anchor

        location, parsed = self._resolve(self._respell(anchor))
        if location.state in ("missing", "unknown"):
            return anchor
        return rebuild_anchor(self._snapshot, location, parsed)

    def follow_committed_move(self, anchor: Anchor) -> Anchor:
        """Return the anchor under today's path and name, if its code has only moved and that is committed.

        A move that is not committed may yet be discarded, and only the old anchor would survive that.
        """
        location = self.locate(anchor)
        if not (location.state == "current" and location.change and location.path):
            return anchor
        snapshot = self._snapshot.for_path(location.path)
        head, _ = snapshot.history.head
        is_committed = head and not any(is_under(path, location.path) for path in snapshot.differing_from(head))
        return self.confirm(anchor) if is_committed else anchor

    def compare(self, anchor: Anchor) -> tuple[str, str]:
        """Return the anchored text in the baseline and its text now. Each is empty where there is none."""
        from postil.memory.anchors.baseline import MAX_TEXT_CHARS, baseline_text, redacted_text
        from postil.memory.anchors.lines.excerpt import text_of_lines

        old_text = baseline_text(anchor.baseline) if anchor.baseline else ""
        location = self.locate(anchor)
        if location.path and location.line and (source := self._snapshot.source_if_readable(location.path)):
            if not location.symbol:
                return old_text, text_of_lines(source, location.line, location.end_line or 0)[:MAX_TEXT_CHARS]
            for parsed in self._snapshot.symbols_in(source.path):
                if (parsed.symbol.line, parsed.symbol.qualified_name) == (location.line, location.symbol):
                    return old_text, redacted_text(source, parsed)
        return old_text, ""

    def anchored_in(self, path: str, notes: Mapping[str, Note]) -> list[tuple[Note, Location]]:
        """List the anchors that are in this file or on a folder above it, and those that have gone missing from it.

        `notes` must be a new object whenever a note has changed.
        """
        return self._by_file.anchored_in(self._snapshot, path, notes, self.locate)

    def anchored_on(self, path: str, lines: Collection[int], notes: Mapping[str, Note]) -> list[tuple[Note, Location]]:
        """List the anchors on the symbols whose names are on these lines.

        Following an anchor out of its original file is slow, so only those that resemble the symbols are followed.
        """
        from postil.memory.anchors.matching.scoring import resembles

        @cache
        def fingerprints() -> list[Fingerprint]:
            return [parsed.fingerprint for parsed in self._snapshot.symbols_in(path) if parsed.symbol.line in lines]

        def could_be_there(anchor: Anchor) -> bool:
            if not (original := anchor.baseline and anchor.baseline.fingerprint):
                return bool(anchor.symbol)
            return self._is_in_unchanged_file(anchor) or any(resembles(original, other) for other in fingerprints())

        def locate(anchor: Anchor) -> Location:
            return self.locate(anchor) if could_be_there(anchor) else Location(None, None, None, "unknown")

        in_file = self._by_file.anchored_in(self._snapshot, path, notes, locate)
        return [(note, location) for note, location in in_file if location.line in lines]

    def light_anchors_in(self, path: str, first: int = 1, last: int | None = None) -> list[Anchor]:
        """Make light anchors, which keep no text, for the functions and types that overlap these lines."""
        from postil.memory.anchors.baseline import build_light_anchor
        from postil.memory.anchors.placing import VALUE_KINDS

        if not (source := self._snapshot.source_if_readable(path)):
            return []
        return [
            build_light_anchor(self._snapshot.for_path(path), source, parsed)
            for parsed in self._snapshot.symbols_in(path)
            if parsed.symbol.kind not in (*VALUE_KINDS, "module")
            and not parsed.fingerprint.is_secondary
            and first <= parsed.symbol.end_line
            and (last is None or parsed.symbol.line <= last)
        ]

    def _respell(self, anchor: Anchor) -> Anchor:
        """Follow a rename that only changed the letter case, of which git may know nothing."""
        if not anchor.path or (path := self._snapshot.work_tree.speller.spell(anchor.path)) == anchor.path:
            return anchor
        self._by_file.record_move(anchor.path, path)
        return replace(anchor, path=path)

    def _is_in_unchanged_file(self, anchor: Anchor) -> bool:
        """Whether the anchor is on a symbol or on lines whose file is exactly as it was in the baseline."""
        path, baseline = anchor.path, anchor.baseline
        if not (path and baseline and (baseline.fingerprint or anchor.is_on_lines)):
            return False
        return self._snapshot.digest(path) == baseline.file_digest

    def _resolve(self, anchor: Anchor) -> "Resolution":
        from postil.memory.anchors.locating import Resolution, resolve_anchor

        try:
            return resolve_anchor(self._snapshot.for_anchor(anchor), self._indexer, anchor)
        except Unreadable as error:
            return Resolution(Location(anchor.path, None, anchor.symbol, "unknown", change=f"{anchor.path}: {error}"))

    def _dependency_versions(self, anchor: Anchor, location: Location) -> tuple[int | None, int | None]:
        """Return the present versions of what a location depends on: the original file, and where it was found.

        A missing anchor could reappear in any file, so it depends on the whole snapshot.
        """
        snapshot = self._snapshot
        original_version = None
        if anchor.path:
            original_version = snapshot.digest(anchor.path) or snapshot.exists(anchor.path)
        if location.state == "missing" or not location.path:
            can_be_followed = anchor.baseline or anchor.symbol
            return original_version, snapshot.version if can_be_followed else None
        if anchor.symbol or anchor.is_on_lines:
            return original_version, snapshot.digest(location.path)
        return original_version, snapshot.exists(location.path)
