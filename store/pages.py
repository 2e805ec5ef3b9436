"""Listing, reading and writing the files in one folder of pages. `resolve_page_path` checks every path first."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from postil.protocol.errors import BadPagePath, Conflict, NotFound, OverLimit
from postil.protocol.settings import DEFAULT_ENCODINGS
from postil.store.files import Stamp, replace_file, retry_while_in_use, stamp_of
from postil.store.page_paths import (
    MAX_DEPTH,
    SCRATCH_NAME,
    ResolvedPath,
    check_file_type,
    resolve_child,
    resolve_page_path,
    translate_os_errors,
)

MAX_PAGES = 2000
MAX_PAGE_BYTES = 262_144

_MAX_FOLDERS = 4000  # Links can give a few folders millions of names.


class PageFile(NamedTuple):
    """A file in the listing of a folder of pages."""

    path: str
    size: int
    stamp: Stamp | None
    """Changes whenever the content may have. None if the file was written too recently to tell."""


class PageFolder:
    """A folder of pages. Its root may be a link, and need not exist until the first write."""

    def __init__(self, root: Path, encodings: tuple[str, ...] = DEFAULT_ENCODINGS) -> None:
        self.root = root
        self.encodings = encodings
        """The encodings that a page here may have if it is not Unicode, for whoever decodes what `read` returns."""

    def file(self, path: str) -> Path:
        """Return where the page is or would be, with links resolved."""
        return Path(resolve_page_path(self.root, path).real)

    def exists(self, path: str) -> bool:
        """Tell whether a page or a folder is at this path."""
        return resolve_page_path(self.root, path).status is not None

    def is_folder(self, path: str) -> bool:
        """Tell whether the path names a folder. The root, whose path is empty, is one even before it is made."""
        resolved = resolve_page_path(self.root, path)
        return resolved.is_folder or not resolved.names

    def listing(self, folder: str = "", *, whole: bool = False) -> list[PageFile]:
        """List the files at any depth, sorted. Past `MAX_PAGES` the deepest are left out, unless `whole` is set."""
        if not folder and not os.path.isdir(self.root):
            return []
        start = resolve_page_path(self.root, folder)
        if not start.is_folder:
            return []
        return sorted(islice(_walk(os.path.realpath(self.root), start), None if whole else MAX_PAGES))

    def read(self, path: str) -> bytes:
        """Return a page's content. Raise `OverLimit` if it is larger than `MAX_PAGE_BYTES`."""
        resolved = resolve_page_path(self.root, path)
        if resolved.status is None:
            raise _not_found_error(path)
        if resolved.is_folder:
            raise BadPagePath(f"{path!r} is a folder. Name a page in it.")
        with translate_os_errors(path, "read"), open(resolved.real, "rb", opener=_open_without_following) as file:
            # The file may have been swapped since the check.
            check_file_type(path, os.fstat(file.fileno()))
            data = file.read(MAX_PAGE_BYTES + 1)
        if len(data) > MAX_PAGE_BYTES:
            raise OverLimit(f"{path!r} is over {MAX_PAGE_BYTES:,} bytes. Split {resolved.real} in an editor.")
        return data

    def write(self, path: str, data: bytes, *, any_size: bool = False) -> None:
        """Create or replace a page atomically, and make the folders that it needs. `any_size` is for a restore."""
        resolved = resolve_page_path(self.root, path)
        if resolved.is_folder or not resolved.names:
            raise BadPagePath(f"{path!r} is a folder. Name a page in it, such as MEMORY.md.")
        if not any_size:
            check_size(path, data)
        with translate_os_errors(path, "written"):
            _make_parents(resolved.real)
        replace_file(Path(resolved.real), data)

    def delete(self, path: str) -> None:
        """Remove a file, or a folder with what it holds. If the path is a link, remove only the link."""
        resolved = self.check_removable(path, "deleted")
        with translate_os_errors(path, "deleted"):
            if resolved.is_folder and not resolved.link:
                import shutil

                retry_while_in_use(lambda: shutil.rmtree(resolved.real))
            else:
                retry_while_in_use(lambda: os.unlink(resolved.link or resolved.real))

    def rename(self, old: str, new: str) -> None:
        """Move a page or a folder to a path that is not taken."""
        source = self.check_removable(old, "renamed")
        target = resolve_page_path(self.root, new)
        if source.link:
            raise BadPagePath(f"{old!r} is a link, which a move could break. Rename what it leads to, or delete it.")
        if not target.names or ((target.status or target.link) and not _differ_only_in_case(source, target)):
            raise Conflict(f"{new!r} exists already. Choose another name, or delete it first.")
        if _lies_in(target, source):
            raise BadPagePath(f"{old!r} cannot be moved into itself. Choose a path outside it.")
        with translate_os_errors(new, "made"):
            _make_parents(target.real)
            if source.is_folder or target.status:
                retry_while_in_use(lambda: os.rename(source.real, target.real))
            else:
                _move_without_overwriting(source.real, target.real)

    def check_removable(self, path: str, verb: str) -> ResolvedPath:
        """Resolve a path that is about to be deleted or renamed. In a folder, every path must pass the checks too."""
        resolved = resolve_page_path(self.root, path)
        root = os.path.realpath(self.root)
        if not resolved.names:
            raise BadPagePath(f"The pages' folder itself cannot be {verb}. Name a page or a folder in it.")
        if resolved.status is None and not resolved.link:
            raise _not_found_error(path)
        if resolved.behind_link:
            own_path = Path(resolved.link or resolved.real).relative_to(root).as_posix()
            raise BadPagePath(f"{path!r} cannot be {verb} through a link. Use its own path, {own_path!r}.")
        with translate_os_errors(path, verb):
            _check_descendants(root, resolved)
        return resolved


