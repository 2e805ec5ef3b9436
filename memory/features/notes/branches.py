"""The branch on which a goal or decision was saved. Notes belong to the whole project, but that work may never land."""

from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from postil.memory.request import Request
from postil.protocol.stored.notes import Note

_KEY = "saved_on"
"""It is kept in the note's `metadata`, which every format has."""
_MAIN_BRANCHES = ("main", "master", "trunk")


class _SavedOn(Struct):
    """Where `HEAD` was."""

    branch: str
    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]
    is_own_commit: bool
    """No other branch held the commit, so one that holds it later has merged this branch."""


def record_branch(request: Request, note: Note) -> Note:
    """Return the note as saved on the present branch, in place of any earlier one."""
    metadata = {key: value for key, value in note.metadata.items() if key != _KEY}
    if note.kind in ("goal", "decision") and note.scope != "global":
        history = request.snapshot.history
        if (branch := history.git.branch()) and branch not in _MAIN_BRANCHES and (commit := history.head[0]):
            saved_on = _SavedOn(branch, commit, history.git.branches_with(commit) == [branch])
            metadata[_KEY] = msgspec.to_builtins(saved_on)
    return replace(note, metadata=metadata)


def find_unmerged_branch(request: Request, note: Note) -> str | None:
    """Return the branch on which a note was saved, unless that is checked out or git shows it as merged here."""
    if _KEY not in note.metadata or note.sharing or note.scope == "global":
        return None
    with suppress(msgspec.ValidationError):
        saved, history = msgspec.convert(note.metadata[_KEY], _SavedOn), request.snapshot.history
        if saved.branch == history.git.branch() or (saved.is_own_commit and history.contains(saved.commit)):
            return None
        tip = history.branch_tip(saved.branch)
        return None if tip and tip != saved.commit and history.contains(tip) else saved.branch
    return None
