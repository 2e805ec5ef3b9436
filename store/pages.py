"""The files of one folder of pages. A model chooses the paths, so every method goes through one check."""

import errno
import os
import re
import stat
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from postil.protocol.errors import BadPagePath, Conflict, NotFound, OverLimit, StorageFailed
from postil.protocol.patterns import lazy_pattern
from postil.store.home import replace_file

MAX_PAGES = 2000
MAX_PAGE_BYTES = 262_144

_MAX_FOLDERS = 4000  # Links can give a few folders millions of names.
_MAX_DEPTH = 64
_MAX_PATH_CHARS = 4096
_CLOCK_TICK_NS = 2_000_000_000  # The coarsest of file systems' clocks: a second write within it leaves no trace.

_SCRATCH = lazy_pattern(r"\.postil-.*\.tmp", re.IGNORECASE)
_BAD_CHARACTER = lazy_pattern(r"[\\:\0-\x1f\x7f\ud800-\udfff]")
_IGNORED_BY_MACOS = lazy_pattern("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_DEVICE = lazy_pattern(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)")


class PageFile(NamedTuple):
    path: str
    size: int
    stamp: tuple[int, ...] | None
    """Changes whenever the content may have. None if the file was written too lately to tell."""


class _Place(NamedTuple):
    """What a checked path leads to."""

    names: tuple[str, ...]
    real: str
    status: os.stat_result | None
    """Of what is at `real`, if anything is."""
    link: str | None = None
    """Where the last name stands, if it is a link."""
    behind_link: bool = False
    """An earlier name is a link."""

    @property
    def is_folder(self) -> bool:
        return self.status is not None and stat.S_ISDIR(self.status.st_mode)


