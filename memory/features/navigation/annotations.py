"""The notes that stand in a file."""

from postil.memory.request import Request
from postil.protocol.navigation import Annotation


def annotations(request: Request, path: str) -> list[Annotation]:
    """In the order of their lines. Notes on a folder are left out, since they would stand in every file."""
    notes = request.notebook.notes()
    found = {}
    for note, at in request.anchors.anchored_in(path, notes) if notes else ():
        if at.path == path and note.is_live(request.now):
            annotation = Annotation(note, at)
            if (key := (note.id, annotation.line)) not in found or annotation.is_in_doubt:
                found[key] = annotation
    return sorted(found.values(), key=lambda item: (item.line, -item.note.priority, item.note.created_at))
