"""Asking git about a work tree."""

import os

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
