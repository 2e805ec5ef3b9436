"""Finding the notes whose code has changed or gone."""

from collections.abc import Collection, Iterator

from postil.memory.request import Request
from postil.protocol.drift import Drift
from postil.protocol.text import one_line


def find_stale_notes(request: Request, changed: Collection[str] | None, remarks: list[str]) -> Iterator[Drift]:
    """Yield a finding for each changed or missing anchor of a live note. `changed` limits that to some paths.

    An anchor whose state cannot be told is named in `remarks`.
    """
    for note in request.notebook.notes().values():
        if not note.is_live(request.now):
            continue
        for anchor in note.anchors:
            location = request.anchors.locate(anchor)
            if location.state == "current":
                continue
            if changed is not None and anchor.path not in changed and location.path not in changed:
                continue
            if location.state == "unknown":
                remarks.append(f"Note {note.id} was not checked: {location.change}.")
                continue
            subject = f"`{location.symbol or location.path}`"
            if anchor.is_on_lines:
                subject = f"a line of {subject}"
            how = f" ({location.change})" if location.change else ""
            if location.state == "changed":
                state = f"{subject} has changed{how}; if the note is still true, run `postil note confirm {note.id}`"
            else:
                state = f"{subject} is missing{how}; edit or archive the note"
            message = f'note {note.id} "{one_line(note.title, 80)}": {state}'
            yield Drift(kind="note", path=location.path or ".", line=location.line or 1, message=message, note=note.id)
