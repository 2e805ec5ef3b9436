"""Measure the evidence that a message's words give for recalling a note, that is, showing it unasked.

A search always has a best answer, so a rank cannot say when to stay silent. Evidence is counted on an absolute scale
instead, on which a rare word in a note's title is worth about 1. The caller compares it with a floor.

    evidence = codes + (words + adjacent pairs) * message type * topic fit / (message length * note length)

- Each term of the message has a *worth* by its class: an everyday word, a software word, any other word, a proper name
  or a code. The worth is scaled by the term's rarity among the notes. A synonym of a term is worth a little less.
- *Codes* are the shared error codes and compound identifiers, and the names that the note's title rules out ("Use
  Postgres, not Mongo"). They count in full, wherever the note has them.
- *Words* are the other shared terms. They count for less outside the note's title, and two wordings of one thing count
  once. Two words that stand side by side in both texts earn a bonus.
- The same words say more in a report of a problem than in a plain instruction, less when only the message is about
  appearance, and less in long texts, which share words by chance.

The numbers are in `postil.ranking.recall_thresholds`.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.notes import Note
from postil.ranking import recall_thresholds as thresholds
from postil.ranking.notes import common_words
from postil.ranking.notes.signals import TITLE_WEIGHT, file_terms
from postil.ranking.notes.triggers import strip_paths
from postil.ranking.query import MAX_QUERY_CHARS, Term, literal_terms, rarity, stem_phrase
from postil.ranking.texts import TextIndex
from postil.ranking.words import STOP_WORDS, bigrams, is_cjk, split_identifier, stem, tokens, words_of

_GENERIC_ERRORS = frozenset(
    kind + ending
    for kind in (
        "Type", "Value", "Key", "Index", "Range", "Reference", "Syntax", "Attribute", "Name", "Runtime", "Assertion",
        "OS", "IO", "Import", "Timeout", "NullPointer", "IllegalArgument", "IllegalState",
    )
    for ending in ("Error", "Exception")
)  # fmt: skip
_CODE = lazy_pattern(
    r"[A-Za-z]+\d{3,}\w*|\w*[A-Za-z\d]_\w+|[a-z]{2,}[A-Z]\w+|\w+(Error|Exception|Warning)|E[A-Z]{5,}|\d{4,}[1-9]"
)
_STATUS = lazy_pattern(r"(?!19\d\d|20\d\d|40[134]$)\d{2,3}[1-9]")
"""A number that is not round, a year or an everyday status."""
_RULED_OUT = lazy_pattern(
    r"(?:\b(?i:not|no|never|instead of|rather than|over|avoid)|不|别|放弃)"
    r"(?: (?:use|add|adopt|using))?(?:再?(?:使?用|换成?|引入|上|采用))? ?([A-Z][A-Za-z]{2,})"
)
_DOT_IN_NAME = lazy_pattern(r"\.(?=[A-Z]\w|[a-z_]{5}|\w+\.[A-Z])")
"""A dot that starts no file extension, as in the dotted names of an error."""


class KeywordMatch(NamedTuple):
    """A note that shares words with a message, and the evidence that they add up to."""

    id: str
    evidence: float
    words: list[str]
    """The shared words as the message spells them, the strongest first."""


class _MessageTerms(NamedTuple):
    """What is worked out once about a message, to compare it with each note."""

    text: str
    """The message without its paths."""
    worths: dict[str, float]
    """Each term's worth by its class. Synonyms are included."""
    evidence: dict[str, float]
    """The terms that some note has, each with its worth scaled by its rarity."""
    synonyms: dict[str, str]
    """For each synonym, the term of the message that it stands for."""
    adjacent_pairs: set[tuple[str, str]]
    factor: float
    """For the message's type and length."""
    spellings: dict[str, str]


def find_keyword_matches(
    message: str,
    index: TextIndex,
    notes: Mapping[str, Note],
    wanted: Callable[[str], bool],
    synonyms: Sequence[Sequence[str]] = (),
) -> list[KeywordMatch]:
    """Find the notes that share most with the message, the strongest first."""
    terms = _analyze_message(message, index, synonyms)
    rare_terms = [term for term in terms.evidence if index.count(term) <= thresholds.MAX_NOTES_PER_LOOKUP_TERM]
    rare_terms.sort(key=terms.evidence.__getitem__)
    lookup_terms = [Term(term, terms.worths[term], True) for term in rare_terms[-thresholds.MAX_LOOKUP_TERMS :]]
    candidates = index.matches(lookup_terms, thresholds.MAX_KEYWORD_CANDIDATES, wanted)
    matches = [_match_note(terms, notes[candidate.key], index) for candidate in candidates]
    return sorted(matches, key=lambda match: match.evidence, reverse=True)


