"""What comments and strings look like in each language, for work that is done on text and not on a tree."""

import re
from functools import cached_property

from msgspec import Struct

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Syntax(Struct, frozen=True, eq=False, dict=True):
    """A language's lexical rules: its comments, its strings, and which punctuation is optional."""

    line_comments: tuple[bytes, ...]
    comment: bytes
    string: bytes
    """The pattern of a string.

    Like `comment`, it accepts an unclosed literal, so that a failed match never scans the same text twice.
    """
    block_comments: bool = True
    braces: bool = True
    """False where indentation shows how far a definition reaches."""
    optional_semicolons: bool = False
    optional_parentheses: bool = True
    """False where the usual formatters neither add nor drop parentheses, so that doing so is an edit."""
    block_marks: tuple[bytes, bytes] = (b"/*", b"*/")
    """What opens and closes a block comment."""

    @cached_property
    def literals(self) -> re.Pattern[bytes]:
        """The pattern that matches a comment or a string."""
        # With no group around the alternatives, the engine skips straight to their first characters.
        return re.compile(b"%b|%b" % (self.comment, self.string), re.MULTILINE)

    def without_comments(self, text: bytes) -> bytes:
        """Blank the comments. Every offset stays where it was."""
        return self.literals.sub(lambda found: blank_out(found[0]) if self.is_comment(found[0]) else found[0], text)

    def mask(self, source: bytes) -> bytes:
        """Blank the comments, and empty each string onto one line. Every offset stays where it was."""
        return self.literals.sub(self._mask_literal, source)

    @cached_property
    def _comment_openers(self) -> tuple[bytes, ...]:
        return (*self.line_comments, b"/*", b"#", b"=begin")

    def is_comment(self, literal: bytes) -> bool:
        """Tell whether a match of `literals` is a comment, and not a string."""
        return literal.startswith(self._comment_openers)

    def _mask_literal(self, found: re.Match[bytes]) -> bytes:
        literal = found[0]
        return (
            blank_out(literal) if self.is_comment(literal) or len(literal) < 2 else b'"'.ljust(len(literal) - 1) + b'"'
        )


def blank_out(text: bytes) -> bytes:
    """Replace every byte but the line ends with a space."""
    return text.translate(_BLANKS)


def _fenced(fence: bytes) -> bytes:
    return rb"%b(?s:\\.|.)*?(?:%b|\Z)" % (fence, fence)


def _heredoc(opener: bytes) -> bytes:
    return opener + rb"""['"]?(?P<tag>[A-Z_]\w*+)['"]?(?s:.)*?(?:^[ \t]*+(?P=tag)\b|\Z)"""


_BLOCK = rb"/\*(?s:.)*?(?:\*/|\Z)"
_SLASHES = rb"//.*|" + _BLOCK
_DOUBLE = rb'"(?:[^"\\\n]|\\(?s:.))*+"?'
_SINGLE = rb"'(?:[^'\\\n]|\\(?s:.))*+'?"
_LONG_DOUBLE = rb'"(?:[^"\\]|\\(?s:.))*+"?'
_LONG_SINGLE = rb"'(?:[^'\\]|\\(?s:.))*+'?"
_CHARACTER = rb"'(?:\\.[^'\n]{0,8}|[^'\\\n][\x80-\xbf]{0,3})'"
_TRIPLE = _fenced(b'"""')
_RAW_TRIPLE = rb'"""(?s:.)*?(?:"{3,}|\Z)'
_REGEX = rb"/(?:(?<=[(,=:!&|?]/)|(?<=[,=:&|?~n] /))(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)++/?"


def _any_of(*patterns: bytes) -> bytes:
    return b"|".join(patterns)


