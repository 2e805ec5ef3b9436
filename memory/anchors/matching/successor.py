"""Decides which of today's symbols is one that we knew. Pure. When unsure, it finds none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from postil.memory.anchors.matching.affinity import (
    MARGIN,
    Successors,
    affinity,
    is_namesake,
    is_same_family,
    name_likeness,
    owner_of,
    shared_slot,
    sibling_overlap,
)
from postil.memory.workspace.symbols import is_same_code, name_of, similarity, telling_tokens
from postil.protocol.stored.anchors import Fingerprint

_MAX_TWINS = 50
_MAX_CANDIDATES = 20
_FELLOW_MOVERS = 2
_TINY_TOKENS = 20
_TINY_WORDS = 5
_KIN = 0.5
"""The share of siblings from which two scopes count as one that has moved or been renamed."""

_Pair = tuple[Fingerprint, Fingerprint]


class _Setting(NamedTuple):
    is_all_known: bool
    """False if something that looks new may have been there all along."""
    is_name_common: bool
    """A name that other scopes use too, such as `close`, is weak evidence."""
    scope_stays: bool
    """While the old scope stands, here or moved, one with the same members is its parallel and not its successor."""


def in_place(own: Fingerprint, lookalikes: Sequence[Fingerprint], now: Sequence[Fingerprint]) -> Fingerprint | None:
    """The symbol, if its name and signature leave no doubt that it is still where it was."""
    namesakes = [other for other in now if _name(other) == _name(own)]
    former = [other for other in lookalikes if _name(other) == _name(own)]
    same = [other for other in namesakes if other.signature_hash == own.signature_hash]
    twins = [other for other in former if other.signature_hash == own.signature_hash]
    if len(same) == 1 and not twins:
        return same[0]
    untouched = [other for other in same if is_same_code(own, other)]
    if len(untouched) == 1 and not any(is_same_code(own, twin) for twin in twins):
        return untouched[0]
    if len(namesakes) == 1 and not former and similarity(own, namesakes[0]) >= 0.6:
        return namesakes[0]
    return None


def successor(
    own: Fingerprint, before: Sequence[Fingerprint], now: Sequence[Fingerprint], *, is_all_known: bool = True
) -> Fingerprint | None:
    """What `own` has become. `before` holds the others that there were, in every file that `now` draws on."""
    vanished, appeared = [own, *before], list(now)
    pairs = _by_identity(vanished, appeared, own)
    if found := next((new for old, new in pairs if old is own), None):
        return found
    vanished, appeared = _unpaired(vanished, pairs), _unpaired(appeared, pairs)
    is_name_common = any(name_of(old) == name_of(own) and old.symbol != own.symbol for old in before)
    moved, stays = (_Setting(is_all_known, is_name_common, scope_stays) for scope_stays in (False, True))
    # Pairing the rest is slow, and a missing symbol is looked for again after every change.
    if not any(_is_credible(own, new, moved) or _is_credible(own, new, stays) for new in appeared):
        return None
    pairs = _by_name(vanished, appeared, own)
    vanished, appeared = _unpaired(vanished, pairs), _unpaired(appeared, pairs)
    is_scope_here = any(_scope(new) == _scope(own) for new in now)
    setting = stays if is_scope_here or any(owner_of(new) == owner_of(own) != "" for new in appeared) else moved
    rivals, successors = vanished[1:], Successors(appeared)
    extracted_scopes = _extracted_scopes(own, rivals, appeared, now)
    candidates = [
        new for new in appeared if _is_credible(own, new, moved if _scope(new) in extracted_scopes else setting)
    ]
    ranked = sorted(((affinity(own, new), new) for new in candidates), key=lambda scored: -scored[0])[:_MAX_CANDIDATES]
    free = [(score, new) for score, new in ranked if not _is_claimed(new, score, rivals, successors)]
    leaders = [new for score, new in free if free[0][0] - score < MARGIN]
    if len(leaders) > 1:
        leaders = [new for new in leaders if _name(new) == _name(own)]
    if len(leaders) != 1:
        return None
    # With neither name nor place to go by, the second-best match is only what our twin has left over.
    is_leftover = _is_stranger(own, leaders[0]) and ranked[0][0] - free[0][0] >= MARGIN
    return None if is_leftover else leaders[0]


def _name(fingerprint: Fingerprint) -> Hashable:
    return fingerprint.path, fingerprint.symbol, fingerprint.declared_only


def _scope(fingerprint: Fingerprint) -> Hashable:
    return fingerprint.path, fingerprint.symbol.rpartition(".")[0]


def _identity(fingerprint: Fingerprint) -> Hashable:
    return _name(fingerprint), fingerprint.signature_hash


def _by_identity(before: list[Fingerprint], now: list[Fingerprint], own: Fingerprint) -> list[_Pair]:
    """Pairs what has kept its name and signature. Among twins the closest go together, and equals in their order."""
    pairs = []
    for olds, news in _grouped(before, now, _identity):
        if len(olds) == len(news) == 1:
            pairs.append((olds[0], news[0]))
            continue
        taken: set[int] = set()
        options = [(old, new) for old in olds[:_MAX_TWINS] for new in news[:_MAX_TWINS]]
        # In a tie the other wins, so that a deleted symbol does not pass for its twin.
        for old, new in sorted(options, key=lambda pair: (-affinity(*pair), pair[0] is own)):
            if taken.isdisjoint((id(old), id(new))):
                taken |= {id(old), id(new)}
                pairs.append((old, new))
    return pairs


def _by_name(before: list[Fingerprint], now: list[Fingerprint], own: Fingerprint) -> list[_Pair]:
    """Pairs the others that have kept their name. Overloads may have traded signatures, so they stay in the contest."""
    successors = Successors(now)
    return [
        (olds[0], news[0])
        for olds, news in _grouped(before, now, _name)
        if len(olds) == len(news) == 1 and olds[0] is not own and not successors.has_better(olds[0], news[0])
    ]


def _grouped(
    before: list[Fingerprint], now: list[Fingerprint], key: Callable[[Fingerprint], Hashable]
) -> Iterable[tuple[list[Fingerprint], list[Fingerprint]]]:
    groups: dict[Hashable, tuple[list[Fingerprint], list[Fingerprint]]] = defaultdict(lambda: ([], []))
    for side, members in enumerate((before, now)):
        for member in members:
            groups[key(member)][side].append(member)
    return groups.values()


def _unpaired(members: list[Fingerprint], pairs: list[_Pair]) -> list[Fingerprint]:
    paired = {id(member) for pair in pairs for member in pair}
    return [member for member in members if id(member) not in paired]


def _extracted_scopes(
    own: Fingerprint, vanished: list[Fingerprint], appeared: list[Fingerprint], now: Sequence[Fingerprint]
) -> set[Hashable]:
    """The scopes that have taken members from ours, as a new base class does. A parallel one only repeats them."""
    left, stayed = ({name_of(other) for other in side if _scope(other) == _scope(own)} for side in (vanished, now))
    balance: Counter[Hashable] = Counter()
    for scope, name in {(_scope(new), name_of(new)) for new in appeared if name_of(new) != name_of(own)}:
        balance[scope] += -1 if name in stayed else name in left
    return {scope for scope, taken in balance.items() if taken >= _FELLOW_MOVERS}


def _is_claimed(new: Fingerprint, score: float, rivals: list[Fingerprint], successors: Successors) -> bool:
    """Whether another vanished symbol explains `new` about as well as we do, and has no better successor."""
    claimants = (rival for rival in rivals if is_same_family(rival, new) and affinity(rival, new) > score - MARGIN)
    return any(not successors.has_better(rival, new) for rival in claimants)


def _is_credible(own: Fingerprint, new: Fingerprint, setting: _Setting) -> bool:
    """The less that name and place agree, the more the code must."""
    at_home = own.path == new.path
    if at_home and own.symbol == new.symbol:
        return own.declared_only or not new.declared_only
    if not is_same_family(own, new) or own.declared_only != new.declared_only:
        return False
    alike = similarity(own, new)
    is_tiny = len(own.tokens) // 2 < _TINY_TOKENS or len(telling_tokens(own)) < _TINY_WORDS
    same_owner = owner_of(own) == owner_of(new)
    is_kin = sibling_overlap(own, new) >= _KIN
    if not (at_home or setting.is_all_known):
        return name_of(own) == name_of(new) and same_owner and alike >= 0.9
    if is_namesake(own, new):
        if same_owner and owner_of(own):
            return alike >= 0.3
        if is_kin and not setting.scope_stays:
            return alike >= 0.5
        if own.kind == "constructor" or name_of(own).startswith("__"):
            return not is_tiny and alike >= 0.8
        if setting.is_name_common or is_kin:
            return alike >= (1 if is_tiny else 0.8 if setting.scope_stays else 0.65)
        return alike >= (0.7 if is_tiny else 0.6 if setting.scope_stays else 0.5)
    in_scope = (at_home and same_owner) or (
        is_kin and (not setting.scope_stays or owner_of(new) == owner_of(own) != "")
    )
    if is_tiny:
        return in_scope and shared_slot(own, new) > 0 and alike >= (0.7 if name_likeness(own, new) >= 0.5 else 0.9)
    if in_scope:
        return alike >= 0.7 - 0.1 * shared_slot(own, new) - 0.1 * name_likeness(own, new)
    return alike >= 0.85 - 0.1 * name_likeness(own, new)


def _is_stranger(own: Fingerprint, new: Fingerprint) -> bool:
    return not is_namesake(own, new) and own.path != new.path and sibling_overlap(own, new) < _KIN
