"""What one shell knows as it runs: its folder, its variables and its place in a pipeline."""

import posixpath
from dataclasses import dataclass, field

UNKNOWN = "\0"
"""Stands in a word for text that only running the command would tell. No real word can hold it."""

_MAX_VARIABLES = 64
_MAX_PATH_LENGTH = 4096


@dataclass(slots=True)
class Scope:
    folder: str = ""
    earlier: str = UNKNOWN
    pushed: tuple[str, ...] = ()
    variables: dict[str, list[str]] = field(default_factory=lambda: {"HOME": ["~"], "PWD": ["."]})
    """A loop's variable has several values. The table is replaced and never changed, so that forks can share it."""
    is_remote: bool = False
    source: "Scope | None" = None
    printed: str | None = None

    def fork(self, source: "Scope | None" = None) -> "Scope":
        return Scope(self.folder, self.earlier, self.pushed, self.variables, self.is_remote, source)

    def pipeline(self, length: int) -> list["Scope"]:
        scopes = [self.fork(self.source)]
        while len(scopes) < length:
            scopes.append(self.fork(scopes[-1]))
        return scopes

    def assign(self, name: str, values: list[str]) -> None:
        if name in self.variables or len(self.variables) < _MAX_VARIABLES:
            is_short = all(len(value) <= _MAX_PATH_LENGTH for value in values)
            self.variables = {**self.variables, name: values if values and is_short else [UNKNOWN]}

    def move(self, program: str, target: str | None) -> None:
        if program == "popd":
            folder, self.pushed = self.pushed[-1] if self.pushed else self.folder, self.pushed[:-1]
        else:
            folder = self.earlier if target == "-" else self._join("~" if target is None else target)
            if program == "pushd":
                self.pushed = (*self.pushed[-_MAX_VARIABLES:], self.folder)
        self.earlier, self.folder = self.folder, folder

    def locate(self, path: str) -> str | None:
        """The path as seen from where the script began, if it is known and on this machine."""
        path = self._join(path)
        return None if self.is_remote or UNKNOWN in path else path

    def _join(self, path: str) -> str:
        path = path if path.startswith("~") else posixpath.join(self.folder, path)
        if UNKNOWN in path or len(path) > _MAX_PATH_LENGTH:
            return UNKNOWN
        return "~/" + posixpath.normpath(path[2:]) if path.startswith("~/") and path[2:] else posixpath.normpath(path)
