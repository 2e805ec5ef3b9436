"""Tells a symbol that was edited from one whose name has passed to other code, as when two functions swap names.

The *namesake* is the symbol that has the original's file and name now, with other code. An *heir* is a symbol that has
the original's code under another name or in another file. These are pure functions of fingerprints.
"""

from collections.abc import Sequence

from postil.memory.anchors.matching.scoring import has_compatible_kind, is_tiny
from postil.memory.workspace.symbols import is_same_code, name_of, similarity, token_hash, word_hashes
from postil.protocol.stored.anchors import Fingerprint
from postil.ranking import anchor_thresholds as thresholds


def is_name_taken(
    original: Fingerprint, namesake: Fingerprint, before: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> bool:
    """Whether the namesake is really another old symbol, renamed. One that was inlined into the original is not."""
    return any(not _calls(original, old) for old in _find_closer(namesake, original, before, now))


def is_name_in_doubt(
    original: Fingerprint, namesake: Fingerprint, before: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> bool:
    """Whether the name went to unrelated code while the code lives on. A stub or a wrapper leaves no doubt.

    Two tiny symbols that have traded places leave doubt too: it may be their bodies that were the wrong way round.
    """
    donors = [old for old in before if is_same_code(old, namesake) and not _has_same_place(old, original)]
    if any(_has_same_place(old, new) and is_same_code(original, new) for old in donors for new in now):
        return True
    if is_tiny(namesake) or similarity(original, namesake) >= thresholds.LOOKALIKE_SIMILARITY:
        return False
    return any(
        similarity(original, heir) >= thresholds.RENAMED_ELSEWHERE_SIMILARITY and not _calls(namesake, heir)
        for heir in find_heirs(original, namesake, before, now)
    )


def find_heirs(
    original: Fingerprint, namesake: Fingerprint, before: Sequence[Fingerprint], now: Sequence[Fingerprint]
) -> list[Fingerprint]:
    """List the symbols that have newly come to hold the original's code."""
    return _find_closer(original, namesake, now, before)


def _find_closer(
    symbol: Fingerprint, namesake: Fingerprint, others: Sequence[Fingerprint], own_side: Sequence[Fingerprint]
) -> list[Fingerprint]:
    """List the symbols across the change that are clearly closer to `symbol` than its namesake is.

    Overloads are left out, and so is a symbol that is as close to its own namesake in `own_side`.
    """
    if is_tiny(symbol):
        return []
    needed = min(max(similarity(symbol, namesake) + thresholds.TAKEN_NAME_MARGIN, thresholds.IN_PLACE_SIMILARITY), 1)
    return [
        other
        for other in others
        if not _has_same_place(other, symbol)
        and has_compatible_kind(symbol, other)
        and (score := similarity(symbol, other)) >= needed
        and not any(_has_same_place(other, own) and similarity(other, own) >= score for own in own_side)
    ]


def _has_same_place(one: Fingerprint, other: Fingerprint) -> bool:
    return (one.path, one.symbol) == (other.path, other.symbol)


def _calls(caller: Fingerprint, callee: Fingerprint) -> bool:
    return token_hash(name_of(callee)) in word_hashes(caller)
