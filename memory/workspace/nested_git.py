"""git in a nested repository, with paths that start at the project's root."""

from collections.abc import Sequence

from postil.memory.workspace.git import BlobChange, Git, GitStatus
from postil.memory.workspace.roots import is_under


class NestedGit(Git):
    """A nested repository, for following anchors in it. The commands that only `check` uses are not translated."""

    def __init__(self, root: str, folder: str, old_folder: str | None = None) -> None:
        """With `old_folder`, the commits' files seem to be there, and the move to `folder` seems uncommitted."""
        super().__init__(root, folder)
        self._committed_in = old_folder or folder

    def status(self) -> GitStatus | None:
        """Compare the work tree with its last commit."""
        if (status := super().status()) is None:
            return None
        edited, untracked = _prefix(self._committed_in, status.edited), status.untracked
        if self._committed_in != self.folder and status.head:
            edited = self.files_at(status.head) or []
            untracked = [path for path in self.list_files() or () if not path.endswith("/")]
        return GitStatus(status.head, edited, _prefix(self.folder, untracked), _prefix(self.folder, status.clones))

    def submodules(self) -> list[str] | None:
        """List the folders of the submodules."""
        return _prefix_answer(self.folder, super().submodules())

    def submodule_commit(self, commit: str, folder: str) -> str | None:
        """Return the commit at which a commit of this repository has a submodule."""
        return super().submodule_commit(commit, self._strip(folder))

    def sparse_files(self) -> list[str] | None:
        """List the tracked files that a sparse checkout leaves off the disk."""
        return _prefix_answer(self.folder, super().sparse_files())

    def files_with_word(self, word: str, *, staged: bool = False) -> list[str] | None:
        """List the files that hold this whole word."""
        return _prefix_answer(self.folder, super().files_with_word(word, staged=staged))

    def files_at(self, commit: str) -> list[str] | None:
        """List the files that a commit holds."""
        return _prefix_answer(self._committed_in, super().files_at(commit))

    def changed_between(self, old: str, new: str) -> list[str] | None:
        """List the files that differ between two commits."""
        return _prefix_answer(self._committed_in, super().changed_between(old, new))

    def blob_changes(self, pairs: Sequence[tuple[str, str]], under: Sequence[str]) -> list[BlobChange] | None:
        """List each file under these paths that these (parent, commit) pairs change."""
        inside = [self._strip(path) for path in under if is_under(path, self._committed_in)]
        if under and not inside:
            return []
        if (changes := super().blob_changes(pairs, () if "" in inside else inside)) is None:
            return None
        return [change._replace(path=f"{self._committed_in}/{change.path}") for change in changes]

    def read_files(self, commit: str, paths: Sequence[str], max_bytes: int) -> dict[str, bytes]:
        """Read these files as a commit holds them."""
        contents = super().read_files(commit, list(map(self._strip, paths)), max_bytes)
        return {f"{self._committed_in}/{path}": data for path, data in contents.items()}

    def last_commit_with(self, path: str) -> str | None:
        """Return the commit before the latest one that deleted a file."""
        return super().last_commit_with(self._strip(path) or ".")

    def _strip(self, path: str) -> str:
        return path[len(self._committed_in) + 1 :]


def _prefix(folder: str, paths: Sequence[str]) -> list[str]:
    return [f"{folder}/{path}" for path in paths]


def _prefix_answer(folder: str, paths: list[str] | None) -> list[str] | None:
    return None if paths is None else _prefix(folder, paths)
