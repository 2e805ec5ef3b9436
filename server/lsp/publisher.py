"""Keeping the editor's decorations up to date as buffers and notes change.

Diagnostics are pushed. Hints and lenses are pulled, so the editor is asked to refresh them. Two threads do this, one
for notes and one for drift, so that git's slowness never delays a note. Each runs when it is woken, and also on a
timer, since other processes change notes and files without telling us.
"""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from postil.memory.service.editor import EditorClient
from postil.protocol.calls import Caller
from postil.protocol.drift import Drift
from postil.protocol.errors import PostilError
from postil.protocol.navigation import Annotation
from postil.protocol.settings import EditorSettings
from postil.server.lsp import decorations
from postil.server.lsp.drafts import Drafts
from postil.server.lsp.positions import Lines
from postil.server.lsp.state import Buffer, EditorState

_POLL_SECONDS = 0.3
"""How often the drafts, the notes and the settings are checked for changes."""
_DEBOUNCE_SECONDS = 0.1
_RECHECK_SECONDS = 15
"""How often everything is computed again. Files that are not open change too, as on a checkout."""
_ERROR_BACKOFF_SECONDS = 3
_SECOND_REFRESH_SECONDS = 1
"""Neovim paints a line once for each version, so a second server's hints show only if it asks again a little later."""
_log = logging.getLogger(__name__)


class _BufferNotes(NamedTuple):
    """The notes of one version of a buffer, as they were last computed."""

    buffer: Buffer
    annotations: list[Annotation]
    options: EditorSettings
    diagnostics: list[types.Diagnostic]

    def has_same_decorations(self, other: "_BufferNotes | None") -> bool:
        """Whether both give the same hints and lenses."""
        return other is not None and (self.annotations, self.options) == (other.annotations, other.options)