_C_RAW = rb'R"(?P<tag>\w{0,16})\((?s:.)*?(?:\)(?P=tag)"|\Z)'
_RUST_RAW = rb'\bb?r(?P<tag>#*+)"(?s:.)*?(?:"(?P=tag)|\Z)'
_DART_RAW = rb"""\br(?:'(?!'')[^'\n]*+'?|"(?!"{2})[^"\n]*+"?)"""
_ELIXIR_CHARACTER = rb"""\?(?<!\w\?)\\?["'#]"""
_SIGIL = _any_of(
    *(rb"~[a-zA-Z]\%c(?:[^\%c\\\n]|\\.)*+\%c?" % (a, b, b) for a, b in (b"//", b"||", b"()", b"[]", b"{}"))
)

C = Syntax((b"//",), _SLASHES, _any_of(_C_RAW, _DOUBLE, _CHARACTER), optional_parentheses=False)
JAVA = Syntax((b"//",), _SLASHES, _any_of(_TRIPLE, _DOUBLE, _CHARACTER), optional_parentheses=False)
CSHARP = Syntax(
    (b"//",), _SLASHES, _any_of(rb'@\$?"(?:[^"]|"")*+"?', _RAW_TRIPLE, _DOUBLE, _CHARACTER), optional_parentheses=False
)
RUST = Syntax((b"//",), _SLASHES, _any_of(_RUST_RAW, _LONG_DOUBLE, _CHARACTER))
GO = Syntax((b"//",), _SLASHES, _any_of(rb"`[^`]*+`?", _DOUBLE, _CHARACTER), optional_semicolons=True)
JAVASCRIPT = Syntax((b"//",), _SLASHES, _any_of(_fenced(b"`"), _DOUBLE, _SINGLE, _REGEX), optional_semicolons=True)
KOTLIN = Syntax((b"//",), _SLASHES, _any_of(_RAW_TRIPLE, _DOUBLE, _CHARACTER), optional_semicolons=True)
SWIFT = Syntax((b"//",), _SLASHES, _any_of(_TRIPLE, _DOUBLE), optional_semicolons=True)
PHP = Syntax((b"//",), _any_of(_SLASHES, rb"#(?!\[).*"), _any_of(_heredoc(rb"<<< ?"), _LONG_DOUBLE, _LONG_SINGLE))
PYTHON = Syntax(
    (b"#",), rb"#.*", _any_of(_TRIPLE, _fenced(b"'''"), _DOUBLE, _SINGLE),
    block_comments=False, braces=False, optional_semicolons=True,
)  # fmt: skip
RUBY = Syntax(
    (b"#",), rb"#.*|^=begin\b(?s:.)*?(?:^=end\b|\Z)", _any_of(_heredoc(rb"<<[~-]?"), _DOUBLE, _SINGLE, _REGEX),
    block_comments=False, braces=False, optional_semicolons=True,
)  # fmt: skip
SHELL = Syntax(
    (b"#",), rb"#(?<![^\s;]#).*", _any_of(_heredoc(rb"(?<!<)<<-? ?\\?"), rb"\\.", _LONG_DOUBLE, rb"'[^']*+'?"),
    block_comments=False, optional_semicolons=True,
)  # fmt: skip
LUA = Syntax(
    (b"--",), rb"--\[(?P<level>=*+)\[(?s:.)*?(?:\](?P=level)\]|\Z)|--.*",
    _any_of(rb"\[(?P<tag>=*+)\[(?s:.)*?(?:\](?P=tag)\]|\Z)", _DOUBLE, _SINGLE),
    block_marks=(b"--[[", b"]]"), braces=False, optional_semicolons=True,
)  # fmt: skip
DART = Syntax(
    (b"//",), _SLASHES, _any_of(_TRIPLE, _fenced(b"'''"), _DART_RAW, _DOUBLE, _SINGLE), optional_parentheses=False
)
SCALA = Syntax((b"//",), _SLASHES, _any_of(_RAW_TRIPLE, _DOUBLE, _CHARACTER), optional_semicolons=True)
ELIXIR = Syntax(
    (b"#",), rb"#.*", _any_of(_TRIPLE, _fenced(b"'''"), _ELIXIR_CHARACTER, _SIGIL, _LONG_DOUBLE, _SINGLE),
    block_comments=False, braces=False, optional_semicolons=True,
)  # fmt: skip
