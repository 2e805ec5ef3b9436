"""Finding the words that are kept from the grammar: those in macros' bodies and in the other branches of an `#if`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from postil.extractors.code.languages import Language

_WORD = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:include|import|pragma|region|error|warning)\b.*|\b([A-Za-z_]\w*)([ \t]*\()?")


class HiddenWord(NamedTuple):
    """A word of code that is not in the syntax tree."""

    name: str
    offset: int
    line: int
    is_called: bool


def find_hidden_words(language: Language, source: bytes, root: Node) -> Iterator[HiddenWord]:
    """Yield the words that were blanked before the source was parsed."""
    parsed = b" " * root.start_byte + (root.text or b"")
    masked = language.syntax.mask(source)
    line, position = 1, 0
    for word in _WORD.finditer(masked):
        start = word.start()
        if word[1] and parsed[start : start + 1] != masked[start : start + 1]:
            line, position = line + source.count(b"\n", position, start), start
            yield HiddenWord(word[1].decode(), start, line, bool(word[2]))
