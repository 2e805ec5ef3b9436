"""Resolving and checking the paths of pages. A model chooses these paths, so none may leave the pages' folder."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from postil.protocol.errors import BadPagePath, Conflict, NotFound, StorageFailed
from postil.protocol.patterns import lazy_pattern
from postil.store.files import is_link_status

MAX_DEPTH = 64
_MAX_PATH_CHARS = 4096

SCRATCH_NAME = lazy_pattern(r"(?i)\.postil-.*\.tmp")
"""The name of the temporary file of an atomic write."""
_BAD_CHARACTER = lazy_pattern(r"[\\:\0-\x1f\x7f\ud800-\udfff]")
_IGNORED_BY_MACOS = lazy_pattern("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_WINDOWS_DEVICE = lazy_pattern(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)")


class ResolvedPath(NamedTuple):
    """A path that has passed the checks, and what it leads to."""

    names: tuple[str, ...]
    """The parts of the path as it was given. The pages' folder itself has none."""
    real: str
    """The absolute path, with links resolved."""
    status: os.stat_result | None
    """The status of what is at `real`, or None if nothing is."""
    link: str | None = None
    """If the last part is a link, the absolute path of the link itself."""
    behind_link: bool = False
    """Whether an earlier part is a link."""

    @property
    def is_folder(self) -> bool:
        """Whether the path leads to an existing folder."""
        return self.status is not None and stat.S_ISDIR(self.status.st_mode)


def resolve_page_path(folder: Path, path: str) -> ResolvedPath:
    """Resolve a path within a folder of pages. It need not exist. Raise `BadPagePath` if it is not allowed."""
    if len(path) > _MAX_PATH_CHARS:
        raise BadPagePath(f"The path is longer than {_MAX_PATH_CHARS:,} characters. Choose a shorter one.")
    names = tuple(name for name in path.split("/") if name not in ("", "."))
    if path.startswith(("/", "~/")):
        raise BadPagePath(f"{path!r} is absolute. Give a path relative to the pages' folder, such as MEMORY.md.")
    if len(names) > MAX_DEPTH:
        raise BadPagePath(f"{path!r} is more than {MAX_DEPTH} folders deep. Choose a shorter path.")
    root = os.path.realpath(folder)
    with translate_os_errors(path, "reached"):
        resolved = ResolvedPath((), root, _lstat_if_present(root))
        for name in names:
            resolved = resolve_child(root, resolved, name, path)
    return resolved


def resolve_child(root: str, parent: ResolvedPath, name: str, path: str) -> ResolvedPath:
    """Resolve and check one name in a folder. `path` is what an error names.

    Paths are checked one name at a time, so that none leaves `root` even to come back.
    """
    _check_name(path, name)
    real, link = os.path.join(parent.real, name), None
    status = _lstat_if_present(real)
    if status and is_link_status(status):
        link = real
        real = _follow_link(root, link, path)
        status = _lstat_if_present(real)
    if status:
        check_file_type(path, status)
    return ResolvedPath((*parent.names, name), real, status, link, parent.behind_link or parent.link is not None)


def check_file_type(path: str, status: os.stat_result) -> None:
    """Raise `BadPagePath` unless this is a folder, or a plain file that has no other hard link."""
    if stat.S_ISDIR(status.st_mode):
        return
    if not stat.S_ISREG(status.st_mode):
        raise BadPagePath(f"{path!r} is neither a plain file nor a folder. Remove it by hand, or use another name.")
    if status.st_nlink > 1:
        raise BadPagePath(f"{path!r} is a hard link, perhaps to a file elsewhere. Replace it with a copy.")


@contextmanager
def translate_os_errors(path: str, verb: str) -> Iterator[None]:
    """Turn an `OSError` in the block into an error that says what to do next. `verb` is a participle, as in "read"."""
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


def _follow_link(root: str, link: str, path: str) -> str:
    """Return the real path that a link leads to, which must itself be an allowed path in `root`."""
    real = os.path.realpath(link)
    if not Path(real).is_relative_to(root):
        raise BadPagePath(f"{path!r} follows a link out of the pages' folder. Copy the file into the folder.")
    for name in Path(real).relative_to(root).parts:
        _check_name(path, name)
    # `realpath` silently gives up on a loop, and leaves the rest of the path unresolved. `stat` raises an error.
    with suppress(FileNotFoundError, NotADirectoryError):
        os.stat(link)
    if os.path.realpath(real) != real:
        raise BadPagePath(f"{path!r} follows a broken link. Mend or remove the link by hand.")
    return real


def _check_name(path: str, name: str) -> None:
    """Refuse a name that is unsafe on any common file system, since a folder of pages can travel by git."""
    visible = name if name.isascii() else _IGNORED_BY_MACOS.sub("", name)
    normalized = visible.lower().rstrip(". ")
    if _BAD_CHARACTER.search(name):
        problem = "contains a backslash, a colon or a character that is not text"
    elif not normalized:
        problem = "has a part like `..`, which could lead out of the pages' folder"
    elif normalized in (".git", "git~1", "node_modules"):
        problem = "leads into `.git` or `node_modules`"
    elif _WINDOWS_DEVICE.match(normalized):
        problem = "names a Windows device"
    elif SCRATCH_NAME.fullmatch(normalized):
        problem = "names a scratch file"
    else:
        return
    raise BadPagePath(f"{path!r} {problem}. Use a plain relative path, such as topics/deploy.md.")


def _lstat_if_present(real_path: str) -> os.stat_result | None:
    try:
        return os.lstat(real_path)
    except (FileNotFoundError, NotADirectoryError):
        return None
