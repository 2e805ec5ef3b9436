"""How well one symbol could be what another has become, by their code, names and surroundings."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import lru_cache

from postil.memory.workspace.symbols import is_same_code, name_of, overlap, similarity, unpack
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Fingerprint

MARGIN = 0.04
"""Two affinities that are closer than this are a tie."""

_MAX_NEARNESS = 0.45
_MAX_UNMARKED_AGREEMENT = 0.4
"""Of two symbols that share neither name nor code."""
_FAMILIES = {
    **dict.fromkeys(("function", "method", "constructor", "property", "macro", "constant", "variable"), "member"),
    **dict.fromkeys(("class", "struct", "interface", "trait", "enum", "type", "module"), "type"),
}
_NAME_PART = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


class Successors:
    """The symbols that an old one might have become. A file can have thousands, so most are ruled out unseen."""

    def __init__(self, symbols: Sequence[Fingerprint]) -> None:
        self._symbols = symbols
        self._by_mark: dict[Hashable, list[Fingerprint]] = defaultdict(list)
        for symbol in symbols:
            for mark in _marks(symbol):
                self._by_mark[mark].append(symbol)

    def has_better(self, old: Fingerprint, new: Fingerprint) -> bool:
        """Whether another of them explains `old` clearly better than `new` does."""
        needed = affinity(old, new) + MARGIN
        least_agreement = needed - 1 - _MAX_NEARNESS
        others = self._symbols
        if least_agreement > _MAX_UNMARKED_AGREEMENT:
            others = [other for mark in _marks(old) for other in self._by_mark.get(mark, ())]
        return any(
            resembles(old, other) and affinity(old, other) >= needed
            for other in others
            if other is not new and _agreement(old, other) >= least_agreement
        )


def resembles(own: Fingerprint, other: Fingerprint) -> bool:
    """Whether `other` might be taken for `own`, wherever it stands."""
    if not is_same_family(own, other):
        return own.symbol == other.symbol
    return is_namesake(own, other) or similarity(own, other) >= 0.45


def is_same_family(one: Fingerprint, other: Fingerprint) -> bool:
    """A function may become a method, but not a class."""
    return _FAMILIES[one.kind] == _FAMILIES[other.kind]


def affinity(old: Fingerprint, new: Fingerprint) -> float:
    return similarity(old, new) + _agreement(old, new) + _nearness(old, new)


def _agreement(old: Fingerprint, new: Fingerprint) -> float:
    """What is simply equal. It is quick to tell, so it rules out most symbols before their code is compared."""
    return (
        0.1 * is_same_code(old, new)
        + 0.35 * is_namesake(old, new)
        + 0.1 * (old.signature_hash == new.signature_hash)
        + 0.15 * (owner_of(old) == owner_of(new))
        + 0.05 * (old.symbol == new.symbol)
        + 0.15 * (old.path == new.path)
    )


def _nearness(old: Fingerprint, new: Fingerprint) -> float:
    """At most `_MAX_NEARNESS`."""
    return (
        (0 if is_namesake(old, new) else 0.15 * name_likeness(old, new))
        + 0.1 * overlap(frozenset(old.path.split("/")), frozenset(new.path.split("/")))
        + 0.1 * sibling_overlap(old, new)
        + 0.1 * shared_slot(old, new)
    )


def is_namesake(one: Fingerprint, other: Fingerprint) -> bool:
    """A constructor's name goes with that of its class."""
    return name_of(one) == name_of(other) or one.kind == other.kind == "constructor"


def owner_of(fingerprint: Fingerprint) -> str:
    return fingerprint.symbol.rpartition(".")[0].rpartition(".")[2]


def sibling_overlap(one: Fingerprint, other: Fingerprint) -> float:
    return overlap(_sibling_names(one.siblings), _sibling_names(other.siblings))


def shared_slot(one: Fingerprint, other: Fingerprint) -> float:
    """1 if they have the same symbols above and below, and a half if one of the two."""
    if not one.siblings:
        return 0
    return ((one.siblings[:2] == other.siblings[:2]) + (one.siblings[2:4] == other.siblings[2:4])) / 2


def name_likeness(one: Fingerprint, other: Fingerprint) -> float:
    return overlap(_name_parts(name_of(one)), _name_parts(name_of(other)))


@lru_cache(maxsize=4096)
def _sibling_names(siblings: bytes) -> frozenset[int]:
    return frozenset(unpack(siblings, "H")) - {0}


@lru_cache(maxsize=4096)
def _name_parts(name: str) -> frozenset[str]:
    return frozenset(part.lower() for part in _NAME_PART.findall(name))


def _marks(fingerprint: Fingerprint) -> set[Hashable]:
    """Namesakes share one of these, and so do symbols with the same code."""
    marks: set[Hashable] = {name_of(fingerprint), *fingerprint.body_hashes}
    return marks | {fingerprint.kind} if fingerprint.kind == "constructor" else marks
