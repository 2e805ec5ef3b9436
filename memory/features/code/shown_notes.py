"""The notes on the code that was read. Recall is told of them, so that it does not send them again."""

from contextlib import suppress

from postil.memory.features.code.passages import NUMBER_CHARS
from postil.memory.features.notes.branches import find_unmerged_branch
from postil.memory.features.notes.finding import is_visible
from postil.memory.features.recall.recalling import digest_note, list_warnings
from postil.memory.features.sessions.state import session_state
from postil.memory.request import Request
from postil.protocol.display.notes import format_labels
from postil.protocol.errors import PostilError
from postil.protocol.methods.code import CodeNote, CodeReading
from postil.protocol.stored.anchors import Location
from postil.protocol.stored.notes import Note
from postil.protocol.text import format_count, one_line

_MAX_IN_FULL = 3
_MAX_NOTES = 8
_TITLE_CHARS = 120
_BODY_CHARS = 500
_WARNING_CHARS = 160
_NOTES_SHARE = 0.3
"""How much of an answer the notes may take."""
_OTHER_CHARS = 500
"""What is kept for the headline, the docs, the start of a list and remarks."""
_LINE_CHARS = 80
"""About what a note's place, id and labels add to its title."""


def add_notes(request: Request, reading: CodeReading) -> None:
    """Add the notes that are anchored in what was read. The first few on its source come with their bodies."""
    try:
        anchored = _find_anchored(request, reading)
    except PostilError as error:
        reading.remarks.append(one_line(f"Its notes could not be read: {error}", 300))
        return
    budget = request.settings.search.max_text_chars
    source_chars = len(reading.source) + NUMBER_CHARS * reading.source.count("\n")
    room = min(int(budget * _NOTES_SHARE), budget - source_chars - _OTHER_CHARS)
    in_full: list[Note] = []
    for note, location in anchored[:_MAX_NOTES]:
        labels = format_labels(note, False, find_unmerged_branch(request, note))
        shown = CodeNote(note.id, one_line(note.title, _TITLE_CHARS), labels, location.state, location.line)
        room -= len(shown.title) + _LINE_CHARS
        if room < 0:
            break
        steps = [f"{number}. {step}" for number, step in enumerate(note.steps, 1)]
        body = one_line(" ".join([note.body[: 2 * _BODY_CHARS], *steps]), _BODY_CHARS)
        warnings = [one_line(warning, _WARNING_CHARS) for warning in list_warnings(note)]
        size = len(body) + sum(map(len, warnings))
        if len(in_full) < _MAX_IN_FULL and size <= room and _is_on_source(reading, location):
            shown.body, shown.warnings = body, warnings
            room -= size
            in_full.append(note)
        reading.notes.append(shown)
    if left_out := len(anchored) - len(reading.notes):
        reading.remarks.append(f"{format_count(left_out, 'more note')}; query_memory with `files` lists them.")
    if reading.notes and request.caller.session and not request.by_user:
        with session_state(request) as state:
            state.record_margin_shown(note.id for note in reading.notes)
            # A note with a trigger must still be able to hold the call that it warns of.
            state.record_notes_read({note.id: digest_note(note) for note in in_full if not note.trigger})


def has_notes(request: Request, path: str) -> bool:
    """Tell whether any note was anchored in a file. It does not follow code that has moved there, which is slow."""
    with suppress(PostilError):
        return any(anchor.path == path for note in request.notebook.notes().values() for anchor in note.anchors)
    return False


def _find_anchored(request: Request, reading: CodeReading) -> list[tuple[Note, Location]]:
    """Find the live notes in the symbol, the lines or the file, each once, with those on the source first."""
    notes = request.notebook.notes()
    if not notes:
        return []
    anchored = [
        (note, location)
        for note, location in request.anchors.anchored_in(reading.path or "", notes)
        if _is_in_reading(reading, location) and note.is_live(request.now) and is_visible(request, note)
    ]
    anchored.sort(key=lambda pair: (not _is_on_source(reading, pair[1]), -pair[0].priority, pair[1].state == "current"))
    first_of_each: dict[str, tuple[Note, Location]] = {}
    for note, location in anchored:
        first_of_each.setdefault(note.id, (note, location))
    return list(first_of_each.values())


def _is_in_reading(reading: CodeReading, location: Location) -> bool:
    if location.path != reading.path:
        return False
    if reading.found == "file" or not (location.line or location.symbol):
        return True
    if symbol := reading.definition:
        last = symbol.end_line if reading.found == "symbol" else symbol.line
        if symbol.line <= (location.line or 0) <= last:
            return True
    return _is_on_source(reading, location)


def _is_on_source(reading: CodeReading, location: Location) -> bool:
    """Tell whether a note's symbol or lines begin in the source that is shown, or it is on the very file read."""
    if not location.line:
        return reading.found == "file" and not location.symbol
    return any(first <= location.line <= last for first, last in reading.source_ranges)
