"""Telling what a Word paragraph is: a heading, code, an entry in the table of contents, or prose."""

import re
from collections.abc import Iterator
from typing import Any

from postil.extractors.documents.outline import LineRole

Element = Any
"""An lxml element. lxml has no type annotations."""

# Word stores its own styles under their English names, but other programs store the translated ones.
_HEADING_NAME = re.compile(
    r"(?:heading|标题|標題|見出し|제목|überschrift|titre|título|titolo|kop|заголовок) ?([1-9])", re.IGNORECASE
)
_TITLE_NAME = re.compile(r"title|标题|標題|表題", re.IGNORECASE)
_CONTENTS_NAME = re.compile(r"(?:toc|contents|目录|目錄|目次) ?[1-9]", re.IGNORECASE)
_CODE_NAME = re.compile(r"\bcode|preformatted|verbatim|代码|程式碼|コード", re.IGNORECASE)
_OUTLINE_LEVELS = {str(number): number + 1 for number in range(9)}
"""Word counts from 0, and writes 9 for body text."""

_NUMERAL = "[一二三四五六七八九十百]{1,4}"
# A title is short, and ends neither as a sentence does nor in a page number.
_TITLE = r"[^\W\d][^。；，;]{0,40}(?<![.:：,\d])"
_TYPED_HEADINGS = tuple(
    re.compile(number + _TITLE)
    for number in (
        rf"第(?:{_NUMERAL}|\d{{1,2}})(?:章|部分)[ 、:：]*",
        rf"(?:第(?:{_NUMERAL}|\d{{1,2}})[节節]|{_NUMERAL}、) ?",
        r"\d{1,2}\.\d{1,2}[.、]?(?: |(?=[^\x00-\x7f]))",
        r"\d{1,2}\.\d{1,2}\.\d{1,2}[.、]?(?: |(?=[^\x00-\x7f]))",
    )
)


class Styles:
    """A document's styles. Each inherits from the one that it is based on."""

    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterfind("{*}style")
        self._by_id = {attribute(style, "styleId"): style for style in styles}
        self._known: dict[str, tuple[LineRole, int | None]] = {}

    def classify(self, paragraph: Element) -> tuple[LineRole, int | None]:
        """Return a paragraph's role if it is no heading, and its level if it is one. A document's title has level 0."""
        style_id = _value(paragraph, "{*}pPr/{*}pStyle")
        if style_id not in self._known:
            self._known[style_id] = self._classify_style(style_id)
        role, level = self._known[style_id]
        if own_level := _value(paragraph, "{*}pPr/{*}outlineLvl"):
            level = _OUTLINE_LEVELS.get(own_level)
        return role, level

    def _classify_style(self, style_id: str) -> tuple[LineRole, int | None]:
        for name, outline_level in self._ancestry(style_id):
            if _CONTENTS_NAME.fullmatch(name):
                return LineRole.MARKUP, None
            if _TITLE_NAME.fullmatch(name):
                return LineRole.PROSE, 0
            if heading := _HEADING_NAME.fullmatch(name):
                return LineRole.PROSE, int(heading[1])
            if outline_level:
                return LineRole.PROSE, _OUTLINE_LEVELS.get(outline_level)
            if _CODE_NAME.search(name):
                return LineRole.CODE, None
        return LineRole.PROSE, None

    def _ancestry(self, style_id: str) -> Iterator[tuple[str, str]]:
        """Yield the name and outline level of a style and of those above it. An undefined one has only its id."""
        seen = set()
        while style_id and style_id not in seen:
            seen.add(style_id)
            style = self._by_id.get(style_id)
            if style is None:
                yield style_id, ""
                return
            yield _value(style, "{*}name"), _value(style, "{*}pPr/{*}outlineLvl")
            style_id = _value(style, "{*}basedOn")


def typed_heading_level(text: str) -> int | None:
    """Return the level of a paragraph that is numbered as a heading, such as `第二章 接口` or `2.1 Refunds`."""
    return next((level for level, pattern in enumerate(_TYPED_HEADINGS, 1) if pattern.fullmatch(text)), None)


def attribute(element: Element, name: str) -> str:
    """Return the attribute of this name in the element's own namespace, or an empty string."""
    return str(element.get(element.tag.partition("}")[0] + "}" + name, ""))


def _value(parent: Element, path: str) -> str:
    element = parent.find(path)
    return "" if element is None else attribute(element, "val")
