"""What the project holds now, and what git says that it has lost."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from postil.memory.features.drift.commit_diffs import CommitDiff, committed_steps, step_to_work_tree
from postil.memory.features.drift.mentions.exemptions import is_document
from postil.memory.features.drift.words import words_of_files
from postil.memory.request import Request
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.source import Source

T = TypeVar("T")


class RepoFacts:
    """It serves one request. With `since`, a commit, only what was lost after that counts."""

    def __init__(self, request: Request, since: str | None = None) -> None:
        # What a document says is judged against the saved files, whatever an editor holds.
        self.snapshot = replace(request, overlays={}).snapshot if request.overlays else request.snapshot
        self.since = since
        status = self.snapshot.history.status
        self.head = status.head if status else None
        self._dirty = [*status.edited, *status.untracked] if status else []
        self._word_sets: dict[bool, tuple[set[bytes], set[bytes]]] = {}

    @cached_property
    def removals(self) -> "list[Removals]":
        """What may be reported, newest first."""
        return [self._uncommitted(self.since)] if self.since else self.history

    @cached_property
    def history(self) -> "list[Removals]":
        """One commit at a time, which tells renames best."""
        if not (head := self.head):
            return []
        walk = partial(committed_steps, self.snapshot, head, self.since)
        return [self._uncommitted(head), self._latest("commits", (head, self.since), lambda: Removals(*walk()))]

    def occurs(self, name: str) -> bool:
        """Whether any file but a document holds this word."""
        return any(name.encode() in words for words in self._words(code_only=False))

    def is_used(self, name: str) -> bool:
        """Likewise, outside comments and messages."""
        return any(name.encode() in words for words in self._words(code_only=True))

    def holders(self, name: str) -> list[Source]:
        """The files, other than documents, that hold this word."""
        paths = self.remembered(("holders", name), partial(self.snapshot.history.files_with_word, name)) or []
        return list(self.snapshot.scan(path for path in paths if not is_document(path)))

    def definers(self, name: str) -> list[str]:
        paths = [source.path for source in self.holders(name)]
        return [path for path in paths if any(parsed.symbol.name == name for parsed in self.snapshot.symbols_in(path))]

    @cached_property
    def files(self) -> list[str]:
        return self._latest("files", self._version, self._list_files)

    @cached_property
    def paths_by_name(self) -> dict[str, list[str]]:
        """The files and folders, by the last part of their paths."""
        return self._latest("names", self._version, lambda: _by_name({*self.files, *_folders(self.files)}))

    def remembered(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, for as long as no file changes."""
        answers: dict[Hashable, Any] = self._latest("answers", (self.since, self._version), dict)
        if key not in answers:
            answers[key] = make()
        return cast(T, answers[key])

    def about(self, path: str, text: str, make: Callable[[], T]) -> T:
        """Likewise, for as long as this document's text stays the same too."""
        return self._latest(f"document {path}", (self.since, self._version, hash(text)), make)

    @cached_property
    def _version(self) -> int:
        return self.snapshot.version

    def _words(self, *, code_only: bool) -> tuple[set[bytes], set[bytes]]:
        """In two parts, so that saving a file again does not have the whole project read."""
        if code_only not in self._word_sets:
            dirty = frozenset(path for path in self._dirty if not is_document(path))
            clean = (path for path in self.files if path not in dirty and not is_document(path))
            read = partial(words_of_files, self.snapshot.work_tree, code_only=code_only)
            self._word_sets[code_only] = (
                self._latest(f"clean words {code_only}", (self.head, dirty), lambda: read(clean)),
                self._latest(f"dirty words {code_only}", self._version, lambda: read(dirty)),
            )
        return self._word_sets[code_only]

    def _list_files(self) -> list[str]:
        deleted = {path for path in self._dirty if not self.snapshot.exists(path)}
        return [path for path in self.snapshot.files if path not in deleted]

    def _uncommitted(self, commit: str) -> "Removals":
        slot = "uncommitted" if commit == self.head else "since"
        return self._latest(slot, (commit, self._version), lambda: Removals([step_to_work_tree(self.snapshot, commit)]))

    def _latest(self, slot: str, key: Hashable, make: Callable[[], T]) -> T:
        known = self.snapshot.cache.derived.get(slot)
        if not known or known[0] != key:
            known = self.snapshot.cache.derived.put(slot, (key, make()))
        return cast(T, known[1])


class Removals:
    """Steps, looked up by what they lost. Each list has the newest first."""

    def __init__(self, steps: list[CommitDiff], is_cut: bool = False) -> None:
        self.steps = steps
        self.is_cut = is_cut
        """Whether there are older steps, which were not read."""
        words: dict[bytes, list[tuple[CommitDiff, str]]] = defaultdict(list)
        paths: dict[str, list[CommitDiff]] = defaultdict(list)
        self.origins: dict[str, str] = {}
        """Where each moved file came from."""
        for step in steps:
            for path, dropped in step.dropped.items():
                place = step, path
                for word in dropped:
                    words[word].append(place)
            for path in {*step.moves, *_folders(list(step.moves))}:
                paths[path].append(step)
            for path, move in step.moves.items():
                if move.to:
                    self.origins.setdefault(move.to, path)
        self.words = dict(words)
        self.paths = dict(paths)
        """Files that went, and folders that lost a file."""
        self.paths_by_name = _by_name(set(paths))


def _folders(files: list[str]) -> set[str]:
    return {folder for path in files for folder in ancestors(path) if folder}


def _by_name(paths: set[str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path in sorted(paths):
        names.setdefault(path.rpartition("/")[2], []).append(path)
    return names
