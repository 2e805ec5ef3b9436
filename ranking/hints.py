"""Whether a message's words are evidence enough to show a note unasked.

Search always has a best answer, so a rank says nothing here. The evidence is counted on an absolute scale instead, on
which a rare word in a note's title is worth 1.
"""

import math
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from postil.protocol.notes import Note
from postil.ranking.notes import PROBLEM, file_terms
from postil.ranking.query import MAX_QUERY_CHARS, Term, own_terms, rarity
from postil.ranking.texts import TextIndex
from postil.ranking.triggers import without_paths
from postil.ranking.words import STOP_WORDS, bigrams, is_cjk, split_identifier, stem, tokens

IN_BODY = 0.7
CJK_PAIR = 0.75
EVERYDAY_WORD = 0.35
PROPER_NAME = 1.8
CODE = 3.6
"""An error code or a compound identifier. One can be enough."""
NEIGHBOURS = 0.8
"""For two words that stand side by side in both."""
NAMED_FILE = 0.7
"""For its name, and again for its folder."""
_USUAL_MESSAGE_TERMS = 12
_USUAL_NOTE_TERMS = 40
_CANDIDATES = 12
_MAX_PROBES = 48

_EVERYDAY_WORDS = """
    add after again all already also always another anything back bad because before best better both bug call change
    check code come create different doesn don done down each else error even every fail few file find first fix
    function get give go good help here instead isn issue just keep know last let like line little long look make many
    may more most much must need never new next now off old once one only other out over own please problem put really
    right run same say see set show since some something start still sure take tell test thank thing think through
    time too try two up update use value very want way well without work write wrong yes
    问题 可以 需要 一个 这个 那个 使用 修改 代码 文件 现在 没有 不要 时候 用户 我们
"""
_EVERYDAY = frozenset(map(stem, _EVERYDAY_WORDS.split()))
_GENERIC_ERROR = re.compile(
    "(Type|Value|Key|Index|Range|Reference|Syntax|Attribute|Name|Runtime|Assertion|OS|IO|Import|Timeout|NullPointer"
    "|IllegalArgument|IllegalState)(Error|Exception)"
)
_CODE = re.compile(r"[A-Za-z]+\d{3,}\w*|\w*[A-Za-z\d]_\w+|[a-z]+[A-Z]\w+|\w+(Error|Exception|Warning)|E[A-Z]{5,}")


class Hint(NamedTuple):
    id: str
    evidence: float
    words: list[str]


def hints(message: str, index: TextIndex, note_of: Callable[[str], Note], wanted: Callable[[str], bool]) -> list[Hint]:
    """The notes that share most with the message, the strongest first."""
    if len(message) > MAX_QUERY_CHARS:  # A pasted log has its error at the end.
        message = f"{message[: MAX_QUERY_CHARS // 2]} {message[-MAX_QUERY_CHARS // 2 :]}"
    # Dotted names in an error are not file names, so only what has a slash or a short extension goes.
    text = without_paths(re.sub(r"\.(?=[A-Z]\w|[a-z_]{5}|\w+\.[A-Z])", " ", message))
    worth = dict(_worths(text)) | dict.fromkeys(file_terms(message), NAMED_FILE)
    rarest = rarity(1, len(index.weights))
    known = {term: value * (index.rarity(term) / rarest) for term, value in worth.items() if index.count(term)}
    probes = [
        Term(term, worth[term], True) for term in sorted(known, key=known.__getitem__, reverse=True)[:_MAX_PROBES]
    ]
    neighbours = _neighbours(text)
    chance = _dilution(len(worth), _USUAL_MESSAGE_TERMS)
    found = []
    for match in index.matches(probes, _CANDIDATES, wanted):
        fields, note = index.weights[match.key], note_of(match.key)
        shared = {
            term.text: known[term.text] * (1 if fields[term.text] >= PROBLEM else IN_BODY) for term in match.terms
        }
        codes = sum(value for term, value in shared.items() if worth[term] == CODE)
        pairs = neighbours & _neighbours(" \0 ".join([note.title, note.body[:2000], *note.evidence.symptoms]))
        bonus = sum(NEIGHBOURS * min(known.get(first, 0), known.get(second, 0), 1) for first, second in pairs)
        length = sum(len(term) > 1 for term in fields)
        evidence = codes + (sum(shared.values()) - codes + bonus) / chance / _dilution(length, _USUAL_NOTE_TERMS)
        found.append(Hint(match.key, evidence, sorted(shared, key=shared.__getitem__, reverse=True)[:6]))
    return sorted(found, key=lambda hint: hint.evidence, reverse=True)


def _worths(text: str) -> Iterator[tuple[str, float]]:
    found = tokens(text)
    is_chinese = any(map(is_cjk, found))
    for position, token in enumerate(found):
        words = split_identifier(token)
        if is_cjk(token):
            yield from (
                (t.text, EVERYDAY_WORD if t.text in _EVERYDAY else CJK_PAIR)
                for t in own_terms(token)
                if len(t.text) > 1
            )
        elif _GENERIC_ERROR.fullmatch(token):
            yield stem("".join(words)), 1.0
        elif _CODE.fullmatch(token) or len(words) > 2 or (len(words) == 2 and len(token) > 12):
            yield stem("".join(words)), CODE
        elif words and words[0] not in STOP_WORDS:
            term = stem("".join(words))
            is_name = len(token) > 3 and (len(words) > 1 or (token[0].isupper() and (position > 0 or is_chinese)))
            yield term, EVERYDAY_WORD if term in _EVERYDAY or token.isdigit() else PROPER_NAME if is_name else 1.0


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


def _dilution(terms: int, usual: int) -> float:
    """Long texts share words by chance."""
    return 1 + 0.5 * math.log(max(terms / usual, 1))
