"""The files that a sparse checkout leaves off the disk. They are still the project's, so they are read from git."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property

from postil.memory.workspace.file_filter import is_secret
from postil.memory.workspace.files import WorkTree
from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import ancestors
from postil.memory.workspace.source import Source

_BATCH_FILES = 500
_STAGED = ":0"


class SparseFiles:
    """What lies outside a sparse checkout, for one request. In any other work tree that is nothing."""

    def __init__(self, work_tree: WorkTree, git: Git) -> None:
        """`git` is the request's. It only lists the files: that a partial clone lacks their content is no failure."""
        self._work_tree = work_tree
        self._git = git

    @cached_property
    def paths(self) -> frozenset[str]:
        """The files."""
        listed = self._git.sparse_files() or ()
        return frozenset(path for path in listed if not self._work_tree.exists(path))

    @cached_property
    def folders(self) -> frozenset[str]:
        """The folders that hold them."""
        return frozenset(folder for path in self.paths for folder in ancestors(path))

    def with_word(self, word: str) -> list[str]:
        """List those of the files that hold this whole word."""
        found = copy(self._git).files_with_word(word, staged=True) if self.paths else None
        return [path for path in found or () if path in self.paths]

    def read(self, paths: Iterable[str]) -> Iterator[Source]:
        """Yield these files as git holds them. A clone that is also partial seldom has them, so a failure ends it."""
        git, settings = copy(self._git), self._work_tree.settings
        git.failure = None
        wanted = [path for path in paths if "\n" not in path and not is_secret(path)]
        for start in range(0, len(wanted), _BATCH_FILES):
            contents = git.read_files(_STAGED, wanted[start : start + _BATCH_FILES], int(settings.max_file_mb * 2**20))
            yield from (Source(path, data, settings.encodings) for path, data in contents.items())
            if git.failure:
                return
