"""Reading and writing `.postil/notes/`. What is there came by git, from anyone, so no link is followed."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from postil.protocol.errors import OutsideProject, Unreadable
from postil.store.files import Stamp, is_link, replace_file, stamp_of, writing

FOLDER = ".postil/notes"
MAX_FILE_BYTES = 1 << 20


class SharedFile(NamedTuple):
    """One entry of the folder."""

    name: str
    stamp: Stamp | None
    """None if it was written too lately to tell whether it has changed again."""


def listing(root: str) -> list[SharedFile]:
    """List the entries that are meant as notes, by name."""
    try:
        with os.scandir(f"{root}/{FOLDER}") as scan:
            found = [(entry.name, entry.stat(follow_symlinks=False)) for entry in scan if _is_meant_as_notes(entry)]
    except OSError:
        return []
    if _is_linked(root):
        return []
    return [SharedFile(name, stamp_of(status)) for name, status in sorted(found)]


def read(root: str, name: str) -> bytes:
    """Read one note's file. Raise `Unreadable` with the reason if it is no plain file or is too large."""
    path = Path(root, FOLDER, name)
    try:
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode):
            raise Unreadable(f"it is a folder, and only the notes directly in {FOLDER} are read")
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a plain file")
        check_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None


def check_size(size: int) -> None:
    """Raise `Unreadable` if a shared note of so many bytes would be left out."""
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than {MAX_FILE_BYTES >> 20} MB")


def write(root: str, name: str, data: bytes) -> None:
    """Write one note's file atomically. A new one is readable by all, like any file in a work tree."""
    if _is_linked(root):
        raise OutsideProject(f"{FOLDER} is a link, so nothing is written there. Make it a plain folder.")
    with writing(path := Path(root, FOLDER, name)):
        path.parent.mkdir(parents=True, exist_ok=True)
        is_new = not path.exists()
        replace_file(path, data)
        if is_new:
            path.chmod(0o644)


def remove(root: str, name: str) -> None:
    """Delete one note's file, if it is there."""
    with writing(path := Path(root, FOLDER, name)):
        path.unlink(missing_ok=True)


def _is_meant_as_notes(entry: os.DirEntry[str]) -> bool:
    """Whether this is a Markdown file, or a folder of them, which is listed so that it is reported.

    Hidden files are not, since editors keep their locks in those.
    """
    if entry.name.startswith("."):
        return False
    if entry.is_dir(follow_symlinks=False):
        return any(Path(entry).glob("*.md"))
    return entry.name.lower().endswith(".md") and entry.name.lower() != "readme.md"


def _is_linked(root: str) -> bool:
    return is_link(f"{root}/.postil") or is_link(f"{root}/{FOLDER}")
