"""Split a text into words, punctuation and literals such as code, for `duplicates` to compare."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from postil.ranking.words import CJK

_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not", "it's": "it is"}
_CONTRACTED_ENDINGS = {"n't": "not", "'re": "are", "'ll": "will", "'ve": "have"}
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("“”‘’\u3000\xa0", "\"\"''  ")
_FENCE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_LAYOUT = re.compile(r"(?m)[:{(\[\\][ \t]*$|[=;{}]|\w\(|^[ \t]*+(?:[\w-]+:|[-*+] |\d+\. )|^\t")
_PIECE = re.compile(
    rf"""`(?P<code>[^`\n]+)`
    |(?P<quoted>"[^"\n]*"|「[^「」\n]*」|(?<![A-Za-z0-9])'[^'\n]*'(?![A-Za-z0-9]))
    |(?P<character>[{CJK}])
    |(?P<mark>[。、()])
    |(?P<chunk>[^\s`"。、(){CJK}]+|\S)""",
    re.VERBOSE,
)
_WORD = re.compile(r"[^\W\d_]+(?:'[A-Za-z]+)?")
_QUANTITY = re.compile(r"(\d+(?:\.\d+)?)([kKMGT]i?[bB]|ms|s|min|h|px|%)")


@dataclass(slots=True)
class Piece:
    """One unit of comparison: a word, a CJK character, a literal, a punctuation break or the text's end."""

    text: str
    kind: Literal["word", "character", "literal", "break", "end"]
    is_name: bool = False
    """Whether it is a name in code or in a command, which matches only itself."""
    is_optional: bool = False
    """Whether the other text may lack it."""
    forms: frozenset[str] = frozenset()
    """The other spellings that a word matches, such as its singular."""

    @property
    def strength(self) -> int:
        """How strongly it separates: 0 for no break, 1 within a sentence, 2 between sentences."""
        if self.kind != "break":
            return 0
        return 1 if self.text in ",:、" else 2


def split_pieces(text: str) -> Iterator[Piece]:
    """Split a text into pieces. A fenced block is one literal."""
    offset = 0
    for fence in _FENCE.finditer(text):
        yield from _split_lines(text[offset : fence.start()])
        yield Piece(fence[0], "literal")
        offset = fence.end()
    yield from _split_lines(text[offset:])


def _split_lines(text: str) -> Iterator[Piece]:
    """Split text outside fences. If its indentation matters, as in code or YAML, each line is one literal."""
    # A wide mark carries its own space, except within a number.
    text = re.sub(r"(?<!\d)[，；！？]|[，；！？](?!\d)|：(?![\d/／])", r"\g<0> ", text).translate(_PLAIN_FORMS)
    has_layout = re.search(r"\n[ \t]+\S", text) and _LAYOUT.search(text)
    for line in text.split("\n"):
        if has_layout:
            yield Piece(line.rstrip(), "literal")
        else:
            yield from _split_line(line)
            yield Piece("\n", "break")


def _split_line(line: str, *, is_code: bool = False) -> Iterator[Piece]:
    call_depth = 0
    for match in _PIECE.finditer(line):
        text = match[0]
        touches = line[match.start() - 1 : match.start()].strip()
        if match["code"]:
            yield from _split_line(match["code"], is_code=True)
        elif match["character"]:
            yield Piece(text, "character", is_name=is_code)
        elif text in ("。", "、"):
            yield Piece(text, "literal" if is_code else "break")
        elif match["chunk"]:
            is_exact = is_code or call_depth > 0
            # A dot that stands alone is a folder; one that touches a bracket or a quote ends a sentence.
            body, mark = (text, "") if is_exact else _split_off_mark(text, is_attached=bool(touches))
            yield from _split_chunk(body, is_name=is_exact or (not mark and line.startswith("(", match.end())))
            if mark:
                yield Piece(mark, "literal" if mark == "?" else "break")
        else:
            if text == "(" and (call_depth or (touches.isascii() and touches.isalnum())):
                call_depth += 1
            elif text == ")" and call_depth:
                call_depth -= 1
            yield Piece(text, "literal")


def _split_off_mark(chunk: str, *, is_attached: bool) -> tuple[str, str]:
    """Separate a chunk from the punctuation that ends its clause. The mark is empty if there is none."""
    body, mark = chunk[:-1], chunk[-1]
    ends_sentence = (body[-1].isalnum() or body[-1] in "%]+#'") if body else (is_attached or mark in ",?")
    is_factorial = mark == "!" and body.isdigit()
    return (body, mark) if mark in ".,;:!?" and ends_sentence and not is_factorial else (chunk, "")


def _split_chunk(chunk: str, *, is_name: bool) -> Iterator[Piece]:
    if quantity := _QUANTITY.fullmatch(chunk):
        yield from (Piece(part, "literal") for part in quantity.groups())
    elif _WORD.fullmatch(chunk):
        words = [chunk] if is_name else _expand_contraction(chunk)
        yield from (Piece(word, "word", is_name) for word in words)
    elif chunk:
        yield Piece(chunk, "literal")


def _expand_contraction(word: str) -> list[str]:
    lower = word.lower()
    if lower in _CONTRACTIONS:
        return _CONTRACTIONS[lower].split()
    ending = lower[-3:]
    return [lower[:-3], _CONTRACTED_ENDINGS[ending]] if ending in _CONTRACTED_ENDINGS else [word]
