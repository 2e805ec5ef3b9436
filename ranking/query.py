"""A query as weighted terms. No character in it is syntax."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from postil.protocol.extracted.records import Role
from postil.protocol.patterns import lazy_pattern
from postil.ranking import weights
from postil.ranking.words import STOP_WORDS, bigrams, is_cjk, split_identifier, stem, term_id, tokens, words_of

MAX_QUERY_CHARS = 4000
MAX_TERMS = 96
_FEW_TEXTS = 20
"""Added to the count of files or notes, since a handful says little about which words are rare."""
_ENOUGH_RARE_WORDS = 2.5

_VAGUE_VERBS = frozenset(
    map(stem, ["add", "allow", "avoid", "change", "ensure", "fix", "implement", "improve", "make", "remove", "support",
               "update", "use", "work"])
)  # fmt: skip
_NOT_IN_WORDS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_CJK_FILLER = lazy_pattern("为什么|怎么样|怎么|怎样|如何|什么|哪里|哪些|哪个|请问|一下|是否|[的了吗呢吧啊]")
_QUALIFIED = lazy_pattern(r"((?:[\w$]+(?:\.|::|#|->))+)([\w$]+[?!]?)")
_CALL = lazy_pattern(r"([\w$.:#>?!-]+)\([^()]*\);?")
_PATH = lazy_pattern(r"(?:\./)?([^\s:]*[./][^\s:]+)(?::(\d{1,9})(?:[:-]\d+)?)?")
_MAX_PATH_CHARS = 300
_ASKS_FOR = {
    Role.TEST: lazy_pattern(r"(?i)(?<![a-z])(tests?|tested|testing|fixtures?|benchmarks?)(?![a-z])|测试"),
    Role.EXAMPLE: lazy_pattern(r"(?i)\b(examples?|samples?|demos?)\b|示例|例子"),
    Role.HISTORY: lazy_pattern(r"(?i)\b(changelog|release notes)\b|更新日志"),
    Role.DOC: lazy_pattern(
        r"(?i)\b(docs?|documentation|readme|guide|tutorial|how (to|do|can|should))\b|^(what|why|can i|should i)\b"
        r"|文档|指南|教程|怎么|怎样|如何"
    ),
}


class Term(NamedTuple):
    text: str
    weight: float
    own: bool
    """False for what we added: a synonym, or neighbours joined."""
    identifier: bool = False


class Query(Struct, frozen=True):
    text: str
    words: list[str]
    terms: list[Term]
    ids: list[int]
    name: str
    """The name that the query would be, were it one: `send` for `Client.send()`."""
    qualified_name: str
    asks_for: frozenset[Role]
    path: str = ""
    """The path that the query would be, were it one, and the line after it."""
    line: int = 0


def parse_query(text: str, synonyms: Sequence[Sequence[str]] = ()) -> Query:
    text = text[:MAX_QUERY_CHARS].strip()
    words = words_of(text)
    added = [term._replace(weight=term.weight * weights.SYNONYM, own=False) for term in _synonyms(words, synonyms)]
    distinct: dict[str, Term] = {}
    for term in (*own_terms(text), *added, *_joined_neighbours(words)):
        distinct.setdefault(term.text, term)
    terms = list(distinct.values())[:MAX_TERMS]
    bare = text.strip("`")
    name, qualified_name = call[1] if bare.endswith((")", ";")) and (call := _CALL.fullmatch(bare)) else bare, ""
    if dotted := _QUALIFIED.fullmatch(name):
        name, qualified_name = dotted[2], re.sub("::|#|->", ".", name)
    asks_for = frozenset(role for role, pattern in _ASKS_FOR.items() if pattern.search(text))
    ids = [term_id(term.text) for term in terms]
    return Query(text, words, terms, ids, name, qualified_name, asks_for, *_as_path(bare))


def _as_path(text: str) -> tuple[str, int]:
    found = " " not in text and len(text) <= _MAX_PATH_CHARS and _PATH.fullmatch(text.replace("\\", "/"))
    return (found[1], int(found[2] or 0)) if found else ("", 0)


def own_terms(text: str) -> Iterator[Term]:
    for token in tokens(text):
        if is_cjk(token):
            for run in filter(None, _CJK_FILLER.split(token)):
                yield from (Term(gram, weights.CJK_BIGRAM, True) for gram in bigrams(run) or [run])
            continue
        words = split_identifier(token)
        if len(words) > 1:
            yield Term(stem("".join(words)), 1.0, True, identifier=True)
        for word in words:
            if word not in STOP_WORDS:
                yield Term(root := stem(word), weights.VAGUE_VERB if root in _VAGUE_VERBS else 1.0, True)


def rarity(found_in: int, text_count: int) -> float:
    return math.log1p((text_count + _FEW_TEXTS) / (max(found_in, 1) + 0.5))


def whole_weight(terms: Sequence[Term], found_in: Sequence[int], text_count: int) -> float:
    """What a full match would weigh. An unknown CJK pair counts for little: most straddle two words."""
    weight = sum(
        term.weight * rarity(count, text_count) * (0.3 if not count and is_cjk(term.text) else 1)
        for term, count in zip(terms, found_in, strict=True)
        if term.own
    )
    return weight or 1.0


def enough_weight(whole: float, text_count: int) -> float:
    """What a match of substance weighs. In a long query, such as a pasted error, a few rare words are enough."""
    return min(weights.SUBSTANCE * whole, _ENOUGH_RARE_WORDS * rarity(1, text_count))


def squash(text: str) -> bytes:
    """Text without case, spacing and ASCII punctuation, for finding a phrase in it."""
    return text.lower().encode(errors="replace").translate(None, _NOT_IN_WORDS)


def _joined_neighbours(words: list[str]) -> Iterator[Term]:
    """`time out` also finds `timeout` and `timeOut`."""
    for first, second in pairwise(word for word in words if not is_cjk(word)):
        if first not in STOP_WORDS or second not in STOP_WORDS:
            yield Term(stem(first + second), weights.JOINED_NEIGHBOURS, False)


def _synonyms(words: list[str], groups: Sequence[Sequence[str]]) -> Iterator[Term]:
    asked = spaced_stems(words) if groups else ""
    for group in groups:
        if any((member := words_of(phrase)) and spaced_stems(member) in asked for phrase in group):
            for phrase in group:
                yield from own_terms(phrase)


def spaced_stems(words: list[str]) -> str:
    """A form in which one phrase is found in another by `in`, whatever the inflection."""
    return " " + " ".join(" ".join(word) if is_cjk(word) else stem(word) for word in words) + " "
