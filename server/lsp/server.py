"""The language server: which LSP messages it takes, and the handler of each.

Handlers start on the event loop, where they may only update `EditorState`. They hand anything that calls `memory` back
to `rpc.connection`, which orders it and runs it on a worker thread.
"""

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
from postil.memory.service import Memory, paths
from postil.memory.service.client import Client
from postil.protocol.calls import Caller
from postil.protocol.errors import PostilError
from postil.protocol.methods.indexing import FS_OBSERVED, Observed
from postil.server.lsp import actions, decorations, navigation
from postil.server.lsp.converter import build_converter
from postil.server.lsp.drafts import Drafts
from postil.server.lsp.hover import hover
from postil.server.lsp.publisher import Publisher
from postil.server.lsp.state import EditorState, FileContext, uri_to_file
from postil.server.rpc import replies
from postil.server.rpc.frames import FrameWriter

_log = logging.getLogger(__name__)

_FileFeature = Callable[[EditorState, FileContext, Any], Any]
_FILE_FEATURES: dict[str, _FileFeature] = {
    types.TEXT_DOCUMENT_INLAY_HINT: decorations.inlay_hints,
    types.TEXT_DOCUMENT_CODE_LENS: decorations.code_lenses,
    types.TEXT_DOCUMENT_HOVER: hover,
    types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
    types.TEXT_DOCUMENT_REFERENCES: navigation.references,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
}
_PLUGIN_OPTIONS = ("command_links", "notify_changes")
"""The options that an editor's plugin sets in `initialize`. They outlast a change of the user's configuration."""


class _PyglsServer(LanguageServer):
    """pygls's server, without its error pop-ups."""

    def report_server_error(self, error: Exception, source: object) -> None:
        """Log the error. pygls would show it to the user, who can do nothing about it."""
        _log.warning("An LSP message failed: %r", error)


