"""What most commands start from: the working folder, its project, and a `Memory` to call as the user."""

import json
import os
import sys
from argparse import Namespace
from contextlib import AbstractContextManager
from types import TracebackType

from postil.extractors.pool import ParserPool
from postil.memory.service import Memory, Mode, paths
from postil.memory.service.cli import CommandClient
from postil.protocol.calls import Caller, Job, Operation, P, R
from postil.protocol.errors import NoProject
from postil.protocol.methods.indexing import INDEX_PATH
from postil.protocol.text import well_formed
from postil.server.params import parse_params
from postil.store.home import Home

_COMMAND_MODE = Mode(reports_files=False)


class CliContext:
    """One command's project and memory. Leaving the `with` block closes the memory and its parsers."""

    def __init__(self, arguments: Namespace, *, near: str | None = None, mode: Mode = _COMMAND_MODE) -> None:
        """Find the project around the path `near` if that exists, or else around the working folder."""
        try:
            self.folder = paths.real_path(arguments.folder)
        except FileNotFoundError:
            raise NoProject("The working folder no longer exists. Change to one that does.") from None
        home = Home.from_environment(os.environ)
        self.settings = home.settings()
        markers = self.settings.project.markers
        self.root = paths.root_of(self.folder, markers)
        if near:
            self.root = paths.root_near(self.absolute_path(near), self.root, markers)
        self.memory = Memory(home, ParserPool(), mode)

    def __enter__(self) -> "CliContext":
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.memory.close()
        self.memory.pool.close()

    def perform(self, operation: Operation[P, R], job: Job | None = None, /, **params: object) -> R:
        """Validate the parameters and run an operation. Those that are None are left to their defaults."""
        values = {name: value for name, value in params.items() if value is not None}
        # Bytes that the shell passed in another encoding cannot be stored, but a path to index needs them as they are.
        if operation is not INDEX_PATH:
            values = json.loads(well_formed(json.dumps(values, ensure_ascii=False)))
        return self.memory.perform(operation, parse_params(operation, values), Caller(root=self.root), job)

    def open_client(self) -> AbstractContextManager[CommandClient]:
        """Start a request, for the calls that are not operations."""
        return self.memory.open(CommandClient, Caller(root=self.root))

    def absolute_path(self, path: str) -> str:
        """Resolve a path that the user typed against the working folder, or the one that `-C` names."""
        return os.path.join(self.folder, path)

    def say_where_paths_start(self) -> None:
        """In a subfolder, tell the user that the paths just printed do not start there."""
        if self.folder != self.root:
            print(f"postil: These paths start at the project's root, {self.root}.", file=sys.stderr)

    def display_path(self, path: str) -> str:
        """Make a project's path relative to where the command was typed, so that the terminal can open it."""
        try:
            return os.path.relpath(os.path.join(self.root, path))
        except (ValueError, FileNotFoundError):
            return os.path.join(self.root, path)
