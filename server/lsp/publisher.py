"""Keeping what an editor has drawn up to date, as buffers and notes change."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from postil.extractors.code.languages import language_of
from postil.extractors.documents.formats import format_of
from postil.memory.service.editor import EditorClient
from postil.protocol.calls import Caller
from postil.protocol.drift import Drift
from postil.protocol.errors import PostilError
from postil.protocol.navigation import Annotation
from postil.protocol.settings import EditorSettings
from postil.server.lsp import decorations
from postil.server.lsp.drafts import Drafts
from postil.server.lsp.positions import Lines
from postil.server.lsp.workspace import Buffer, View, Workspace

_POLL_SECONDS = 0.3
_PAUSE_SECONDS = 0.1
_RECHECK_SECONDS = 15
"""Files that are not open change too, as on a checkout."""
_REDRAW_SECONDS = 1
"""Neovim paints a line once for each version, so a second server's hints show only if it asks again a little later."""
_log = logging.getLogger(__name__)


class _Drawn(NamedTuple):
    buffer: Buffer
    annotations: list[Annotation]
    options: EditorSettings
    diagnostics: list[types.Diagnostic]


class Publisher:
    """Notes and drift have a thread each, so that git's slowness never delays a note."""

    def __init__(self, workspace: Workspace, server: LanguageServer, drafts: Drafts) -> None:
        self._workspace, self._server, self._drafts = workspace, server, drafts
        self._lock = threading.Lock()
        self._wakers: list[threading.Event] = []
        self._stores: Mapping[str, tuple[object, object]] = {}
        self._drawn: dict[str, _Drawn] = {}
        self._drifts: dict[str, list[Drift]] = {}
        self._sent: dict[str, object] = {}
        self._drawn_at = 0.0
        self._redraw_at: float | None = None
        self._is_unpainted = False

    def wake(self) -> None:
        """Something has changed on the editor's side."""
        with self._lock:
            if not self._wakers:
                self._wakers = [_start(self._notes, _POLL_SECONDS), _start(self._drift, _RECHECK_SECONDS)]
        for waker in self._wakers:
            waker.set()

    def marks_given(self) -> None:
        """Hints or lenses were just answered. The first answer after a change may come too late to be painted."""
        if self._is_unpainted:
            self._is_unpainted = False
            self._redraw_at = time.monotonic() + _REDRAW_SECONDS

    def drifts_in(self, uri: str, lines: Lines) -> list[Drift]:
        """Those that the last check found, and that still stand where they did."""
        return [d for d in self._drifts.get(uri, ()) if lines.line(d.line).startswith(d.mention, d.column)]

    def _notes(self, was_woken: bool) -> None:
        self._drafts.take_saves()
        buffers, now = self._workspace.buffers, time.monotonic()
        if self._stores_changed() or was_woken or now - self._drawn_at > _RECHECK_SECONDS:
            before, drawn = self._drawn, {}
            for uri, buffer in buffers.items():
                with suppress(PostilError), self._workspace.view(uri) as view:
                    found = view.client.annotations(view.path)
                    drawn[uri] = _Drawn(
                        buffer, found, view.options, decorations.note_diagnostics(self._workspace, view, found)
                    )
            self._drawn, self._drawn_at = drawn, now
            self._publish()
            if any(before.get(uri, ())[1:3] != state[1:3] for uri, state in drawn.items()):
                self._is_unpainted = True
                self._ask_for_redraw()
            if was_woken and any(state.annotations for state in drawn.values()):
                self._redraw_at = time.monotonic() + _REDRAW_SECONDS
        if self._redraw_at and now >= self._redraw_at:
            self._redraw_at = None
            self._ask_for_redraw()

    def _drift(self, _: bool) -> None:
        drifts = {}
        for uri, buffer in self._workspace.buffers.items():
            if format_of(buffer.file) and not language_of(buffer.file):
                with suppress(PostilError), self._workspace.view(uri) as view:
                    drifts[uri] = drift_of(view)
        self._drifts = drifts
        self._publish()

    def _stores_changed(self) -> bool:
        workspace, stores = self._workspace, {}
        wants_notice = workspace.overrides.get("notify_changes") is True
        places = [*(buffer.file for buffer in workspace.buffers.values()), *(workspace.folders if wants_notice else ())]
        for root in {workspace.root_for(place) for place in places}:
            with suppress(PostilError), workspace.memory.open(EditorClient, Caller(root=root)) as client:
                stores[root] = (client.notes_version(), client.settings)
        before, self._stores = self._stores, stores
        changed = [
            root
            for root, now in stores.items()
            if root in before and any(a is not b for a, b in zip(now, before[root], strict=True))
        ]
        if changed and wants_notice:
            self._server.protocol.notify("postil/notesChanged", {"roots": changed})
        return bool(changed)

    def _publish(self) -> None:
        with self._lock:
            buffers = self._workspace.buffers
            for uri in self._sent.keys() - buffers.keys():
                del self._sent[uri]
                self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=[]))
            for uri, (buffer, _, _, notes) in self._drawn.items():
                drifts = [
                    decorations.drift_diagnostic(buffer.lines, drift) for drift in self.drifts_in(uri, buffer.lines)
                ]
                if buffers.get(uri) is buffer and self._sent.get(uri) != (state := (buffer, notes, drifts)):
                    self._sent[uri] = state
                    params = types.PublishDiagnosticsParams(uri=uri, version=buffer.version, diagnostics=notes + drifts)
                    self._server.text_document_publish_diagnostics(params)

    def _ask_for_redraw(self) -> None:
        if self._workspace.can("workspace", "inlay_hint", "refresh_support"):
            self._server.workspace_inlay_hint_refresh(None)
        if self._workspace.can("workspace", "code_lens", "refresh_support"):
            self._server.workspace_code_lens_refresh(None)


def drift_of(view: View) -> list[Drift]:
    if not view.options.drift or language_of(view.path) or not format_of(view.path):
        return []
    return view.client.drift_in(view.path)


def _start(step: Callable[[bool], None], seconds: float) -> threading.Event:
    waker = threading.Event()
    threading.Thread(target=_repeat, args=(step, waker, seconds), daemon=True).start()
    return waker


def _repeat(step: Callable[[bool], None], waker: threading.Event, seconds: float) -> None:
    while True:
        if was_woken := waker.wait(seconds):
            time.sleep(_PAUSE_SECONDS)
            waker.clear()
        try:
            step(was_woken)
        except Exception:
            _log.exception("Updating the editor failed")
            time.sleep(_RECHECK_SECONDS / 5)
