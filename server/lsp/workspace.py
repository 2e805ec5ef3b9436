"""The client's folders, open buffers, abilities and options, and the calls into `memory` that rest on them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec
from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from postil.memory.service import Memory, paths
from postil.memory.service.editor import EditorClient
from postil.protocol.calls import Caller
from postil.protocol.errors import BadParams
from postil.protocol.settings import EditorSettings
from postil.server.lsp.positions import Lines


class Buffer(NamedTuple):
    file: str
    """Its real path."""
    lines: Lines
    version: int


class View(NamedTuple):
    """One file of a project, at one moment."""

    client: EditorClient
    uri: str
    path: str
    lines: Lines
    options: EditorSettings


class Workspace:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.folders: list[str] = []
        self.buffers: dict[str, Buffer] = {}
        """By URI. It is replaced on each change, so other threads can keep the one they have."""
        self.capabilities = types.ClientCapabilities()
        self.encoding = "utf-16"
        self.overrides: dict[str, Any] = {}
        self.shows_inlay_hints = False

    def can(self, *names: str) -> Any:
        """A client capability, by its path, or None."""
        value: Any = self.capabilities
        for name in names:
            value = getattr(value, name, None)
        return value

    def set_text(self, uri: str, text: str | None, version: int = 0) -> None:
        buffers = {key: buffer for key, buffer in self.buffers.items() if key != uri}
        if text is not None and (file := file_of(uri)):
            buffers[uri] = Buffer(os.path.realpath(file), Lines(text, self.encoding), version)
        self.buffers = buffers

    def root_for(self, file: str) -> str:
        """The nearest repository, else the innermost workspace folder, else the file's own folder."""
        return paths.root_for_file(file, self.folders)

    @contextmanager
    def open(self, file: str) -> Iterator[EditorClient]:
        """As the user, in the project of a file or folder, with its unsaved buffers in place of the disk."""
        overlays = {buffer.file: buffer.lines.text.encode(errors="replace") for buffer in self.buffers.values()}
        with self.memory.open(EditorClient, Caller(root=self.root_for(os.path.realpath(file))), overlays) as client:
            yield client

    @contextmanager
    def view(self, uri: str) -> Iterator[View]:
        if not (file := file_of(uri)):
            raise BadParams("Postil works on files, and this buffer is not one. Save it first.")
        with self.open(file) as client:
            path = paths.relative_to(client.root, os.path.realpath(file)) or ""
            yield View(client, uri, path, self.lines_of(client, path), self._options(client))

    def lines_of(self, client: EditorClient, path: str) -> Lines:
        return Lines(client.text(path), self.encoding)

    def uri_of(self, client: EditorClient, path: str) -> str:
        """The one by which the client has the file open, if it has."""
        file = os.path.normpath(os.path.join(client.root, path))
        return next((uri for uri, buffer in self.buffers.items() if buffer.file == file), from_fs_path(file) or "")

    def _options(self, client: EditorClient) -> EditorSettings:
        given = {name: self.overrides.get(name) for name in EditorSettings.__struct_fields__}
        return msgspec.structs.replace(
            client.settings.editor, **{k: v for k, v in given.items() if isinstance(v, bool)}
        )


def file_of(uri: str) -> str | None:
    file = to_fs_path(uri) if uri.startswith("file:") else None
    return file if file and "\0" not in file else None
