"""Underlined headings, as reStructuredText and plain text write them."""

import re

from postil.extractors.documents.inline import plain_title
from postil.extractors.documents.outline import Heading, Outline, Role

_RULE = re.compile(r"""([=\-~^"'`#*+_.:<>])\1++\s*+$""")
_LONGEST_HEADING = 200


def text_outline(text: str) -> Outline:
    """Plain text is paragraphs, and perhaps underlined headings."""
    outline = Outline(text)
    read_underlined_headings(outline)
    return outline


def read_underlined_headings(outline: Outline) -> None:
    """Mark the headings among the lines that are still prose. A style's first use sets its level."""
    lines, roles = outline.lines, outline.roles
    levels: dict[tuple[str, bool], int] = {}
    for index in range(len(lines) - 1):
        underline = _RULE.match(lines[index + 1])
        if not underline or roles[index] is not Role.PROSE or roles[index + 1] is not Role.PROSE:
            continue
        text, rule = lines[index].strip(), underline[0].rstrip()
        if not text or len(text) > _LONGEST_HEADING or _RULE.match(text) or _is_too_short(rule, text):
            continue
        above = lines[index - 1].strip() if index and roles[index - 1] is Role.PROSE else ""
        overlined = above[:1] == rule[0] and bool(_RULE.match(above))
        # The last line of a paragraph with a rule below it is no heading, unless the rule was made to fit.
        if above and not overlined and len(rule) != len(text):
            continue
        level = levels.setdefault((rule[0], overlined), len(levels) + 1)
        outline.headings.append(Heading(index, level, plain_title(text, rst=outline.rst), overlined))
        outline.mark(index - overlined, index + 2, Role.HEADING)


def _is_too_short(rule: str, text: str) -> bool:
    """A short run of these is a code fence, an ellipsis or a literal block's marker."""
    return rule == "```" or (len(rule) < len(text) and len(rule) < (3 if rule[0] in "=-" else 4))
