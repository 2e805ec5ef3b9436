"""Inline markup: separating code spans from running text, and reducing both to what a reader sees.

Every repeat in these patterns is bounded or stops at the pattern's own opening, so that none takes quadratic time.
"""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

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
_ASCIIDOC_CODE = re.compile(
    # "`this`" is in curved quotes.
    rf"""(?<![`\\])(?!(?<=["'])`[^`\n]++`["'])(?P<ticks>`{{1,2}}+)(?P<code>(?!\s){_SPAN_TEXT})(?P=ticks)(?!`)"""
    r"""|["']`(?P<quoted>[^`\n]++)`["']"""
    r"|<<(?P<id>[^<>,\n]++)(?:,(?P<label>[^<>]*+))?>>"
)
_CODE_ROLES = frozenset({
    "any", "attr", "class", "code", "const", "data", "enum", "enumerator", "exc", "expr", "func", "function",
    "macro", "member", "meth", "mod", "obj", "struct", "type", "union", "var",
})  # fmt: skip

_TARGET = r"(?:\((?:[^()\[]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
_IMAGE = re.compile(rf"!\[[^\[\]]*+\]{_TARGET}?")
_LINK = re.compile(rf"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]{_TARGET}")
_INVISIBLE = re.compile(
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
_ASCIIDOC_INVISIBLE = re.compile(
    r"\[\[[^\[\]]*+\]\]|\(\(\([^()]*+\)\)\)|\[[.#][\w.#-]++\]"  # anchors, index terms and roles
    r"|\b(?:image|icon|footnote|indexterm):[^\s\[]{0,300}+\[[^\[\]]*+\]"
)
_ASCIIDOC_LINK = re.compile(
    r"(?:\b(?:link|xref|https?|mailto|kbd|btn|pass|javadoc):|\{[\w-]++\})(?P<target>[^\s\[]{0,300}+)"
    r"\[(?P<label>[^\[\]]*+)\]"
)
_ASCIIDOC_LAYOUT = re.compile(r"^(?:\.++|\*{2,5}+ |<\d++> )| \+$|\|", re.MULTILINE)
# Stands in for code while the text around it is cleaned.
_PLACEHOLDER = "\0"


class InlineSyntax(NamedTuple):
    """How a format writes code spans, links and the like within a paragraph."""

    code: re.Pattern[str]
    """Matches a code span, or other markup whose inside is not ordinary text."""
    read_code: Callable[[re.Match[str]], tuple[str, bool]]
    """Gives the visible text of such a match, and whether that is code."""
    strip_links: Callable[[str], str]
    """Removes link targets, images and tags, once the code has been set aside."""
    strip_layout: Callable[[str], str]
    """Removes the format's own marks of tables and blocks. Titles keep theirs."""


def _read_markdown_code(match: re.Match[str]) -> tuple[str, bool]:
    code = match["code"] or html.unescape(match["tagged"] or "")
    return code, bool(code)


def _strip_markdown_links(text: str) -> str:
    text = _LINK.sub(r"\1", _IMAGE.sub("", text))
    return _AUTOLINK.sub(r"\1", _INVISIBLE.sub(_replace_invisible, text))


def _read_rst_code(match: re.Match[str]) -> tuple[str, bool]:
    if match["code"]:
        return match["code"], True
    label, target = "", match["text"]
    if target.endswith(">"):
        label, _, target = target.removesuffix(">").rpartition("<")
    if match["role"] in _CODE_ROLES:
        return "\n" * label.count("\n") + target.lstrip("~!"), True
    return label.rstrip() or target, False


def _read_asciidoc_code(match: re.Match[str]) -> tuple[str, bool]:
    if match["id"]:
        return match["label"] or match["id"].rpartition("#")[2].replace("_", " "), False
    if match["quoted"]:
        return f"{match[0][0]}{match['quoted']}{match[0][-1]}", False
    code = match["code"]
    is_passthrough = code[0] == code[-1] == "+" and code.strip("+")
    return code.strip("+") if is_passthrough else code, True


def _strip_asciidoc_links(text: str) -> str:
    text = _ASCIIDOC_INVISIBLE.sub("", text)
    return _ASCIIDOC_LINK.sub(lambda link: link["label"] or link["target"], text)


MARKDOWN_INLINE = InlineSyntax(
    code=_MARKDOWN_CODE,
    read_code=_read_markdown_code,
    strip_links=_strip_markdown_links,
    strip_layout=lambda text: text.replace("|", " "),
)
RST_INLINE = InlineSyntax(
    code=_RST_CODE,
    read_code=_read_rst_code,
    # Links stand in backticks, so `read_code` has already removed their targets.
    strip_links=lambda text: text,
    strip_layout=lambda text: _SUBSTITUTION.sub("", text).replace("::\n", ":\n"),
)
ASCIIDOC_INLINE = InlineSyntax(
    code=_ASCIIDOC_CODE,
    read_code=_read_asciidoc_code,
    strip_links=_strip_asciidoc_links,
    strip_layout=lambda text: _ASCIIDOC_LAYOUT.sub(" ", text),
)
UNMARKED_INLINE = MARKDOWN_INLINE._replace(strip_links=lambda text: text, strip_layout=lambda text: text)
"""For a word processor's text, where brackets and tags are what the author wrote. Backticks still mark code."""


def plain_title(source: str, inline: InlineSyntax = MARKDOWN_INLINE) -> str:
    """Return a heading's text without markup, anchors or link targets."""
    return clip(_strip(source[: 10 * _TITLE_CHARS], inline, keep_layout=True).rstrip(), _TITLE_CHARS)


def strip_markup(source: str, inline: InlineSyntax) -> str:
    """Reduce paragraphs, lists and tables to one line of plain text."""
    return _strip(source, inline, keep_layout=False)


def split_code(source: str, inline: InlineSyntax) -> Iterator[tuple[str, bool]]:
    """Yield the text in pieces, each with whether it is code. Every line break is kept, so lines can be counted."""
    position = 0
    for match in inline.code.finditer(source):
        yield source[position : match.start()], False
        text, is_code = inline.read_code(match)
        yield text, is_code
        yield "\n" * (match[0].count("\n") - text.count("\n")), False
        position = match.end()
    yield source[position:], False


def _strip(source: str, inline: InlineSyntax, *, keep_layout: bool) -> str:
    """Set the code spans aside, remove the markup from the rest, and put them back."""
    codes: list[str] = []
    pieces = []
    for piece, is_code in split_code(source.replace(_PLACEHOLDER, ""), inline):
        if is_code:
            # Placeholders are numbered, because one inside an image or a tag is removed with it.
            pieces.append(f"{_PLACEHOLDER}{len(codes)}{_PLACEHOLDER}")
            codes.append(piece)
        else:
            pieces.append(piece)
    text = inline.strip_links("".join(pieces))
    if not keep_layout:
        text = inline.strip_layout(_BLOCK_MARKS.sub("", text))
    text = _ESCAPE.sub(r"\1", _EMPHASIS.sub(_strip_emphasis, _EMPHASIS.sub(_strip_emphasis, text)))
    text = re.sub(
        rf"{_PLACEHOLDER}(\d+){_PLACEHOLDER}", lambda match: _code_at(codes, int(match[1])), html.unescape(text)
    )
    return " ".join(text.replace(_PLACEHOLDER, "").split())


def _code_at(codes: list[str], number: int) -> str:
    return codes[number] if number < len(codes) else ""


def _replace_invisible(match: re.Match[str]) -> str:
    """Return what stays of invisible markup: a space where it separated words, and all of `<T>` in `Vec<T>`."""
    markup = match[0]
    if markup[0] != "<":
        return ""
    if markup[1].isupper() and match.string[match.start() - 1 : match.start()].isalnum():
        return markup
    return " " if markup.lstrip("</").startswith(("br", "p", "div", "td", "th", "li", "summary")) else ""


def _strip_emphasis(match: re.Match[str]) -> str:
    return match[0] if _DUNDER.fullmatch(match[0]) else match[2] or match[4]
