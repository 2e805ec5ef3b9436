"""Decides which of today's symbols is one that we knew. Pure. When unsure, it finds none."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from postil.memory.anchors.fingerprints import is_same_code, name_of, overlap, similarity, telling_tokens, unpack
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Fingerprint

_MARGIN = 0.04
_MAX_NEARNESS = 0.45
_TINY_TOKENS = 20
_TINY_WORDS = 5
_KIN = 0.5
"""The share of siblings from which two scopes count as one that has moved or been renamed."""
_FAMILIES = {
    **dict.fromkeys(("function", "method", "constructor", "property", "macro", "constant", "variable"), "member"),
    **dict.fromkeys(("class", "struct", "interface", "trait", "enum", "type", "module"), "type"),
}
_NAME_PART = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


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
    pairs = _survivors(vanished, appeared, _identity, own)
    if found := next((new for old, new in pairs if old is own), None):
        return found
    vanished, appeared = _unpaired(vanished, pairs), _unpaired(appeared, pairs)
    is_name_common = any(name_of(old) == name_of(own) and old.symbol != own.symbol for old in before)
    moved, stays = (_Setting(is_all_known, is_name_common, scope_stays) for scope_stays in (False, True))
    # Pairing the rest is slow, and a missing symbol is looked for again after every change.
    if not any(_is_credible(own, new, moved) or _is_credible(own, new, stays) for new in appeared):
        return None
    pairs = _survivors(vanished, appeared, _name, own)
    vanished, appeared = _unpaired(vanished, pairs), _unpaired(appeared, pairs)
    is_scope_here = any(_scope(new) == _scope(own) for new in now)
    setting = stays if is_scope_here or any(_owner(new) == _owner(own) != "" for new in appeared) else moved
    candidates = [new for new in appeared if _is_credible(own, new, setting)]
    rivals = vanished[1:]
    ranked = sorted(((_affinity(own, new), new) for new in candidates), key=lambda scored: -scored[0])
    free = [(score, new) for score, new in ranked[:20] if not _is_claimed(new, score, rivals, appeared)]
    leaders = [new for score, new in free if free[0][0] - score < _MARGIN]
    if len(leaders) > 1:
        leaders = [new for new in leaders if _name(new) == _name(own)]
    if len(leaders) != 1:
        return None
    # With neither name nor place to go by, the second-best match is only what our twin has left over.
    is_leftover = _is_stranger(own, leaders[0]) and ranked[0][0] - free[0][0] >= _MARGIN
    return None if is_leftover else leaders[0]


def resembles(own: Fingerprint, other: Fingerprint) -> bool:
    """Whether `other` might be taken for `own`, wherever it stands."""
    if _FAMILIES[own.kind] != _FAMILIES[other.kind]:
        return own.symbol == other.symbol
    return _is_namesake(own, other) or similarity(own, other) >= 0.45


def _name(fingerprint: Fingerprint) -> Hashable:
    return fingerprint.path, fingerprint.symbol, fingerprint.declared_only


def _scope(fingerprint: Fingerprint) -> Hashable:
    return fingerprint.path, fingerprint.symbol.rpartition(".")[0]


def _identity(fingerprint: Fingerprint) -> Hashable:
    return _name(fingerprint), fingerprint.signature_hash


def _survivors(
    before: list[Fingerprint], now: list[Fingerprint], key: Callable[[Fingerprint], Hashable], own: Fingerprint
) -> list[tuple[Fingerprint, Fingerprint]]:
    """Pairs what has kept its key. Where several share one, the closest go together, and equals in their order."""
    groups: dict[Hashable, tuple[list[Fingerprint], list[Fingerprint]]] = defaultdict(lambda: ([], []))
    for side, members in enumerate((before, now)):
        for member in members:
            groups[key(member)][side].append(member)
    pairs = []
    for shared, (olds, news) in groups.items():
        if key is _name and (len(olds) > 1 or len(news) > 1 or shared == key(own)):
            continue  # These may have traded signatures or names, so they are weighed against all the rest.
        if len(olds) == len(news) == 1:
            if key is _identity or not _has_better(olds[0], _affinity(olds[0], news[0]), news[0], now):
                pairs.append((olds[0], news[0]))
            continue
        taken: set[int] = set()
        options = [(old, new) for old in olds[:50] for new in news[:50]]
        # In a tie the other wins, so that a deleted symbol does not pass for its twin.
        for old, new in sorted(options, key=lambda pair: (-_affinity(*pair), pair[0] is own)):
            if taken.isdisjoint((id(old), id(new))):
                taken |= {id(old), id(new)}
                pairs.append((old, new))
    return pairs


def _unpaired(members: list[Fingerprint], pairs: list[tuple[Fingerprint, Fingerprint]]) -> list[Fingerprint]:
    paired = {id(member) for pair in pairs for member in pair}
    return [member for member in members if id(member) not in paired]


def _is_claimed(new: Fingerprint, score: float, rivals: list[Fingerprint], appeared: list[Fingerprint]) -> bool:
    """Whether another vanished symbol explains `new` about as well as we do, and has no better successor."""
    claims = ((rival, _affinity(rival, new)) for rival in rivals if _FAMILIES[rival.kind] == _FAMILIES[new.kind])
    return any(claim > score - _MARGIN and not _has_better(rival, claim, new, appeared) for rival, claim in claims)


def _has_better(old: Fingerprint, score: float, new: Fingerprint, appeared: list[Fingerprint]) -> bool:
    least_agreement = score + _MARGIN - 1 - _MAX_NEARNESS
    others = (other for other in appeared if other is not new and _agreement(old, other) >= least_agreement)
    return any(resembles(old, other) and _affinity(old, other) >= score + _MARGIN for other in others)


def _is_credible(own: Fingerprint, new: Fingerprint, setting: _Setting) -> bool:
    """The less that name and place agree, the more the code must."""
    at_home = own.path == new.path
    if at_home and own.symbol == new.symbol:
        return own.declared_only or not new.declared_only
    if _FAMILIES[own.kind] != _FAMILIES[new.kind] or own.declared_only != new.declared_only:
        return False
    alike = similarity(own, new)
    is_tiny = len(own.tokens) // 2 < _TINY_TOKENS or len(telling_tokens(own)) < _TINY_WORDS
    same_owner = _owner(own) == _owner(new)
    is_kin = _kinship(own, new) >= _KIN
    if not (at_home or setting.is_all_known):
        return name_of(own) == name_of(new) and same_owner and alike >= 0.9
    if _is_namesake(own, new):
        if same_owner and _owner(own):
            return alike >= 0.3
        if is_kin and not setting.scope_stays:
            return alike >= 0.5
        if own.kind == "constructor" or name_of(own).startswith("__"):
            return not is_tiny and alike >= 0.8
        if setting.is_name_common or is_kin:
            return alike >= (1 if is_tiny else 0.8 if setting.scope_stays else 0.65)
        return alike >= (0.7 if is_tiny else 0.6 if setting.scope_stays else 0.5)
    in_scope = (at_home and same_owner) or (is_kin and (not setting.scope_stays or _owner(new) == _owner(own) != ""))
    if is_tiny:
        return in_scope and _slot(own, new) > 0 and alike >= (0.7 if _name_likeness(own, new) >= 0.5 else 0.9)
    if in_scope:
        return alike >= 0.7 - 0.1 * _slot(own, new) - 0.1 * _name_likeness(own, new)
    return alike >= 0.85 - 0.1 * _name_likeness(own, new)


def _affinity(old: Fingerprint, new: Fingerprint) -> float:
    return similarity(old, new) + _agreement(old, new) + _nearness(old, new)


def _agreement(old: Fingerprint, new: Fingerprint) -> float:
    """What is simply equal. It is quick to tell, so it rules out most symbols before their code is compared."""
    return (
        0.1 * is_same_code(old, new)
        + 0.35 * _is_namesake(old, new)
        + 0.1 * (old.signature_hash == new.signature_hash)
        + 0.15 * (_owner(old) == _owner(new))
        + 0.05 * (old.symbol == new.symbol)
        + 0.15 * (old.path == new.path)
    )


def _nearness(old: Fingerprint, new: Fingerprint) -> float:
    """At most `_MAX_NEARNESS`."""
    return (
        (0 if _is_namesake(old, new) else 0.15 * _name_likeness(old, new))
        + 0.1 * overlap(frozenset(old.path.split("/")), frozenset(new.path.split("/")))
        + 0.1 * _kinship(old, new)
        + 0.1 * _slot(old, new)
    )


def _is_namesake(one: Fingerprint, other: Fingerprint) -> bool:
    """A constructor's name goes with that of its class."""
    return name_of(one) == name_of(other) or one.kind == other.kind == "constructor"


def _is_stranger(own: Fingerprint, new: Fingerprint) -> bool:
    return not _is_namesake(own, new) and own.path != new.path and _kinship(own, new) < _KIN


def _owner(fingerprint: Fingerprint) -> str:
    return fingerprint.symbol.rpartition(".")[0].rpartition(".")[2]


def _kinship(one: Fingerprint, other: Fingerprint) -> float:
    return overlap(_sibling_names(one.siblings), _sibling_names(other.siblings))


def _slot(one: Fingerprint, other: Fingerprint) -> float:
    """1 if they have the same symbols above and below, and a half if one of the two."""
    if not one.siblings:
        return 0
    return ((one.siblings[:2] == other.siblings[:2]) + (one.siblings[2:4] == other.siblings[2:4])) / 2


def _name_likeness(one: Fingerprint, other: Fingerprint) -> float:
    return overlap(_name_parts(name_of(one)), _name_parts(name_of(other)))


@lru_cache(maxsize=4096)
def _sibling_names(siblings: bytes) -> frozenset[int]:
    return frozenset(unpack(siblings, "H")) - {0}


@lru_cache(maxsize=4096)
def _name_parts(name: str) -> frozenset[str]:
    return frozenset(part.lower() for part in _NAME_PART.findall(name))