def _analyze_message(message: str, index: TextIndex, synonym_groups: Sequence[Sequence[str]]) -> _MessageTerms:
    if len(message) > MAX_QUERY_CHARS:  # A pasted log has its error at the end.
        message = f"{message[: MAX_QUERY_CHARS // 2]} {message[-MAX_QUERY_CHARS // 2 :]}"
    text = strip_paths(_DOT_IN_NAME.sub(" ", message))
    worths = dict(_classify_terms(text)) | dict.fromkeys(file_terms(message), thresholds.NAMED_FILE)
    factor = _message_type_factor(message) / _length_penalty(len(worths), thresholds.USUAL_MESSAGE_TERMS)
    synonyms = _find_synonyms(text, synonym_groups, worths)
    worths |= {term: _word_worth(term) * thresholds.SYNONYM for term in synonyms}
    rarest = rarity(1, len(index.weights))
    evidence = {term: worth * (index.rarity(term) / rarest) for term, worth in worths.items() if index.count(term)}
    return _MessageTerms(text, worths, evidence, synonyms, _adjacent_pairs(text), factor, _find_spellings(text))


def _match_note(message: _MessageTerms, note: Note, index: TextIndex) -> KeywordMatch:
    """Add up the evidence for one note, by the formula at the top of this module."""
    note_terms = index.weights[note.id]
    shared = {term: value for term, value in message.evidence.items() if term in note_terms}
    codes = {term: value for term, value in shared.items() if message.worths[term] == thresholds.CODE}
    for name in _ruled_out_names(note.title):
        if name in message.evidence and index.count(name) == 1:
            codes[name] = thresholds.CODE

    words = {
        term: value if note_terms[term] >= TITLE_WEIGHT else value * thresholds.IN_BODY
        for term, value in shared.items()
        if term not in codes
    }
    words = _discount_overlaps(_keep_best_wordings(words, message.synonyms), message.text)
    term_count = sum(len(term) > 1 for term in note_terms)
    factor = message.factor * _topic_fit(message, note_terms) / _length_penalty(term_count, thresholds.USUAL_NOTE_TERMS)
    evidence = sum(codes.values()) + (sum(words.values()) + _adjacency_bonus(message, note, words)) * factor

    counted = codes | words
    strongest = sorted(counted, key=counted.__getitem__, reverse=True)[: thresholds.MAX_REPORTED_WORDS]
    return KeywordMatch(note.id, evidence, list(dict.fromkeys(_spell(term, message) for term in strongest)))


def _classify_terms(text: str) -> Iterator[tuple[str, float]]:
    """Yield each term of a message with the worth of its class."""
    all_tokens = tokens(text)
    is_chinese = any(map(is_cjk, all_tokens))
    for position, token in enumerate(all_tokens):
        words = split_identifier(token)
        term = stem("".join(words))
        if is_cjk(token):
            yield from ((pair.text, _word_worth(pair.text)) for pair in literal_terms(token) if len(pair.text) > 1)
        elif token in _GENERIC_ERRORS:
            yield term, thresholds.SOFTWARE_WORD
        elif _is_code(token, words):
            yield term, thresholds.CODE
        elif token.isdigit():
            yield term, thresholds.PROPER_NAME if _STATUS.fullmatch(token) else thresholds.EVERYDAY_WORD
        elif words and token.lower() not in STOP_WORDS:
            worth = _word_worth(term)
            # A name has a capital inside it, stands in Chinese text, or is capitalised after the first word.
            looks_like_name = len(words) > 1 or is_chinese or (token[0].isupper() and position > 0)
            if looks_like_name and len(token) >= thresholds.MIN_NAME_CHARS and worth == thresholds.OTHER_WORD:
                worth = thresholds.PROPER_NAME
            yield term, worth


def _is_code(token: str, words: list[str]) -> bool:
    if _CODE.fullmatch(token) or len(words) >= thresholds.MIN_CODE_WORDS:
        return True
    return len(words) == 2 and len(token) >= thresholds.MIN_TWO_WORD_CODE_CHARS


def _word_worth(term: str) -> float:
    if term in common_words.EVERYDAY:
        return thresholds.EVERYDAY_WORD
    return thresholds.SOFTWARE_WORD if term in common_words.SOFTWARE else thresholds.OTHER_WORD


def _ruled_out_names(title: str) -> set[str]:
    if title[1:].islower():  # It names nothing, so a hook need not compile the pattern.
        return set()
    return {stem(name.lower()) for name in _RULED_OUT.findall(title)} - common_words.SOFTWARE


