"""Tell how much of a line of code a report quotes.

A message has values filled in and is wrapped anew, so the two are compared by their runs of three words.
"""

from collections.abc import Iterator, Mapping

from postil.protocol.patterns import lazy_pattern
from postil.ranking import weights
from postil.ranking.words import CJK, stem

Trigram = tuple[str, str, str]

_ASCII_WORD = lazy_pattern(r"[a-z]{2,}+")
_WORD = lazy_pattern(rf"[{CJK}]|[^\W\d_{CJK}]{{2,}}+")
_PLACEHOLDER = lazy_pattern(r"\{[^{}\n]{0,40}+\}|%(?:\(\w++\))?[a-z]|\\[nt]")
_MAX_LINE_CHARS = 500


def trigrams_of(line: str) -> Iterator[Trigram]:
    """Yield each run of three words in a line. A Chinese character is a word, and a single letter is none."""
    words = (_ASCII_WORD if line.isascii() else _WORD).findall(line.lower())
    return zip(words, words[1:], words[2:], strict=False)


def weigh_quote(line: str, quoted: frozenset[Trigram], rarities: Mapping[str, float]) -> float:
    """Return how sure it is, from 0 to 1, that a report quotes a string on this line. Rare words count for more."""
    line = line[:_MAX_LINE_CHARS].strip()
    # An example in a docstring is what users copy, and not what the program prints.
    if line.startswith(">>>") or not any(mark in line for mark in "\"'`"):
        return 0.0
    words = {word for trigram in trigrams_of(_PLACEHOLDER.sub(" ", line)) if trigram in quoted for word in trigram}
    evidence = sum(1 + rarities.get(stem(word), 0) / 2 for word in words)
    return min(max(evidence - weights.CHANCE_QUOTE, 0) / weights.SURE_QUOTE, 1)
