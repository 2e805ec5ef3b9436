"""The way in to anchors: an `AnchorResolver` for each request, over the project's `AnchorCache`.

The code that places and follows anchors is loaded on first use. A hook needs none of it while files are unchanged.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from postil.memory.anchors.by_file import AnchorsByFile
from postil.memory.cache import Cache
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.protocol.errors import Unreadable
from postil.protocol.stored.anchors import Anchor, Fingerprint, Location
from postil.protocol.stored.notes import Note

if TYPE_CHECKING:
    from postil.memory.anchors.locating import Found

_MAX_RESOLUTIONS = 30_000


class AnchorCache:
    """What a project keeps about its anchors between requests. Threads may share it."""

    def __init__(self) -> None:
        self.resolutions: Cache[int, _Resolution] = Cache(_MAX_RESOLUTIONS)
        """By an anchor's hash, so that a deleted note's baseline is not held."""
        self.by_file = AnchorsByFile()


class AnchorResolver:
    """Places anchors in one snapshot, and finds stored ones in it."""

    def __init__(self, snapshot: Snapshot, indexer: Indexer, cache: AnchorCache) -> None:
        self._snapshot = snapshot
        self._indexer = indexer
        self._resolutions = cache.resolutions
        self._by_file = cache.by_file

    def place(self, files: Sequence[str], symbols: Sequence[str]) -> list[Anchor]:
        """What is not found is kept without a baseline, and is looked for again on each read."""
        from postil.memory.anchors.placing import place

        return place(self._snapshot, self._indexer, files, symbols)

    def locate(self, anchor: Anchor) -> Location:
        path, baseline = anchor.path, anchor.baseline
        if baseline and self._is_untouched(anchor):
            return Location(path, baseline.line, anchor.symbol, "current", baseline.end_line)
        if path and not anchor.symbol and self._snapshot.exists(path):
            return Location(path, None, None, "current")
        known = self._resolutions.get(key := hash(anchor))
        if known and known.grounds == self._grounds(anchor, known.location):
            return known.location
        location = self._find(anchor).location
        if location.state != "unknown":
            self._resolutions.put(key, _Resolution(location, self._grounds(anchor, location)))
        if path and location.path and location.path != path:
            self._by_file.record_move(path, location.path)
        return location

    def confirm(self, anchor: Anchor) -> Anchor:
        """With a new baseline where it is now. One that cannot be found is returned as it is."""
        from postil.memory.anchors.placing import anchor_of

        location, parsed = self._find(anchor)
        if location.state in ("missing", "unknown"):
            return anchor
        return anchor_of(self._snapshot, parsed or Anchor(location.path))

    def compare(self, anchor: Anchor) -> tuple[str, str]:
        """The symbol's text then and now, each empty where there is none."""
        from postil.memory.anchors.baseline import shown_text, stored_text

        now = self.locate(anchor)
        source = self._snapshot.readable(now.path) if now.path and now.line else None
        parsed_symbols = self._snapshot.symbols_in(source.path) if source else []
        parsed = next(
            (s for s in parsed_symbols if (s.symbol.line, s.symbol.qualified_name) == (now.line, now.symbol)), None
        )
        then = stored_text(anchor.baseline) if anchor.baseline else ""
        return then, shown_text(source, parsed) if source and parsed else ""

    def anchored_in(self, path: str, notes: Mapping[str, Note]) -> list[tuple[Note, Location]]:
        """The anchors that stand in this file or on a folder above it, and those that have gone missing from it.

        `notes` must be a new object whenever a note has changed.
        """
        return self._by_file.anchored_in(self._snapshot, path, notes, self.locate)

    def anchored_on(self, path: str, lines: Collection[int], notes: Mapping[str, Note]) -> list[tuple[Note, Location]]:
        """The anchors on the symbols that are named on these lines.

        Following an anchor is slow once its code has left home, so only one that resembles them is followed.
        """
        from postil.memory.anchors.matching.affinity import resembles

        @cache
        def fingerprints() -> list[Fingerprint]:
            return [parsed.fingerprint for parsed in self._snapshot.symbols_in(path) if parsed.symbol.line in lines]

        def could_be_there(anchor: Anchor) -> bool:
            if not (own := anchor.baseline and anchor.baseline.fingerprint):
                return bool(anchor.symbol)
            return self._is_untouched(anchor) or any(resembles(own, other) for other in fingerprints())

        def locate(anchor: Anchor) -> Location:
            return self.locate(anchor) if could_be_there(anchor) else Location(None, None, None, "unknown")

        found = self._by_file.anchored_in(self._snapshot, path, notes, locate)
        return [(note, location) for note, location in found if location.line in lines]

    def symbols_of(self, path: str, first: int = 1, last: int | None = None) -> list[Anchor]:
        """Small anchors, with no text, for the functions and types that reach into these lines."""
        from postil.memory.anchors.baseline import light_anchor
        from postil.memory.anchors.placing import VALUE_KINDS

        if not (source := self._snapshot.readable(path)):
            return []
        return [
            light_anchor(self._snapshot, source, parsed)
            for parsed in self._snapshot.symbols_in(path)
            if parsed.symbol.kind not in (*VALUE_KINDS, "module")
            and first <= parsed.symbol.end_line
            and (last is None or parsed.symbol.line <= last)
        ]

    def _is_untouched(self, anchor: Anchor) -> bool:
        """Whether it is on a symbol in a file that has not changed at all."""
        path, baseline = anchor.path, anchor.baseline
        return bool(path and baseline and baseline.fingerprint and self._snapshot.digest(path) == baseline.file_digest)

    def _find(self, anchor: Anchor) -> "Found":
        from postil.memory.anchors.locating import Found, find

        try:
            return find(self._snapshot, self._indexer, anchor)
        except Unreadable as error:
            return Found(Location(anchor.path, None, anchor.symbol, "unknown", change=f"{anchor.path}: {error}"))

    def _grounds(self, anchor: Anchor, location: Location) -> tuple[int | None, ...]:
        """What a location rests on. Only a missing anchor can be affected by any file at all."""
        snapshot = self._snapshot
        home = snapshot.digest(anchor.path) or snapshot.exists(anchor.path) if anchor.path else None
        if location.state == "missing" or not location.path:
            return home, snapshot.version if anchor.baseline or anchor.symbol else None
        return home, snapshot.digest(location.path) if anchor.symbol else snapshot.exists(location.path)


class _Resolution(NamedTuple):
    location: Location
    grounds: tuple[int | None, ...]
