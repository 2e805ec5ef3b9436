"""Near duplicates: finding them, and merging only when nothing would be lost."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from postil.memory.features.notes.fields import distinct_tags, target_of
from postil.memory.notebook.notebook import Notebook
from postil.protocol.stored.notes import Evidence, Note
from postil.ranking.notes.duplicates import says_the_same
from postil.ranking.query import Term
from postil.ranking.texts import overlap, weigh

MAX_SIMILAR = 5
_MIN_OVERLAP = 0.25
_MIN_SHARED_TERMS = 2
_PROBE_TERMS = 24
_CANDIDATES = 20
_COMPARED_CHARS = 5000
_EVIDENCE_LISTS = ("symptoms", "facts", "hypotheses", "attempts", "changes", "constraints")
T = TypeVar("T")


def similar_to(note: Note, notebook: Notebook, notes: Mapping[str, Note], now: datetime) -> list[Note]:
    """The notes in force that share much of this one's words or have its title, the closest first."""

    def is_in_force(id: str) -> bool:
        return notes[id].status in ("active", "draft") and not notes[id].has_expired(now)

    words = _words(note)
    with notebook.text_index(notes) as index:
        rarest = sorted((word for word in words if index.count(word)), key=index.count)[:_PROBE_TERMS]
        found = {
            match.key for match in index.matches([Term(word, 1, True) for word in rarest], _CANDIDATES, is_in_force)
        }
    titled = [id for id, other in notes.items() if other.title == note.title and is_in_force(id)]
    closeness = {}
    for id in found.union(titled):
        theirs = _words(notes[id])
        if id in titled or (
            len(words & theirs) >= min(_MIN_SHARED_TERMS, len(words)) and overlap(words, theirs) >= _MIN_OVERLAP
        ):
            closeness[id] = overlap(words, theirs)
    return [notes[id] for id in sorted(closeness, key=lambda id: (-closeness[id], id))]


def merged(old: Note, new: Note, given: set[str]) -> Note | None:
    """The old note with whatever the new one adds, or None if they differ in any way.

    `given` names the fields that the caller set; the others hold mere defaults.
    """
    if (
        old.sharing == "pending"
        or old.rule != new.rule
        or not (says_the_same(old.title, new.title) and says_the_same(old.body, new.body))
    ):
        return None
    if any(name in given and getattr(old, name) != getattr(new, name) for name in ("kind", "expires_at")):
        return None
    exclusive = [(getattr(old, name), getattr(new, name)) for name in ("steps", "trigger", "confidence")]
    exclusive.append((old.evidence.verification, new.evidence.verification))
    if any(ours not in (None, "", []) and theirs not in (None, "", [], ours) for ours, theirs in exclusive):
        return None
    if (old.scope == "global" and new.anchors) or (old.sharing and new.scope == "global"):
        return None
    lists: dict[str, Any] = {n: _union(getattr(old.evidence, n), getattr(new.evidence, n)) for n in _EVIDENCE_LISTS}
    lists["verification"] = old.evidence.verification or new.evidence.verification
    try:
        # The store reads evidence back against its limits, and two lists that each fit may not fit together.
        evidence = msgspec.convert(msgspec.to_builtins(lists), Evidence)
    except msgspec.ValidationError:
        return None
    firmness = ("inferred", "observed", "verified").index
    return replace(
        old,
        steps=old.steps or new.steps,
        trigger=old.trigger or new.trigger,
        confidence=new.confidence if old.confidence is None else old.confidence,
        evidence=evidence,
        basis=max(old.basis, new.basis, key=firmness),
        priority=max(old.priority, new.priority),
        tags=distinct_tags([*old.tags, *new.tags]),
        related=_union(old.related, [id for id in new.related if id != old.id]),
        anchors=[*old.anchors, *(a for a in new.anchors if target_of(a) not in map(target_of, old.anchors))],
    )


def _words(note: Note) -> set[str]:
    return set(weigh([(1, note.title), (1, note.body[:_COMPARED_CHARS])]))


def _union(old: list[T], new: list[T]) -> list[T]:
    return [*old, *(item for item in new if item not in old)]