def check_size(path: str, data: bytes) -> None:
    """Raise `OverLimit` if this is too much to write to a page."""
    if len(data) > MAX_PAGE_BYTES:
        raise OverLimit(f"{path!r} would have {len(data):,} bytes, and the limit is {MAX_PAGE_BYTES:,}. Split it.")


def _check_descendants(root: str, start: ResolvedPath) -> None:
    stack = [start]
    while stack:
        parent = stack.pop()
        if parent.is_folder and not parent.link:
            for name in os.listdir(parent.real):
                if not SCRATCH_NAME.fullmatch(name):
                    stack.append(resolve_child(root, parent, name, "/".join((*parent.names, name))))


def _walk(root: str, start: ResolvedPath) -> Iterator[PageFile]:
    """Yield the files breadth first, so that a limit never drops a top-level page in favour of a deep one."""
    queue: deque[tuple[ResolvedPath, tuple[str, ...]]] = deque([(start, (root, start.real))])
    folder_count = 0
    while queue:
        parent, ancestors = queue.popleft()
        for child in _list_children(root, parent):
            if child.is_folder:
                if child.real not in ancestors and folder_count < _MAX_FOLDERS and len(child.names) < MAX_DEPTH:
                    folder_count += 1
                    queue.append((child, (*ancestors, child.real)))
            elif status := child.status:
                yield PageFile("/".join(child.names), status.st_size, stamp_of(status))


def _list_children(root: str, parent: ResolvedPath) -> Iterator[ResolvedPath]:
    """Yield what a folder holds. What is refused or unreadable is skipped: one bad file must not fail every query."""
    try:
        names = sorted(os.listdir(parent.real))
    except OSError:
        return
    for name in names:
        with suppress(BadPagePath, OSError):
            yield resolve_child(root, parent, name, name)


def _open_without_following(real_path: str, flags: int) -> int:
    """Open a file, without following a link or waiting on a pipe that has taken its place."""
    return os.open(real_path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def _make_parents(real_path: str) -> None:
    """Make the missing folders above a path, each private. `mkdir(parents=True)` sets the mode of the last only."""
    for folder in reversed(Path(real_path).parents):
        if folder.is_file():
            raise Conflict(f"{folder} is a file, so it cannot contain pages. Choose another path, or rename that file.")
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)


def _differ_only_in_case(source: ResolvedPath, target: ResolvedPath) -> bool:
    """Tell whether the new name only seems to be taken, by the file itself, because the file system ignores case."""
    if target.link or not source.status or not target.status or source.names[-1] == target.names[-1]:
        return False
    return _is_spelling_of(Path(target.real), source.real)


def _lies_in(path: ResolvedPath, folder: ResolvedPath) -> bool:
    """Tell whether a path is below a folder, however either is spelled."""
    return any(_is_spelling_of(above, folder.real) for above in Path(path.real).parents)


def _is_spelling_of(path: Path, real: str) -> bool:
    """Tell whether a path leads to the same file or folder as `real`. Some drives give each spelling its own inode."""
    if not os.path.exists(path):
        return False
    return path.samefile(real) or (str(path).lower() == real.lower() and path.name not in os.listdir(path.parent))


def _move_without_overwriting(source: str, target: str) -> None:
    """Move a file. A rename overwrites silently, so the name is claimed first: of two racing moves, one fails."""
    os.close(os.open(target, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    try:
        retry_while_in_use(lambda: os.replace(source, target))
    except OSError:
        os.unlink(target)
        raise


def _not_found_error(path: str) -> NotFound:
    return NotFound(f"There is no page {path!r}. View the pages' folder to see what is there.")
