"""The notes grouped by how they can reach a prompt, so that a step need not go through them all."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from postil.protocol.stored.notes import Note

if TYPE_CHECKING:
    from postil.ranking.notes.error_recall import ErrorIndex
    from postil.ranking.notes.named_code import NamedCode


class RecallIndex(Struct, dict=True):
    """All the notes by id, and the active ones in the groups that recall looks at."""

    notes: Mapping[str, Note]
    rules: list[Note] = []
    """The user's rules come first, and then the oldest. A shared rule that awaits acceptance is left out."""
    recallable: list[Note] = []
    """The notes that are not rules."""
    for_briefing: list[Note] = []
    """Goals and decisions that no subagent wrote or edited."""
    triggered: list[Note] = []
    """The notes that have a trigger."""
    by_symbol: dict[str, list[Note]] = {}
    """By the unqualified name of an anchored symbol."""

    @cached_property
    def errors(self) -> "ErrorIndex":
        """The errors that the notes describe. It is imported and built on first use, to keep hooks fast."""
        from postil.ranking.notes.error_recall import ErrorIndex

        return ErrorIndex(self.recallable)

    @cached_property
    def named_code(self) -> "NamedCode":
        """The files and symbols that the notes' texts name. It too is built on first use."""
        from postil.ranking.notes.named_code import NamedCode

        return NamedCode(self.recallable)


class RecallIndexCache:
    """Keeps the last recall index, so that one is built only once for each change to the notes."""

    def __init__(self) -> None:
        self._last = RecallIndex({})

    def of(self, notes: Mapping[str, Note]) -> RecallIndex:
        """Return the index of these notes. It is built anew unless they are the same object as last time."""
        recall_index = self._last
        if notes is not recall_index.notes:
            self._last = recall_index = _build_recall_index(notes)
        return recall_index


def _build_recall_index(notes: Mapping[str, Note]) -> RecallIndex:
    recall_index = RecallIndex(notes)
    for note in notes.values():
        if note.status != "active":
            continue
        if note.rule:
            if note.sharing != "pending":
                recall_index.rules.append(note)
            continue
        recall_index.recallable.append(note)
        by_subagent = "subagent" in (note.author, *note.editors)
        if note.kind in ("goal", "decision") and note.scope != "task" and not by_subagent:
            recall_index.for_briefing.append(note)
        if note.trigger:
            recall_index.triggered.append(note)
        for anchor in note.anchors:
            if anchor.symbol:
                recall_index.by_symbol.setdefault(anchor.symbol.rpartition(".")[2], []).append(note)
    recall_index.rules.sort(key=lambda rule: (rule.author != "user", rule.created_at))
    return recall_index
