"""What is embedded: the text of each note, page entry and document section, under the key that search knows it by."""

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

from postil.memory.features.pages.folders import SCOPES, folder_of
from postil.memory.request import Request
from postil.protocol.stored.notes import Note

if TYPE_CHECKING:
    from postil.store.index.index import Index

Source = Literal["notes", "pages", "docs"]
SOURCES: tuple[Source, ...] = ("notes", "pages", "docs")
SectionKey = tuple[str, int, int | None]
"""A section's path, line and page."""


class Texts(NamedTuple):
    version: object
    """Equal versions have equal texts."""
    read: Callable[[], Mapping[Hashable, str]]


def texts_of(request: Request, source: Source) -> Texts:
    """It is quick. The reading, which is not, is left for the background."""
    if source == "notes":
        notes = request.project.notebook.notes()
        return Texts(_Same(notes), lambda: {id: _note_text(note) for id, note in notes.items()})
    if source == "pages":
        folders = {scope: folder for scope in SCOPES if (folder := folder_of(request, scope))}
        entries = request.project.page_index.entries(folders)
        return Texts(entries, lambda: {key: f"{entry.heading}\n{entry.text}".strip() for key, entry in entries.items()})
    indexer = request.project.indexer
    if not indexer.exists:
        return Texts(None, dict)
    return Texts(indexer.use(_documents_version), lambda: indexer.use(_sections))


def _note_text(note: Note) -> str:
    return "\n".join([note.title, *note.evidence.symptoms, note.body, *note.steps])


def _documents_version(index: "Index") -> object:
    with index.reading() as reader:
        return index, reader.documents_version()


def _sections(index: "Index") -> dict[Hashable, str]:
    return {
        (path, section.line, section.page): f"{section.trail}\n{section.text}".strip()
        for path, section in index.all_sections()
        if section.text.strip()
    }


class _Same:
    """Compares by identity, as the notes are the same mapping until one changes."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other._value is self._value

    def __hash__(self) -> int:
        return id(self._value)