def _message_type_factor(message: str) -> float:
    if common_words.PROBLEM.search(message.lower()):
        return thresholds.PROBLEM_MESSAGE
    if common_words.INSTRUCTION.search(message.lower()):
        return thresholds.INSTRUCTION_MESSAGE
    return thresholds.NEUTRAL_MESSAGE


def _topic_fit(message: _MessageTerms, note_terms: Mapping[str, float]) -> float:
    if not common_words.APPEARANCE.isdisjoint(message.worths) and common_words.APPEARANCE.isdisjoint(note_terms):
        return thresholds.APPEARANCE_MISMATCH
    return 1


def _length_penalty(term_count: int, usual: int) -> float:
    return 1 + thresholds.LENGTH_PENALTY * math.log(max(term_count / usual, 1))


def _find_synonyms(text: str, groups: Sequence[Sequence[str]], own_terms: Mapping[str, float]) -> dict[str, str]:
    """Find the terms that a note may have in place of the message's, each with the one that it stands for.

    They are two neighbouring words joined, and the other members of a built-in or configured group.
    """
    words = words_of(text)
    synonyms = {stem(first + second): stem(first) for first, second in pairwise(words) if first not in STOP_WORDS}
    stems = stem_phrase(words)
    for group in (*common_words.PROBLEM_SYNONYMS, *common_words.IRREGULAR_FORMS, *map(tuple, groups)):
        if member := next((member for phrase, member in _list_phrases(group).items() if phrase in stems), None):
            terms = _list_single_terms(group)
            original = next((term for term in terms if term in own_terms), member)
            synonyms |= dict.fromkeys(terms, original)
    return {term: original for term, original in synonyms.items() if term not in own_terms}


@lru_cache(maxsize=1024)
def _list_phrases(group: tuple[str, ...]) -> dict[str, str]:
    """Return a group's members by the phrases to look for in a message."""
    return {stem_phrase(words): member for member in group if (words := words_of(member))}


@lru_cache(maxsize=1024)
def _list_single_terms(group: tuple[str, ...]) -> list[str]:
    """Return the members that are one term, to look for in notes."""
    members = [[term.text for term in literal_terms(member)] for member in group]
    return [terms[0] for terms in members if len(terms) == 1]


def _keep_best_wordings(words: dict[str, float], synonyms: Mapping[str, str]) -> dict[str, float]:
    """Keep only the strongest of the wordings of one thing."""
    best = {synonyms.get(term, term): term for term in sorted(words, key=words.__getitem__)}
    return {term: words[term] for term in best.values()}


def _discount_overlaps(words: dict[str, float], text: str) -> dict[str, float]:
    """Discount each Chinese pair that overlaps the one before it in the message."""
    discounted = dict(words)
    end = -1
    for start, pair in sorted((text.find(term), term) for term in words if is_cjk(term) and term in text):
        if start < end:
            discounted[pair] *= thresholds.OVERLAPPING_BIGRAM
        else:
            end = start + len(pair)
    return discounted


def _adjacency_bonus(message: _MessageTerms, note: Note, words: Mapping[str, float]) -> float:
    """Add up the bonus for shared words that stand side by side in both texts."""
    pairs = {(first, second) for first, second in message.adjacent_pairs if first in words and second in words}
    if pairs:
        fields = [note.title, note.body[: thresholds.ADJACENT_BODY_CHARS], *note.evidence.symptoms]
        pairs &= _cached_adjacent_pairs(" \0 ".join(fields))
    return sum(
        thresholds.ADJACENT_WORDS
        * min(message.evidence[first], message.evidence[second], thresholds.MAX_ADJACENT_WORTH)
        for first, second in pairs
    )


def _adjacent_pairs(text: str) -> set[tuple[str, str]]:
    """Find the terms that stand side by side, with no NUL between them.

    In Chinese, two bigrams that overlap are one word of three characters, so only bigrams that touch are adjacent.
    """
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


_cached_adjacent_pairs = lru_cache(maxsize=256)(_adjacent_pairs)


def _find_spellings(text: str) -> dict[str, str]:
    """Map each stem to the word, or else the two words, that it was made from."""
    joined = {stem(first + second): f"{first} {second}" for first, second in pairwise(words_of(text))}
    return joined | {stem("".join(split_identifier(token))): token for token in reversed(tokens(text))}


def _spell(term: str, message: _MessageTerms) -> str:
    """Return a term, or the one that it is a synonym of, as the message spells it."""
    if term not in message.spellings:
        term = message.synonyms.get(term, term)
    return message.spellings.get(term, term.removeprefix("/"))  # A file's term starts with a slash.
