"""What the editor has told us, and the requests into `memory` that take it into account."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import msgspec
from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from postil.memory.service import Memory, paths
from postil.memory.service.editor import EditorClient
from postil.protocol.calls import Caller
from postil.protocol.errors import BadParams
from postil.protocol.navigation import Annotation
from postil.protocol.settings import EditorSettings
from postil.server.lsp.positions import Lines


class Buffer(NamedTuple):
    """A file that is open in the editor, with its text as it is there."""

    file: str
    """Its real path."""
    lines: Lines
    version: int


class FileContext(NamedTuple):
    """The file that an LSP request is about, with an open request on its project."""

    client: EditorClient
    uri: str
    path: str
    """It is relative to the project's root, and empty for a file outside it."""
    lines: Lines
    options: EditorSettings
    """The `[editor]` settings, with the editor's overrides."""
    above: "tuple[FileContext, ...]" = ()
    """For a file in a nested repository, the same file in the workspace's projects around that, innermost first."""

    def annotations(self, path: str | None = None) -> list[Annotation]:
        """Return the notes in this file, or in another of its project, whichever of the projects keeps them."""
        path = self.path if path is None else path
        found = {(each.note.id, each.line): each for each in self.client.annotations(path)}
        for outer in self.above:
            folder = paths.relative_to(outer.client.root, self.client.root)
            for each in outer.client.annotations(f"{folder}/{path}"):
                found.setdefault((each.note.id, each.line), each)
        return sorted(found.values(), key=lambda each: each.line)


class EditorState:
    """The editor's workspace folders, open buffers, capabilities and options. Only the event loop changes them."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.folders: list[str] = []
        self.buffers: dict[str, Buffer] = {}
        """The buffers by URI. The dictionary is replaced on each change, so another thread can keep the one it has."""
        self.client_name = ""
        self.capabilities = types.ClientCapabilities()
        self.position_encoding = "utf-16"
        self.overrides: dict[str, Any] = {}
        """The options that the editor has sent, in `initialize` or as a change of configuration."""
        self.shows_inlay_hints = False

    def capability(self, *names: str) -> Any:
        """Return the editor's capability at this path of attribute names, or None if it has declared none there."""
        value: Any = self.capabilities
        for name in names:
            value = getattr(value, name, None)
        return value

    def set_buffer(self, uri: str, text: str | None, version: int = 0) -> None:
        """Record a buffer's text, or with None forget the buffer. One that is not a file is not recorded."""
        buffers = {key: buffer for key, buffer in self.buffers.items() if key != uri}
        if text is not None and (file := uri_to_file(uri)):
            buffers[uri] = Buffer(paths.real_path(file), Lines(text, self.position_encoding), version)
        self.buffers = buffers

    def find_root(self, file: str) -> str:
        """Return the nearest repository, or else the innermost workspace folder, or else the file's own folder."""
        return paths.root_for_file(file, self.folders)

    def find_roots(self, file: str) -> list[str]:
        """List a file's project and then, if that is a nested repository, the workspace's projects around it."""
        root = self.find_root(file)
        return [root, *paths.roots_above(root, self.folders)]

    @contextmanager
    def open_client(self, file: str) -> Iterator[EditorClient]:
        """Start a request as the user, on the project of a file or folder. It sees the buffers in place of the disk."""
        overlays = {buffer.file: buffer.lines.text.encode(errors="replace") for buffer in self.buffers.values()}
        with self.memory.open(EditorClient, Caller(root=self.find_root(paths.real_path(file))), overlays) as client:
            yield client

    @contextmanager
    def open_file(self, uri: str) -> Iterator[FileContext]:
        """Start a request about the file at `uri`."""
        if not (file := uri_to_file(uri)):
            raise BadParams("Postil works on files, and this buffer is not one. Save it first.")
        real, contexts = paths.real_path(file), []
        with ExitStack() as stack:
            for root in self.find_roots(real):
                client = stack.enter_context(self.open_client(root))
                path = paths.relative_to(client.root, real) or ""
                contexts.append(
                    FileContext(client, uri, path, self.read_lines(client, path), self._merge_options(client))
                )
            yield contexts[0]._replace(above=tuple(contexts[1:]))

    def read_lines(self, client: EditorClient, path: str) -> Lines:
        """Return the text of a project's file, from its buffer if it has one."""
        return Lines(client.text(path), self.position_encoding)

    def path_to_uri(self, client: EditorClient, path: str) -> str:
        """Return the URI of a project's file. If the editor has the file open, it is the URI that the editor uses."""
        file = os.path.normpath(os.path.join(client.root, path))
        for uri, buffer in self.buffers.items():
            if buffer.file == file:
                return uri
        return from_fs_path(file) or ""

    def _merge_options(self, client: EditorClient) -> EditorSettings:
        overrides = {
            name: value
            for name, value in self.overrides.items()
            if name in EditorSettings.__struct_fields__ and isinstance(value, bool)
        }
        return msgspec.structs.replace(client.settings.editor, **overrides)


def uri_to_file(uri: str) -> str | None:
    """Return the path in a `file:` URI, or None for any other URI or an impossible path."""
    file = to_fs_path(uri) if uri.startswith("file:") else None
    return file if file and "\0" not in file else None
