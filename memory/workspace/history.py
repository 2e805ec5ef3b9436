"""What git knows of a work tree's past, as one request sees it."""

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, TypeVar, cast

from postil.memory.cache import Cache
from postil.memory.workspace.file_filter import is_secret
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import Git, GitStatus
from postil.memory.workspace.source import Source

_BATCH_FILES = 500
_MAX_FILE_BYTES = 4 << 20

T = TypeVar("T")


class History:
    """git's answers for one request. Each question is asked once, and facts about commits are cached for later ones."""

    def __init__(self, work_tree: WorkTree, cache: Cache[Hashable, Any]) -> None:
        """`cache` outlives the request, and its weights are bytes."""
        self.git = Git(work_tree.root)
        self._work_tree = work_tree
        self._cache = cache
        self._answers: dict[Hashable, Any] = {}

    @cached_property
    def head(self) -> tuple[str | None, int]:
        """The id of `HEAD` and when it was committed, or None and 0."""
        return self.git.head() or (None, 0)

    @cached_property
    def status(self) -> GitStatus | None:
        """How the work tree differs from `HEAD`, or None outside git."""
        return self.git.status()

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
        head, edited, untracked = self.status
        committed = self._ask_cached(self.git.changed_between, commit, head) if head else []
        return list(dict.fromkeys([*edited, *untracked, *committed]))

    def files_at(self, commit: str) -> list[str]:
        """List the files that a commit holds."""
        return self._ask_cached(self.git.files_at, commit)

    def path_at_head(self, path: str, commit: str) -> str:
        """Follow a file's renames from `commit` to `HEAD`, one commit at a time, so that edits do not hide them."""
        if not (self.status and self.status.head):
            return path
        for old, new in self._ask_cached(self.git.renames_between, commit, self.status.head):
            if old == path:
                path = new
        return path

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
        """List the files that hold this word now. Return None outside git, or if git fails."""
        if not self.status:
            return None
        return self._ask_once(self.git.files_with_word, word)

    def _ask_cached(self, command: Callable[..., list[T] | None], *commits: str) -> list[T]:
        """Ask about commits, whose answers can never change. A failure gives an empty list and is not cached."""
        key = command.__name__, *commits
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
