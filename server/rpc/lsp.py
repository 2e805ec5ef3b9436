"""Standard LSP, through pygls."""

import logging
import os
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import postil
from postil.memory.service import Memory
from postil.protocol.calls import Caller
from postil.protocol.methods.indexing import Observed
from postil.protocol.operations import FS_OBSERVED
from postil.server.rpc import replies
from postil.server.rpc.frames import FrameWriter

_log = logging.getLogger(__name__)


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show this to the user, who can do nothing about it."""
        _log.warning("An LSP message failed: %r", error)


class Editor:
    """The client as an LSP peer: its folders, its capabilities and the files that it opens."""

    def __init__(
        self,
        memory: Memory,
        writer: FrameWriter,
        in_order: Callable[[Callable[[], object]], None],
        follow: Callable[[int], None],
    ) -> None:
        self._memory = memory
        self._writer = writer
        self._in_order = in_order
        self._follow = follow
        self._folders: list[str] = []
        self._takes_progress = False
        self.server = _Server("postil", postil.__version__, types.TextDocumentSyncKind.Full)
        self.server.protocol.set_writer(writer, include_headers=False)
        self._on(types.INITIALIZE, self._initialize)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._find_folders)
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._observe)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._observe)

    def receive(self, message: dict[str, Any]) -> None:
        """pygls stays silent on what it cannot structure or has no reply type for, so those are answered here."""
        protocol = self.server.protocol
        method, id = message.get("method"), message.get("id")
        is_request = method is not None and "id" in message
        if method is not None:
            known = method in protocol.fm.features or method in protocol.fm.builtin_features
            if method == types.WORKSPACE_EXECUTE_COMMAND:
                known = bool(protocol.fm.commands)
            if not known or is_request != (types.METHOD_TO_TYPES[method][1] is not None):
                if is_request:
                    refusal = f"[UNKNOWN_METHOD] There is no request {method[:100]!r}. docs/methods.md lists them."
                    self._writer.write(replies.failure(id, replies.METHOD_NOT_FOUND, refusal))
                return
            # pygls takes any message with an `error` for a response.
            message = {key: message[key] for key in ("id", "method", "params") if key in message}
        try:
            structured = protocol.structure_message({**message, "jsonrpc": "2.0"})
        except JsonRpcException:
            if is_request:
                refusal = f"[BAD_PARAMS] The parameters of {method} do not follow the LSP specification."
                self._writer.write(replies.failure(id, replies.INVALID_PARAMS, refusal))
            return
        protocol.handle_message(structured)

    def default_root(self, path: object = None) -> str | None:
        """The first workspace folder. A client with none works on the projects of the files that it names."""
        if self._folders:
            return self._folders[0]
        if isinstance(path, str) and os.path.isabs(path):
            return path if os.path.isdir(path) else os.path.dirname(path)
        return None

    def progress_token(self) -> str | None:
        if not self._takes_progress:
            return None
        token = f"postil-{uuid.uuid4()}"
        self.server.window_work_done_progress_create(types.WorkDoneProgressCreateParams(token=token))
        return token

    def _on(self, method: str, handler: Callable[[Any], None]) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.server.feature(method)(lambda params: handler(params))  # noqa: PLW0108

    def _initialize(self, params: types.InitializeParams) -> None:
        window = params.capabilities.window
        self._takes_progress = bool(window and window.work_done_progress)
        if params.process_id:
            self._follow(params.process_id)
        self._find_folders(params)

    def _find_folders(self, _: object) -> None:
        workspace = self.server.workspace
        paths = [to_fs_path(folder.uri) for folder in workspace.folders.values()] or [workspace.root_path]
        self._folders = [path for path in paths if path]
        for folder in self._folders:
            self._in_order(partial(self._resume, folder))

    def _resume(self, folder: str) -> None:
        """Opening a project is what brings its watches back."""
        with self._memory.call(Caller(root=folder)):
            pass

    def _observe(self, params: types.DidOpenTextDocumentParams | types.DidSaveTextDocumentParams) -> None:
        if params.text_document.uri.startswith("file:") and (path := to_fs_path(params.text_document.uri)):
            holders = (folder for folder in self._folders if path.startswith(os.path.join(folder, "")))
            caller = Caller(root=max(holders, key=len, default=None) or self.default_root(path))
            self._in_order(partial(self._memory.perform, FS_OBSERVED, Observed(path=path), caller))
