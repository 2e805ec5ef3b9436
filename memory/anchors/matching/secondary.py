"""Decides which symbols a field, a key or another secondary symbol could have become.

These are tiny and alike, as `enabled: true` is, so their code says little about which one is meant. Their place says
more: the file, the parent and the name. So one is followed where it was renamed within its parent, or where its parent
went, and never to the same text under another parent. These are pure functions of fingerprints.
"""

from collections.abc import Sequence

from postil.memory.anchors.matching.scoring import (
    has_several_words,
    is_tiny,
    name_overlap,
    position_overlap,
    sibling_overlap,
)
from postil.memory.workspace.symbols import is_same_code, name_of, similarity
from postil.protocol.stored.anchors import Fingerprint
from postil.ranking import anchor_thresholds as thresholds

_MEMBER_KINDS = ("field", "key")
"""The kinds that mean nothing without their parent. A table or a target stands by itself."""


def find_secondary_candidates(
    original: Fingerprint, appeared: Sequence[Fingerprint], before: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> list[Fingerprint]:
    """List those that have appeared and could be the successor. `before` and `now` have symbols of every kind."""
    candidates = []
    for new in appeared:
        if new.kind != original.kind:
            continue
        if name_of(new) == name_of(original):
            is_credible = _has_moved_alone(original, new) or _has_moved_with_parent(original, new, before, now)
        else:
            is_in_scope = (new.path, _scope_of(new)) == (original.path, _scope_of(original))
            is_credible = _is_renamed(original, new) and (
                is_in_scope or _has_moved_with_parent(original, new, before, now)
            )
        if is_credible:
            candidates.append(new)
    return candidates


def _is_renamed(original: Fingerprint, new: Fingerprint) -> bool:
    """Whether `new` could be the original under another name, if they have the same parent."""
    score, position = similarity(original, new), position_overlap(original, new)
    if not is_tiny(original) and original.kind not in _MEMBER_KINDS:
        return score >= thresholds.RENAMED_IN_SCOPE_SIMILARITY
    if name_overlap(original, new) >= thresholds.SIMILAR_NAME_OVERLAP:
        return position > 0 and score >= thresholds.RENAMED_TINY_SIMILAR_NAME_SIMILARITY
    return is_same_code(original, new) and (position == 1 or not is_tiny(original))


def _has_moved_alone(original: Fingerprint, new: Fingerprint) -> bool:
    """Whether a symbol that kept its name says enough to be known wherever it is."""
    if original.kind in _MEMBER_KINDS:
        # A key at the top of a file has no parent to move with.
        is_known = original.symbol == new.symbol and not _scope_of(original) and not is_tiny(original)
        return is_known and is_same_code(original, new)
    if is_tiny(original):
        return not _scope_of(original) and is_same_code(original, new)
    return similarity(original, new) >= thresholds.RARE_NAME_TINY_SIMILARITY


def _has_moved_with_parent(
    original: Fingerprint, new: Fingerprint, before: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> bool:
    """Whether the parent of `new` is the original's, moved or renamed: the one has come as the other has gone."""
    if any(_is_in_scope_of(original, other) for other in now) or any(_is_in_scope_of(new, other) for other in before):
        return False
    old_scope, new_scope = f".{_scope_of(original)}", f".{_scope_of(new)}"
    has_same_name = name_of(original) == name_of(new)
    if old_scope == new_scope == ".":
        return sibling_overlap(original, new) >= thresholds.RENAMED_PARENT_OVERLAP
    if has_same_name and (old_scope.endswith(new_scope) or new_scope.endswith(old_scope)):
        return True  # The parent has kept its name, in another file or inside something else.
    if not any(original.siblings):
        is_rare = has_several_words(original) and not any(name_of(other) == name_of(original) for other in before)
        return is_rare and has_same_name and original.path == new.path and is_same_code(original, new)
    if sibling_overlap(original, new) < thresholds.RENAMED_PARENT_OVERLAP:
        return False
    # Parents of one type have members of the same names, so most of those must have kept their code too.
    old_members = [original, *(other for other in before if other.tokens and _is_sibling(original, other))]
    new_members = {(name_of(other), other.body_hashes) for other in now if _is_sibling(new, other)}
    kept = sum((name_of(other), other.body_hashes) in new_members for other in old_members)
    return kept > thresholds.SIMILAR_SCOPE_OVERLAP * len(old_members)


def _scope_of(fingerprint: Fingerprint) -> str:
    return fingerprint.symbol.rpartition(".")[0]


def _is_sibling(one: Fingerprint, other: Fingerprint) -> bool:
    return (one.path, _scope_of(one)) == (other.path, _scope_of(other))


def _is_in_scope_of(member: Fingerprint, other: Fingerprint) -> bool:
    """Whether `other` is the member's parent, or anything inside that. At the top, the parent is the file."""
    scope = _scope_of(member)
    return other.path == member.path and (not scope or f"{other.symbol}.".startswith(f"{scope}."))
