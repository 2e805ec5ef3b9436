"""Asking git about a work tree."""

import os
from contextlib import suppress

_TIMEOUT_SECONDS = 120
# Inside a git hook these point at the repository that ran it, which need not be the one we ask about.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}


def git(root: str, *arguments: str, feed: bytes = b"") -> bytes | None:
    """git's output, or None if git is missing or fails."""
    import subprocess

    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    # A repository's own settings can name a program as its file monitor.
    command = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command,
            cwd=root,
            env=environment,
            input=feed,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout


def git_paths(root: str, command: str, *arguments: str) -> list[str] | None:
    output = git(root, command, "-z", *arguments)
    return None if output is None else list(dict.fromkeys(os.fsdecode(output).split("\0")[:-1]))


def head_stamp(root: str) -> list[tuple[int, int, int]]:
    """Tells, without running git, that the work tree may have gone to another commit.

    A checkout replaces `HEAD`, and a pull, reset or rebase adds to its log. git writes both after the files.
    """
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
