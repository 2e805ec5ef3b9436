"""The files of one folder of pages. Every path goes through `place_of`."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from postil.protocol.errors import BadPagePath, Conflict, NotFound, OverLimit
from postil.store.files import Stamp, replace_file, stamp_of
from postil.store.page_paths import MAX_DEPTH, SCRATCH, Place, check_kind, enter, place_of, refusing

MAX_PAGES = 2000
MAX_PAGE_BYTES = 262_144

_MAX_FOLDERS = 4000  # Links can give a few folders millions of names.


class PageFile(NamedTuple):
    path: str
    size: int
    stamp: Stamp | None
    """Changes whenever the content may have. None if the file was written too lately to tell."""


class PageFolder:
    """The root may be a link, and need not exist until the first write."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def file(self, path: str) -> Path:
        """Where the page is or would be, with links resolved."""
        return Path(place_of(self.root, path).real)

    def exists(self, path: str) -> bool:
        return place_of(self.root, path).status is not None

    def is_folder(self, path: str) -> bool:
        """The root, whose path is empty, is one even before it is made."""
        place = place_of(self.root, path)
        return place.is_folder or not place.names

    def listing(self, folder: str = "", *, whole: bool = False) -> list[PageFile]:
        """The files at any depth, sorted. Past `MAX_PAGES` the deepest are left out, unless it is to be `whole`."""
        if not folder and not os.path.isdir(self.root):
            return []
        start = place_of(self.root, folder)
        files = _walk(os.path.realpath(self.root), start) if start.is_folder else ()
        return sorted(islice(files, None if whole else MAX_PAGES))

    def read(self, path: str) -> bytes:
        place = place_of(self.root, path)
        if place.status is None:
            raise _not_found(path)
        if place.is_folder:
            raise BadPagePath(f"{path!r} is a folder. Name a page in it.")
        with refusing(path, "read"), open(place.real, "rb", opener=_open_plainly) as file:
            # The file may have been swapped since the check.
            check_kind(path, os.fstat(file.fileno()))
            data = file.read(MAX_PAGE_BYTES + 1)
        if len(data) > MAX_PAGE_BYTES:
            raise OverLimit(f"{path!r} is over {MAX_PAGE_BYTES:,} bytes. Split {place.real} in an editor.")
        return data

    def write(self, path: str, data: bytes) -> None:
        place = place_of(self.root, path)
        if place.is_folder or not place.names:
            raise BadPagePath(f"{path!r} is a folder. Name a page in it, such as MEMORY.md.")
        check_size(path, data)
        with refusing(path, "written"):
            _make_parents(place.real)
        replace_file(Path(place.real), data)

    def delete(self, path: str) -> None:
        """Removes a file, or a folder with what it holds. Of a link, only the link goes."""
        place = self.check_removable(path, "deleted")
        with refusing(path, "deleted"):
            if place.is_folder and not place.link:
                import shutil

                shutil.rmtree(place.real)
            else:
                os.unlink(place.link or place.real)

    def rename(self, old: str, new: str) -> None:
        source, target = self.check_removable(old, "renamed"), place_of(self.root, new)
        if source.link:
            raise BadPagePath(f"{old!r} is a link, which a move could break. Rename what it leads to, or delete it.")
        if not target.names or ((target.status or target.link) and not _differ_only_in_case(source, target)):
            raise Conflict(f"{new!r} exists already. Choose another name, or delete it first.")
        if target.real != source.real and Path(target.real).is_relative_to(source.real):
            raise BadPagePath(f"{old!r} cannot be moved into itself. Choose a path outside it.")
        with refusing(new, "made"):
            _make_parents(target.real)
            if source.is_folder or target.status:
                os.rename(source.real, target.real)
            else:
                _move_to_free_name(source.real, target.real)

    def check_removable(self, path: str, verb: str) -> Place:
        place, root = place_of(self.root, path), os.path.realpath(self.root)
        if not place.names:
            raise BadPagePath(f"The pages' folder itself cannot be {verb}. Name a page or a folder in it.")
        if place.status is None and not place.link:
            raise _not_found(path)
        if place.behind_link:
            own_path = Path(place.link or place.real).relative_to(root).as_posix()
            raise BadPagePath(f"{path!r} cannot be {verb} through a link. Use its own path, {own_path!r}.")
        waiting = [place]
        with refusing(path, verb):
            while waiting:
                folder = waiting.pop()
                if folder.is_folder and not folder.link:
                    names = (name for name in os.listdir(folder.real) if not SCRATCH.fullmatch(name))
                    waiting += (enter(root, folder, name, "/".join((*folder.names, name))) for name in names)
        return place


def check_size(path: str, data: bytes) -> None:
    if len(data) > MAX_PAGE_BYTES:
        raise OverLimit(f"{path!r} would have {len(data):,} bytes, and the limit is {MAX_PAGE_BYTES:,}. Split it.")


def _walk(root: str, start: Place) -> Iterator[PageFile]:
    """Level by level, so that a limit never costs a top-level page for the sake of a deep one."""
    waiting: deque[tuple[Place, tuple[str, ...]]] = deque([(start, (root, start.real))])
    folders = 0
    while waiting:
        folder, ancestors = waiting.popleft()
        for place in _contents(root, folder):
            if place.is_folder:
                if place.real not in ancestors and folders < _MAX_FOLDERS and len(place.names) < MAX_DEPTH:
                    folders += 1
                    waiting.append((place, (*ancestors, place.real)))
            elif status := place.status:
                yield PageFile("/".join(place.names), status.st_size, stamp_of(status))


def _contents(root: str, folder: Place) -> Iterator[Place]:
    """What is refused or unreadable is passed over: one bad file must not fail every query."""
    try:
        names = sorted(os.listdir(folder.real))
    except OSError:
        return
    for name in names:
        with suppress(BadPagePath, OSError):
            yield enter(root, folder, name, name)


def _open_plainly(location: str, flags: int) -> int:
    return os.open(location, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def _make_parents(location: str) -> None:
    """`mkdir(parents=True)` would give the mode to the last folder only."""
    for folder in reversed(Path(location).parents):
        if folder.is_file():
            raise Conflict(f"{folder} is a file, so it cannot hold pages. Choose another path, or rename that file.")
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)


def _differ_only_in_case(source: Place, target: Place) -> bool:
    """Where the file system ignores case, the new name seems to be taken by the file itself."""
    if target.link or not source.status or not target.status or source.names[-1] == target.names[-1]:
        return False
    return os.path.samestat(source.status, target.status)


def _move_to_free_name(source: str, target: str) -> None:
    """A rename overwrites silently, so the name is claimed first: of two racing moves, one fails."""
    os.close(os.open(target, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    try:
        os.replace(source, target)
    except OSError:
        os.unlink(target)
        raise


def _not_found(path: str) -> NotFound:
    return NotFound(f"There is no page {path!r}. View the pages' folder to see what it holds.")
