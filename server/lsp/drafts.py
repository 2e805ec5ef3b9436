"""Writing a note in any editor. LSP cannot ask for text, but it can have a file opened, and we see it saved."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from postil.memory.service.editor import EditorClient
from postil.protocol.calls import checked
from postil.protocol.errors import Conflict, PostilError
from postil.protocol.methods.notes import REMEMBER, REVISE_MEMORY
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Note
from postil.protocol.text import one_line
from postil.server.lsp.workspace import View, Workspace
from postil.server.note_file import from_file, to_file
from postil.store.files import replace_file

_TITLE_PROMPT = "Replace this with the title"
_BODY_PROMPT = "Replace this with the note, then save."


@dataclass
class _Draft:
    root: str
    anchors: list[Anchor]
    note: Note | None
    saved: bytes
    """The file's content when its text was last safe in a note."""
    seen: tuple[int, bytes] | None = None
    """Its time and content at the last attempt, so that saving again tries again."""


class Drafts:
    def __init__(self, workspace: Workspace, server: LanguageServer) -> None:
        self._workspace = workspace
        self._server = server
        self._lock = threading.Lock()
        self.open: dict[Path, _Draft] = {}

    def open_new(self, view: View, anchors: list[Anchor]) -> None:
        self._open(view.client, anchors, None, to_file(_TITLE_PROMPT, _BODY_PROMPT))

    def open_existing(self, view: View, note: Note) -> None:
        self._open(view.client, [], note, to_file(None if note.rule else note.title, note.body))

    def take_saves(self) -> None:
        """The files are polled, since an editor need not attach us to one outside the project."""
        with self._lock:
            for file, draft in self.open.items():
                with suppress(OSError):
                    time, data = file.stat().st_mtime_ns, file.read_bytes()
                    if data.strip() and data != draft.saved and (time, data) != draft.seen:
                        draft.seen = time, data
                        self._save(file, draft, data)

    def close(self) -> None:
        """A file stays only if it holds text that no note does."""
        self.take_saves()
        for file, draft in self.open.items():
            with suppress(OSError):
                if file.read_bytes() == draft.saved:
                    file.unlink()

    def _open(self, client: EditorClient, anchors: list[Anchor], note: Note | None, content: bytes) -> None:
        home = self._workspace.memory.home
        home.make_folder(home.path / "drafts")
        file = home.path / "drafts" / f"note-{os.urandom(3).hex()}.md"
        replace_file(file, content)
        with self._lock:
            self.open[file] = _Draft(client.root, anchors, note, content)
        if self._workspace.can("window", "show_document", "support"):
            self._server.window_show_document(types.ShowDocumentParams(uri=file.as_uri(), take_focus=True))
            return
        if self._workspace.can("workspace", "apply_edit"):
            # An editor has to load a file to edit it, even when the edit changes nothing.
            start = types.Position(line=0, character=0)
            edit = types.WorkspaceEdit(
                changes={file.as_uri(): [types.TextEdit(range=types.Range(start, start), new_text="")]}
            )
            self._server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit=edit))
        tell(self._server, f"Write the note in {file} and save it.")

    def _save(self, file: Path, draft: _Draft, data: bytes) -> None:
        try:
            title, body = from_file(data, has_title=not (draft.note and draft.note.rule))
            if title == _TITLE_PROMPT:
                tell(
                    self._server,
                    "The note was not saved: give it a title on the first line.",
                    types.MessageType.Warning,
                )
                return
            body = body.replace(_BODY_PROMPT, "").strip("\n") or title or ""
            with self._workspace.open(draft.root) as client:
                draft.note = _write(client, draft, title, body)
        except PostilError as refusal:
            tell(
                self._server,
                f"The note was not saved, and its text stays in {file}. {refusal}",
                types.MessageType.Error,
            )
            return
        draft.saved = data
        tell(self._server, f"Saved the note: {draft.note.title}")


def tell(server: LanguageServer, text: str, type: types.MessageType = types.MessageType.Info) -> None:
    """VS Code turns Markdown links in a message into commands."""
    server.window_show_message(types.ShowMessageParams(type=type, message=one_line(text).replace("](", "] (")))


def _write(client: EditorClient, draft: _Draft, title: str | None, body: str) -> Note:
    if draft.note is None:
        places = (client.locate(anchor) for anchor in draft.anchors)
        files = [f"{place.path}:{place.line}" if place.line else place.path for place in places]
        fields = {"title": title, "body": body, "files": files}
        return client.note(client.perform(REMEMBER, checked(fields, REMEMBER.params, REMEMBER.name)).id)
    now = client.note(draft.note.id)
    # Texts are compared, not revisions, since being confirmed meanwhile is no conflict.
    if (now.title, now.body) != (draft.note.title, draft.note.body):
        draft.note = now
        raise Conflict("The note has been rewritten since you opened it. Save again to replace that.")
    edit = {"id": now.id, "action": "edit", "title": title, "body": body, "revision": now.revision}
    client.perform(REVISE_MEMORY, checked(edit, REVISE_MEMORY.params, REVISE_MEMORY.name))
    return client.note(now.id)
