"""The client as an LSP peer: which messages we take, and where each goes."""

import logging
import os
import uuid
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

import postil
from postil.memory.service import Memory
from postil.memory.service.client import Client
from postil.protocol.calls import Caller
from postil.protocol.errors import PostilError
from postil.protocol.methods.indexing import FS_OBSERVED, Observed
from postil.server.lsp import actions, decorations, navigation
from postil.server.lsp.drafts import Drafts
from postil.server.lsp.hover import hover
from postil.server.lsp.publisher import Publisher, drift_of
from postil.server.lsp.workspace import View, Workspace, file_of
from postil.server.rpc import replies
from postil.server.rpc.frames import FrameWriter

_log = logging.getLogger(__name__)
Work = Callable[[], Any]
_FEATURES: dict[str, Callable[[Workspace, View, Any], Any]] = {
    types.TEXT_DOCUMENT_INLAY_HINT: decorations.inlay_hints,
    types.TEXT_DOCUMENT_CODE_LENS: decorations.code_lenses,
    types.TEXT_DOCUMENT_HOVER: hover,
    types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
    types.TEXT_DOCUMENT_REFERENCES: navigation.references,
    types.TEXT_DOCUMENT_CODE_ACTION: lambda _, view, params: actions.code_actions(view, params, drift_of(view)),
}


