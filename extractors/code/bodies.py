"""Choosing the parts of a file that its grammar has to read, where no function's body can hold a symbol.

Bodies are most of a file. In formatted code a pattern finds their ends in a tenth of the time that parsing them takes.
"""

import re
from functools import cache

from tree_sitter import Range

from postil.extractors.code.languages import Language


def find_ranges_outside_bodies(language: Language, source: bytes) -> list[Range]:
    """Return the ranges that cover all but the insides of top-level functions. An unusually laid out one stays in."""
    offsets = [0]
    for match in _compile_pattern(language).finditer(source):
        if match["body"]:
            offsets += match.span("body")
    offsets.append(len(source))
    points, row, counted_to = [], 0, 0
    for offset in offsets:
        row, counted_to = row + source.count(b"\n", counted_to, offset), offset
        points.append((row, offset - source.rfind(b"\n", 0, offset) - 1))
    return list(map(Range, points[::2], points[1::2], offsets[::2], offsets[1::2]))


@cache
def _compile_pattern(language: Language) -> re.Pattern[bytes]:
    """Match a literal, so that code quoted in it is passed over, or a function that ends at the margin.

    Every line of the body must be indented, and none may start another function. Braces are not counted.
    """
    keyword, literal = language.skippable_function, language.syntax.literals.pattern
    plain = rb"""[^\n"'`/]"""  # It can open no literal.
    head = rb"\n%b %b*\{(?=\n)" % (keyword, plain)
    indented_line = rb"\n++(?![ \t]*+%b )[ \t]" % keyword
    body = rb"(?P<body>(?:%b++|%b|%b|/)*+)" % (plain, indented_line, literal)
    end = rb"\n++\}$"
    return re.compile(literal + b"|" + head + body + end, re.MULTILINE)
