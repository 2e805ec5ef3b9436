"""Writing a note in any editor.

LSP cannot ask the user for text, but it can have a file opened. So the note is put in a draft file in Postil's home
folder, and each save of that file is written to the note.
"""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from postil.memory.service.editor import EditorClient
from postil.protocol.display.notes import cite_location
from postil.protocol.errors import Conflict, PostilError
from postil.protocol.methods.notes import REMEMBER, REVISE_MEMORY
from postil.protocol.stored.anchors import Anchor
from postil.protocol.stored.notes import Note
from postil.protocol.text import one_line
from postil.server.lsp.state import EditorState
from postil.server.note_file import format_note_file, parse_note_file
from postil.server.params import parse_params
from postil.store.files import replace_file

_TITLE_PLACEHOLDER = "Replace this with the title"
_BODY_PLACEHOLDER = "Replace this with the note, then save."


@dataclass
class _DraftFile:
    """One draft file, and the note that it is written to."""

    root: str
    anchors: list[Anchor]
    """Where a new note belongs. Anchors follow the code, which may move while the user writes."""
    note: Note | None
    """The note as the user last saw it, or None until a new one is first saved."""
    saved_content: bytes
    """The file's content when it last held nothing that could be lost."""
    last_attempt: tuple[int, bytes] | None = None
    """The file's time and content at the last attempt. The time is there so that saving again tries again."""


class Drafts:
    """The draft files that this process has opened."""

    def __init__(self, state: EditorState, server: LanguageServer) -> None:
        self._state = state
        self._server = server
        self._lock = threading.Lock()
        self._drafts: dict[Path, _DraftFile] = {}

    def open_new(self, root: str, anchors: list[Anchor]) -> None:
        """Open a draft of a new note in the project at `root`."""
        self._open(_DraftFile(root, anchors, None, format_note_file(_TITLE_PLACEHOLDER, _BODY_PLACEHOLDER)))

    def open_existing(self, root: str, note: Note) -> None:
        """Open a draft that holds a note's present text."""
        self._open(_DraftFile(root, [], note, format_note_file(None if note.rule else note.title, note.body)))

    def save_changed(self) -> None:
        """Write each draft that the user has saved to its note.

        The files are polled, since an editor need not tell us about a file outside the project.
        """
        with self._lock:
            for file, draft in self._drafts.items():
                with suppress(OSError):
                    mtime, content = file.stat().st_mtime_ns, file.read_bytes()
                    if content.strip() and content != draft.saved_content and (mtime, content) != draft.last_attempt:
                        draft.last_attempt = mtime, content
                        self._save(file, draft, content)

    def close(self) -> None:
        """Save what has changed, and delete the files. A file stays only if it holds text that no note does."""
        self.save_changed()
        for file, draft in self._drafts.items():
            with suppress(OSError):
                if file.read_bytes() == draft.saved_content:
                    file.unlink()

    def _open(self, draft: _DraftFile) -> None:
        """Write the draft's file, and get it in front of the user in the best way that the editor allows."""
        home = self._state.memory.home
        home.make_folder(home.path / "drafts")
        file = home.path / "drafts" / f"note-{os.urandom(3).hex()}.md"
        replace_file(file, draft.saved_content)
        with self._lock:
            self._drafts[file] = draft
        if self._state.capability("window", "show_document", "support"):
            self._server.window_show_document(types.ShowDocumentParams(uri=file.as_uri(), take_focus=True))
            return
        if self._state.capability("workspace", "apply_edit"):
            # An editor has to load a file to edit it, even when the edit changes nothing.
            start = types.Position(line=0, character=0)
            empty_edit = types.TextEdit(range=types.Range(start, start), new_text="")
            edit = types.WorkspaceEdit(changes={file.as_uri(): [empty_edit]})
            self._server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit=edit))
        show_message(self._server, f"Write the note in {file} and save it.")

    def _save(self, file: Path, draft: _DraftFile, content: bytes) -> None:
        """Write a draft's content to its note, and tell the user whether that worked."""
        try:
            encodings = self._state.memory.home.settings().index.encodings
            title, body = parse_note_file(content, encodings, has_title=not (draft.note and draft.note.rule))
            if title == _TITLE_PLACEHOLDER:
                message = "The note was not saved: give it a title on the first line."
                show_message(self._server, message, types.MessageType.Warning)
                return
            body = body.replace(_BODY_PLACEHOLDER, "").strip("\n") or title or ""
            with self._state.open_client(draft.root) as client:
                draft.note = _write_note(client, draft, title, body)
        except PostilError as error:
            message = f"The note was not saved, and its text stays in {file}. {error}"
            show_message(self._server, message, types.MessageType.Error)
            return
        draft.saved_content = content
        show_message(self._server, f"Saved the note: {draft.note.title}")


def show_message(server: LanguageServer, text: str, type: types.MessageType = types.MessageType.Info) -> None:
    """Show the user one line. Markdown links are broken up, since VS Code would let them run commands."""
    server.window_show_message(types.ShowMessageParams(type=type, message=one_line(text).replace("](", "] (")))


def _write_note(client: EditorClient, draft: _DraftFile, title: str | None, body: str) -> Note:
    """Create or edit the draft's note, and return it. Raise `Conflict` once if someone else has rewritten it."""
    if draft.note is None:
        citations = [cite_location(client.locate(anchor)) for anchor in draft.anchors]
        saved = client.perform(REMEMBER, parse_params(REMEMBER, {"title": title, "body": body, "files": citations}))
        return client.note(saved.id)
    current = client.note(draft.note.id)
    # Texts are compared, not revisions, since being confirmed meanwhile is no conflict.
    if (current.title, current.body) != (draft.note.title, draft.note.body):
        draft.note = current
        raise Conflict("The note has been rewritten since you opened it. Save again to replace that.")
    values = {"id": current.id, "action": "edit", "title": title, "body": body, "revision": current.revision}
    client.perform(REVISE_MEMORY, parse_params(REVISE_MEMORY, values))
    return client.note(current.id)
