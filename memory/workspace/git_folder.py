"""What git's own files say about a work tree. Reading them is far quicker than running git."""

import os
from contextlib import suppress

from postil.protocol.patterns import lazy_pattern

HeadStamp = list[tuple[int, int, int]]

_MAX_CONFIG_BYTES = 1 << 16
_WORK_TREE_SETTING = lazy_pattern(rb'(?m)^[ \t]*worktree[ \t]*=[ \t]*"?([^"\r\n]+)')


def git_folder(work_tree: str) -> str:
    """Return a work tree's own git folder. In a linked worktree or a submodule, `.git` is a file naming it."""
    path = f"{work_tree}/.git"
    if os.path.isfile(path):
        with suppress(OSError):
            return _follow_pointer(path)
    return path


def common_folder(work_tree: str) -> str | None:
    """Return the folder that all worktrees of the repository share."""
    folder = git_folder(work_tree)
    if folder != f"{work_tree}/.git":
        with suppress(OSError, ValueError):
            folder = _follow_pointer(f"{folder}/commondir")
    return folder if os.path.isfile(f"{folder}/HEAD") else None


def head_stamp(work_tree: str) -> HeadStamp:
    """Return a value that changes when the work tree goes to another commit.

    A checkout replaces `HEAD`, and a pull, reset or rebase adds to its log. git writes both after the files.
    A reftable repository keeps both in tables, and replaces their list.
    """
    return stamp_files(work_tree, "HEAD", "logs/HEAD", "reftable/tables.list")


def stamp_files(work_tree: str, *names: str) -> HeadStamp:
    """Return a value that changes when any of these files in a work tree's git folder does."""
    folder, stamp = git_folder(work_tree), []
    for name in names:
        with suppress(OSError, ValueError):
            status = os.stat(f"{folder}/{name}")
            stamp.append((status.st_mtime_ns, status.st_size, status.st_ino))
    return stamp


def main_work_tree(common: str) -> str | None:
    """Return a repository's first work tree, which a submodule's settings name. A bare repository has none."""
    if os.path.basename(common) == ".git":
        return os.path.dirname(common)
    with suppress(OSError, ValueError), open(f"{common}/config", "rb") as stream:
        if setting := _WORK_TREE_SETTING.search(stream.read(_MAX_CONFIG_BYTES)):
            return os.path.realpath(os.path.join(common, os.fsdecode(setting[1])))
    return None


def linked_work_trees(common: str) -> list[str]:
    """List the real paths at which a repository has recorded its linked worktrees, in order. Some may be gone."""
    found = []
    with suppress(OSError):
        for name in os.listdir(f"{common}/worktrees"):
            with suppress(OSError, ValueError):
                found.append(os.path.dirname(os.path.realpath(_follow_pointer(f"{common}/worktrees/{name}/gitdir"))))
    return sorted(found)


def _follow_pointer(file: str) -> str:
    """Return the path that one of git's pointer files names, which may be relative to that file."""
    with open(file, "rb") as stream:
        target = stream.readline(4096).removeprefix(b"gitdir:").strip().replace(b"\0", b"")
    return os.path.join(os.path.dirname(file), os.fsdecode(target))
