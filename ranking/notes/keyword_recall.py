"""Whether a message's words are evidence enough to show a note unasked.

Search always has a best answer, so a rank says nothing here. The evidence is counted on an absolute scale instead, on
which a word that few notes have is worth about 1 in a title: less if any message might hold it, more if it is a name.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Note
from postil.ranking.notes import plain_words
from postil.ranking.notes.signals import PROBLEM, file_terms
from postil.ranking.notes.triggers import without_paths
from postil.ranking.query import MAX_QUERY_CHARS, Term, own_terms, rarity, spaced_stems
from postil.ranking.texts import TextIndex
from postil.ranking.words import STOP_WORDS, bigrams, is_cjk, split_identifier, stem, tokens, words_of

EVERYDAY_WORD = 0.35
TRADE_WORD = 0.7
OTHER_WORD = 1.2
PROPER_NAME = 1.6
CODE = 3.0
"""An error code, a compound identifier, or a name that a title rules out. One can be enough."""
IN_BODY = 0.7
OTHER_WORDING = 0.8
OVERLAP = 0.25
"""The share of a Chinese pair that overlaps the one before it, and so is mostly the same word."""
NEIGHBOURS = 0.8
"""For two words that stand side by side in both."""
NAMED_FILE = 0.7
"""For its name, and again for its folder."""
TROUBLE, REMARK, ORDER = 1.35, 1.15, 0.8
"""Notes are mostly about what went wrong, so the same words say more in a complaint than in a plain order."""
ONLY_LOOKS = 0.75
"""For a message about how something looks, and a note that is not."""
_USUAL_MESSAGE_TERMS = 12
_USUAL_NOTE_TERMS = 40
_CANDIDATES = 8
_MAX_PROBES = 48
_MAX_PROBED_NOTES = 100
"""A word in more notes than this adds to a match, but is too slow to look for one by."""

_GENERIC_ERROR = lazy_pattern(
    "(Type|Value|Key|Index|Range|Reference|Syntax|Attribute|Name|Runtime|Assertion|OS|IO|Import|Timeout|NullPointer"
    "|IllegalArgument|IllegalState)(Error|Exception)"
)
_CODE = lazy_pattern(
    r"[A-Za-z]+\d{3,}\w*|\w*[A-Za-z\d]_\w+|[a-z]{2,}[A-Z]\w+|\w+(Error|Exception|Warning)|E[A-Z]{5,}|\d{4,}[1-9]"
)
_STATUS = lazy_pattern(r"(?!19\d\d|20\d\d|40[134]$)\d{2,3}[1-9]")
"""A number that is not round, a year or an everyday status."""
_RULED_OUT = lazy_pattern(
    r"(?:\b(?i:not|no|never|instead of|rather than|over|avoid)|不|别|放弃)"
    r"(?: (?:use|add|adopt|using))?(?:再?(?:使?用|换成?|引入|上|采用))? ?([A-Z][A-Za-z]{2,})"
)


class Hint(NamedTuple):
    id: str
    evidence: float
    words: list[str]
    """The most telling first, as the message has them."""


class _Clues(NamedTuple):
    text: str
    known: dict[str, float]
    """The message's terms that some note has, each with its evidence."""
    codes: set[str]
    others: dict[str, str]
    neighbours: set[tuple[str, str]]
    prior: float
    spellings: dict[str, str]


def hints(
    message: str,
    index: TextIndex,
    notes: Mapping[str, Note],
    wanted: Callable[[str], bool],
    synonyms: Sequence[Sequence[str]] = (),
) -> list[Hint]:
    """The notes that share most with the message, the strongest first."""
    if len(message) > MAX_QUERY_CHARS:  # A pasted log has its error at the end.
        message = f"{message[: MAX_QUERY_CHARS // 2]} {message[-MAX_QUERY_CHARS // 2 :]}"
    # Dotted names in an error are not file names, so only what has a slash or a short extension goes.
    text = without_paths(re.sub(r"\.(?=[A-Z]\w|[a-z_]{5}|\w+\.[A-Z])", " ", message))
    worth = dict(_worths(text)) | dict.fromkeys(file_terms(message), NAMED_FILE)
    prior = _prior(message) / _dilution(len(worth), _USUAL_MESSAGE_TERMS)
    others = _other_wordings(text, synonyms, worth)
    worth |= {term: _plain_worth(term) * OTHER_WORDING for term in others}
    rarest = rarity(1, len(index.weights))
    known = {term: value * (index.rarity(term) / rarest) for term, value in worth.items() if index.count(term)}
    telling = sorted((term for term in known if index.count(term) <= _MAX_PROBED_NOTES), key=known.__getitem__)
    probes = [Term(term, worth[term], True) for term in telling[-_MAX_PROBES:]]
    codes = {term for term in known if worth[term] == CODE}
    clues = _Clues(text, known, codes, others, _neighbours(text), prior, _spellings(text))
    found = []
    for match in index.matches(probes, _CANDIDATES, wanted):
        note, fields = notes[match.key], index.weights[match.key]
        ruled_out = {stem(name.lower()) for name in _RULED_OUT.findall(note.title)} - plain_words.TRADE
        names = {name: CODE for name in ruled_out if name in known and index.count(name) == 1}
        is_off_topic = not plain_words.LOOKS.isdisjoint(worth) and plain_words.LOOKS.isdisjoint(fields)
        found.append(_hint(clues, note, fields, names, ONLY_LOOKS if is_off_topic else 1))
    return sorted(found, key=lambda hint: hint.evidence, reverse=True)


