"""The folders that the user has asked to have scanned or watched.

They are kept beside the index, so that they outlive a rebuild. Each is a marker file of its own, so that processes
never overwrite each other's.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from xxhash import xxh3_64_hexdigest

from postil.store.files import replace_file, writing

Coverage = Literal["scan", "watch"]


def folders(index_folder: Path, coverage: Coverage) -> set[str]:
    """Return the paths that are scanned or watched, relative to the project's root. The root is the empty string."""
    paths = set()
    for marker in index_folder.glob(f"*.{coverage}"):
        with suppress(OSError, UnicodeDecodeError):
            path = marker.read_bytes().decode()
            if _marker_file(index_folder, coverage, path) == marker:  # Otherwise the marker is damaged.
                paths.add(path)
    return paths


def add(index_folder: Path, coverage: Coverage, path: str) -> None:
    """Record that a path is to be scanned or watched."""
    marker = _marker_file(index_folder, coverage, path)
    if not os.path.exists(marker):
        replace_file(marker, path.encode())


def remove(index_folder: Path, coverage: Coverage, path: str) -> None:
    """Forget that a path is to be scanned or watched."""
    with writing(index_folder):
        _marker_file(index_folder, coverage, path).unlink(missing_ok=True)


def _marker_file(index_folder: Path, coverage: Coverage, path: str) -> Path:
    return index_folder / f"{xxh3_64_hexdigest(path.encode())}.{coverage}"
