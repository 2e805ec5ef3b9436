"""Removing the indexes of projects that were deleted long ago. An index's folder holds nothing that a user wrote."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from postil.protocol.errors import StorageFailed
from postil.store.files import is_link, replace_file
from postil.store.home import Home

_ORIGIN_FILE = "origin"
_UNUSED_SECONDS = 30 * 86_400


def record_origin(home: Home, root: str) -> bool:
    """Record which project an index is for, and on which disk that lies. Return True if this was not yet recorded."""
    with suppress(StorageFailed):
        file = home.index_folder(root) / _ORIGIN_FILE
        if not os.path.exists(file):
            replace_file(file, os.fsencode(f"{root}\0{_mount_point(root)}"))
            return True
    return False


def prune(home: Home) -> None:
    """Remove each index that has not been written to for 30 days and whose project has been deleted."""
    for file in home.path.glob(f"indexes/*/{_ORIGIN_FILE}"):
        with suppress(OSError, ValueError):
            root, mount_point = os.fsdecode(file.read_bytes()).split("\0")
            folder = file.parent
            if _is_unused(folder) and folder == home.index_folder(root) and _is_deleted(root, mount_point):
                _remove(folder)


def _is_unused(folder: Path) -> bool:
    return all(entry.lstat().st_mtime < time.time() - _UNUSED_SECONDS for entry in folder.iterdir())


def _is_deleted(root: str, mount_point: str) -> bool:
    """Whether a project has been deleted. It has not if its disk is only unmounted, or if we may not look for it."""
    try:
        os.lstat(root)
    except FileNotFoundError:
        return os.path.exists(mount_point) and _mount_point(root) == mount_point
    return False


def _mount_point(path: str) -> str:
    return next((str(folder) for folder in (Path(path), *Path(path).parents) if os.path.ismount(folder)), "")


def _remove(folder: Path) -> None:
    """Remove an index's folder. The origin file goes last, so that an interrupted removal is taken up again."""
    if is_link(folder):
        return
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name == _ORIGIN_FILE):
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    folder.rmdir()
