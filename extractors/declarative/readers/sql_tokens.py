"""Splitting SQL of any dialect into tokens."""

import re

from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.lexer import Token, lex, normalize_quotes, token_pattern

_COMMENT = rb"--.*|/\*(?!!\d)(?s:.)*?(?:\*/|\Z)|\{#(?s:.)*?(?:#\}|\Z)|^#.*|#(?<=\s#)[ #].*"
# MySQL runs what is inside `/*!50001 ... */`, and its dumps put views and triggers there.
_VERSION_MARK = rb"|/\*!\d++|\*/"
_OTHER = rb"""|"(?:[^"\\\n]|\\.|"")*+"?|`[^`\n]*+`?|\[(?<![\w\])]\[)[^\W\d][\w \x80-\xff$#-]*+\]|\$\w*+\$"""
_ESCAPED = rb"'(?:[^'\\]|\\(?s:.)|'')*+'?"
_TRIPLE = rb'"""(?s:.)*?(?:"""|\Z)|'

STANDARD = Syntax(
    (b"--", b"#"),
    _COMMENT + _VERSION_MARK,
    _TRIPLE + rb"[Ee]%b|'(?:[^'\\]|''|\\\\|\\'(?=\w)|\\)*+'?" % _ESCAPED + _OTHER,
)
_BACKSLASHED = Syntax((b"--", b"#"), _COMMENT + _VERSION_MARK, _TRIPLE + _ESCAPED + _OTHER)

_BACKTICK_NAME = re.compile(rb"(?i)\b(?:table|exists|from|into|view|function|procedure)\s++`")
_BEFORE_BODY = (b"AS", b"DO", b"IS")


def lex_sql(source: bytes) -> list[Token]:
    """List the tokens. A dollar-quoted body is split by itself, so that a stray quote in it reaches no further."""
    # The dialects that quote names with backticks are those in which a backslash escapes a quote.
    syntax = _BACKSLASHED if _BACKTICK_NAME.search(source) else STANDARD
    pattern = token_pattern(syntax)
    tokens: list[Token] = []
    offset = 0
    while found := pattern.search(source, offset):
        offset = found.end()
        if found[1]:
            continue
        opens_body = is_dollar_quote(found[0]) and bool(tokens) and tokens[-1][1].upper() in _BEFORE_BODY
        tokens.append((found.start(), found[0]))
        if opens_body:
            close = source.find(found[0], offset)
            if close < 0:
                return tokens + lex(syntax, source, offset, len(source))
            tokens += [*lex(syntax, source, offset, close), (close, found[0])]
            offset = close + len(found[0])
    return tokens


def is_dollar_quote(text: bytes) -> bool:
    """Tell whether a token is `$$` or `$tag$`."""
    return len(text) > 1 and text[0] == ord("$")


def normalize_sql(text: str) -> str:
    """Reduce a token to what a formatter leaves alone: no letter case outside strings, and no quotes round a name."""
    if text[0] == "'":
        return text
    if len(text) > 1 and text[0] == "$":
        return "$$"
    if len(text) > 1 and text[0] in '"`[':
        return text[1:-1] if text[0] == '"' else text[1:-1].lower()
    return text if text.endswith("'") else text.lower()


def normalize_jinja(text: str) -> str:
    """Reduce a token of a macro, where either quote makes a string."""
    return normalize_quotes(text) if text[0] in "\"'" else normalize_sql(text)
