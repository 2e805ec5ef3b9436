"""Reading underlined headings, as reStructuredText and plain text write them."""

import re

from postil.extractors.documents.inline import plain_title
from postil.extractors.documents.outline import Heading, LineRole, Outline

_RULE = re.compile(r"""([=\-~^"'`#*+_.:<>])\1++\s*+$""")
_MAX_HEADING_CHARS = 200


def parse_plain_text(text: str) -> Outline:
    """Find the underlined headings of a plain text document. All else in it is prose."""
    outline = Outline(text)
    read_underlined_headings(outline)
    return outline


def read_underlined_headings(outline: Outline) -> None:
    """Mark the headings among the lines that are still prose. A style's first use sets its level."""
    lines, roles = outline.lines, outline.roles
    levels: dict[tuple[str, bool], int] = {}
    for index in range(len(lines) - 1):
        underline = _RULE.match(lines[index + 1])
        if not underline or roles[index] is not LineRole.PROSE or roles[index + 1] is not LineRole.PROSE:
            continue
        text, rule = lines[index].strip(), underline[0].rstrip()
        if not text or len(text) > _MAX_HEADING_CHARS or _RULE.match(text) or _is_too_short(rule, text):
            continue
        above = lines[index - 1].strip() if index and roles[index - 1] is LineRole.PROSE else ""
        overlined = above[:1] == rule[0] and bool(_RULE.match(above))
        # The last line of a paragraph with a rule below it is no heading, unless the rule was made to fit.
        if above and not overlined and len(rule) != len(text):
            continue
        level = levels.setdefault((rule[0], overlined), len(levels) + 1)
        heading = Heading(index, level, plain_title(text, outline.inline), overlined)
        outline.headings.append(heading)
        outline.mark(heading.first_line, index + 2, LineRole.HEADING)


def _is_too_short(rule: str, text: str) -> bool:
    """Tell whether a rule is too short to underline `text`.

    A short one is a code fence, an ellipsis or a literal block's marker.
    """
    return rule == "```" or (len(rule) < len(text) and len(rule) < (3 if rule[0] in "=-" else 4))
