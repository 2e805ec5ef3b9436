"""Reduces symbols to fingerprints made of hashes, and measures how similar two are.

Baselines store these hashes, so the way in which they are computed must not change.
"""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from xxhash import xxh3_64_intdigest

from postil.protocol.extracted.entries import SECONDARY_KINDS, Symbol
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Fingerprint
from postil.ranking.anchor_thresholds import MAX_EDITED_SIMILARITY

WORD = lazy_pattern(r"[^\W\d]\w*")

_NAME_MASK = "\0"
"""The token that an outline puts in place of a symbol's name in its definition."""
_WORD_BIT = 1
"""Set in the hash of a token that is a name or a literal."""
_MAX_TOKENS = 400
_MAX_SIBLINGS = 16
_MEMBER_OPERATORS = frozenset({".", "->", "::", "?.", "&."})
_SELF_KEYWORDS = frozenset({"self", "this", "Self", "cls", "static"})
_SIGNATURE_TOKEN = lazy_pattern(r"""\w+|,(?!\s*[)\]}>])|[^\s,;"'()\\]""")
_KEYWORD = lazy_pattern(
    "abstract|and|as|async|auto|await|bool|boolean|break|case|catch|char|class|const|continue|def|default|defer|do|done"
    "|elif|else|elsif|end|enum|esac|except|export|extends|false|False|fi|final|finally|fn|for|foreach|fun|func|function"
    "|if|implements|in|inline|instanceof|int|interface|internal|is|let|local|match|mut|new|nil|None|not|null|nullptr|of"
    "|or|override|Override|private|protected|pub|public|raise|return|self|static|str|String|string|struct|switch|then"
    "|this|throw|throws|true|True|try|val|var|virtual|void|while|with|yield"
)


class ParsedSymbol(NamedTuple):
    """A symbol in one version of a file, with its fingerprint."""

    symbol: Symbol
    fingerprint: Fingerprint


def fingerprint_outline(path: str, outline: Sequence[tuple[Symbol, list[str]]]) -> list[ParsedSymbol]:
    """Fingerprint every symbol of a file. `outline` holds each symbol with its tokens.

    A function or a type has no fields or keys among its siblings, as in the baselines from before those were symbols.
    """
    scopes: dict[str, list[int]] = defaultdict(list)
    primary_scopes: dict[str, list[int]] = defaultdict(list)
    positions = []
    for symbol, _ in outline:
        parent = symbol.qualified_name.rpartition(".")[0]
        scope = scopes[parent]
        scope.append(token_hash(symbol.name))
        if symbol.kind not in SECONDARY_KINDS:
            scope = primary_scopes[parent]
            scope.append(token_hash(symbol.name))
        positions.append((scope, len(scope) - 1))
    return [
        ParsedSymbol(symbol, _build_fingerprint(path, symbol, tokens, _pack_siblings(scope, position)))
        for (symbol, tokens), (scope, position) in zip(outline, positions, strict=True)
    ]


def similarity(one: Fingerprint, other: Fingerprint) -> float:
    """Measure how similar two symbols' code is, from 0 to 1. Only equal code scores 1.

    Half of the score is for the names and literals that they share, and half for the order of all their tokens.
    """
    if is_same_code(one, other):
        return 1.0
    words, bigrams = _words_and_bigrams(one.tokens)
    other_words, other_bigrams = _words_and_bigrams(other.tokens)
    score = overlap(bigrams, other_bigrams)
    if words or other_words:
        score = (overlap(words, other_words) + score) / 2
    return MAX_EDITED_SIMILARITY * score


def is_same_code(one: Fingerprint, other: Fingerprint) -> bool:
    """Whether two symbols have the same tokens, either as written or with their recursive calls masked."""
    return one.body_hashes[0] == other.body_hashes[0] or one.body_hashes[-1] == other.body_hashes[-1]


def overlap(one: frozenset[object], other: frozenset[object]) -> float:
    """Return the Dice coefficient of two sets, from 0 to 1. That of two empty sets is 0."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def word_hashes(fingerprint: Fingerprint) -> frozenset[int]:
    """Return the hashes of a symbol's names and literals, with a further number for each repeat."""
    return _words_and_bigrams(fingerprint.tokens)[0]


