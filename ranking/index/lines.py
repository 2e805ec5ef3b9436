"""Choose the line of a short text that best matches a query.

The index has the lines of code's terms, but not where a section's lines start. So a section's are found here, by
looking for each term's letters, which is much quicker than tokenising the text again.
"""

from collections.abc import Sequence

from postil.ranking.query import Query, rarity
from postil.ranking.words import normalise

_MAX_AMBIGUOUS_CHARS = 3
"""So short a term is found inside many other words."""


class LineMatcher:
    """Weighs lines by the query's terms that they hold."""

    def __init__(self, query: Query, found_in: Sequence[int] = (), file_count: int = 0) -> None:
        """`found_in` says in how many of the files each term stands. Without it, all are equally rare."""
        self._query = query
        self._found_in = found_in or [0] * len(query.terms)
        self._file_count = file_count

    def best_line(self, lines: Sequence[str]) -> int:
        """Return the index of the first of the lines that hold most of the query."""
        plain = normalise("\n".join(lines))
        whole = plain.lower().replace("_", "").replace("-", "")
        folded, plain_lines = whole.split("\n"), plain.split("\n")
        scores = [0.0] * len(lines)
        for term, found_in in zip(self._query.terms, self._found_in, strict=True):
            if (letters := _common_letters(term.text)) not in whole:
                continue
            weight = term.weight * rarity(found_in, self._file_count)
            is_ambiguous = len(term.text) <= _MAX_AMBIGUOUS_CHARS and letters.isascii()
            for number, line in enumerate(folded):
                if letters in line and (not is_ambiguous or _starts_word(letters, plain_lines[number])):
                    scores[number] += weight
        return scores.index(max(scores))

    def find_column(self, line: str) -> int:
        """Return about where the rarest of the query's terms starts in a line, or 0 if it holds none."""
        lowered = line.lower()
        by_rarity = sorted(zip(self._found_in, self._query.terms, strict=True), key=lambda pair: pair[0])
        columns = (lowered.find(_common_letters(term.text)) for _, term in by_rarity)
        return next((column for column in columns if column >= 0), 0)


def _starts_word(letters: str, line: str) -> bool:
    """Tell whether these letters begin a word of the line, or a part of an identifier."""
    if letters.capitalize() in line or letters.upper() in line:
        return True
    return any(not before[-1:].isalpha() for before in line.split(letters)[:-1])


def _common_letters(stem: str) -> str:
    """Return what a stem shares with its words: `retri` stands for `retry`, and `save` for `saving`."""
    return stem[:-1] if len(stem) > _MAX_AMBIGUOUS_CHARS and stem[-1] in "ie" else stem