class _Server(LanguageServer):
    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show this to the user, who can do nothing about it."""
        _log.warning("An LSP message failed: %r", error)


class Editor:
    def __init__(
        self,
        memory: Memory,
        writer: FrameWriter,
        in_order: Callable[[Work], None],
        in_turn: Callable[[Work, str], Awaitable[Any]],
        follow: Callable[[int], None],
    ) -> None:
        """`in_order` runs a notification's work, `in_turn` a request's; `follow` is told the client's process id."""
        self._memory = memory
        self._writer = writer
        self._in_order = in_order
        self._in_turn = in_turn
        self._follow = follow
        self._workspace = Workspace(memory)
        self.server = _Server("postil", postil.__version__, types.TextDocumentSyncKind.Full)
        self.server.protocol.set_writer(writer, include_headers=False)
        self.drafts = Drafts(self._workspace, self.server)
        self._publisher = Publisher(self._workspace, self.server, self.drafts)
        self._on(types.INITIALIZE, self._initialize)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._find_folders)
        self._on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._configure)
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, self._observe)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        for method, feature in _FEATURES.items():
            self._answer(method, partial(self._in_view, feature))
        self._answer(types.WORKSPACE_SYMBOL, partial(navigation.workspace_symbols, self._workspace))
        for name in actions.COMMANDS:
            self._command(name)

    def receive(self, message: dict[str, Any]) -> None:
        """pygls stays silent on what it cannot structure or has no reply type for, so those are answered here."""
        protocol = self.server.protocol
        method, id = message.get("method"), message.get("id")
        is_request = method is not None and "id" in message
        if method is not None:
            known = method in protocol.fm.features or method in protocol.fm.builtin_features
            if method == types.WORKSPACE_EXECUTE_COMMAND and isinstance(params := message.get("params"), dict):
                known = params.get("command") in actions.COMMANDS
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
        # pygls 3.0 keeps a finished future for each document notification, and so for each keystroke.
        futures = getattr(protocol, "_request_futures", {})
        for key in [key for key, future in list(futures.items()) if future.done()]:
            futures.pop(key, None)

    def default_root(self, path: object = None) -> str | None:
        """The first workspace folder. A client with none works on the projects of the files that it names."""
        if self._workspace.folders:
            return self._workspace.folders[0]
        if isinstance(path, str) and os.path.isabs(path):
            return path if os.path.isdir(path) else os.path.dirname(path)
        return None

    def progress_token(self) -> str | None:
        if not self._workspace.can("window", "work_done_progress"):
            return None
        token = f"postil-{uuid.uuid4()}"
        self.server.window_work_done_progress_create(types.WorkDoneProgressCreateParams(token=token))
        return token

    def _on(self, method: str, handler: Callable[[Any], None]) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.server.feature(method)(lambda params: handler(params))  # noqa: PLW0108

    def _answer(self, method: str, feature: Callable[[Any], Any]) -> None:
        async def handler(params: Any) -> Any:
            answer = await self._run(partial(feature, params), method)
            if method in (types.TEXT_DOCUMENT_INLAY_HINT, types.TEXT_DOCUMENT_CODE_LENS):
                self._publisher.marks_given()
            return answer

        self.server.feature(method)(handler)

    def _command(self, name: str) -> None:
        async def handler(*arguments: Any) -> Any:
            try:
                return await self._run(
                    partial(actions.execute, self._workspace, self.drafts, self.server, name, arguments), name
                )
            finally:
                self._publisher.wake()

        self.server.command(name)(handler)

    async def _run(self, work: Work, method: str) -> Any:
        try:
            return await self._in_turn(work, method)
        except Exception as error:
            code, message = replies.explained(method, error)
            raise JsonRpcException(message, code) from None

    def _in_view(self, feature: Callable[[Workspace, View, Any], Any], params: Any) -> Any:
        """An editor asks unbidden, and would show each refusal to the user. `postil doctor` is the place for those."""
        try:
            with self._workspace.view(params.text_document.uri) as view:
                return feature(self._workspace, view, params)
        except PostilError as refusal:
            _log.info("%s", refusal)
            return None

    def _initialize(self, params: types.InitializeParams) -> None:
        workspace = self._workspace
        workspace.capabilities = params.capabilities
        workspace.encoding = types.PositionEncodingKind(self.server.workspace.position_encoding or "utf-16").value
        if isinstance(params.initialization_options, dict):
            workspace.overrides = params.initialization_options
        # Helix can show inlay hints, but asks only a language's first server for them.
        is_helix = params.client_info is not None and params.client_info.name.lower() == "helix"
        workspace.shows_inlay_hints = workspace.can("text_document", "inlay_hint") is not None and not is_helix
        if params.process_id:
            self._follow(params.process_id)
        self._find_folders(params)
        if workspace.overrides.get("notify_changes"):
            self._publisher.wake()

    def _configure(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and isinstance(ours := params.settings.get("postil"), dict):
            for_plugins = {
                k: v for k, v in self._workspace.overrides.items() if k in ("command_links", "notify_changes")
            }
            self._workspace.overrides = for_plugins | ours
            self._publisher.wake()

    def _find_folders(self, _: object) -> None:
        known = self.server.workspace
        paths = [to_fs_path(folder.uri) for folder in known.folders.values()] or [known.root_path]
        self._workspace.folders = [path for path in paths if path]
        for folder in self._workspace.folders:
            self._in_order(partial(self._resume, folder))

    def _resume(self, folder: str) -> None:
        """Opening a project is what brings its watches back."""
        with self._memory.open(Client, Caller(root=folder)) as client:
            client.warm_up()

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._workspace.set_text(document.uri, document.text, document.version)
        self._observe(params)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        document = params.text_document
        for change in params.content_changes if document.uri in self._workspace.buffers else ():
            text = self._workspace.buffers[document.uri].lines.edited(change)
            self._workspace.set_text(document.uri, text, document.version)
        self._publisher.wake()

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._workspace.set_text(params.text_document.uri, None)
        self._publisher.wake()

    def _observe(self, params: types.DidOpenTextDocumentParams | types.DidSaveTextDocumentParams) -> None:
        file = file_of(params.text_document.uri)
        if file and not Path(file).is_relative_to(self._memory.home.path):
            caller = Caller(root=self._workspace.root_for(os.path.realpath(file)))
            self._in_order(partial(self._memory.perform, FS_OBSERVED, Observed(path=file), caller))
        self._publisher.wake()
