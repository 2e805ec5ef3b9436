"""Inline markup: telling code from running text, and reducing both to what a reader sees.

Every repeat in these patterns is bounded or stops at the pattern's own opening, so that none is quadratic.
"""

import html
import re
from collections.abc import Iterator

from postil.protocol.text import clip

_TITLE_CHARS = 200
_SPAN_TEXT = r"(?:[^`\n]|\n(?![ \t]*+\n))++"
_MARKDOWN_CODE = re.compile(
    rf"(?<![`\\])(?P<ticks>`{{1,3}}+)(?P<code>{_SPAN_TEXT}(?:`{_SPAN_TEXT}){{0,4}}?)(?P=ticks)(?!`)"
    r"|<code>(?P<tagged>[^<]++)</code>"
    r"|<!--(?:[^<-]|<(?!!--)|-(?!->))*+-->"
)
_RST_CODE = re.compile(
    rf"``(?P<code>{_SPAN_TEXT})``|(?::(?:\w{{1,20}}:)?(?P<role>[\w-]{{1,20}}):)?`(?P<text>{_SPAN_TEXT})`_{{0,2}}"
)
_CODE_ROLES = frozenset({
    "any", "attr", "class", "code", "const", "data", "enum", "enumerator", "exc", "expr", "func", "function",
    "macro", "member", "meth", "mod", "obj", "struct", "type", "union", "var",
})  # fmt: skip

_TARGET = r"(?:\((?:[^()\[]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
_IMAGE = re.compile(rf"!\[[^\[\]]*+\]{_TARGET}?")
_LINK = re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}")
_UNSEEN = re.compile(
    r"^[ \t]*+\[(?!\^)[^\[\]\n]++\]:.*"  # a link's definition
    r"|</?[A-Za-z][\w.-]*+(?:\s[^<>]*+)?/?>"
    r"|\{:? ?[#.][\w-][^{}\n]*+\}|\{/\*[^{}]*+\}|\{%[^{}]*+\}"  # attributes, MDX comments and template tags
    r"|\[\^[\w-]++\]:?|\[![A-Z]++\]",
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"(\*{1,3}+|~~)(?=\S)([^*~]++)(?<=\S)\1|(?<!\w)(_{1,3}+)((?:[^_]|(?<=\w)_(?=[^\W_]))++)\3(?!\w)")
_DUNDER = re.compile(r"__[a-z_]+__")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_AUTOLINK = re.compile(r"<(\w++[:@][^<>\s]++)>")
_BLOCK_MARKS = re.compile(
    r"^[ \t>]*+(?:[-=~*_|:+ \t]++$|[-*+] (?:\[[ x]\] )?|\d{1,3}[.)] |(?:!!!|\?\?\?|:::).*|\.\. [\w-]++::)?",
    re.MULTILINE,
)
_SUBSTITUTION = re.compile(r"\|[^\s|][^|\n]*+(?<=\S)\|_{0,2}")
# Stands in for code while the text around it is cleaned.
_HOLE = "\0"


def plain_title(source: str, *, rst: bool = False) -> str:
    """A heading's text without markup, anchors or link targets."""
    return clip(_plain(source[: 10 * _TITLE_CHARS], rst, keeps_block_marks=True).rstrip(), _TITLE_CHARS)


def plain_prose(source: str, *, rst: bool) -> str:
    """Paragraphs, lists and tables as one line of plain text."""
    return _plain(source, rst, keeps_block_marks=False)


def split_code(source: str, *, rst: bool) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is code. Line breaks are all kept, so lines can be counted."""
    position = 0
    for match in (_RST_CODE if rst else _MARKDOWN_CODE).finditer(source):
        yield source[position : match.start()], False
        text, is_code = _rst_piece(match) if rst else _markdown_piece(match)
        yield text, is_code
        yield "\n" * (match[0].count("\n") - text.count("\n")), False
        position = match.end()
    yield source[position:], False


def _markdown_piece(match: re.Match[str]) -> tuple[str, bool]:
    code = match["code"] or html.unescape(match["tagged"] or "")
    return code, bool(code)


def _rst_piece(match: re.Match[str]) -> tuple[str, bool]:
    if match["code"]:
        return match["code"], True
    text = match["text"]
    label, _, target = text.removesuffix(">").rpartition("<") if text.endswith(">") else ("", "", text)
    if match["role"] in _CODE_ROLES:
        return "\n" * label.count("\n") + target.lstrip("~!"), True
    return label.rstrip() or target, False


def _plain(source: str, rst: bool, *, keeps_block_marks: bool) -> str:
    pieces = list(split_code(source.replace(_HOLE, ""), rst=rst))
    codes = [text for text, is_code in pieces if is_code]
    # Holes are numbered, since one inside an image or a tag goes with it.
    numbers = iter(range(len(codes)))
    text = "".join(f"{_HOLE}{next(numbers)}{_HOLE}" if is_code else text for text, is_code in pieces)
    if not rst:
        text = _LINK.sub(r"\1", _IMAGE.sub("", text))
        text = _AUTOLINK.sub(r"\1", _UNSEEN.sub(_gap, text))
    if not keeps_block_marks:
        text = _BLOCK_MARKS.sub("", text)
        text = _SUBSTITUTION.sub("", text).replace("::\n", ":\n") if rst else text.replace("|", " ")
    text = _ESCAPE.sub(r"\1", _EMPHASIS.sub(_emphasised, _EMPHASIS.sub(_emphasised, text)))
    text = re.sub(rf"{_HOLE}(\d+){_HOLE}", lambda hole: _code_at(codes, hole), html.unescape(text))
    return " ".join(text.replace(_HOLE, "").split())


def _code_at(codes: list[str], hole: re.Match[str]) -> str:
    return "".join(codes[int(hole[1]) : int(hole[1]) + 1])


def _gap(match: re.Match[str]) -> str:
    """What is left of unseen markup: a space where it parted words, and all of `<T>` in `Vec<T>`."""
    markup = match[0]
    if markup[0] != "<":
        return ""
    if markup[1].isupper() and match.string[match.start() - 1 : match.start()].isalnum():
        return markup
    return " " if markup.lstrip("</").startswith(("br", "p", "div", "td", "th", "li", "summary")) else ""


def _emphasised(match: re.Match[str]) -> str:
    return match[0] if _DUNDER.fullmatch(match[0]) else match[2] or match[4]
