"""The user at a shell, as a caller of `memory`."""

import json
import os
from argparse import Namespace
from contextlib import AbstractContextManager
from types import TracebackType

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory, Mode, paths
from postil.memory.service.cli import CommandClient
from postil.protocol.calls import Caller, Job, Operation, P, R, checked
from postil.protocol.errors import NoProject
from postil.protocol.methods.indexing import INDEX_PATH
from postil.protocol.text import well_formed
from postil.store.home import Home

COMMAND = Mode(reports_files=False)


class CliContext:
    def __init__(self, arguments: Namespace, *, near: str | None = None, mode: Mode = COMMAND) -> None:
        """The project is the one around the path `near` if that exists, else around the working folder."""
        try:
            self.folder = os.path.realpath(arguments.folder)
        except FileNotFoundError:
            raise NoProject("The working folder no longer exists. Change to one that does.") from None
        home = Home.of(os.environ)
        markers = home.settings().project.markers
        self.root = paths.root_of(self.folder, markers)
        if near:
            self.root = paths.root_near(self.absolute(near), self.root, markers)
        self.memory = Memory(home, ParserPool(), mode)

    def __enter__(self) -> "CliContext":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.memory.close()
        self.memory.pool.close()

    def perform(self, operation: Operation[P, R], job: Job | None = None, /, **params: object) -> R:
        """Parameters that are None are left to their defaults."""
        given = {name: value for name, value in params.items() if value is not None}
        if operation is not INDEX_PATH:  # Bytes that the shell passed in another encoding cannot be stored.
            given = json.loads(well_formed(json.dumps(given, ensure_ascii=False)))
        parsed = checked(given, operation.params, operation.name)
        return self.memory.perform(operation, parsed, Caller(root=self.root), job)

    def open(self) -> AbstractContextManager[CommandClient]:
        """Start a request for the calls that are no operations."""
        return self.memory.open(CommandClient, Caller(root=self.root))

    def absolute(self, path: str) -> str:
        return os.path.join(self.folder, path)

    def shown(self, path: str) -> str:
        """A project's path from where the command was typed, so that the terminal can open it."""
        try:
            return os.path.relpath(os.path.join(self.root, path))
        except (ValueError, FileNotFoundError):
            return os.path.join(self.root, path)
