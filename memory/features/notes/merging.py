"""Finding notes that are near duplicates, and merging two of them when nothing would be lost."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from postil.memory.features.notes.fields import append_anchors, distinct_tags
from postil.memory.notebook.notebook import Notebook
from postil.protocol.stored.notes import Evidence, Note
from postil.ranking.notes.duplicates import is_duplicate_text
from postil.ranking.query import Term
from postil.ranking.texts import overlap, weigh_terms

MAX_SIMILAR = 5
_MIN_OVERLAP = 0.25
_MIN_SHARED_WORDS = 2
_MAX_QUERY_WORDS = 24
_MAX_CANDIDATES = 20
_COMPARED_CHARS = 5000
_EVIDENCE_LISTS = ("symptoms", "facts", "hypotheses", "attempts", "changes", "constraints")
_BASES_WEAKEST_FIRST = ("inferred", "observed", "verified")
_UNSET: tuple[object, ...] = (None, "", [])
T = TypeVar("T")


def find_similar_notes(note: Note, notebook: Notebook, notes: Mapping[str, Note], now: datetime) -> list[Note]:
    """Return the active notes and drafts that share many of this note's words or have its title, the closest first."""

    def is_in_use(id: str) -> bool:
        return notes[id].status in ("active", "draft") and not notes[id].has_expired(now)

    words = _word_set(note)
    with notebook.text_index(notes) as index:
        rarest = sorted((word for word in words if index.count(word)), key=index.count)[:_MAX_QUERY_WORDS]
        matches = index.matches([Term(word, 1, True) for word in rarest], _MAX_CANDIDATES, is_in_use)
        candidates = {match.key for match in matches}
    same_title = {id for id, other in notes.items() if other.title == note.title and is_in_use(id)}
    overlaps = {}
    for id in candidates | same_title:
        other_words = _word_set(notes[id])
        share = overlap(words, other_words)
        shares_enough = len(words & other_words) >= min(_MIN_SHARED_WORDS, len(words)) and share >= _MIN_OVERLAP
        if shares_enough or id in same_title:
            overlaps[id] = share
    return [notes[id] for id in sorted(overlaps, key=lambda id: (-overlaps[id], id))]


def merge_notes(old: Note, new: Note, explicit_fields: set[str]) -> Note | None:
    """Return the old note with whatever the new one adds, or None if they disagree in any way.

    `explicit_fields` names the fields that the caller set. The others hold defaults, which cannot disagree.
    """
    if not _can_merge(old, new, explicit_fields):
        return None
    evidence = _merge_evidence(old.evidence, new.evidence)
    if evidence is None:
        return None
    return replace(
        old,
        steps=old.steps or new.steps,
        trigger=old.trigger or new.trigger,
        confidence=new.confidence if old.confidence is None else old.confidence,
        evidence=evidence,
        basis=max(old.basis, new.basis, key=_BASES_WEAKEST_FIRST.index),
        priority=max(old.priority, new.priority),
        tags=distinct_tags([*old.tags, *new.tags]),
        related=_union(old.related, [id for id in new.related if id != old.id]),
        anchors=append_anchors(old.anchors, new.anchors),
    )


def _can_merge(old: Note, new: Note, explicit_fields: set[str]) -> bool:
    if old.sharing == "pending" or old.rule != new.rule:
        return False
    if not (is_duplicate_text(old.title, new.title) and is_duplicate_text(old.body, new.body)):
        return False
    if any(name in explicit_fields and getattr(old, name) != getattr(new, name) for name in ("kind", "expires_at")):
        return False
    # A note has room for only one of each of these.
    pairs = [(getattr(old, name), getattr(new, name)) for name in ("steps", "trigger", "confidence")]
    pairs.append((old.evidence.verification, new.evidence.verification))
    if any(first not in _UNSET and second not in _UNSET and first != second for first, second in pairs):
        return False
    # A global note can be neither anchored nor shared.
    return not ((old.scope == "global" and new.anchors) or (old.sharing and new.scope == "global"))


def _merge_evidence(old: Evidence, new: Evidence) -> Evidence | None:
    """Join two notes' evidence. Return None if it is over the store's limits, as two lists that each fit may be."""
    fields: dict[str, Any] = {name: _union(getattr(old, name), getattr(new, name)) for name in _EVIDENCE_LISTS}
    fields["verification"] = old.verification or new.verification
    try:
        return msgspec.convert(msgspec.to_builtins(fields), Evidence)
    except msgspec.ValidationError:
        return None


def _word_set(note: Note) -> set[str]:
    return set(weigh_terms([(1, note.title), (1, note.body[:_COMPARED_CHARS])]))


def _union(old: list[T], new: list[T]) -> list[T]:
    return [*old, *(item for item in new if item not in old)]
