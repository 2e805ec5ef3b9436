"""Turning stored notes into the results that callers get."""

from postil.memory.features.notes.branches import find_unmerged_branch
from postil.memory.request import Request
from postil.protocol.display.notes import failed_attempts
from postil.protocol.methods.search import NoteHit
from postil.protocol.stored.notes import Note, NoteContent, NoteView

_HIT_FIELDS = [name for name in NoteHit.__struct_fields__ if name in NoteContent.__struct_fields__]


def build_note_view(request: Request, note: Note) -> NoteView:
    """Build the full view of a note, with its anchors located in today's code."""
    return NoteView(
        **{name: getattr(note, name) for name in NoteContent.__struct_fields__},
        anchors=[request.anchors.locate(anchor) for anchor in note.anchors],
        expired=note.has_expired(request.now),
        reads=request.notebook.reads([note.id]).get(note.id, 0),
        unmerged_branch=find_unmerged_branch(request, note),
    )


def build_note_hit(request: Request, note: Note, score: int) -> NoteHit:
    """Build the search hit for a note, with its anchors located in today's code."""
    return NoteHit(
        **{name: getattr(note, name) for name in _HIT_FIELDS},
        score=score,
        expired=note.has_expired(request.now),
        anchors=[request.anchors.locate(anchor) for anchor in note.anchors],
        failed_attempts=failed_attempts(note),
        unmerged_branch=find_unmerged_branch(request, note),
    )
