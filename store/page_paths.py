"""Where a page's path leads. A model chooses the paths, so none may leave the pages' folder."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from postil.protocol.errors import BadPagePath, Conflict, NotFound, StorageFailed
from postil.protocol.patterns import lazy_pattern

MAX_DEPTH = 64
_MAX_PATH_CHARS = 4096

SCRATCH = lazy_pattern(r"(?i)\.postil-.*\.tmp")
_BAD_CHARACTER = lazy_pattern(r"[\\:\0-\x1f\x7f\ud800-\udfff]")
_IGNORED_BY_MACOS = lazy_pattern("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_DEVICE = lazy_pattern(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)")


class Place(NamedTuple):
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


def place_of(folder: Path, path: str) -> Place:
    if len(path) > _MAX_PATH_CHARS:
        raise BadPagePath(f"The path is longer than {_MAX_PATH_CHARS:,} characters. Choose a shorter one.")
    names = tuple(name for name in path.split("/") if name not in ("", "."))
    if path.startswith(("/", "~/")):
        raise BadPagePath(f"{path!r} is absolute. Give a path relative to the pages' folder, such as MEMORY.md.")
    if len(names) > MAX_DEPTH:
        raise BadPagePath(f"{path!r} is more than {MAX_DEPTH} folders deep. Choose a shorter path.")
    root = os.path.realpath(folder)
    with refusing(path, "reached"):
        place = Place((), root, _status(root))
        for name in names:
            place = enter(root, place, name, path)
    return place


def enter(root: str, folder: Place, name: str, path: str) -> Place:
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
        check_kind(path, status)
    return Place((*folder.names, name), real, status, link, folder.behind_link or folder.link is not None)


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
    elif SCRATCH.fullmatch(plain):
        problem = "names a scratch file"
    else:
        return
    raise BadPagePath(f"{path!r} {problem}. Use a plain relative path, such as topics/deploy.md.")


def check_kind(path: str, status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        return
    if not stat.S_ISREG(status.st_mode):
        raise BadPagePath(f"{path!r} is neither a plain file nor a folder. Remove it by hand, or use another name.")
    if status.st_nlink > 1:
        raise BadPagePath(f"{path!r} is a hard link, perhaps to a file elsewhere. Replace it with a copy.")


def _status(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextmanager
def refusing(path: str, verb: str) -> Iterator[None]:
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
