"""Scores how likely it is that one symbol has become another, by their code, names and surroundings."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from postil.memory.workspace.symbols import is_same_code, name_of, overlap, similarity, unpack, word_hashes
from postil.protocol.extracted.entries import SECONDARY_KINDS
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Fingerprint
from postil.ranking import anchor_thresholds as thresholds

_KIND_GROUPS = {
    **dict.fromkeys(("function", "method", "constructor", "property", "macro", "constant", "variable"), "member"),
    **dict.fromkeys(("class", "struct", "interface", "trait", "enum", "type", "module"), "type"),
    **{kind: kind for kind in SECONDARY_KINDS},
}
_NAME_PART = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")


def match_score(old: Fingerprint, new: Fingerprint) -> float:
    """Score `new` as what `old` has become: the similarity of their code, plus weights for what else they share."""
    return similarity(old, new) + _equality_score(old, new) + _overlap_score(old, new)


def scores_above(old: Fingerprint, new: Fingerprint, score: float) -> bool:
    """Whether their match score is higher than this. Most pairs are ruled out without comparing their code."""
    return 1 + thresholds.MAX_OVERLAP_SCORE + _equality_score(old, new) > score and match_score(old, new) > score


def resembles(original: Fingerprint, other: Fingerprint) -> bool:
    """Whether `other` could be mistaken for `original`, in whatever file it is."""
    if not has_compatible_kind(original, other):
        return original.symbol == other.symbol and original.is_secondary == other.is_secondary
    return has_same_name(original, other) or similarity(original, other) >= thresholds.LOOKALIKE_SIMILARITY


class CandidateIndex:
    """The symbols that an old one may have become, indexed by name and code. A file can have thousands of them."""

    def __init__(self, symbols: Sequence[Fingerprint]) -> None:
        self._symbols = symbols
        self._by_key: dict[Hashable, list[Fingerprint]] = defaultdict(list)
        for symbol in symbols:
            for key in _index_keys(symbol):
                self._by_key[key].append(symbol)

    def has_better_match(self, old: Fingerprint, new: Fingerprint) -> bool:
        """Whether another of the symbols matches `old` clearly better than `new` does."""
        needed_score = match_score(old, new) + thresholds.SCORE_MARGIN
        # Even with a similarity of 1 and every overlap in full, this much must come from what is equal.
        needed_equality = needed_score - 1 - thresholds.MAX_OVERLAP_SCORE
        others = self._symbols
        if needed_equality > thresholds.MAX_UNRELATED_EQUALITY_SCORE:
            others = [other for key in _index_keys(old) for other in self._by_key.get(key, ())]
        return any(
            resembles(old, other) and match_score(old, other) >= needed_score
            for other in others
            if other is not new and _equality_score(old, other) >= needed_equality
        )


def has_compatible_kind(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether one kind of symbol can become the other. A function may become a method, but not a class."""
    return _KIND_GROUPS[one.kind] == _KIND_GROUPS[other.kind]


def peers_of(original: Fingerprint, others: Iterable[Fingerprint]) -> list[Fingerprint]:
    """Keep the symbols that count in matching this one: the secondary ones if it is one, and otherwise the rest."""
    return [other for other in others if other.is_secondary == original.is_secondary]


def has_several_words(fingerprint: Fingerprint) -> bool:
    """Whether a symbol's name has more than one word, as `expireTime` has."""
    return len(_name_parts(name_of(fingerprint))) > 1


def has_same_name(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether their unqualified names are equal. Any two constructors count, since they are named after their class."""
    return name_of(one) == name_of(other) or one.kind == other.kind == "constructor"


def is_tiny(fingerprint: Fingerprint) -> bool:
    """Whether a symbol has too little code to say which symbol it is."""
    token_count = len(fingerprint.tokens) // 2  # Each takes two bytes.
    return token_count < thresholds.TINY_TOKENS or len(word_hashes(fingerprint)) < thresholds.TINY_WORDS


def parent_name(fingerprint: Fingerprint) -> str:
    """Return the unqualified name of the enclosing symbol, which is empty at the top of a file."""
    return fingerprint.symbol.rpartition(".")[0].rpartition(".")[2]


def sibling_overlap(one: Fingerprint, other: Fingerprint) -> float:
    """Measure, from 0 to 1, how many of the nearest names in their scopes are the same."""
    return overlap(_sibling_names(one.siblings), _sibling_names(other.siblings))


def position_overlap(one: Fingerprint, other: Fingerprint) -> float:
    """Return 1 if they have the same sibling above and the same below, a half if one of the two, and otherwise 0."""
    if not one.siblings:
        return 0
    same_above = one.siblings[:2] == other.siblings[:2]
    same_below = one.siblings[2:4] == other.siblings[2:4]
    return [same_above, same_below].count(True) / 2


def name_overlap(one: Fingerprint, other: Fingerprint) -> float:
    """Measure, from 0 to 1, how many words their names share, as `getPrice` and `get_total` share one."""
    return overlap(_name_parts(name_of(one)), _name_parts(name_of(other)))


def path_overlap(one: str, other: str) -> float:
    """Measure, from 0 to 1, how many folder and file names two paths share."""
    return overlap(frozenset(one.split("/")), frozenset(other.split("/")))


def _equality_score(old: Fingerprint, new: Fingerprint) -> float:
    """Add up the weights of what is simply equal. This is cheap, so it rules symbols out before code is compared."""
    score = 0.0
    if is_same_code(old, new):
        score += thresholds.SAME_CODE_WEIGHT
    if has_same_name(old, new):
        score += thresholds.SAME_NAME_WEIGHT
    if old.signature_hash == new.signature_hash:
        score += thresholds.SAME_SIGNATURE_WEIGHT
    if parent_name(old) == parent_name(new):
        score += thresholds.SAME_PARENT_WEIGHT
    if old.symbol == new.symbol:
        score += thresholds.SAME_QUALIFIED_NAME_WEIGHT
    if old.path == new.path:
        score += thresholds.SAME_PATH_WEIGHT
    return score


def _overlap_score(old: Fingerprint, new: Fingerprint) -> float:
    """Add up the weights of what is partly shared. The sum is at most `MAX_OVERLAP_SCORE`."""
    name_score = 0 if has_same_name(old, new) else thresholds.NAME_OVERLAP_WEIGHT * name_overlap(old, new)
    return (
        name_score
        + thresholds.PATH_OVERLAP_WEIGHT * path_overlap(old.path, new.path)
        + thresholds.SIBLING_OVERLAP_WEIGHT * sibling_overlap(old, new)
        + thresholds.POSITION_OVERLAP_WEIGHT * position_overlap(old, new)
    )


@lru_cache(maxsize=4096)
def _sibling_names(siblings: bytes) -> frozenset[int]:
    """Unpack the hashes of the siblings' names, without the 0 that stands for no sibling."""
    return frozenset(unpack(siblings, "H")) - {0}


@lru_cache(maxsize=4096)
def _name_parts(name: str) -> frozenset[str]:
    return frozenset(part.lower() for part in _NAME_PART.findall(name))


def _index_keys(fingerprint: Fingerprint) -> set[Hashable]:
    """Return keys such that two symbols with the same name, or the same code, share at least one."""
    keys: set[Hashable] = {name_of(fingerprint), *fingerprint.body_hashes}
    if fingerprint.kind == "constructor":
        keys.add(fingerprint.kind)
    return keys
