"""What git knows of a work tree's past, as one request sees it.

A `History` is one repository's. Its commits and its status say nothing of the repositories inside it, which have
histories of their own. Paths always start at the project's root.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from postil.memory.cache import Cache
from postil.memory.workspace import nested
from postil.memory.workspace.file_filter import is_secret
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import BlobChange, Git, GitStatus
from postil.memory.workspace.nested_git import NestedGit
from postil.memory.workspace.source import Source
from postil.store.files import is_link

_BATCH_FILES = 500
_MAX_FILE_BYTES = 4 << 20
_MAX_RECENT_COMMITS = 2000

T = TypeVar("T")


class HistoryStep(NamedTuple):
    """One change to the project: from a commit to the next, or to the work tree."""

    old: str | None
    """None where there is no commit, so that every file counts as new."""
    new: str | None = None
    """None for the work tree."""
    merged: str | None = None
    """The other parent, if `new` is a merge."""
    is_backward: bool = False
    """Whether it undoes a commit, on the way to another branch."""


class History:
    """git's answers for one request. Each question is asked once, and facts about commits are cached for later ones."""

    def __init__(self, work_tree: WorkTree, cache: Cache[Hashable, Any]) -> None:
        """Make the history of the project's own repository. `cache` outlives the request, and its weights are bytes."""
        self.git = Git(work_tree.root)
        self._place: tuple[str, str | None] = "", None
        """The repository's folder, and the one that it has moved from. Two clones have the same commits."""
        self._by_place: dict[tuple[str, str | None], History] = {}
        self._top: History | None = None
        """The project's own history, if this is a nested repository's."""
        self._work_tree = work_tree
        self._cache = cache
        self._answers: dict[Hashable, Any] = {}

    @cached_property
    def head(self) -> tuple[str | None, int]:
        """The id of `HEAD` and when it was committed, or None and 0.

        A nested repository's time is raised to that of the project's `HEAD`. If the repository is later deleted,
        `nearest_commit` then finds a commit of the project that holds every look-alike of that moment.
        """
        commit, committed_at = self.git.head() or (None, 0)
        return commit, max(committed_at, self._top.head[1]) if commit and self._top else committed_at

    @cached_property
    def status(self) -> GitStatus | None:
        """How the work tree differs from `HEAD`, or None outside git."""
        return self.git.status()

    @cached_property
    def submodules(self) -> list[str]:
        """The folders of this repository's submodules, checked out or not."""
        if (known := self._cache.get(key := ("submodules", self._place, self.git.index_stamp()))) is None:
            if (known := self.git.submodules()) is None:
                return []
            self._cache.put(key, known, 100 * len(known) + 500)
        return cast(list[str], known)

    @cached_property
    def absent_submodules(self) -> tuple[str, ...]:
        """The folders of those that are not checked out."""
        return tuple(folder for folder in self.submodules if nested.is_empty_folder(self._work_tree.root, folder))

    def of_repository(self, folder: str, old_folder: str | None = None) -> "History":
        """Return the history of the repository in one of the project's folders. `NestedGit` explains `old_folder`."""
        if self._top:
            return self._top.of_repository(folder, old_folder)
        if not folder:
            return self
        if (place := (folder, old_folder)) not in self._by_place:
            history = self._by_place[place] = History(self._work_tree, self._cache)
            history.git = NestedGit(self._work_tree.root, folder, old_folder)
            history._place, history._top = place, self
        return self._by_place[place]

    @cached_property
    def inner(self) -> "list[History]":
        """The histories of the repositories directly inside this one that have files. Without a status, none."""
        if not self.status:
            return []
        root, folders = self._work_tree.root, dict.fromkeys([*self.submodules, *self.status.clones])
        return [
            self.of_repository(folder)
            for folder in folders
            if self._work_tree.is_folder(folder) and not is_link(f"{root}/{folder}")
            if not nested.is_empty_folder(root, folder) and not nested.is_duplicate(root, folder)
        ]

    def descendants(self) -> "Iterator[History]":
        """Yield the histories of the repositories inside this one, at any depth."""
        for history in self.inner:
            yield history
            yield from history.descendants()

    def owns(self, path: str) -> bool:
        """Whether a path is in this repository, and not in one around or inside it."""
        return self._ask_once(nested.repository_of, self._work_tree.root, path.rpartition("/")[0]) == self.git.folder

    def nearest_commit(self, commit: str | None, committed_at: int) -> str | None:
        """Return `commit`, or the last commit before its time if git has lost it, as after a rebase."""
        if not commit or not commit.isalnum() or not self.status:
            return None
        if self._ask_once(self.git.has_commit, commit):
            return commit
        return self._ask_once(self.git.last_commit_before, committed_at)

    def contains(self, commit: str) -> bool:
        """Whether a commit is `HEAD` or one of its ancestors."""
        return self._ask_once(self.git.head_contains, commit)

    def branch_tip(self, branch: str) -> str | None:
        """Return a local branch's last commit, even if the branch has been deleted."""
        return self._ask_once(self.git.branch_tip, branch)

    def changed_since(self, commit: str) -> list[str]:
        """List the files that may differ from `commit` now, whether they were added, edited or deleted."""
        if not self.status:
            return []
        head, edited, untracked, _ = self.status
        committed = self._ask_cached(self.git.changed_between, commit, head) if head and head != commit else []
        return list(dict.fromkeys([*edited, *untracked, *committed]))

    def changed_inside_since(self, commit: str | None) -> list[str]:
        """List the files of nested repositories that may have changed since a commit of this one.

        A submodule is compared with what the commit recorded of it. Of any other, only uncommitted changes are known.
        """
        changed = []
        for history in self.inner:
            start = self.git.submodule_commit(commit, history.git.folder) if commit else None
            if not (start and history.git.has_commit(start)):
                start = history.status.head if history.status else None
            if start:
                changed += history.changed_since(start)
            changed += history.changed_inside_since(start)
        return changed

    def files_at(self, commit: str) -> list[str]:
        """List the files that a commit holds."""
        return self._ask_cached(self.git.files_at, commit)

    @cached_property
    def is_shallow(self) -> bool:
        """Whether the clone lacks older commits."""
        return self.git.is_shallow()

    def route(self, start: str, end: str) -> list[HistoryStep] | None:
        """List the steps from one commit to another, or return None if git cannot connect them.

        If `end` does not descend from `start`, the route first goes back to where their histories part.
        """
        if start == end:
            return []
        if (known := self._cache.get(key := ("route", start, end))) is not None:
            return cast(list[HistoryStep], known)
        if not (start.isalnum() and self._ask_once(self.git.has_commit, start)):
            return None
        if not (steps := self._steps_down(start, end)):
            if not (fork := self._ask_once(self.git.merge_base, start, end)):
                return None
            undone, done = self._steps_down(fork, start), self._steps_down(fork, end)
            if undone is None or done is None:
                return None
            steps = [*(HistoryStep(step.new, step.old, is_backward=True) for step in reversed(undone)), *done]
        self._cache.put(key, steps, 300 * len(steps) + 500)
        return steps

    def recent_route(self, end: str) -> list[HistoryStep]:
        """List the latest steps that lead to a commit. Unlike a route, they grow when a shallow clone is deepened."""
        pairs = self._ask_once(self.git.first_parents, end, None, _MAX_RECENT_COMMITS) or []
        return [HistoryStep(parent, commit) for parent, commit in reversed(pairs)]

    def changes_in(self, steps: Sequence[HistoryStep], *under: str) -> list[BlobChange] | None:
        """List what the commits among these steps change, in order and only under these paths. None if git fails."""
        if not (pairs := tuple((step.old, step.new) for step in steps if step.old and step.new)):
            return []
        if (changes := self._cache.get(key := ("changes", self._place, hash(pairs), under))) is None:
            if (changes := self._ask_once(self.git.blob_changes, pairs, under)) is None:
                return None
            self._cache.put(key, changes, 400 * len(changes) + 500)
        return cast(list[BlobChange], changes)

    def read_blobs(self, blobs: Iterable[tuple[str, str]]) -> Iterator[Source | None]:
        """Read each (path, blob id), and yield None for one that the clone lacks. Secret and huge files are skipped."""
        wanted = [(path, blob) for path, blob in blobs if not is_secret(path)]
        encodings = self._work_tree.settings.encodings
        for start in range(0, len(wanted), _BATCH_FILES):
            batch = {pair: self._cache.get((*pair, encodings)) for pair in wanted[start : start + _BATCH_FILES]}
            contents = self.git.read_blobs([blob for (_, blob), source in batch.items() if source is None])
            for (path, blob), source in batch.items():
                if (data := contents.get(blob)) is None:
                    yield source
                elif len(data) <= _MAX_FILE_BYTES:
                    yield self._cache.put((path, blob, encodings), Source(path, data, encodings), 2 * len(data) + 500)

    def sources_at(
        self, commit: str, paths: Iterable[str], keep: Callable[[Source], bool] = lambda source: True
    ) -> dict[str, Source]:
        """Read these files as `commit` holds them, and return those that `keep` wants. Secret files are never read."""
        held = set(self.files_at(commit))
        wanted = [path for path in paths if path in held and "\n" not in path and not is_secret(path)]
        encodings = self._work_tree.settings.encodings
        found: dict[str, Source] = {}
        for start in range(0, len(wanted), _BATCH_FILES):
            batch = {path: self._cache.get((commit, path, encodings)) for path in wanted[start : start + _BATCH_FILES]}
            unread = [path for path, source in batch.items() if source is None]
            for path, data in self.git.read_files(commit, unread, _MAX_FILE_BYTES).items():
                batch[path] = self._cache.put(
                    (commit, path, encodings), Source(path, data, encodings), 2 * len(data) + 500
                )
            found |= {path: source for path, source in batch.items() if source and keep(source)}
        return found

    def files_with_word(self, word: str) -> list[str] | None:
        """List the whole project's files that hold this word now. Return None if git cannot search all of them."""
        top, found = self.of_repository(""), []
        for history in (top, *top.descendants()):
            if not history.status or (paths := history._ask_once(history.git.files_with_word, word)) is None:
                return None
            found += paths
        return found

    def files_elsewhere_with(self, word: str) -> list[str]:
        """List files of the project's other repositories that hold this word.

        A hook may ask, so one process searches them all. It misses what an outer repository's patterns would ignore.
        """
        top, root = self.of_repository(""), self._work_tree.root
        if self is top and not self.inner:
            return []
        return [
            path
            for path in top._ask_once(top.git.files_on_disk_with_word, word) or ()
            if not self.owns(path)
            if not any(nested.is_duplicate(root, folder) for folder in nested.repositories_on(root, path))
        ]

    def _steps_down(self, ancestor: str, end: str) -> list[HistoryStep] | None:
        """List the steps from an ancestor to `end`, by first parents where those lead there. None if git fails."""
        if (parents := self._ask_once(self.git.parents_between, ancestor, end)) is None:
            return None
        steps, commit = [], end
        while commit in parents:
            parent = next(each for each in parents[commit] if each in parents or each == ancestor)
            steps.append(HistoryStep(parent, commit, next((each for each in parents[commit] if each != parent), None)))
            commit = parent
        return steps[::-1]

    def _ask_cached(self, command: Callable[..., list[T] | None], *commits: str) -> list[T]:
        """Ask about commits, whose answers can never change. A failure gives an empty list and is not cached."""
        key = command.__name__, self._place, *commits
        if (known := self._cache.get(key)) is not None:
            return cast(list[T], known)
        if (answer := self._ask_once(command, *commits)) is None:
            return []
        self._cache.put(key, answer, 100 * len(answer) + 500)
        return answer

    def _ask_once(self, command: Callable[..., T], *arguments: Hashable) -> T:
        if (key := (command.__name__, *arguments)) not in self._answers:
            self._answers[key] = command(*arguments)
        return cast(T, self._answers[key])
