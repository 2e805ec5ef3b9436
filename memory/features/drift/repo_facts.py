"""The facts that mentions are judged against: what the project has now, and what git says was removed from it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from postil.memory.features.drift.commit_diffs import CommitDiff, diff_commits, diff_work_tree
from postil.memory.features.drift.mentions.exemptions import is_document
from postil.memory.features.drift.words import read_words
from postil.memory.request import Request
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.source import Source
from postil.protocol.extracted.entries import SECONDARY_KINDS

T = TypeVar("T")


class RepoFacts:
    """Answers one request's questions about the project's present and past.

    Each fact is worked out on first use, and kept in the project's cache until the files or commits behind it change.
    """

    def __init__(self, request: Request) -> None:
        # What a document says is judged against the saved files, whatever an editor holds.
        self.snapshot = replace(request, overlays={}).snapshot if request.overlays else request.snapshot
        self.since: str | None = None
        """A commit, if only what was removed after it counts. Set it before asking anything."""
        status = self.snapshot.history.status
        self.head = status.head if status else None
        self._dirty = [*status.edited, *status.untracked] if status else []
        self._word_sets: dict[bool, tuple[set[bytes], set[bytes]]] = {}

    @cached_property
    def removals(self) -> "list[Removals]":
        """The removals that may be reported, newest first. With `since`, they are one diff from there to now."""
        return [self._removals_since(self.since)] if self.since else self.history

    @cached_property
    def history(self) -> "list[Removals]":
        """The uncommitted removals, then the committed ones. Renames show best when read one commit at a time."""
        if not (head := self.head):
            return []
        read = partial(diff_commits, self.snapshot, head, self.since)
        version = head, self.since, self.snapshot.history.absent_submodules
        return [self._removals_since(head), self._cached_slot("commits", version, lambda: self._to_removals(*read()))]

    @cached_property
    def files(self) -> list[str]:
        """The project's files, without those that are deleted but not yet committed."""
        return self._cached_slot("files", self._version, self._list_files)

    @cached_property
    def paths_by_name(self) -> dict[str, list[str]]:
        """The project's files and folders, by the last part of their paths."""
        return self._cached_slot("names", self._version, lambda: _group_by_name(_with_folders(self.files)))

    def has_path(self, path: str) -> bool:
        """Tell whether this is one of the project's files, or a folder that holds one."""
        return path in self.paths_by_name.get(path.rpartition("/")[2], ())

    def occurs(self, name: str) -> bool:
        """Tell whether any file but a document has this word."""
        return any(name.encode() in words for words in self._words(code_only=False))

    def occurs_in_code(self, name: str) -> bool:
        """Tell whether any file but a document has this word outside its comments and messages."""
        return any(name.encode() in words for words in self._words(code_only=True))

    def sources_with_word(self, name: str) -> list[Source]:
        """Read the files, other than documents, that have this word."""
        paths = self.cached(("files with word", name), partial(self._find_files_with_word, name))
        return list(self.snapshot.scan(path for path in paths if not self._is_prose(path)))

    def files_defining(self, name: str) -> list[str]:
        """List the files that define a function, a type or a value of this name."""
        return [source.path for source in self.sources_with_word(name) if self.defines(source.path, name)]

    def defines(self, path: str, name: str) -> bool:
        """Tell whether a file defines a function, a type or a value of this name. A field or a key is none."""
        symbols = (parsed.symbol for parsed in self.snapshot.symbols_in(path))
        return any(symbol.name == name and symbol.kind not in SECONDARY_KINDS for symbol in symbols)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return what `compute` gives, and keep it under `key` until any file changes."""
        answers: dict[Hashable, Any] = self._cached_slot("answers", (self.since, self._version), dict)
        if key not in answers:
            answers[key] = compute()
        return cast(T, answers[key])

    def cached_for_document(self, path: str, text: str, compute: Callable[[], T]) -> T:
        """Return what `compute` gives, and keep it until this document's text or any file changes."""
        return self._cached_slot(f"document {path}", (self.since, self._version, hash(text)), compute)

    @cached_property
    def _version(self) -> int:
        return self.snapshot.version

    def _words(self, *, code_only: bool) -> tuple[set[bytes], set[bytes]]:
        """Return the words of the clean files and of the dirty ones, so that a save rereads only the dirty ones."""
        if code_only not in self._word_sets:
            dirty = frozenset(path for path in self._dirty if not self._is_prose(path))
            clean = (path for path in self.files if path not in dirty and not self._is_prose(path))
            read = partial(read_words, self.snapshot, code_only=code_only)
            clean_version = self.head, dirty, self.snapshot.nested_version
            self._word_sets[code_only] = (
                self._cached_slot(f"clean words {code_only}", clean_version, lambda: read(clean)),
                self._cached_slot(f"dirty words {code_only}", self._version, lambda: read(dirty)),
            )
        return self._word_sets[code_only]

    def _is_prose(self, path: str) -> bool:
        """Tell whether a file is a document, or the page that was rendered from one beside it."""
        stem, _, extension = path.rpartition(".")
        is_rendered = extension.startswith("htm") and any(self.has_path(f"{stem}.{kind}") for kind in ("md", "rst"))
        return is_rendered or is_document(path)

    def _find_files_with_word(self, name: str) -> list[str]:
        on_disk = self.snapshot.history.files_with_word(name)
        if on_disk is None:
            return [source.path for source in self.snapshot.scan(self.files) if name.encode() in source.data]
        return [*on_disk, *self.snapshot.sparse.with_word(name)]

    def _list_files(self) -> list[str]:
        dirty = [*self._dirty, *self.snapshot.history.changed_inside_since(None)]
        deleted = {path for path in dirty if not self.snapshot.exists(path)}
        return [path for path in self.snapshot.files if path not in deleted]

    def _removals_since(self, commit: str) -> "Removals":
        slot = "uncommitted" if commit == self.head else "since"
        version = commit, self._version
        return self._cached_slot(slot, version, lambda: self._to_removals([diff_work_tree(self.snapshot, commit)]))

    def _to_removals(self, diffs: list[CommitDiff], is_truncated: bool = False) -> "Removals":
        """Index these diffs, but none that changes a submodule that is not checked out: code may have moved there."""
        absent = set(self.snapshot.history.absent_submodules)
        return Removals([diff for diff in diffs if absent.isdisjoint(diff.changed)], is_truncated)

    def _cached_slot(self, slot: str, version: Hashable, compute: Callable[[], T]) -> T:
        """Return the value in a slot of the project's cache, replacing it first if it is for another version."""
        entry = self.snapshot.cache.derived.get(slot)
        if not entry or entry[0] != version:
            entry = self.snapshot.cache.derived.put(slot, (version, compute()))
        return cast(T, entry[1])


