"""The effects of a tool call, which notes' triggers are matched against."""

from typing import Literal, get_args

from msgspec import Struct

Op = Literal[
    "file-write", "file-delete", "shell-run", "git-commit", "git-push", "release", "npm-publish", "deploy", "migrate",
    "go-public", "render-doc", "run-bench", "fetch-web", "index-doc", "read-image", "query-memory",
]  # fmt: skip
OPS: frozenset[str] = frozenset(get_args(Op))


class Effects(Struct):
    """The operations that a tool call performs, and the files that it touches.

    Paths are as the command gives them, after any `cd` in it. They may be globs.
    """

    ops: set[Op] = set()
    writes: list[str] = []
    deletes: list[str] = []
    reads: list[str] = []
    hosts: set[str] = set()
    """Holds `wsl` when the command reaches from WSL into Windows."""
    is_unread: bool = False
    """Some or all of the command could not be read, so it may do anything."""
    has_more_paths: bool = False
    """It writes or deletes more paths than are listed."""
