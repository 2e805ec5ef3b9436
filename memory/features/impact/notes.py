"""The notes that are anchored in what changed."""

from collections import defaultdict

from postil.memory.features.impact.symbols import Edit
from postil.memory.features.notes.finding import is_visible
from postil.memory.request import Request
from postil.protocol.impact import TouchedNote
from postil.protocol.stored.anchors import Location
from postil.protocol.text import one_line

_TITLE_CHARS = 120
_STATE_ORDER = ("missing", "changed", "unknown", "current")


def find_touched_notes(request: Request, edits: list[Edit]) -> list[TouchedNote]:
    """List the live notes on changed symbols, on what holds them and on their files. The stale ones come first."""
    notes = request.notebook.notes()
    if not notes:
        return []
    by_path: dict[str, list[Edit]] = defaultdict(list)
    for edit in edits:
        for path in {edit.file.path, edit.old.source.path if edit.old else edit.file.old_path or edit.file.path}:
            by_path[path].append(edit)
    found = [
        TouchedNote(note.id, note.kind, one_line(note.title, _TITLE_CHARS), at.state, at.path, at.line, at.symbol)
        for path, in_file in by_path.items()
        for note, at in request.anchors.anchored_in(path, notes)
        if note.is_live(request.now) and is_visible(request, note) and _is_touched(at, path, in_file)
    ]
    worst_of_each: dict[str, TouchedNote] = {}
    for note in sorted(found, key=lambda note: _STATE_ORDER.index(note.state)):
        worst_of_each.setdefault(note.id, note)
    return list(worst_of_each.values())


def _is_touched(location: Location, path: str, edits: list[Edit]) -> bool:
    if not location.symbol:
        is_on_lines = location.line is not None and location.end_line is not None
        return location.state != "current" or (location.path == path and not is_on_lines)
    if any(not (edit.old or edit.new) and (edit.status != "changed" or edit.file.unread) for edit in edits):
        return True
    anchored = f"{location.symbol}."
    names = (f"{node.symbol.qualified_name}." for edit in edits for node in (edit.old, edit.new) if node)
    return any(name.startswith(anchored) or anchored.startswith(name) for name in names)
