"""The state of a shell as a script runs: its folder, its variables and its place in a pipeline."""

import posixpath
import re
from dataclasses import dataclass, field

from postil.protocol.extracted.effects import Dialect
from postil.protocol.native_paths import to_native_path

UNKNOWN = "\0"
"""The placeholder, within a word, for text that only running the command would tell. No real word can hold it."""

_MAX_VARIABLES = 64
_MAX_PATH_LENGTH = 4096
_DRIVE = re.compile(r"[a-zA-Z]:[/\\]")


@dataclass(slots=True)
class ShellState:
    """What is known about one shell or subshell at a point in a script."""

    folder: str = ""
    previous_folder: str = UNKNOWN
    folder_stack: tuple[str, ...] = ()
    variables: dict[str, list[str]] = field(default_factory=lambda: {"HOME": ["~"], "PWD": ["."]})
    """Each variable's possible values; a loop's has several.

    The table is replaced and never changed, so that forks can share it.
    """
    is_remote: bool = False
    upstream: "ShellState | None" = None
    """The shell whose output is piped into this one."""
    stdout: str | None = None
    """What its last command printed, if that is known."""
    dialect: Dialect = "bash"

    def fork(self, upstream: "ShellState | None" = None) -> "ShellState":
        """Return the state of a subshell, whose changes do not reach this shell."""
        folders = self.folder, self.previous_folder, self.folder_stack
        return ShellState(*folders, self.variables, self.is_remote, upstream, dialect=self.dialect)

    def pipeline(self, length: int) -> list["ShellState"]:
        """Fork a subshell for each command of a pipeline, each reading from the one before."""
        shells = [self.fork(self.upstream)]
        while len(shells) < length:
            shells.append(self.fork(shells[-1]))
        return shells

    def assign(self, name: str, values: list[str]) -> None:
        """Set a variable's possible values. With none, its value is unknown."""
        if name in self.variables or len(self.variables) < _MAX_VARIABLES:
            is_short = all(len(value) <= _MAX_PATH_LENGTH for value in values)
            self.variables = {**self.variables, name: values if values and is_short else [UNKNOWN]}

    def change_folder(self, program: str, target: str | None) -> None:
        """Follow a `cd`, `pushd` or `popd`."""
        if program == "popd":
            folder = self.folder_stack[-1] if self.folder_stack else self.folder
            self.folder_stack = self.folder_stack[:-1]
        else:
            folder = self.previous_folder if target == "-" else self._join("~" if target is None else target)
            if program == "pushd":
                self.folder_stack = (*self.folder_stack[-_MAX_VARIABLES:], self.folder)
        self.previous_folder, self.folder = self.folder, folder

    def resolve_path(self, path: str) -> str | None:
        """Return the path as seen from where the script began, or None if it is unknown or on another machine."""
        path = self._join(path)
        return None if self.is_remote or UNKNOWN in path else path

    def _join(self, path: str) -> str:
        path = to_native_path(path)
        if self.dialect != "bash" or _DRIVE.match(path):
            path = path.replace("\\", "/")
        path = path if path.startswith("~") or _DRIVE.match(path) else posixpath.join(self.folder, path)
        if UNKNOWN in path or len(path) > _MAX_PATH_LENGTH:
            return UNKNOWN
        if _DRIVE.match(path):
            return path[:2] + posixpath.normpath(path[2:])
        return "~/" + posixpath.normpath(path[2:]) if path.startswith("~/") and path[2:] else posixpath.normpath(path)
