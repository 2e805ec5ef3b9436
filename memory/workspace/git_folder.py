"""What git's own files say about a work tree. Reading them is far quicker than running git."""

import os
from contextlib import suppress

from postil.protocol.patterns import lazy_pattern

HeadStamp = list[tuple[int, int, int]]

_MAX_CONFIG_BYTES = 1 << 16
_COMMIT_ID = lazy_pattern(rb"[0-9a-f]{40}|[0-9a-f]{64}")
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


def read_head(work_tree: str) -> str | None:
    """Return the id of `HEAD` if it is detached or its branch has a file of its own. Otherwise only git can tell."""
    with suppress(OSError, ValueError):
        line = _first_line(f"{git_folder(work_tree)}/HEAD")
        if line.startswith(b"ref: refs/heads/"):
            folder = common_folder(work_tree) or git_folder(work_tree)
            line = _first_line(f"{folder}/{os.fsdecode(line.removeprefix(b'ref: '))}")
        return line.decode() if _COMMIT_ID.fullmatch(line) else None
    return None


def refs_stamp(work_tree: str) -> HeadStamp:
    """Return a value that changes with `HEAD` wherever `read_head` cannot tell it."""
    return head_stamp(work_tree) + stamp_shared_files(work_tree, "packed-refs", "reftable/tables.list")


def shallow_commits(work_tree: str) -> set[str]:
    """Return the ids of the commits whose parents a shallow clone lacks."""
    folder = common_folder(work_tree) or git_folder(work_tree)
    with suppress(OSError, ValueError), open(f"{folder}/shallow", "rb") as stream:
        return set(stream.read().decode().split())
    return set()


def stamp_files(work_tree: str, *names: str) -> HeadStamp:
    """Return a value that changes when any of these files in a work tree's git folder does."""
    return _stamp(git_folder(work_tree), names)


def stamp_shared_files(work_tree: str, *names: str) -> HeadStamp:
    """Return a value that changes when any of these files, which all worktrees share, does."""
    return _stamp(folder, names) if (folder := common_folder(work_tree)) else []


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
    target = _first_line(file).removeprefix(b"gitdir:").strip().replace(b"\0", b"")
    return os.path.join(os.path.dirname(file), os.fsdecode(target))


def _stamp(folder: str, names: tuple[str, ...]) -> HeadStamp:
    stamp = []
    for name in names:
        with suppress(OSError, ValueError):
            status = os.stat(f"{folder}/{name}")
            stamp.append((status.st_mtime_ns, status.st_size, status.st_ino))
    return stamp


def _first_line(file: str) -> bytes:
    with open(file, "rb") as stream:
        return stream.readline(4096).strip()
