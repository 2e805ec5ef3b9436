"""The notes that stand in a file."""

from typing import NamedTuple

from postil.memory.request import Request
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Note


class Annotation(NamedTuple):
    note: Note
    at: Location

    @property
    def line(self) -> int:
        """A note on the whole file, or on code that has gone from it, stands on the first line."""
        return self.at.line or 1

    @property
    def is_in_doubt(self) -> bool:
        return self.at.state in ("changed", "missing")

    def covers(self, first: int, last: int) -> bool:
        return self.line <= last and first <= (self.at.end_line or self.line)


def annotations(request: Request, path: str) -> list[Annotation]:
    """In the order of their lines. Notes on a folder are left out, since they would stand in every file."""
    notes = request.project.notebook.notes()
    found = {}
    for note, at in request.anchors.anchored_in(path, notes) if notes else ():
        if at.path == path and note.is_live(request.now):
            annotation = Annotation(note, at)
            if (key := (note.id, annotation.line)) not in found or annotation.is_in_doubt:
                found[key] = annotation
    return sorted(found.values(), key=lambda item: (item.line, -item.note.priority, item.note.created_at))