def name_of(fingerprint: Fingerprint) -> str:
    """Return a symbol's unqualified name."""
    return fingerprint.symbol.rpartition(".")[2]


@lru_cache(maxsize=1 << 15)
def token_hash(token: str) -> int:
    """Hash a token to 16 bits. The lowest is set for a name or a literal, and clear for a keyword or punctuation."""
    upper_bits = text_hash(token) & 0xFFFE
    if any(map(str.isalnum, token)) and not _KEYWORD.fullmatch(token):
        return upper_bits | _WORD_BIT
    return upper_bits


def text_hash(text: str) -> int:
    """Hash a short text, such as a name or a path, to 32 bits."""
    return crc32(text.encode(errors="replace"))


def content_hash(data: bytes) -> int:
    """Hash content to 52 bits, which any reader of JSON keeps exactly."""
    return xxh3_64_intdigest(data) >> 12


def pack(hashes: Iterable[int], code: str = "I") -> bytes:
    """Pack hashes for storage. `code` is the `struct` format of each: `I` for 32 bits, or `H` for 16."""
    numbers = list(hashes)
    return struct.pack(f"<{len(numbers)}{code}", *numbers)


def unpack(packed: bytes, code: str = "I") -> tuple[int, ...]:
    """Read the hashes that `pack` wrote. Bytes left over at the end are ignored."""
    return struct.unpack_from(f"<{len(packed) // struct.calcsize(code)}{code}", packed)


def _build_fingerprint(path: str, symbol: Symbol, tokens: list[str], siblings: bytes) -> Fingerprint:
    masked = _mask_recursion(tokens, symbol.name)
    versions = (tokens,) if masked == tokens else (tokens, masked)
    return Fingerprint(
        path,
        symbol.qualified_name,
        symbol.kind,
        _hash_signature(symbol),
        tuple(content_hash("\x1f".join(version).encode(errors="replace")) for version in versions),
        symbol.declared_only,
        pack(map(token_hash, masked[:_MAX_TOKENS]), "H"),
        siblings,
    )


def _hash_signature(symbol: Symbol) -> int:
    """Hash the signature without the name. What precedes the name, such as `public`, does not tell overloads apart."""
    start = max(symbol.signature.find(f"{symbol.name}("), 0)
    without_name = symbol.signature[start:].replace(symbol.name, "", 1)
    return text_hash(" ".join(_SIGNATURE_TOKEN.findall(without_name)))


def _mask_recursion(tokens: list[str], name: str) -> list[str]:
    """Mask a symbol's uses of its own name, so that renaming it does not change its code.

    `self.name` is masked, but `other.name` is not, since that is more often another symbol with the same name.
    """
    if name not in tokens:
        return tokens
    masked = list(tokens)
    for at, token in enumerate(tokens):
        if token == name and (tokens[at - 1] not in _MEMBER_OPERATORS or tokens[at - 2] in _SELF_KEYWORDS):
            masked[at] = _NAME_MASK
    return masked


def _pack_siblings(scope: list[int], position: int) -> bytes:
    """Pack the name hashes nearest to a position: the one just above, the one just below, then the rest. 0 is none."""
    each_side = _MAX_SIBLINGS // 2
    above = scope[max(position - each_side, 0) : position]
    below = scope[position + 1 : position + 1 + each_side]
    just_above = above[-1] if above else 0
    just_below = below[0] if below else 0
    return pack([just_above, just_below, *above[:-1], *below[1:]], "H")


@lru_cache(maxsize=1024)
def _words_and_bigrams(packed_tokens: bytes) -> tuple[frozenset[int], frozenset[int]]:
    """Return two multisets: of the names and literals, and of the pairs of adjacent tokens."""
    tokens = unpack(packed_tokens, "H")
    words = (token for token in tokens if token & _WORD_BIT)
    bigrams = (first << 16 | second for first, second in pairwise(tokens))
    return _build_multiset(words), _build_multiset(bigrams)


def _build_multiset(numbers: Iterable[int]) -> frozenset[int]:
    """Encode a multiset as a set, whose intersections are far quicker. Repeats are numbered in the bits above 32."""
    members: set[int] = set()
    for number in numbers:
        member = number
        while member in members:
            member += 1 << 32
        members.add(member)
    return frozenset(members)
