"""Reduces symbols to hashes, and measures how alike two are. Baselines store these hashes, so they must not change."""

import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

from xxhash import xxh3_64_intdigest

from postil.protocol.extracted.entries import Symbol
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Fingerprint

WORD = lazy_pattern(r"[^\W\d]\w*")

_OWN_NAME = "\0"
"""What an outline puts in place of the name in a symbol's head."""
_MAX_TOKENS = 400
_MAX_SIBLINGS = 16
_ACCESS = frozenset({".", "->", "::", "?.", "&."})
_SELVES = frozenset({"self", "this", "Self", "cls", "static"})
_SIGNATURE_TOKEN = lazy_pattern(r"""\w+|,(?!\s*[)\]}>])|[^\s,;"'()\\]""")
_KEYWORD = lazy_pattern(
    "abstract|and|as|async|auto|await|bool|boolean|break|case|catch|char|class|const|continue|def|default|defer|do|done"
    "|elif|else|elsif|end|enum|esac|except|export|extends|false|False|fi|final|finally|fn|for|foreach|fun|func|function"
    "|if|implements|in|inline|instanceof|int|interface|internal|is|let|local|match|mut|new|nil|None|not|null|nullptr|of"
    "|or|override|Override|private|protected|pub|public|raise|return|self|static|str|String|string|struct|switch|then"
    "|this|throw|throws|true|True|try|val|var|virtual|void|while|with|yield"
)


class ParsedSymbol(NamedTuple):
    symbol: Symbol
    fingerprint: Fingerprint


def fingerprinted(path: str, outline: Sequence[tuple[Symbol, list[str]]]) -> list[ParsedSymbol]:
    scopes: dict[str, list[int]] = defaultdict(list)
    positions = []
    for symbol, _ in outline:
        scope = scopes[symbol.qualified_name.rpartition(".")[0]]
        positions.append((scope, len(scope)))
        scope.append(token_hash(symbol.name))
    return [
        ParsedSymbol(symbol, _fingerprint(path, symbol, tokens, _siblings(*position)))
        for (symbol, tokens), position in zip(outline, positions, strict=True)
    ]


def similarity(one: Fingerprint, other: Fingerprint) -> float:
    """From 0 to 1. Half is for the names and literals that they share, and half for the order of all tokens."""
    if is_same_code(one, other):
        return 1.0
    (words, pairs), (other_words, other_pairs) = _features(one.tokens), _features(other.tokens)
    order = overlap(pairs, other_pairs)
    return 0.99 * ((overlap(words, other_words) + order) / 2 if words or other_words else order)


def is_same_code(one: Fingerprint, other: Fingerprint) -> bool:
    return one.body_hashes[0] == other.body_hashes[0] or one.body_hashes[-1] == other.body_hashes[-1]


def overlap(one: frozenset[object], other: frozenset[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def telling_tokens(fingerprint: Fingerprint) -> frozenset[int]:
    """The hashes of its names and literals, and a further number for each repeat."""
    return _features(fingerprint.tokens)[0]


def name_of(fingerprint: Fingerprint) -> str:
    return fingerprint.symbol.rpartition(".")[2]


@lru_cache(maxsize=1 << 15)
def token_hash(token: str) -> int:
    """Sixteen bits. The lowest is set for a name or a literal, and clear for a keyword or a sign."""
    is_telling = any(map(str.isalnum, token)) and not _KEYWORD.fullmatch(token)
    return text_hash(token) & 0xFFFE | is_telling


def text_hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def content_hash(data: bytes) -> int:
    """Short enough for any reader of JSON to keep exact."""
    return xxh3_64_intdigest(data) >> 12


def pack(hashes: Iterable[int], code: str = "I") -> bytes:
    numbers = list(hashes)
    return struct.pack(f"<{len(numbers)}{code}", *numbers)


def unpack(packed: bytes, code: str = "I") -> tuple[int, ...]:
    return struct.unpack_from(f"<{len(packed) // struct.calcsize(code)}{code}", packed)


def _fingerprint(path: str, symbol: Symbol, tokens: list[str], siblings: bytes) -> Fingerprint:
    masked = _without_recursion(tokens, symbol.name)
    versions = (tokens,) if masked == tokens else (tokens, masked)
    # What stands before the name, such as `public`, does not tell overloads apart.
    parameters = symbol.signature[max(symbol.signature.find(f"{symbol.name}("), 0) :].replace(symbol.name, "", 1)
    return Fingerprint(
        path,
        symbol.qualified_name,
        symbol.kind,
        text_hash(" ".join(_SIGNATURE_TOKEN.findall(parameters))),
        tuple(content_hash("\x1f".join(version).encode(errors="replace")) for version in versions),
        symbol.declared_only,
        pack(map(token_hash, masked[:_MAX_TOKENS]), "H"),
        siblings,
    )


def _without_recursion(tokens: list[str], name: str) -> list[str]:
    """`other.name` is left alone: it is more often another symbol of that name."""
    if name not in tokens:
        return tokens
    return [
        _OWN_NAME if token == name and (tokens[at - 1] not in _ACCESS or tokens[at - 2] in _SELVES) else token
        for at, token in enumerate(tokens)
    ]


def _siblings(scope: list[int], position: int) -> bytes:
    reach = _MAX_SIBLINGS // 2
    above, below = scope[max(position - reach, 0) : position], scope[position + 1 : position + 1 + reach]
    return pack([*(above[-1:] or [0]), *(below[:1] or [0]), *above[:-1], *below[1:]], "H")


@lru_cache(maxsize=1024)
def _features(packed: bytes) -> tuple[frozenset[int], frozenset[int]]:
    tokens = unpack(packed, "H")
    pairs = (first << 16 | second for first, second in pairwise(tokens))
    return _with_repeats(token for token in tokens if token & 1), _with_repeats(pairs)


def _with_repeats(numbers: Iterable[int]) -> frozenset[int]:
    """A multiset as a set, whose intersections are far quicker."""
    seen: set[int] = set()
    for number in numbers:
        repeat = number
        while repeat in seen:
            repeat += 1 << 32
        seen.add(repeat)
    return frozenset(seen)
