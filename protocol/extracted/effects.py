"""What a tool call does, as triggers see it."""

from typing import Literal, get_args

from msgspec import Struct

Op = Literal[
    "file-write", "file-delete", "shell-run", "git-commit", "git-push", "release", "npm-publish", "deploy", "migrate",
    "go-public", "render-doc", "run-bench", "fetch-web", "index-doc", "read-image", "query-memory",
]  # fmt: skip
OPS: frozenset[str] = frozenset(get_args(Op))


class Effects(Struct):
    """Paths are as the command gives them, after any `cd` in it. They may be globs."""

    ops: set[Op] = set()
    writes: list[str] = []
    deletes: list[str] = []
    reads: list[str] = []
    hosts: set[str] = set()
    """`wsl`, when the command reaches into Windows from there."""
