"""Parse a query into weighted terms. No character in a query is syntax."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from postil.protocol.extracted.records import Role
from postil.protocol.patterns import lazy_pattern
from postil.ranking import weights
from postil.ranking.words import (
    STOP_WORDS,
    bigrams,
    is_cjk,
    normalise,
    split_identifier,
    stem,
    term_id,
    tokens,
    words_of,
)

MAX_QUERY_CHARS = 4000
MAX_TERMS = 96
_RARITY_SMOOTHING = 20
"""Added to the count of files or notes, since a handful says little about which words are rare."""
_ENOUGH_RARE_WORDS = 2.5

_VAGUE_VERBS = frozenset(
    map(stem, ["add", "allow", "avoid", "change", "ensure", "fix", "implement", "improve", "make", "remove", "support",
               "update", "use", "work"])
)  # fmt: skip
_NOT_IN_WORDS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_CJK_FILLER = lazy_pattern("为什么|怎么样|怎么|怎样|如何|什么|哪里|哪些|哪个|请问|一下|是否|[的了吗呢吧啊]")
_NAME = r"[\w$]++(?:-[\w$]++)*+"
"""A setting's key may have hyphens, as `python-version` does."""
_QUALIFIED = lazy_pattern(rf"((?:{_NAME}(?:\.|::|#|->))+)(#?{_NAME}[?!]?)")
"""`Cart#total` is Ruby's way to name a method, and `Cart.#total` is a private member in JavaScript."""
_CALL = lazy_pattern(r"([\w$.:#>?!-]+)\([^()]*\);?")
_PATH = lazy_pattern(r"(?:\./)?([^\s:]*[./][^\s:]+)(?::(\d{1,9})(?:[:-]\d+)?)?")
_MAX_PATH_CHARS = 300
_ROLE_WORDS = {
    Role.TEST: lazy_pattern(
        r"(?i:(?<![a-z])(tests?|tested|testing|fixtures?|benchmarks?)(?![a-z]))|测试"
        # The name of a test, of its class or of its file.
        r"|[a-z0-9]Test(s|Case)?\b|\b[Tt]est[A-Z]|\w[._]spec\.(rb|[jt]sx?)\b"
    ),
    Role.EXAMPLE: lazy_pattern(r"(?i)\b(examples?|samples?|demos?)\b|示例|例子"),
    Role.HISTORY: lazy_pattern(r"(?i)\b(changelog|release notes)\b|更新日志"),
    Role.DOC: lazy_pattern(
        r"(?i)\b(docs?|documentation|readme|guide|tutorial|how (to|do|can|should))\b|^(what|why|can i|should i)\b"
        r"|文档|指南|教程|怎么|怎样|如何"
    ),
}


class Term(NamedTuple):
    """A stem, joined identifier or CJK bigram to search for, with its weight in the query."""

    text: str
    weight: float
    is_literal: bool
    """False for a term that was added to the query: a synonym, or two neighbours joined."""
    is_identifier: bool = False
    """Whether it names a compound identifier or a file. One such term is enough for a match."""


class Query(Struct, frozen=True):
    """A parsed query: its terms, and its reading as a symbol's name or as a path."""

    text: str
    words: list[str]
    terms: list[Term]
    ids: list[int]
    name: str
    """The query read as a symbol's name: `send` for `Client.send()`."""
    qualified_name: str
    asks_for: frozenset[Role]
    """The kinds of file that its words ask for, such as tests."""
    path: str = ""
    """The query read as a path, if it can be one. `line` is the number after it."""
    line: int = 0
    within: tuple[str, ...] = ()
    """The files and folders to search. With none, it is the whole project."""


def parse_query(text: str, synonyms: Sequence[Sequence[str]] = ()) -> Query:
    """Parse a query. `synonyms` are groups of phrases that mean the same."""
    text = text[:MAX_QUERY_CHARS].strip()
    words = words_of(text)
    distinct: dict[str, Term] = {}
    for term in (*literal_terms(text), *derived_terms(words, synonyms)):
        distinct.setdefault(term.text, term)
    terms = list(distinct.values())[:MAX_TERMS]
    bare = text.strip("`")
    name, qualified_name = bare, ""
    if bare.endswith((")", ";")) and (call := _CALL.fullmatch(bare)):
        name = call[1]
    if dotted := _QUALIFIED.fullmatch(name):
        name, qualified_name = dotted[2], re.sub("::|#|->", ".", dotted[1]) + dotted[2]
    asks_for = frozenset(role for role, pattern in _ROLE_WORDS.items() if pattern.search(text))
    ids = [term_id(term.text) for term in terms]
    return Query(text, words, terms, ids, name, qualified_name, asks_for, *_parse_path(bare))


