"""The calls behind the language server's features. They see the editor's unsaved buffers."""

from collections.abc import Sequence

from postil.memory.features.indexing.backfill import backfill_for_navigation
from postil.memory.features.navigation import symbols
from postil.memory.features.navigation.annotations import list_annotations
from postil.memory.features.notes.views import build_note_view
from postil.memory.service.client import Client
from postil.protocol.drift import Drift
from postil.protocol.navigation import Annotation, MentionSite, SymbolSite
from postil.protocol.stored.anchors import Anchor, Location
from postil.protocol.stored.notes import Note, NoteView


class EditorClient(Client):
    """A request by the user in an editor. Paths are relative to the root, lines count from 1 and columns from 0."""

    def text(self, path: str) -> str:
        """Return a file's text, which is empty if it cannot be read."""
        return self._request.snapshot.text(path)

    def annotations(self, path: str) -> list[Annotation]:
        """Return the notes that are anchored in a file, in the order of their lines."""
        return list_annotations(self._request, path)

    def symbols_at(self, path: str, line: int, column: int, *, backfill: bool = False) -> list[SymbolSite]:
        """Return the symbols that the word at this position stands for.

        `backfill` is for what the user has asked for in so many words: it starts indexing the whole project.
        """
        if backfill:
            backfill_for_navigation(self._request)
        return symbols.find_symbols_at(self._request, path, line, column)

    def search_symbols(self, typed: str) -> list[SymbolSite]:
        """Return the symbols of the whole project whose names hold the typed letters in order."""
        backfill_for_navigation(self._request)
        return symbols.find_symbols_like(self._request, typed)

    def mentions_of(self, symbol: SymbolSite, max_files: int | None = None) -> list[MentionSite]:
        """Return where documents mention a symbol."""
        return symbols.mentions_of(self._request, symbol, max_files)

    def drift_in(self, path: str) -> list[Drift]:
        """Return what a document says of symbols and paths that are gone."""
        from postil.memory.features.drift.documents import drift_in  # Its Markdown parser is slow to import.

        return drift_in(self._request, path, self.text(path))

    def note(self, id: str) -> Note:
        """Return a note as it is stored. That does not count as reading it."""
        return self._request.notebook.note(id)

    def note_view(self, id: str) -> NoteView:
        """Return a note with its anchors located."""
        return build_note_view(self._request, self.note(id))

    def notes_version(self) -> object:
        """Return an object that stays the same one until any note changes."""
        return self._request.notebook.notes()

    def place_anchors(self, files: Sequence[str]) -> list[Anchor]:
        """Make anchors for these paths or `path:line` citations."""
        return self._request.anchors.place(files, [])

    def locate(self, anchor: Anchor) -> Location:
        """Return where an anchor's code is now."""
        return self._request.anchors.locate(anchor)
