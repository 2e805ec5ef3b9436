"""What the user has asked to be indexed and watched. It stands beside the index, so that it outlives a rebuild.

Each choice is a file of its own, so processes never overwrite each other's.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from xxhash import xxh3_64_hexdigest

from postil.store.files import replace_file, writing

Choice = Literal["scan", "watch"]


def folders(folder: Path, choice: Choice) -> set[str]:
    """Paths relative to the project's root, which is itself the empty string."""
    paths = set()
    for marker in folder.glob(f"*.{choice}"):
        with suppress(OSError, UnicodeDecodeError):
            if _marker(folder, choice, path := marker.read_bytes().decode()) == marker:
                paths.add(path)
    return paths


def add(folder: Path, choice: Choice, path: str) -> None:
    if not os.path.exists(marker := _marker(folder, choice, path)):
        replace_file(marker, path.encode())


def remove(folder: Path, choice: Choice, path: str) -> None:
    with writing(folder):
        _marker(folder, choice, path).unlink(missing_ok=True)


def _marker(folder: Path, choice: Choice, path: str) -> Path:
    return folder / f"{xxh3_64_hexdigest(path.encode())}.{choice}"
