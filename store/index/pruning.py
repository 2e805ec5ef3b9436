"""Removing the indexes of projects that were deleted long ago. An index's folder holds nothing that a user wrote."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from postil.protocol.errors import StorageFailed
from postil.store.files import replace_file
from postil.store.home import Home

_LABEL = "origin"
_UNUSED_SECONDS = 30 * 86_400


def label(home: Home, root: str) -> bool:
    """Record whose index this is, and on which disk the project lies. True the first time."""
    with suppress(StorageFailed):
        if not os.path.exists(file := home.index_folder(root) / _LABEL):
            replace_file(file, os.fsencode(f"{root}\0{_mount_point(root)}"))
            return True
    return False


def prune(home: Home) -> None:
    for file in home.path.glob(f"indexes/*/{_LABEL}"):
        with suppress(OSError, ValueError):
            root, mount_point = os.fsdecode(file.read_bytes()).split("\0")
            if _is_unused(folder := file.parent) and folder == home.index_folder(root) and _is_gone(root, mount_point):
                _remove(folder)


def _is_unused(folder: Path) -> bool:
    return all(entry.lstat().st_mtime < time.time() - _UNUSED_SECONDS for entry in folder.iterdir())


def _is_gone(root: str, mount_point: str) -> bool:
    """A project is not gone if its disk is only away, nor if we may not look for it."""
    try:
        os.lstat(root)
    except FileNotFoundError:
        return os.path.exists(mount_point) and _mount_point(root) == mount_point
    return False


def _mount_point(path: str) -> str:
    return next((str(folder) for folder in (Path(path), *Path(path).parents) if os.path.ismount(folder)), "")


def _remove(folder: Path) -> None:
    """The label goes last, so that a removal that is cut short is taken up again."""
    if not folder.is_symlink():
        for entry in sorted(folder.iterdir(), key=lambda entry: entry.name == _LABEL):
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        folder.rmdir()