def _hint(clues: _Clues, note: Note, fields: Mapping[str, float], names: dict[str, float], fit: float) -> Hint:
    """Codes and ruled-out names count in full. What mere words count for depends on the message and the note."""
    known = clues.known
    codes = {term: known[term] for term in clues.codes if term in fields} | names
    words = {
        term: value if fields[term] >= PROBLEM else value * IN_BODY
        for term, value in known.items()
        if term in fields and term not in codes
    }
    words = _without_overlap(_one_of_each(words, clues.others), clues.text)
    pairs = {(first, second) for first, second in clues.neighbours if first in words and second in words}
    if pairs:
        pairs &= _note_neighbours(" \0 ".join([note.title, note.body[:2000], *note.evidence.symptoms]))
    bonus = sum(NEIGHBOURS * min(known[first], known[second], 1) for first, second in pairs)
    scale = clues.prior * fit / _dilution(sum(len(term) > 1 for term in fields), _USUAL_NOTE_TERMS)
    shared = codes | words
    strongest = sorted(shared, key=shared.__getitem__, reverse=True)[:6]
    written = dict.fromkeys(_as_written(term, clues) for term in strongest)
    return Hint(note.id, sum(codes.values()) + (sum(words.values()) + bonus) * scale, list(written))


def _spellings(text: str) -> dict[str, str]:
    """The word, or else the two words, that each stem was made from."""
    joined = {stem(first + second): f"{first} {second}" for first, second in pairwise(words_of(text))}
    return joined | {stem("".join(split_identifier(token))): token for token in reversed(tokens(text))}


def _as_written(term: str, clues: _Clues) -> str:
    said = term if term in clues.spellings else clues.others.get(term, term)
    return clues.spellings.get(said, said.removeprefix("/"))  # A file's term starts with a slash.


def _prior(message: str) -> float:
    if plain_words.TROUBLE.search(message):
        return TROUBLE
    return ORDER if plain_words.ORDER.search(message) else REMARK


def _worths(text: str) -> Iterator[tuple[str, float]]:
    found = tokens(text)
    is_chinese = any(map(is_cjk, found))
    for position, token in enumerate(found):
        words = split_identifier(token)
        term = stem("".join(words))
        if is_cjk(token):
            yield from ((pair.text, _plain_worth(pair.text)) for pair in own_terms(token) if len(pair.text) > 1)
        elif _GENERIC_ERROR.fullmatch(token):
            yield term, TRADE_WORD
        elif _CODE.fullmatch(token) or len(words) > 2 or (len(words) == 2 and len(token) > 12):
            yield term, CODE
        elif token.isdigit():
            yield term, PROPER_NAME if _STATUS.fullmatch(token) else EVERYDAY_WORD
        elif words and token.lower() not in STOP_WORDS:
            is_name = len(token) > 3 and (len(words) > 1 or is_chinese or (token[0].isupper() and position > 0))
            worth = _plain_worth(term)
            yield term, PROPER_NAME if is_name and worth == OTHER_WORD else worth


def _plain_worth(term: str) -> float:
    return EVERYDAY_WORD if term in plain_words.EVERYDAY else TRADE_WORD if term in plain_words.TRADE else OTHER_WORD


def _other_wordings(text: str, synonyms: Sequence[Sequence[str]], said: Mapping[str, float]) -> dict[str, str]:
    """Terms that a note may have in place of the message's, each with the one it stands for."""
    words = words_of(text)
    others = {stem(first + second): stem(first) for first, second in pairwise(words) if first not in STOP_WORDS}
    stems = spaced_stems(words)
    for group in (*plain_words.SAME_TROUBLE, *plain_words.IRREGULAR, *map(tuple, synonyms)):
        phrases, terms = _group(group)
        if member := next((member for phrase, member in phrases.items() if phrase in stems), None):
            others |= dict.fromkeys(terms, next((term for term in terms if term in said), member))
    return {term: original for term, original in others.items() if term not in said}


@lru_cache(maxsize=1024)
def _group(synonyms: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """Its members as phrases to look for in a message, and those that are one term, to look for in notes."""
    phrases = {spaced_stems(words): member for member in synonyms if (words := words_of(member))}
    members = [[term.text for term in own_terms(member)] for member in synonyms]
    return phrases, [terms[0] for terms in members if len(terms) == 1]


def _one_of_each(words: dict[str, float], others: Mapping[str, str]) -> dict[str, float]:
    """Two wordings of one thing count once."""
    best = {others.get(term, term): term for term in sorted(words, key=words.__getitem__)}
    return {term: words[term] for term in best.values()}


def _without_overlap(words: dict[str, float], text: str) -> dict[str, float]:
    shares = dict(words)
    end = -1
    for start, pair in sorted((text.find(term), term) for term in words if is_cjk(term) and term in text):
        if start < end:
            shares[pair] *= OVERLAP
        else:
            end = start + len(pair)
    return shares


def _neighbours(text: str) -> set[tuple[str, str]]:
    """In Chinese, two pairs that overlap are one word of three characters, so neighbours are pairs that touch."""
    pairs: set[tuple[str, str]] = set()
    for part in text.split("\0"):
        terms = []
        for token in tokens(part):
            if is_cjk(token):
                grams = bigrams(token)
                pairs.update(zip(grams, grams[2:], strict=False))
            elif (word := token.replace("_", "").lower()) not in STOP_WORDS:
                terms.append(stem(word))
        pairs.update(pairwise(terms))
    return pairs


_note_neighbours = lru_cache(maxsize=256)(_neighbours)


def _dilution(terms: int, usual: int) -> float:
    """Long texts share words by chance."""
    return 1 + 0.5 * math.log(max(terms / usual, 1))
