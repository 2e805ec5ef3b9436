"""JSON with `//` and `/* */` comments, which some hosts allow in their settings."""

import re

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


def blank_comments(text: str) -> str:
    """Replace each comment with spaces. Everything else keeps its line and column."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def find_comments(text: str) -> list[str]:
    """Return each comment, with its delimiters."""
    return [found[0].rstrip() for found in _STRING_OR_COMMENT.finditer(text) if not found[1]]
