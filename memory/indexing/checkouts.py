"""Tells, without running git, that a work tree may have gone to another commit."""

import os
from contextlib import suppress


def head_stamp(root: str) -> list[tuple[int, int, int]]:
    """A checkout replaces `HEAD`, and a pull, reset or rebase adds to its log. git writes both after the files."""
    folder, stamp = _git_folder(root), []
    for name in ("HEAD", "logs/HEAD"):
        with suppress(OSError, ValueError):
            status = os.stat(f"{folder}/{name}")
            stamp.append((status.st_mtime_ns, status.st_size, status.st_ino))
    return stamp


def _git_folder(root: str) -> str:
    """In a linked work tree or a submodule, `.git` is a file that names it."""
    path = f"{root}/.git"
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as link:
            return os.path.join(root, os.fsdecode(link.readline(4096).removeprefix(b"gitdir: ").rstrip(b"\r\n")))
    return path