class PageFolder:
    """The root may be a link, and need not exist until the first write."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def file(self, path: str) -> Path:
        """Where the page is or would be, with links resolved."""
        return Path(self._check(path).real)

    def exists(self, path: str) -> bool:
        return self._check(path).status is not None

    def is_folder(self, path: str) -> bool:
        """The root, whose path is empty, is one even before it is made."""
        place = self._check(path)
        return place.is_folder or not place.names

    def listing(self, folder: str = "", *, whole: bool = False) -> list[PageFile]:
        """The files at any depth, sorted. Past `MAX_PAGES` the deepest are left out, unless it is to be `whole`."""
        if not folder and not os.path.isdir(self.root):
            return []
        start = self._check(folder)
        files = _walk(os.path.realpath(self.root), start) if start.is_folder else ()
        return sorted(islice(files, None if whole else MAX_PAGES))

    def read(self, path: str) -> bytes:
        place = self._check(path)
        if place.status is None:
            raise _not_found(path)
        if place.is_folder:
            raise BadPagePath(f"{path!r} is a folder. Name a page in it.")
        with _refusing(path, "read"), open(place.real, "rb", opener=_open_plainly) as file:
            # The file may have been swapped since the check.
            _check_kind(path, os.fstat(file.fileno()))
            data = file.read(MAX_PAGE_BYTES + 1)
        if len(data) > MAX_PAGE_BYTES:
            raise OverLimit(f"{path!r} is over {MAX_PAGE_BYTES:,} bytes. Split {place.real} in an editor.")
        return data

    def write(self, path: str, data: bytes) -> None:
        place = self._check(path)
        if place.is_folder or not place.names:
            raise BadPagePath(f"{path!r} is a folder. Name a page in it, such as MEMORY.md.")
        check_size(path, data)
        with _refusing(path, "written"):
            _make_parents(place.real)
        replace_file(Path(place.real), data)

    def delete(self, path: str) -> None:
        """Removes a file, or a folder with what it holds. Of a link, only the link goes."""
        place = self.check_removable(path, "deleted")
        with _refusing(path, "deleted"):
            if place.is_folder and not place.link:
                import shutil

                shutil.rmtree(place.real)
            else:
                os.unlink(place.link or place.real)

    def rename(self, old: str, new: str) -> None:
        source, target = self.check_removable(old, "renamed"), self._check(new)
        if source.link:
            raise BadPagePath(f"{old!r} is a link, which a move could break. Rename what it leads to, or delete it.")
        if not target.names or ((target.status or target.link) and not _differ_only_in_case(source, target)):
            raise Conflict(f"{new!r} exists already. Choose another name, or delete it first.")
        if target.real != source.real and Path(target.real).is_relative_to(source.real):
            raise BadPagePath(f"{old!r} cannot be moved into itself. Choose a path outside it.")
        with _refusing(new, "made"):
            _make_parents(target.real)
            if source.is_folder or target.status:
                os.rename(source.real, target.real)
            else:
                _move_to_free_name(source.real, target.real)

    def _check(self, path: str) -> _Place:
        if len(path) > _MAX_PATH_CHARS:
            raise BadPagePath(f"The path is longer than {_MAX_PATH_CHARS:,} characters. Choose a shorter one.")
        names = tuple(name for name in path.split("/") if name not in ("", "."))
        if path.startswith(("/", "~/")):
            raise BadPagePath(f"{path!r} is absolute. Give a path relative to the pages' folder, such as MEMORY.md.")
        if len(names) > _MAX_DEPTH:
            raise BadPagePath(f"{path!r} is more than {_MAX_DEPTH} folders deep. Choose a shorter path.")
        root = os.path.realpath(self.root)
        with _refusing(path, "reached"):
            place = _Place((), root, _status(root))
            for name in names:
                place = _enter(root, place, name, path)
        return place

    def check_removable(self, path: str, verb: str) -> _Place:
        place, root = self._check(path), os.path.realpath(self.root)
        if not place.names:
            raise BadPagePath(f"The pages' folder itself cannot be {verb}. Name a page or a folder in it.")
        if place.status is None and not place.link:
            raise _not_found(path)
        if place.behind_link:
            own_path = Path(place.link or place.real).relative_to(root).as_posix()
            raise BadPagePath(f"{path!r} cannot be {verb} through a link. Use its own path, {own_path!r}.")
        waiting = [place]
        with _refusing(path, verb):
            while waiting:
                folder = waiting.pop()
                if folder.is_folder and not folder.link:
                    names = (name for name in os.listdir(folder.real) if not _SCRATCH.fullmatch(name))
                    waiting += (_enter(root, folder, name, "/".join((*folder.names, name))) for name in names)
        return place


def check_size(path: str, data: bytes) -> None:
    if len(data) > MAX_PAGE_BYTES:
        raise OverLimit(f"{path!r} would have {len(data):,} bytes, and the limit is {MAX_PAGE_BYTES:,}. Split it.")


def _enter(root: str, folder: _Place, name: str, path: str) -> _Place:
    """The check itself, one name at a time, so that no path leaves the root even to come back."""
    _check_name(path, name)
    real, link = os.path.join(folder.real, name), None
    status = _status(real)
    # Windows marks a junction with a tag and not in the mode.
    if status and (stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", None)):
        real, link = os.path.realpath(real), real
        if not Path(real).is_relative_to(root):
            raise BadPagePath(f"{path!r} follows a link out of the pages' folder. Copy the file into the folder.")
        for inner_name in Path(real).relative_to(root).parts:
            _check_name(path, inner_name)
        # `realpath` gives up on a loop without a word, and leaves the rest of the path unresolved.
        with suppress(FileNotFoundError, NotADirectoryError):
            os.stat(link)
        if os.path.realpath(real) != real:
            raise BadPagePath(f"{path!r} follows a broken link. Mend or remove the link by hand.")
        status = _status(real)
    if status:
        _check_kind(path, status)
    return _Place((*folder.names, name), real, status, link, folder.behind_link or folder.link is not None)


def _check_name(path: str, name: str) -> None:
    """Names are read as the laxest file system would read them, since a folder of pages can travel by git."""
    plain = (name if name.isascii() else _IGNORED_BY_MACOS.sub("", name)).lower().rstrip(". ")
    if _BAD_CHARACTER.search(name):
        problem = "holds a backslash, a colon or a character that is not text"
    elif not plain:
        problem = "has a part like `..`, which could lead out of the pages' folder"
    elif plain in (".git", "git~1", "node_modules"):
        problem = "leads into `.git` or `node_modules`"
    elif _DEVICE.match(plain):
        problem = "names a Windows device"
    elif _SCRATCH.fullmatch(plain):
        problem = "names a scratch file"
    else:
        return
    raise BadPagePath(f"{path!r} {problem}. Use a plain relative path, such as topics/deploy.md.")


def _check_kind(path: str, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        return
    if not stat.S_ISREG(status.st_mode):
        raise BadPagePath(f"{path!r} is neither a plain file nor a folder. Remove it by hand, or use another name.")
    if status.st_nlink > 1:
        raise BadPagePath(f"{path!r} is a hard link, perhaps to a file elsewhere. Replace it with a copy.")


def _walk(root: str, start: _Place) -> Iterator[PageFile]:
    """Level by level, so that a limit never costs a top-level page for the sake of a deep one."""
    settled = time.time_ns() - _CLOCK_TICK_NS
    waiting: deque[tuple[_Place, tuple[str, ...]]] = deque([(start, (root, start.real))])
    folders = 0
    while waiting:
        folder, ancestors = waiting.popleft()
        for place in _contents(root, folder):
            if place.is_folder:
                if place.real not in ancestors and folders < _MAX_FOLDERS and len(place.names) < _MAX_DEPTH:
                    folders += 1
                    waiting.append((place, (*ancestors, place.real)))
            elif status := place.status:
                stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                is_settled = max(status.st_mtime_ns, status.st_ctime_ns) < settled
                yield PageFile("/".join(place.names), status.st_size, stamp if is_settled else None)


def _contents(root: str, folder: _Place) -> Iterator[_Place]:
    """What is refused or unreadable is passed over: one bad file must not fail every query."""
    try:
        names = sorted(os.listdir(folder.real))
    except OSError:
        return
    for name in names:
        with suppress(BadPagePath, OSError):
            yield _enter(root, folder, name, name)


def _status(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _open_plainly(location: str, flags: int) -> int:
    return os.open(location, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))


def _make_parents(location: str) -> None:
    """`mkdir(parents=True)` would give the mode to the last folder only."""
    for folder in reversed(Path(location).parents):
        if folder.is_file():
            raise Conflict(f"{folder} is a file, so it cannot hold pages. Choose another path, or rename that file.")
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)


def _differ_only_in_case(source: _Place, target: _Place) -> bool:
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


@contextmanager
def _refusing(path: str, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"{path!r} cannot be {verb}: {error.strerror}."
        if error.errno == errno.ENOENT:
            raise NotFound(f"{cause} It may have just been moved; view the pages' folder and try again.") from None
        if error.errno in (errno.EEXIST, errno.ENOTEMPTY):
            raise Conflict(f"{cause} View the pages' folder, and choose a name that is free.") from None
        if error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL, errno.EILSEQ):
            raise BadPagePath(f"{cause} Use a short, plain path, such as topics/deploy.md.") from None
        raise StorageFailed(f"{cause} Free some space or mend the permissions, then try again.") from None
