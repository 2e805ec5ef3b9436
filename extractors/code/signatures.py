"""Formatting the head of a definition as a signature on one line."""

import re

from postil.extractors.code.syntax import Syntax

MAX_SIGNATURE = 1000
MAX_VALUE = 80
MAX_ALIASED_TYPE = 300

# Comments and indentation are dropped, so much more is read than is kept.
_READ_FACTOR = 16
_AFTER_OPENER = re.compile(r"(?<=[(\[<])\n|(?<= \*)\n")
_OTHER_BRANCH = re.compile(r"^[ \t]*#\s*el(?:se|if)\b(?s:.)*?(?:^[ \t]*#\s*endif|\Z)", re.MULTILINE)
_BEFORE_CLOSER = re.compile(r",?\n(?=[)\]>])|,(?=\n\})")
_DIRECTIVE = re.compile(r"#\s*(?:if|ifdef|ifndef|else|elif|endif|pragma)\b")


def format_signature(syntax: Syntax, source: bytes, start: int, end: int) -> str:
    """Format the source from `start` to `end` as a signature, without the mark that opens the body."""
    text = _one_line(syntax, source[start : min(end, start + MAX_SIGNATURE * _READ_FACTOR)])
    if text.endswith((":", ";", "{", "=", ",")):
        text = _without_opener(text)
    elif text.endswith("))") and text.count(")") > text.count("("):
        text = text[:-1]  # It closes a macro that wraps the declaration.
    return text if len(text) <= MAX_SIGNATURE else text[: MAX_SIGNATURE - 1] + "…"


def format_value(syntax: Syntax, source: bytes, start: int, value: int, end: int, max_chars: int) -> str:
    """Format a declaration with up to `max_chars` characters of its value, which starts at the offset `value`."""
    limit = min(len(_one_line(syntax, source[max(start, value - MAX_SIGNATURE) : value])) + max_chars, MAX_SIGNATURE)
    stop = min(end, value + max_chars * 4, start + MAX_SIGNATURE * _READ_FACTOR)
    text = _one_line(syntax, source[start:stop]).removesuffix(";")
    return text if len(text) <= limit and stop == end else text[: limit - 1].rstrip() + "…"


def _without_opener(text: str) -> str:
    if text.endswith("=") and not text.endswith(" ="):
        return text  # Ruby's `def name=`.
    return text.rstrip(":;{=, ")


def _one_line(syntax: Syntax, raw: bytes) -> str:
    """Join source onto one line, without comments, directives, `#else` branches and trailing commas."""
    if b"/" in raw or b"#" in raw or syntax.line_comments[0] in raw:
        raw = syntax.without_comments(raw)
    text = raw.decode(errors="ignore")
    if "\n" in text:
        if "#" in text:
            text = _OTHER_BRANCH.sub("", text)
        lines = (line.removesuffix("\\").strip() for line in text.split("\n"))
        text = "\n".join([line for line in lines if line and not _DIRECTIVE.match(line)])
        text = _BEFORE_CLOSER.sub("", _AFTER_OPENER.sub("", text))
    text = " ".join(text.split())
    return text.replace(" ,", ",") if " ," in text and '"' not in text and "'" not in text else text
