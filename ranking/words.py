"""Turn text into search terms. Files and queries go through the same steps, so that their terms match."""

import unicodedata
from bisect import bisect
from collections.abc import Iterator
from functools import lru_cache

from xxhash import xxh3_64_intdigest, xxh32_intdigest

from postil.protocol.patterns import lazy_pattern
from postil.ranking.radicals import RADICALS, fold_radicals

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
TOKEN = lazy_pattern(f"[{CJK}]+|[^\\W{CJK}]+")
"""A run of CJK characters, or an identifier. Latin glued to Chinese comes apart here."""

STOP_WORDS = frozenset(
    """a about an and any are as at be been being but by can could did do does for from had has have how i if in into
    is it its me my no nor not of on or our s should so t than that the their them then there these they this those
    to us was we were what when where which while who why will with would you your""".split()  # noqa: SIM905
)
MAX_WORD_CHARS = 80

_ASCII_TOKEN = lazy_pattern(r"\w+")
_CJK_BOUNDS = [bound for first, last in zip(CJK[::3], CJK[2::3], strict=True) for bound in (first, chr(ord(last) + 1))]
_SHORT_RUN = 8
_ASCII_WORD = lazy_pattern(r"[A-Z]?[a-z]+\d*|[A-Z]+(?![a-z])\d*|\d+")
_WRAPPED_RUN = lazy_pattern(
    rf"(?P<last>[{CJK}{RADICALS}])[^\S\n]*+\n"
    rf"(?P<indent>[^\S\n]*+)(?P<marker>//[/!]?|#++|--|;++|%++|>++|\*|)[^\S\n]*+(?=(?P<next>[{CJK}{RADICALS}]))"
)

try:
    from Stemmer import Stemmer

    _stem_word = Stemmer("english", 0).stemWord
except ImportError:  # PyStemmer has no wheel for the newest Python. This is the same algorithm, without C.
    from snowballstemmer import stemmer

    def _stem_word(word: str) -> str:
        return str(stemmer("english").stemWord(word))  # Threads cannot share a stemmer.


def token_terms(token: str) -> list[str]:
    """Return the terms that a token is indexed by: its words' stems, and the stem of the words joined.

    A CJK run gives its characters and bigrams.
    """
    if is_cjk(token):
        return [*token, *bigrams(token)]
    if len(token) > MAX_WORD_CHARS * 2:
        return []
    words = split_identifier(token)
    terms = [stem(word) for word in words if word not in STOP_WORDS]
    if len(words) > 1:
        terms.append(stem("".join(words)))
    return terms


def text_terms(text: str) -> list[str]:
    """Return the index terms of every token in a text, and the CJK bigrams that its line ends split."""
    terms = [term for token in tokens(text) for term in token_terms(token)]
    if "\n" in text:
        terms += (bigram for _, bigram in wrapped_bigrams(text))
    return terms


def tokens(text: str) -> list[str]:
    """Split text into identifiers and CJK runs. Full-width and decomposed letters read like their plain forms."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    text = normalise(text)
    # TOKEN is slow to compile, and a hook that meets only our own tables' Chinese words can do without it.
    return [text] if len(text) <= _SHORT_RUN and all(map(is_cjk, text)) else TOKEN.findall(text)


def normalise(text: str) -> str:
    """Replace full-width and decomposed letters, and Chinese radicals, with their plain forms."""
    return text if text.isascii() else unicodedata.normalize("NFKC", fold_radicals(text))


def words_of(text: str) -> list[str]:
    """Split text into lower-case words, taking identifiers apart."""
    return [word for token in tokens(text) for word in split_identifier(token)]


def split_identifier(token: str) -> list[str]:
    """Split an identifier into lower-case words: `parseHTTPHeader` and `parse_http_header` give the same three."""
    if token.isascii():
        if token.isalpha() and token.islower():
            return [token]
        return [word.lower() for word in _ASCII_WORD.findall(token)]
    marked = "".join(
        f"_{letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(" " + token, token, strict=False)
    )
    return [word for word in marked.casefold().split("_") if word]


@lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    """Return the English Snowball stem of a lower-case word."""
    return str(_stem_word(word)) if len(word) <= MAX_WORD_CHARS else word


def is_cjk(token: str) -> bool:
    """Tell whether a token is Chinese, Japanese or Korean, by its first character."""
    return not token.isascii() and bisect(_CJK_BOUNDS, token[0]) % 2 == 1


def bigrams(run: str) -> list[str]:
    """Return each pair of neighbouring characters. They stand in for words in scripts that have no spaces."""
    return [run[start : start + 2] for start in range(len(run) - 1)]


def wrapped_bigrams(text: str) -> Iterator[tuple[int, str]]:
    """Yield each CJK bigram that a line end splits, with the line where it starts, counted from 0.

    Chinese and Japanese are wrapped anywhere, even within a word. A bigram too many does little harm, since most of
    those within a line straddle two words as well.
    """
    if text.isascii() or "\n" not in text:
        return
    line, position = 0, 0
    for wrap in _WRAPPED_RUN.finditer(text):
        line += text.count("\n", position, wrap.start())
        position = wrap.start()
        above = text[text.rfind("\n", 0, position) + 1 : position]
        if _continues(above, wrap["indent"], wrap["marker"]):
            yield line, normalise(wrap["last"] + wrap["next"])


def _continues(above: str, indent: str, marker: str) -> bool:
    """Tell whether a line that opens with this comment or quotation marker, or with none, goes on from `above`."""
    if not marker:
        return not above.startswith(("#", "= ", "=="))  # A heading ends with its line.
    is_bullet = marker == "*" and not indent
    return marker in above and not is_bullet


def term_id(term: str) -> int:
    """Hash a term to 32 bits. The result is never 0, which marks a line end while a file is tokenised."""
    return xxh32_intdigest(term.encode()) or 1


@lru_cache(maxsize=4096)
def name_key(name: str) -> int:
    """Hash a name so that names with the same words, in any order, case or inflection, get the same key."""
    key = " ".join(sorted(map(stem, words_of(name)))) or name
    return xxh3_64_intdigest(key.encode()) >> 1
