"""The work tree as one request sees it: each file is read once, and parsed once for as long as it stays the same."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from postil.extractors.code.languages import language_of, may_be_code
from postil.memory.cache import Cache
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.files import WorkTree, shown_name
from postil.memory.workspace.history import History
from postil.memory.workspace.listing import list_files
from postil.memory.workspace.roots import is_too_wide
from postil.memory.workspace.source import Source
from postil.memory.workspace.symbols import ParsedSymbol, fingerprinted
from postil.protocol.errors import PostilError, Unreadable


class FileCache:
    """What outlasts a request."""

    def __init__(self) -> None:
        self.sources: Cache[str, tuple[int, Source]] = Cache(32 << 20)
        self.digests: Cache[str, tuple[int, int]] = Cache(20_000)
        self.parsed_symbols: Cache[tuple[str, int], list[ParsedSymbol] | str] = Cache(20_000)
        self.history: Cache[Hashable, Any] = Cache(32 << 20)
        self.definers: Cache[str, tuple[int, list[str]]] = Cache(2000)
        self._latest: Cache[tuple[str, bool], int] = Cache(20_000)

    def note_version(self, source: Source, *, is_overlay: bool) -> None:
        """The symbols of the version before it are dropped, or each edit would leave a copy behind."""
        before = self._latest.get((source.path, is_overlay))
        if before != source.digest:
            self._latest.put((source.path, is_overlay), source.digest)
            if before is not None and before != self._latest.get((source.path, not is_overlay)):
                self.parsed_symbols.drop((source.path, before))


class Snapshot:
    def __init__(self, indexer: Indexer, kept: FileCache, overlays: Mapping[str, bytes]) -> None:
        """`overlays` are an editor's texts, which stand in for the files."""
        self._overlays = overlays
        self.indexer = indexer
        self.root = indexer.root
        self.kept = kept
        self.history = History(self.root, kept.history)
        self._sources: dict[str, Source | str | None] = {}
        self._digests: dict[str, int | None] = {}

    def source(self, path: str) -> Source | None:
        """None where there is no such file. Raises `Unreadable`."""
        if path not in self._sources:
            try:
                self._sources[path] = self._read(path)
            except Unreadable as error:
                self._sources[path] = str(error)
        if isinstance(source := self._sources[path], str):
            raise Unreadable(source)
        return source

    def readable(self, path: str) -> Source | None:
        try:
            return self.source(path)
        except Unreadable:
            return None

    def scan(self, paths: Iterable[str]) -> Iterator[Source]:
        """The readable ones. They are not held for the rest of the request, since they may be a whole project."""
        for path in paths:
            if shown_name(path) == path:
                with suppress(Unreadable):
                    if source := self.source(path) if path in self._sources else self._read(path):
                        yield source

    def scan_code(self, paths: Iterable[str]) -> Iterator[Source]:
        """A file with no extension is as often a large built program as a script, so its start is read first."""
        named = filter(may_be_code, paths)
        return self.scan(path for path in named if path in self._overlays or self._is_code_on_disk(path))

    def digest(self, path: str) -> int | None:
        """None unless the file can be read. It costs one `stat` while the file stays the same."""
        if path not in self._digests:
            known = None if path in self._sources or path in self._overlays else self.kept.digests.get(path)
            if known and known[0] == self._stamp(path):
                self._digests[path] = known[1]
            else:
                self._digests[path] = source.digest if (source := self.readable(path)) else None
        return self._digests[path]

    def parsed_symbols(self, source: Source) -> list[ParsedSymbol]:
        """Raises `Unreadable`."""
        if not language_of(source.path, source.data):
            return []
        key = source.path, source.digest
        if (parsed_symbols := self.kept.parsed_symbols.get(key)) is None:
            try:
                parsed_symbols = fingerprinted(
                    source.path, self.indexer.pool.outline(source.path, source.data, self._disk.settings)
                )
            except Unreadable as error:
                parsed_symbols = str(error)
            self.kept.parsed_symbols.put(
                key, parsed_symbols, 1 if isinstance(parsed_symbols, str) else len(parsed_symbols) + 1
            )
        if isinstance(parsed_symbols, str):
            raise Unreadable(parsed_symbols)
        return parsed_symbols

    def symbols_in(self, path: str) -> list[ParsedSymbol]:
        """Empty unless the file can be read and parsed."""
        try:
            return self.parsed_symbols(source) if may_be_code(path) and (source := self.source(path)) else []
        except Unreadable:
            return []

    def exists(self, path: str) -> bool:
        return path in self._overlays or (_is_local(path) and os.path.lexists(os.path.join(self.root, path)))

    def is_folder(self, path: str) -> bool:
        return _is_local(path) and os.path.isdir(os.path.join(self.root, path))

    def differing_from(self, commit: str | None) -> list[str]:
        """The files that `commit` may not hold as they are now. With no commit, that is all of them."""
        return list(dict.fromkeys([*self._overlays, *(self.history.changed_since(commit) if commit else self.files)]))

    @cached_property
    def files(self) -> list[str]:
        with suppress(PostilError):
            return [] if is_too_wide(self.root) else list_files(self.root, [""])
        return []

    @cached_property
    def version(self) -> int:
        """A number that changes when any file does."""
        status = self.history.status
        paths = [*status.edited, *status.untracked] if status else self.files
        unsaved = tuple(map(self.digest, self._overlays))
        return hash(
            (status and status.head, unsaved, *((path, self._stamp(path) or self.digest(path)) for path in paths))
        )

    @cached_property
    def _disk(self) -> WorkTree:
        return self.indexer.disk()

    def _is_code_on_disk(self, path: str) -> bool:
        return language_of(path) is not None or self._disk.supports(path)

    def _stamp(self, path: str) -> int:
        try:
            return self._disk.stamp(os.lstat(f"{self.root}/{path}"))
        except (OSError, ValueError):
            return 0

    def _read(self, path: str) -> Source | None:
        if path in self._overlays:
            source = Source(path, self._overlays[path])
            self.kept.note_version(source, is_overlay=True)
            return source
        if not _is_local(path) or (status := self._disk.admit(path)) is None:
            return None
        stamp, known = self._disk.stamp(status), self.kept.sources.get(path)
        if known and stamp and known[0] == stamp:
            return known[1]
        data = self._disk.read(path)
        source = known[1] if known and known[1].data == data else Source(path, data)
        self.kept.sources.put(path, (stamp, source), 3 * len(data) + 500)
        self.kept.note_version(source, is_overlay=False)
        if stamp:
            self.kept.digests.put(path, (stamp, source.digest))
        return source


def _is_local(path: str) -> bool:
    """A stored anchor may have come from anywhere, such as an import."""
    if os.path.isabs(path) or os.path.splitdrive(path)[0] or "\0" in path:
        return False
    return ".." not in path or ".." not in path.replace("\\", "/").split("/")
