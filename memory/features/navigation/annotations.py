"""The notes that are anchored in a file, as an editor shows them."""

from postil.memory.request import Request
from postil.protocol.navigation import Annotation


def list_annotations(request: Request, path: str) -> list[Annotation]:
    """List the live notes in a file by line. Notes on a folder are left out, since they would show in every file."""
    notes = request.notebook.notes()
    if not notes:
        return []
    found: dict[tuple[str, int], Annotation] = {}
    for note, location in request.anchors.anchored_in(path, notes):
        if location.path == path and note.is_live(request.now):
            annotation = Annotation(note, location)
            key = note.id, annotation.line
            if key not in found or annotation.is_in_doubt:
                found[key] = annotation
    return sorted(found.values(), key=lambda item: (item.line, -item.note.priority, item.note.created_at))
