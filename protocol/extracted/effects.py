"""The effects of a tool call, which notes' triggers are matched against."""

from typing import Literal, get_args

from msgspec import Struct

Op = Literal[
    "file-write", "file-delete", "shell-run", "git-commit", "git-push", "release", "npm-publish", "deploy", "migrate",
    "go-public", "render-doc", "run-bench", "fetch-web", "index-doc", "read-image", "query-memory",
]  # fmt: skip
OPS: frozenset[str] = frozenset(get_args(Op))

Dialect = Literal["bash", "powershell", "cmd"]
"""The language of a shell command."""


class Invocation(Struct, frozen=True):
    """One run of a program in a shell command."""

    words: tuple[str, ...]
    """The program and its arguments, expanded. A null character stands for text that only running would tell."""
    text: str = ""
    """How it was typed. It is empty if a wrapper runs it, as `timeout 60 pytest` runs `pytest`."""
    variables: tuple[str, ...] = ()
    """What is set for it alone, or by an `export`, each as `NAME=value`."""
    folder: str = ""
    """Where it runs, after any `cd` in the command."""
    is_status_hidden: bool = False
    """The command can succeed although this fails, as before `|`, `;` or `||`."""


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
    invocations: list[Invocation] = []
    """The programs that a shell command runs, in order. What a wrapper runs follows the wrapper."""