class Publisher:
    """Publishes diagnostics and asks for refreshes. Its threads start when it is first woken."""

    def __init__(self, state: EditorState, server: LanguageServer, drafts: Drafts) -> None:
        self._state = state
        self._server = server
        self._drafts = drafts
        self._lock = threading.Lock()
        self._wake_events: list[threading.Event] = []
        self._versions_by_root: Mapping[str, tuple[object, object]] = {}
        """Each project's notes and settings, as objects that stay the same ones until they change."""
        self._notes_by_uri: dict[str, _BufferNotes] = {}
        self._drift_by_uri: dict[str, list[Drift]] = {}
        self._published_by_uri: dict[str, object] = {}
        self._notes_computed_at = 0.0
        self._second_refresh_at: float | None = None
        self._is_awaiting_pull = False
        """Whether the notes have changed since the editor last asked for hints or lenses."""

    def wake(self) -> None:
        """Have both threads run soon, because something has changed on the editor's side."""
        with self._lock:
            if not self._wake_events:
                self._wake_events = [
                    _start_loop(self._update_notes, _POLL_SECONDS),
                    _start_loop(self._update_drift, _RECHECK_SECONDS),
                ]
        for event in self._wake_events:
            event.set()

    def on_decorations_sent(self) -> None:
        """Schedule a second refresh after the first hints or lenses since a change, which may not be painted."""
        if self._is_awaiting_pull:
            self._is_awaiting_pull = False
            self._second_refresh_at = time.monotonic() + _SECOND_REFRESH_SECONDS

    def _update_notes(self, was_woken: bool) -> None:
        self._drafts.save_changed()
        buffers, now = self._state.buffers, time.monotonic()
        if self._poll_projects() or was_woken or now - self._notes_computed_at > _RECHECK_SECONDS:
            old, new = self._notes_by_uri, self._compute_notes(buffers)
            self._notes_by_uri, self._notes_computed_at = new, now
            self._publish_diagnostics()
            if not all(notes.has_same_decorations(old.get(uri)) for uri, notes in new.items()):
                self._is_awaiting_pull = True
                self._request_refresh()
            if was_woken and any(notes.annotations for notes in new.values()):
                self._second_refresh_at = time.monotonic() + _SECOND_REFRESH_SECONDS
        if self._second_refresh_at and now >= self._second_refresh_at:
            self._second_refresh_at = None
            self._request_refresh()

    def _compute_notes(self, buffers: Mapping[str, Buffer]) -> dict[str, _BufferNotes]:
        notes_by_uri = {}
        for uri, buffer in buffers.items():
            with suppress(PostilError), self._state.open_file(uri) as file:
                annotations = file.annotations()
                diagnostics = decorations.build_note_diagnostics(self._state, file, annotations)
                notes_by_uri[uri] = _BufferNotes(buffer, annotations, file.options, diagnostics)
        return notes_by_uri

    def _update_drift(self, _: bool) -> None:
        drift_by_uri = {}
        for uri, buffer in self._state.buffers.items():
            if decorations.is_document(buffer.file):
                with suppress(PostilError), self._state.open_file(uri) as file:
                    drift_by_uri[uri] = decorations.find_drift(file)
        self._drift_by_uri = drift_by_uri
        self._publish_diagnostics()

    def _poll_projects(self) -> bool:
        """Return whether any project's notes or settings have changed, and notify an editor that asked to know."""
        state = self._state
        wants_notification = state.overrides.get("notify_changes") is True
        paths = [buffer.file for buffer in state.buffers.values()]
        if wants_notification:
            paths += state.folders
        old, new = self._versions_by_root, {}
        for root in {root for path in paths for root in state.find_roots(path)}:
            with suppress(PostilError), state.memory.open(EditorClient, Caller(root=root)) as client:
                new[root] = (client.notes_version(), client.settings)
        self._versions_by_root = new
        changed_roots = [
            root
            for root, (notes, settings) in new.items()
            if root in old and (notes is not old[root][0] or settings is not old[root][1])
        ]
        if changed_roots and wants_notification:
            self._server.protocol.notify("postil/notesChanged", {"roots": changed_roots})
        return bool(changed_roots)

    def _publish_diagnostics(self) -> None:
        """Clear the diagnostics of closed buffers, and send those that have changed. An outdated buffer is skipped."""
        with self._lock:
            buffers = self._state.buffers
            for uri in self._published_by_uri.keys() - buffers.keys():
                del self._published_by_uri[uri]
                self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=[]))
            for uri, notes in self._notes_by_uri.items():
                buffer = notes.buffer
                if buffers.get(uri) is not buffer:
                    continue
                diagnostics = notes.diagnostics + self._build_drift_diagnostics(uri, buffer.lines)
                if self._published_by_uri.get(uri) != (buffer, diagnostics):
                    self._published_by_uri[uri] = (buffer, diagnostics)
                    params = types.PublishDiagnosticsParams(uri=uri, version=buffer.version, diagnostics=diagnostics)
                    self._server.text_document_publish_diagnostics(params)

    def _build_drift_diagnostics(self, uri: str, lines: Lines) -> list[types.Diagnostic]:
        """Build the warnings of the last check for drift, leaving out each mention that has moved since."""
        return [
            decorations.build_drift_diagnostic(lines, drift)
            for drift in self._drift_by_uri.get(uri, ())
            if lines.line(drift.line).startswith(drift.mention, drift.column)
        ]

    def _request_refresh(self) -> None:
        if self._state.capability("workspace", "inlay_hint", "refresh_support"):
            self._server.workspace_inlay_hint_refresh(None)
        if self._state.capability("workspace", "code_lens", "refresh_support"):
            self._server.workspace_code_lens_refresh(None)


def _start_loop(update: Callable[[bool], None], interval: float) -> threading.Event:
    """Call `update` on a new thread every `interval` seconds, and soon after the returned event is set.

    Its argument says whether it was woken by the event.
    """
    wake_event = threading.Event()
    threading.Thread(target=_run_loop, args=(update, wake_event, interval), daemon=True).start()
    return wake_event


def _run_loop(update: Callable[[bool], None], wake_event: threading.Event, interval: float) -> None:
    while True:
        was_woken = wake_event.wait(interval)
        if was_woken:
            time.sleep(_DEBOUNCE_SECONDS)
            wake_event.clear()
        try:
            update(was_woken)
        except Exception:
            _log.exception("Updating the editor failed")
            time.sleep(_ERROR_BACKOFF_SECONDS)
