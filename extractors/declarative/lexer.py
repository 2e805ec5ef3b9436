"""Splitting source into tokens, for the formats that are read or hashed without a syntax tree."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache

from postil.extractors.code.syntax import Syntax
from postil.extractors.code.tokens import OWN_NAME
from postil.extractors.declarative.outline import DeclaredSymbol

Token = tuple[int, bytes]
"""A word, a string or one mark of punctuation, after its offset."""

_OPENERS = {b")": b"(", b"]": b"[", b"}": b"{"}
_ESCAPED_QUOTE = re.compile(r"""\\(["'])""")


def lex(syntax: Syntax, source: bytes, start: int, end: int) -> list[Token]:
    """List the tokens in a range, without the comments."""
    return [(found.start(), found[0]) for found in token_pattern(syntax).finditer(source, start, end) if not found[1]]


@cache
def token_pattern(syntax: Syntax) -> re.Pattern[bytes]:
    """Return the pattern of a token or a comment. Its first group matches a comment."""
    return re.compile(rb"(%b)|%b|[\w\x80-\xff]++|(?!\\\n)\S" % (syntax.comment, syntax.string), re.MULTILINE)


def end_of(token: Token) -> int:
    """Return the offset just after a token."""
    return token[0] + len(token[1])


def match_brackets(tokens: list[Token]) -> dict[int, int]:
    """Map the index of each opening bracket to that of its closer. An unclosed bracket has no entry."""
    closers = {}
    open_at: dict[bytes, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for index, (_, text) in enumerate(tokens):
        if text in open_at:
            open_at[text].append(index)
        elif text in _OPENERS and (unclosed := open_at[_OPENERS[text]]):
            closers[unclosed.pop()] = index
    return closers


def outermost(closers: dict[int, int], start: int, stop: int) -> Iterator[int]:
    """Yield the indexes in a range that no bracket encloses. `closers` is what `match_brackets` gave."""
    while start < stop:
        yield start
        start = closers.get(start, start) + 1


def normalize_quotes(text: str) -> str:
    """Write a string in double quotes, whichever it had. Any other token is returned as it is."""
    if len(text) > 1 and text[0] in "\"'" and text[-1] == text[0]:
        return '"' + _ESCAPED_QUOTE.sub(r"\1", text[1:-1]) + '"'
    return text


def hashed_tokens(
    tokens: list[Token], declaration: DeclaredSymbol, normalize: Callable[[str], str] = normalize_quotes
) -> list[str]:
    """Reduce a declaration to what its anchor hashes. Tokens that `normalize` empties are left out."""
    name_end = declaration.name_start + len(declaration.name.encode())
    words: list[str] = []
    for token in tokens[bisect_left(tokens, (declaration.start,)) : bisect_left(tokens, (declaration.end,))]:
        if token[0] < name_end and end_of(token) > declaration.name_start:
            if words[-1:] != [OWN_NAME]:
                words.append(OWN_NAME)
        elif word := normalize(token[1].decode(errors="replace")):
            if word in (")", "]", "}") and words[-1:] == [","]:
                words.pop()
            words.append(word)
    return words
