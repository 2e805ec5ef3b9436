"""The work tree as one request sees it.

A `Snapshot` reads each file at most once, so a request never sees two versions of one. An editor's unsaved buffers
lie over the disk as *overlays*. What was read and parsed stays in the project's `FileCache`, and the next snapshot
reuses it after one `stat`. The files that a sparse checkout leaves out are read from git.

A project may hold several repositories. A snapshot reads the files of them all, but its `history` is that of one: the
root's, unless `for_path` or `for_anchor` made it. So code is followed within its repository, where git shows what is
new, and an old look-alike in another is never taken for it.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import count
from typing import Any

import msgspec

from postil.extractors.file_types import has_symbols, may_have_symbols
from postil.extractors.pool import ParserPool, is_parser_failure
from postil.memory.backoff import Backoff
from postil.memory.cache import Cache
from postil.memory.workspace import nested
from postil.memory.workspace.file_filter import has_valid_name
from postil.memory.workspace.files import WorkTree, is_local
from postil.memory.workspace.history import History
from postil.memory.workspace.listing import NOT_CHECKED_OUT, list_files
from postil.memory.workspace.roots import is_too_wide
from postil.memory.workspace.source import Source
from postil.memory.workspace.sparse import SparseFiles
from postil.memory.workspace.symbols import ParsedSymbol, fingerprint_outline
from postil.protocol.errors import PostilError, Unreadable
from postil.protocol.extracted.entries import Section
from postil.protocol.settings import IndexSettings
from postil.protocol.stored.anchors import Anchor

_MAX_DERIVED = 2000
_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 3600
_fresh_versions = count(1)


class FileCache:
    """What a project's snapshots have read and derived. Threads may share it."""

    def __init__(self, *, is_for_one_request: bool = False) -> None:
        self.is_for_one_request = is_for_one_request
        """Whether the process ends after its request, as a hook's does."""
        self.sources: Cache[str, tuple[int, Source]] = Cache(32 << 20)
        """By path, with the file's stamp. The weights are bytes."""
        self.digests: Cache[str, tuple[int, int]] = Cache(20_000)
        """By path, with the file's stamp."""
        self.symbols: Cache[tuple[str, int], tuple[IndexSettings, list[ParsedSymbol] | str]] = Cache(20_000)
        """By path and digest: the settings, and the symbols or why the file could not be parsed."""
        self.sections: Cache[Hashable, list[Section]] = Cache(64)
        self.history: Cache[Hashable, Any] = Cache(32 << 20)
        """git's answers about commits. The weights are bytes."""
        self.commit_diffs: Cache[tuple[str, str], Any] = Cache(2_000_000)
        """What each (parent, commit) pair removed. The weights are words."""
        self.derived: Cache[Hashable, tuple[Hashable, Any]] = Cache(_MAX_DERIVED)
        """What features have worked out from many files, each with the version that it holds for."""
        self.defining_files: Cache[str, tuple[int, list[str]]] = Cache(2000)
        """By a symbol's name, with the snapshot's version."""
        self._latest: Cache[tuple[str, bool], int] = Cache(20_000)
        self._failures: Cache[Hashable, Backoff] = Cache(1000)

    def record_parse(self, key: Hashable, problem: str | None) -> None:
        """Record how a parse ended. A parser's failure may be the machine's doing, so it is cached only for a while."""
        backoff = self._failures.pop(key) or Backoff(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
        if is_parser_failure(problem):
            self._failures.put(key, backoff).record_failure()

    def is_retry_due(self, key: Hashable) -> bool:
        """Whether the parse under this key has failed, and should now be tried again."""
        backoff = self._failures.get(key)
        return backoff is not None and not backoff.is_waiting

    def forget_derived(self) -> None:
        """Drop what features have worked out, so that the next request works it out again."""
        self.derived = Cache(_MAX_DERIVED)

    def record_version(self, source: Source, *, is_overlay: bool) -> None:
        """Drop the symbols of the file's previous version, or each edit would leave a copy behind."""
        before = self._latest.get((source.path, is_overlay))
        if before != source.digest:
            self._latest.put((source.path, is_overlay), source.digest)
            if before is not None and before != self._latest.get((source.path, not is_overlay)):
                self.symbols.pop((source.path, before))


class Snapshot:
    """A project's files, symbols and history at one moment. It serves one request, on one thread."""

    def __init__(self, work_tree: WorkTree, cache: FileCache, pool: ParserPool, overlays: Mapping[str, bytes]) -> None:
        self.work_tree = work_tree
        self.root = work_tree.root
        self.cache = cache
        self.overlays = overlays
        self.history = History(work_tree, cache.history)
        self.sparse = SparseFiles(work_tree, self.history.git)
        self._pool = pool
        self._sources: dict[str, Source | str | None] = {}
        self._digests: dict[str, int | None] = {}
        self._whole: Snapshot | None = None
        """The snapshot that this one was made from, for a nested repository."""

    def for_path(self, path: str) -> "Snapshot":
        """Return the same snapshot with the history of the repository that a path is in."""
        return self._with_history(self.history.of_repository(nested.repository_of(self.root, path)))

    def for_anchor(self, anchor: Anchor) -> "Snapshot":
        """Return the same snapshot with the history in which to follow an anchor.

        Raise `Unreadable` if its submodule is not checked out, since nothing can then be said of it.
        """
        snapshot = self.for_path(path := anchor.path or "")
        if not path or snapshot.exists(path):
            return snapshot
        if (folder := nested.empty_folder_on(self.root, path)) and folder in snapshot.history.submodules:
            raise Unreadable(f"in {NOT_CHECKED_OUT}")
        if anchor.baseline and (move := nested.find_moved_submodule(self.root, path)):
            history = self.history.of_repository(move[1], old_folder=move[0])
            if anchor.baseline.commit and history.git.has_commit(anchor.baseline.commit):
                return self._with_history(history)
        return snapshot

    def source(self, path: str) -> Source | None:
        """Return a file's content, or None if there is no such file. Raise `Unreadable` for one that is skipped."""
        if path not in self._sources:
            try:
                self._sources[path] = self._read(path)
            except Unreadable as error:
                self._sources[path] = str(error)
        if isinstance(source := self._sources[path], str):
            raise Unreadable(source)
        return source

    def source_if_readable(self, path: str) -> Source | None:
        """Return a file's content, or None if it is missing or skipped."""
        try:
            return self.source(path)
        except Unreadable:
            return None

    def text(self, path: str) -> str:
        """Return a file's text, which is empty if it is missing or skipped."""
        return source.text if (source := self.source_if_readable(path)) else ""

    def scan(self, paths: Iterable[str]) -> Iterator[Source]:
        """Yield the readable ones of these files without holding on to them, since they may be a whole project."""
        in_git_only = []
        for path in filter(has_valid_name, paths):
            if path in self.sparse.paths and path not in self.overlays:
                in_git_only.append(path)
                continue
            with suppress(Unreadable):
                source = self.source(path) if path in self._sources else self._read(path)
                if source:
                    yield source
        yield from self.sparse.read(in_git_only)

    def scan_code(self, paths: Iterable[str]) -> Iterator[Source]:
        """Scan only the files that can have symbols."""
        named = filter(may_have_symbols, paths)
        return self.scan(path for path in named if path in self.overlays or self.work_tree.has_symbols(path))

    def digest(self, path: str) -> int | None:
        """Return a hash of a file's content, or None if it cannot be read. An unchanged file costs one `stat`."""
        if path not in self._digests:
            known = None if path in self._sources or path in self.overlays else self.cache.digests.get(path)
            if known and known[0] == self.work_tree.stamp_at(path):
                self._digests[path] = known[1]
            else:
                self._digests[path] = source.digest if (source := self.source_if_readable(path)) else None
        return self._digests[path]

    def parse(self, source: Source) -> list[ParsedSymbol]:
        """Return the symbols of any version of a file. Raise `Unreadable` if the parser fails on it."""
        if not has_symbols(source.path, source.data):
            return []
        key, settings = (source.path, source.digest), self.work_tree.settings
        known = self.cache.symbols.get(key)
        if known is None or known[0] != settings or (isinstance(known[1], str) and self.cache.is_retry_due(key)):
            try:
                outline = self._pool.outline(source.path, source.data, settings)
            except Unreadable as error:
                self.cache.record_parse(key, str(error))
                known = self.cache.symbols.put(key, (settings, str(error)))
            else:
                known = self.cache.symbols.put(
                    key, (settings, fingerprint_outline(source.path, outline)), len(outline) + 1
                )
        symbols = known[1]
        if isinstance(symbols, str):
            raise Unreadable(symbols)
        return symbols

    def symbols_in(self, path: str) -> list[ParsedSymbol]:
        """Return a file's symbols, or none if it cannot be read and parsed."""
        try:
            source = self.source(path) if may_have_symbols(path) else None
            return self.parse(source) if source else []
        except Unreadable:
            return []

    def sections_in(self, path: str) -> list[Section]:
        """Return a document's sections, or none if it cannot be read and parsed."""
        if not (source := self.source_if_readable(path)):
            return []
        settings = self.work_tree.settings
        sections = self.cache.sections.get(key := (path, source.digest, settings))
        if sections is None or self.cache.is_retry_due(key):
            record, problem = self._pool.record(path, source.data, settings)
            self.cache.record_parse(key, problem)
            rows = record.entries if record else []
            sections = self.cache.sections.put(key, [msgspec.msgpack.decode(row.packed, type=Section) for row in rows])
        return sections

    def exists(self, path: str) -> bool:
        """Whether there is an overlay, a file, a folder or a link at this path."""
        return path in self.overlays or self.work_tree.exists(path) or path in self.sparse.paths or self.is_folder(path)

    def is_folder(self, path: str) -> bool:
        """Whether there is a folder at this path."""
        return self.work_tree.is_folder(path) or path in self.sparse.folders

    def differing_from(self, commit: str | None) -> list[str]:
        """List the repository's files that `commit` may not hold as they are now. With none, all of the project's."""
        if not commit:
            return list(dict.fromkeys([*self.overlays, *self.files]))
        return list(dict.fromkeys([*filter(self.history.owns, self.overlays), *self.history.changed_since(commit)]))

    @cached_property
    def files(self) -> list[str]:
        """Every file that is not ignored, or none if the project cannot be listed."""
        if self._whole:
            return self._whole.files
        try:
            return [] if is_too_wide(self.root) else list_files(self.root, [""])
        except PostilError:
            return []

    @cached_property
    def version(self) -> int:
        """A number that changes when any file does."""
        if self._whole:
            return self._whole.version
        if self.cache.is_for_one_request:  # Nothing will be compared with it, and it takes git in every repository.
            return next(_fresh_versions)
        unsaved = tuple(map(self.digest, self.overlays))
        return hash((self.work_tree.settings, unsaved, self._version_of(self.history), self.nested_version))

    @property
    def nested_version(self) -> int:
        """A number that changes when a file does in a repository inside this one, or such a repository's commit."""
        return hash(tuple(map(self._version_of, self.history.descendants())))

    def _version_of(self, history: History) -> int:
        folder, status = history.git.folder, history.status
        if status:
            paths = [*status.edited, *status.untracked]
        else:
            paths = list_files(self.root, [folder]) if folder else self.files
        on_disk = ((path, self.work_tree.stamp_at(path) or self.digest(path)) for path in paths)
        return hash((folder, status and status.head, *on_disk))

    def _with_history(self, history: History) -> "Snapshot":
        """Return a snapshot that shares what this one has read, and has this history."""
        whole = self._whole or self
        if history is whole.history:
            return whole
        snapshot = copy(whole)
        snapshot._whole, snapshot.history, snapshot.sparse = whole, history, SparseFiles(self.work_tree, history.git)
        return snapshot

    def _read(self, path: str) -> Source | None:
        if path in self.overlays:
            source = Source(path, self.overlays[path], encodings=())
            self.cache.record_version(source, is_overlay=True)
            return source
        if not is_local(path) or (status := self.work_tree.admit(path)) is None:
            sparse = self.for_path(path).sparse
            if path not in sparse.paths:
                return None
            if from_git := next(sparse.read([path]), None):
                return from_git
            raise Unreadable("outside the sparse checkout")
        stamp, known = self.work_tree.stamp(status), self.cache.sources.get(path)
        if known and stamp and known[0] == stamp:
            return known[1]
        data = self.work_tree.read(path)
        encodings = self.work_tree.settings.encodings
        is_same = known and (known[1].data, known[1].encodings) == (data, encodings)
        source = known[1] if known and is_same else Source(path, data, encodings)
        self.cache.sources.put(path, (stamp, source), 3 * len(data) + 500)
        self.cache.record_version(source, is_overlay=False)
        if stamp:
            self.cache.digests.put(path, (stamp, source.digest))
        return source
