"""What has changed in the code since a task last read it, for an agent that takes the task up again."""

import os
import time
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from postil.memory.request import Request
from postil.memory.workspace.symbols import pack
from postil.protocol.display.notes import anchor_line
from postil.protocol.methods.tasks import CodeChange
from postil.protocol.stored.anchors import Anchor, Baseline, Location
from postil.protocol.stored.notes import Note
from postil.protocol.stored.tasks import Task
from postil.protocol.text import one_line

_TIMEOUT_SECONDS = 3
_MAX_LISTED_CHANGES = 15
_MAX_LISTED_NOTES = 5
_STATE_ORDER = ("changed", "gone", "moved")


class ChangesSinceRead(NamedTuple):
    """The changes to what a task has read, and the notes that are now in doubt."""

    changes: list[CodeChange]
    doubtful: list[tuple[Note, Location]]
    """Each note with the first of its anchors whose code has changed or gone."""
    is_complete: bool
    """False if time ran out before every symbol was checked."""

    def format_lines(self) -> Iterator[str]:
        """Yield the lines that tell the model of the changes. There are none if nothing has changed."""
        if self.changes:
            yield "Since this task last read them:"
        for change in self.changes[:_MAX_LISTED_CHANGES]:
            yield one_line(_format_change(change), 300)
        if len(self.changes) > _MAX_LISTED_CHANGES:
            yield f"- and {len(self.changes) - _MAX_LISTED_CHANGES} more"
        if self.doubtful:
            yield "Notes now in doubt; confirm or correct them with revise_memory:"
        for note, location in self.doubtful[:_MAX_LISTED_NOTES]:
            yield one_line(f"- {note.id} {one_line(note.title, 100)} {anchor_line(location)}", 300)
        if len(self.doubtful) > _MAX_LISTED_NOTES:
            yield f"- and {len(self.doubtful) - _MAX_LISTED_NOTES} more"
        if not self.is_complete:
            yield "There was no time to check every file that the task has read."


def find_changes_since_read(request: Request, task: Task) -> ChangesSinceRead:
    """Compare the symbols and files that a task has read with the code as it is now."""
    activity = request.notebook.sessions.open_activity_store()
    anchors_by_path = activity.seen(task.id) if activity else {}
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    changes = []
    is_complete = True
    for anchor in chain.from_iterable(anchors_by_path.values()):
        if not anchor.symbol:
            continue
        if time.monotonic() >= deadline:
            is_complete = False
            break
        if change := _describe_change(anchor, request.anchors.locate(anchor)):
            changes.append(change)
    for file in task.files:
        seen = anchors_by_path.get(file.path, [])
        if any(anchor.symbol for anchor in seen) or request.work_tree.exists(file.path):
            continue
        if time.monotonic() >= deadline:
            is_complete = False
            break
        new_path = _follow_file(request, file.path, seen[0].baseline if seen else None)
        changes.append(CodeChange(None, file.path, "moved" if new_path else "gone", new_path, None, None))
    changes.sort(key=lambda change: _STATE_ORDER.index(change.state))
    paths = {*anchors_by_path, *(file.path for file in task.files)}
    return ChangesSinceRead(changes, _find_doubtful_notes(request, task, paths), is_complete)


def _follow_file(request: Request, path: str, seen: Baseline | None) -> str | None:
    """Return where a file has moved: as git last held it, or else by the digest of what the task saw."""
    snapshot, history = request.snapshot, request.snapshot.for_path(path).history
    head = history.head[0]
    commit = head if not head or path in history.files_at(head) else history.git.last_commit_with(path)
    if commit and (old := history.sources_at(commit, [path]).get(path)):
        baseline = Baseline(commit, file_digest=old.digest, line_sample=pack(old.line_sample))
        location = request.anchors.locate(Anchor(path, None, baseline))
        return location.path if location.state == "current" else None
    if not (seen and seen.file_digest):
        return None
    others = (other for other in snapshot.files if other.endswith(os.path.splitext(path)[1]))
    copies = [
        source.path for source in snapshot.scan(others) if source.digest == seen.file_digest and source.line_sample
    ]
    return copies[0] if len(copies) == 1 else None


def _format_change(change: CodeChange) -> str:
    if not change.symbol:
        return f"- {change.was} moved, now at {change.path}" if change.path else f"- {change.was} gone"
    position = f"{change.path}:{change.line}" if change.line else change.path
    where = f"was in {change.was}" if change.state == "gone" else f"now at {position}"
    how = f" ({change.change})" if change.change else ""
    return f"- {change.symbol} {change.state}, {where}{how}"


def _describe_change(anchor: Anchor, location: Location) -> CodeChange | None:
    """Return what has happened to a symbol, or None if it has at most shifted within its file."""
    old_path = anchor.path or ""
    if location.state == "missing":
        return CodeChange(anchor.symbol, old_path, "gone", None, None, None)
    is_renamed = location.symbol != anchor.symbol
    how = location.change
    if is_renamed:  # The change is listed under the old name, so its description gives the new one instead.
        rest = (how or "").removeprefix(f"renamed from {anchor.symbol}").removeprefix(f"was {anchor.symbol}")
        how = "; ".join(filter(None, [f"now called {location.symbol}", rest.removeprefix("; ")]))
    if location.state == "changed":
        return CodeChange(anchor.symbol, old_path, "changed", location.path, location.line, how)
    if location.state == "current" and (is_renamed or location.path != anchor.path):
        return CodeChange(anchor.symbol, old_path, "moved", location.path, location.line, how)
    return None


def _find_doubtful_notes(request: Request, task: Task, paths: set[str]) -> list[tuple[Note, Location]]:
    """Find the notes whose code has changed or gone, among the task's own and those anchored in `paths`."""
    doubtful = []
    for note in request.notebook.notes().values():
        belongs_to_task = task.id in note.tasks
        if not note.is_live(request.now) or (note.scope == "task" and not belongs_to_task):
            continue
        for anchor in note.anchors:
            if belongs_to_task or anchor.path in paths:
                location = request.anchors.locate(anchor)
                if location.state in ("changed", "missing"):
                    doubtful.append((note, location))
                    break
    return doubtful