class LspServer:
    """The LSP half of the sidecar. It is given each message that is not one of Postil's own operations."""

    def __init__(
        self,
        memory: Memory,
        writer: FrameWriter,
        queue_notification: Callable[[Callable[[], object]], None],
        run_request: Callable[[Callable[[], object], str], Awaitable[Any]],
        watch_process: Callable[[int], None],
    ) -> None:
        """The first two callbacks run work on a worker thread. `watch_process` is told the editor's process id."""
        self._memory = memory
        self._writer = writer
        self._queue_notification = queue_notification
        self._run_request = run_request
        self._watch_process = watch_process
        self._state = EditorState(memory)
        self.pygls = _PyglsServer(
            "postil", postil.__version__, types.TextDocumentSyncKind.Full, converter_factory=build_converter
        )
        self._is_initialized = False
        self.pygls.protocol.set_writer(writer, include_headers=False)
        self.drafts = Drafts(self._state, self.pygls)
        self._publisher = Publisher(self._state, self.pygls, self.drafts)
        self._register_handler(types.INITIALIZE, self._on_initialize)
        self._register_handler(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._update_folders)
        self._register_handler(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._on_configuration)
        self._register_handler(types.TEXT_DOCUMENT_DID_OPEN, self._on_open)
        self._register_handler(types.TEXT_DOCUMENT_DID_CHANGE, self._on_change)
        self._register_handler(types.TEXT_DOCUMENT_DID_SAVE, self._observe_file)
        self._register_handler(types.TEXT_DOCUMENT_DID_CLOSE, self._on_close)
        for method, feature in _FILE_FEATURES.items():
            self._register_request(method, partial(self._run_file_feature, feature))
        self._register_request(types.WORKSPACE_SYMBOL, partial(navigation.workspace_symbols, self._state))
        for name in actions.COMMANDS:
            self._register_command(name)

    def receive(self, message: dict[str, Any]) -> None:
        """Pass a request, notification or response to pygls.

        pygls does not reply to a request that it cannot parse or has no reply type for, so those are answered here.
        """
        protocol = self.pygls.protocol
        method, id = message.get("method"), message.get("id")
        is_request = method is not None and "id" in message
        if method is not None:
            if not self._is_initialized and method != types.INITIALIZE:
                if is_request:
                    problem = "[NOT_INITIALIZED] Send `initialize` first."
                    self._writer.write(replies.encode_error(id, replies.SERVER_NOT_INITIALIZED, problem))
                return
            if not self._supports(method, message.get("params"), is_request=is_request):
                if is_request:
                    problem = f"[UNKNOWN_METHOD] There is no request {method[:100]!r}. docs/methods.md lists them."
                    self._writer.write(replies.encode_error(id, replies.METHOD_NOT_FOUND, problem))
                return
            # pygls takes any message with an `error` for a response.
            message = {key: message[key] for key in ("id", "method", "params") if key in message}
        try:
            parsed = protocol.structure_message({**message, "jsonrpc": "2.0"})
        except JsonRpcException:
            if is_request:
                problem = f"[BAD_PARAMS] The parameters of {method} do not follow the LSP specification."
                self._writer.write(replies.encode_error(id, replies.INVALID_PARAMS, problem))
            return
        protocol.handle_message(parsed)
        self._drop_finished_futures()

    @property
    def client_name(self) -> str:
        """What the client has called itself in `initialize`, in lower case."""
        return self._state.client_name

    def find_default_root(self, path: object = None) -> str | None:
        """Return the root for a request that names none: the first workspace folder, or else the folder of `path`."""
        if self._state.folders:
            return self._state.folders[0]
        if isinstance(path, str) and os.path.isabs(path):
            return path if os.path.isdir(path) else os.path.dirname(path)
        return None

    def create_progress_token(self) -> str | None:
        """Announce a new progress token to the editor and return it. Return None if the editor shows no progress."""
        if not self._state.capability("window", "work_done_progress"):
            return None
        token = f"postil-{uuid.uuid4()}"
        self.pygls.window_work_done_progress_create(types.WorkDoneProgressCreateParams(token=token))
        return token

    def _supports(self, method: str, params: object, *, is_request: bool) -> bool:
        """Whether the method has a handler, and has come as the request or notification that LSP defines it to be."""
        if method == types.WORKSPACE_EXECUTE_COMMAND and isinstance(params, dict):
            has_handler = params.get("command") in actions.COMMANDS
        else:
            features = self.pygls.protocol.fm
            has_handler = method in features.features or method in features.builtin_features
        if not has_handler:
            return False
        response_type = types.METHOD_TO_TYPES[method][1]
        return is_request == (response_type is not None)

    def _drop_finished_futures(self) -> None:
        """Stop a leak: pygls 3.0 keeps a finished future for each document notification, and so for each keystroke."""
        futures = getattr(self.pygls.protocol, "_request_futures", {})
        for key, future in list(futures.items()):
            if future.done():
                futures.pop(key, None)

    def _register_handler(self, method: str, handler: Callable[[Any], None]) -> None:
        """Register a handler that runs on the event loop, as its message arrives."""
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.pygls.feature(method)(lambda params: handler(params))  # noqa: PLW0108

    def _register_request(self, method: str, feature: Callable[[Any], Any]) -> None:
        """Register a feature that runs on a worker thread."""

        async def handler(params: Any) -> Any:
            result = await self._run_on_worker(partial(feature, params), method)
            if method in (types.TEXT_DOCUMENT_INLAY_HINT, types.TEXT_DOCUMENT_CODE_LENS):
                self._publisher.on_decorations_sent()
            return result

        self.pygls.feature(method)(handler)

    def _register_command(self, name: str) -> None:
        async def handler(*arguments: Any) -> Any:
            work = partial(actions.execute_command, self._state, self.drafts, self.pygls, name, arguments)
            try:
                return await self._run_on_worker(work, name)
            finally:
                self._publisher.wake()

        self.pygls.command(name)(handler)

    async def _run_on_worker(self, work: Callable[[], object], method: str) -> Any:
        """Run a request's work, and raise any failure in the form that pygls sends as the error reply."""
        try:
            return await self._run_request(work, method)
        except Exception as error:
            code, message = replies.describe_error(method, error)
            raise JsonRpcException(message, code) from None

    def _run_file_feature(self, feature: _FileFeature, params: Any) -> Any:
        """Run a feature on the request's file. An expected failure gives no result, and is only logged.

        An editor sends these requests by itself, and would show the user each error. `postil doctor` reports them.
        """
        try:
            with self._state.open_file(params.text_document.uri) as file:
                return feature(self._state, file, params)
        except PostilError as error:
            _log.info("%s", error)
            return None

    def _on_initialize(self, params: types.InitializeParams) -> None:
        self._is_initialized = True
        state = self._state
        state.client_name = params.client_info.name.lower() if params.client_info else ""
        state.capabilities = params.capabilities
        state.position_encoding = types.PositionEncodingKind(self.pygls.workspace.position_encoding or "utf-16").value
        if isinstance(params.initialization_options, dict):
            state.overrides = params.initialization_options
        # Helix can show inlay hints, but asks only a language's first server for them.
        is_helix = state.client_name == "helix"
        state.shows_inlay_hints = state.capability("text_document", "inlay_hint") is not None and not is_helix
        if params.process_id:
            self._watch_process(params.process_id)
        self._update_folders(params)
        if state.overrides.get("notify_changes"):
            self._publisher.wake()

    def _on_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and isinstance(options := params.settings.get("postil"), dict):
            plugin_options = {name: value for name, value in self._state.overrides.items() if name in _PLUGIN_OPTIONS}
            self._state.overrides = plugin_options | options
            self._publisher.wake()

    def _update_folders(self, _: object) -> None:
        """Take the workspace folders from pygls, which has applied the message already, and warm up each."""
        workspace = self.pygls.workspace
        paths = [to_fs_path(folder.uri) for folder in workspace.folders.values()] or [workspace.root_path]
        self._state.folders = [path for path in paths if path]
        for folder in self._state.folders:
            self._queue_notification(partial(self._warm_up, folder))

    def _warm_up(self, folder: str) -> None:
        """Open a folder's project, which brings its watches back, and start its indexing."""
        with self._memory.open(Client, Caller(root=folder)) as client:
            client.warm_up()

    def _on_open(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._state.set_buffer(document.uri, document.text, document.version)
        self._observe_file(params)

    def _on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        document = params.text_document
        if document.uri in self._state.buffers:
            for change in params.content_changes:
                text = self._state.buffers[document.uri].lines.apply_change(change)
                self._state.set_buffer(document.uri, text, document.version)
        self._publisher.wake()

    def _on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._state.set_buffer(params.text_document.uri, None)
        self._publisher.wake()

    def _observe_file(self, params: types.DidOpenTextDocumentParams | types.DidSaveTextDocumentParams) -> None:
        """Have a file indexed that was opened or saved, unless it is one of Postil's own, such as a draft."""
        file = uri_to_file(params.text_document.uri)
        if file and not Path(file).is_relative_to(self._memory.home.path):
            for root in self._state.find_roots(paths.real_path(file)):
                observe = partial(self._memory.perform, FS_OBSERVED, Observed(path=file), Caller(root=root))
                self._queue_notification(observe)
        self._publisher.wake()