class Removals:
    """Some diffs, indexed by the words and the paths that they removed. Each list of diffs has the newest first."""

    def __init__(self, diffs: list[CommitDiff], is_truncated: bool = False) -> None:
        self.diffs = diffs
        self.is_truncated = is_truncated
        """Whether there are older commits, which were not read."""
        self.old_paths: dict[str, str] = {}
        """Where each moved file came from, by its new path."""
        words: dict[bytes, list[tuple[CommitDiff, str]]] = defaultdict(list)
        paths: dict[str, list[CommitDiff]] = defaultdict(list)
        for diff in diffs:
            for path, removed_words in diff.removed_words.items():
                removal = diff, path
                for word in removed_words:
                    words[word].append(removal)
            for path in _with_folders(diff.moves):
                paths[path].append(diff)
            for path, move in diff.moves.items():
                if move.to:
                    self.old_paths.setdefault(move.to, path)
        self.words = dict(words)
        """For each word, the diffs that may have removed it, each with the file."""
        self.paths = dict(paths)
        """For each file that went, and each folder that lost a file, the diffs that did it."""
        self.paths_by_name = _group_by_name(set(paths))


def _with_folders(files: Iterable[str]) -> set[str]:
    """Return these files and every folder above them, except the root."""
    paths = set(files)
    return paths | {folder for path in paths for folder in ancestors(path) if folder}


def _group_by_name(paths: set[str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path in sorted(paths):
        names.setdefault(path.rpartition("/")[2], []).append(path)
    return names
