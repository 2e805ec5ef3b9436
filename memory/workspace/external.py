"""Reading the files that an import or an export deals with, which may lie anywhere on the disk.

Unlike `WorkTree`, these functions take whole paths, follow links and filter nothing. A failure is an `OSError`.
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path


def exists(path: Path) -> bool:
    """Whether there is anything at this path. A broken link does not count."""
    return path.exists()


def is_file(path: Path) -> bool:
    """Whether there is a regular file at this path."""
    return path.is_file()


def is_folder(path: Path) -> bool:
    """Whether there is a folder at this path."""
    return path.is_dir()


def real_path(path: Path) -> Path:
    """Return the absolute path, with no links in it."""
    return path.resolve()


def size_of(path: Path) -> int:
    """Return a file's size in bytes."""
    return path.stat().st_size


def read_file(path: Path, limit: int = -1) -> bytes:
    """Return a file's content, or only its first `limit` bytes."""
    with path.open("rb") as file:
        return file.read(limit)


def read_utf8_start(path: Path, characters: int) -> str:
    """Return the start of a file as UTF-8 text, with LF line ends. Bytes that are not UTF-8 are replaced."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(characters)


def copy_file(source: Path, target: Path) -> None:
    """Copy a file's content without holding it in memory."""
    shutil.copyfile(source, target)


def list_matching(folder: Path, pattern: str) -> list[Path]:
    """Return the paths in a folder that match a glob, sorted."""
    return sorted(folder.glob(pattern))


def walk(top: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Yield each folder from `top` down, with the names of its subfolders and of its files.

    Change the list of subfolders in place to choose which are entered. Linked and unreadable folders are left out.
    """
    for folder, subfolders, files in os.walk(top):
        yield Path(folder), subfolders, files
