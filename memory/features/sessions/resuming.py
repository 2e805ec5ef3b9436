"""What has changed in the code since a task last looked at it."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from postil.memory.request import Request
from postil.protocol.display.notes import anchor_line
from postil.protocol.methods.tasks import CodeChange
from postil.protocol.stored.anchors import Anchor, Location
from postil.protocol.stored.notes import Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line

_BUDGET_SECONDS = 3
_SHOWN_CHANGES = 15
_SHOWN_NOTES = 5


class ChangesSinceRead(NamedTuple):
    changes: list[CodeChange]
    doubtful: list[tuple[Note, Location]]
    is_complete: bool

    def lines(self) -> Iterator[str]:
        if self.changes:
            yield "Since this task last read them:"
        for change in self.changes[:_SHOWN_CHANGES]:
            yield one_line(_change_line(change), 300)
        if len(self.changes) > _SHOWN_CHANGES:
            yield f"- and {len(self.changes) - _SHOWN_CHANGES} more"
        if self.doubtful:
            yield "Notes now in doubt; confirm or correct them with revise_memory:"
        for note, location in self.doubtful[:_SHOWN_NOTES]:
            yield one_line(f"- {note.id} {one_line(note.title, 100)} {anchor_line(location)}", 300)
        if len(self.doubtful) > _SHOWN_NOTES:
            yield f"- and {len(self.doubtful) - _SHOWN_NOTES} more"
        if not self.is_complete:
            yield "There was no time to check every file that the task has read."


def changes_since_read(request: Request, task: Task) -> ChangesSinceRead:
    activity = request.notebook.sessions.open_activity_store()
    seen = activity.seen(task.id) if activity else {}
    deadline = time.monotonic() + _BUDGET_SECONDS
    changes, is_complete = [], True
    for anchor in (anchor for anchors in seen.values() for anchor in anchors):
        if not (is_complete := time.monotonic() < deadline):
            break
        if change := _change(anchor, request.anchors.locate(anchor)):
            changes.append(change)
    for file in task.files:
        if not seen.get(file.path) and not request.work_tree.exists(file.path):
            changes.append(CodeChange(None, file.path, "gone", None, None, None))
    changes.sort(key=lambda change: ("changed", "gone", "moved").index(change.state))
    return ChangesSinceRead(
        changes, _doubtful(request, task, {*seen, *(file.path for file in task.files)}), is_complete
    )


def _change_line(change: CodeChange) -> str:
    place = f"{change.path}:{change.line}" if change.line else change.path
    where = f"was in {change.was}" if change.state == "gone" else f"now at {place}"
    how = f" ({change.change})" if change.change else ""
    return f"- {change.symbol} {change.state}, {where}{how}" if change.symbol else f"- {change.was} {change.state}"


def _change(anchor: Anchor, now: Location) -> CodeChange | None:
    """A shift within its file is not news."""
    was = anchor.path or ""
    if now.state == "missing":
        return CodeChange(anchor.symbol, was, "gone", None, None, None)
    is_renamed = now.symbol != anchor.symbol
    how = now.change
    if is_renamed:  # A change is told by its old name, so the new one is the news.
        rest = (how or "").removeprefix(f"renamed from {anchor.symbol}").removeprefix(f"was {anchor.symbol}")
        how = "; ".join(filter(None, [f"now called {now.symbol}", rest.removeprefix("; ")]))
    if now.state == "changed":
        return CodeChange(anchor.symbol, was, "changed", now.path, now.line, how)
    if now.state == "current" and (is_renamed or now.path != anchor.path):
        return CodeChange(anchor.symbol, was, "moved", now.path, now.line, how)
    return None


def _doubtful(request: Request, task: Task, paths: set[str]) -> list[tuple[Note, Location]]:
    doubtful = []
    for note in request.notebook.notes().values():
        is_ours = task.id in note.tasks
        if note.is_live(request.now) and (is_ours or note.scope != "task"):
            places = (request.anchors.locate(anchor) for anchor in note.anchors if is_ours or anchor.path in paths)
            if place := next((at for at in places if at.state in ("changed", "missing")), None):
                doubtful.append((note, place))
    return doubtful
