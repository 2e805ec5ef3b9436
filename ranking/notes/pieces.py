"""Cutting a text into words, marks and what must stay literal, such as code, for `sameness` to compare."""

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
    text: str
    kind: Literal["word", "character", "literal", "break", "end"]
    is_name: bool = False
    """It is spelt the way it is for a machine's sake, so it matches only itself."""
    is_spare: bool = False
    """The other text may lack it."""
    forms: frozenset[str] = frozenset()
    """What else a word may be read as."""

    @property
    def strength(self) -> int:
        return 0 if self.kind != "break" else 1 if self.text in ",:、" else 2


def split(text: str) -> Iterator[Piece]:
    done = 0
    for fence in _FENCE.finditer(text):
        yield from _split_lines(text[done : fence.start()])
        yield Piece(fence[0], "literal")
        done = fence.end()
    yield from _split_lines(text[done:])


def _split_lines(text: str) -> Iterator[Piece]:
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
            body, mark = (text, "") if is_exact else _part_mark(text, is_attached=bool(touches))
            yield from _split_chunk(body, is_name=is_exact or (not mark and line.startswith("(", match.end())))
            if mark:
                yield Piece(mark, "literal" if mark == "?" else "break")
        else:
            if text == "(" and (call_depth or (touches.isascii() and touches.isalnum())):
                call_depth += 1
            elif text == ")" and call_depth:
                call_depth -= 1
            yield Piece(text, "literal")


def _part_mark(chunk: str, *, is_attached: bool) -> tuple[str, str]:
    body, mark = chunk[:-1], chunk[-1]
    ends_sentence = (body[-1].isalnum() or body[-1] in "%]+#'") if body else (is_attached or mark in ",?")
    is_factorial = mark == "!" and body.isdigit()
    return (body, mark) if mark in ".,;:!?" and ends_sentence and not is_factorial else (chunk, "")


def _split_chunk(chunk: str, *, is_name: bool) -> Iterator[Piece]:
    if quantity := _QUANTITY.fullmatch(chunk):
        yield from (Piece(part, "literal") for part in quantity.groups())
    elif _WORD.fullmatch(chunk):
        yield from (Piece(word, "word", is_name) for word in ([chunk] if is_name else _spelt_out(chunk)))
    elif chunk:
        yield Piece(chunk, "literal")


def _spelt_out(word: str) -> list[str]:
    lower = word.lower()
    if lower in _CONTRACTIONS:
        return _CONTRACTIONS[lower].split()
    ending = lower[-3:]
    return [lower[:-3], _CONTRACTED_ENDINGS[ending]] if ending in _CONTRACTED_ENDINGS else [word]