def _parse_path(text: str) -> tuple[str, int]:
    """Return the path and line that the text would be, or an empty path and 0."""
    if " " in text or len(text) > _MAX_PATH_CHARS or not (match := _PATH.fullmatch(text.replace("\\", "/"))):
        return "", 0
    return match[1], int(match[2] or 0)


def literal_terms(text: str) -> Iterator[Term]:
    """Yield the terms that the text itself holds, without stop words, synonyms or joined neighbours."""
    for token in tokens(text):
        if is_cjk(token):
            for run in filter(None, _CJK_FILLER.split(token)):
                yield from (Term(gram, weights.CJK_BIGRAM, True) for gram in bigrams(run) or [run])
            continue
        words = split_identifier(token)
        if len(words) > 1:
            yield Term(stem("".join(words)), 1.0, True, is_identifier=True)
        for word in words:
            if word not in STOP_WORDS:
                root = stem(word)
                yield Term(root, weights.VAGUE_VERB if root in _VAGUE_VERBS else 1.0, True)


def derived_terms(words: list[str], synonyms: Sequence[Sequence[str]]) -> Iterator[Term]:
    """Yield the terms that are added to these words: their synonyms, then their neighbours joined."""
    for term in _synonym_terms(words, synonyms):
        yield term._replace(weight=term.weight * weights.SYNONYM, is_literal=False)
    yield from _joined_neighbour_terms(words)


def rarity(found_in: int, text_count: int) -> float:
    """Return the inverse document frequency of a term that `found_in` of `text_count` texts hold."""
    return math.log1p((text_count + _RARITY_SMOOTHING) / (max(found_in, 1) + 0.5))


def full_query_weight(terms: Sequence[Term], found_in: Sequence[int], text_count: int) -> float:
    """Return what a match of every literal term would weigh.

    A CJK bigram that no text holds counts for little, since most of those straddle two words.
    """
    weight = sum(
        term.weight * rarity(count, text_count) * (weights.UNKNOWN_CJK_BIGRAM if not count and is_cjk(term.text) else 1)
        for term, count in zip(terms, found_in, strict=True)
        if term.is_literal
    )
    return weight or 1.0


def min_match_weight(query_weight: float, text_count: int) -> float:
    """Return the least weight that counts as a match.

    In a long query, such as a pasted error, a few rare words are enough.
    """
    return min(weights.MIN_QUERY_SHARE * query_weight, _ENOUGH_RARE_WORDS * rarity(1, text_count))


def normalise_phrase(text: str) -> bytes:
    """Drop case, spacing and ASCII punctuation from a text, so that a phrase can be found in it."""
    return normalise(text).lower().encode(errors="replace").translate(None, _NOT_IN_WORDS)


def _joined_neighbour_terms(words: list[str]) -> Iterator[Term]:
    """Join each two neighbouring words, so that `time out` also finds `timeout` and `timeOut`."""
    for first, second in pairwise(word for word in words if not is_cjk(word)):
        if first not in STOP_WORDS or second not in STOP_WORDS:
            yield Term(stem(first + second), weights.JOINED_NEIGHBOURS, False)


def _synonym_terms(words: list[str], groups: Sequence[Sequence[str]]) -> Iterator[Term]:
    stems = stem_phrase(words) if groups else ""
    for group in groups:
        if any((member := words_of(phrase)) and stem_phrase(member) in stems for phrase in group):
            for phrase in group:
                yield from literal_terms(phrase)


def stem_phrase(words: list[str]) -> str:
    """Join the words' stems between spaces, so that `in` finds one phrase in another, whatever the inflection."""
    return " " + " ".join(" ".join(word) if is_cjk(word) else stem(word) for word in words) + " "
