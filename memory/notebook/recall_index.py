"""The notes that each way of recalling has to look at, sorted out once for each change to the notes."""

from collections.abc import Mapping

from msgspec import Struct

from postil.protocol.stored.notes import Note


class RecallIndex(Struct):
    notes: Mapping[str, Note]
    rules: list[Note] = []
    """The users' first, and the oldest first."""
    briefed: list[Note] = []
    """Goals and decisions that no subagent has had a hand in, the newest first."""
    triggered: list[Note] = []
    by_symbol: dict[str, list[Note]] = {}
    """By the bare name of an anchored symbol."""


class RecallIndexCache:
    def __init__(self) -> None:
        self._last = RecallIndex({})

    def of(self, notes: Mapping[str, Note]) -> RecallIndex:
        recall_index = self._last
        if notes is not recall_index.notes:
            self._last = recall_index = _sort_out(notes)
        return recall_index


def _sort_out(notes: Mapping[str, Note]) -> RecallIndex:
    recall_index = RecallIndex(notes)
    for note in notes.values():
        if note.status != "active":
            continue
        if note.rule:
            recall_index.rules += [note] * (note.sharing != "pending")
            continue
        by_subagent = "subagent" in (note.author, *note.editors)
        if note.kind in ("goal", "decision") and note.scope != "task" and not by_subagent:
            recall_index.briefed.append(note)
        if note.trigger:
            recall_index.triggered.append(note)
        for anchor in note.anchors:
            if anchor.symbol:
                recall_index.by_symbol.setdefault(anchor.symbol.rpartition(".")[2], []).append(note)
    recall_index.rules.sort(key=lambda rule: (rule.author != "user", rule.created_at))
    recall_index.briefed.sort(key=lambda note: (note.priority, note.created_at), reverse=True)
    return recall_index
