"""Parsing the Markdown of an instructions file, and rendering its blocks back as text.

All the ways to write the same Markdown render alike. An entry's id comes from its text, so reformatting a file does
not import its entries again.
"""

import re
import unicodedata
from itertools import pairwise
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.tree import SyntaxTreeNode

from postil.memory.features.transfer.instructions.headings import is_ban, marks_a_bad_example
from postil.memory.features.transfer.instructions.sentences import mask_code, opens_with_verb
from postil.memory.features.transfer.markdown_export import fence_for
from postil.protocol.text import one_line

_PARSER = MarkdownIt("commonmark").disable("inline")
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=(?:#.*\n|\n){0,20}[\w-]+ *:)(?s:(.*?))\n---[ \t]*$", re.MULTILINE)
_NONSTANDARD_BULLET = re.compile(
    r"^([ \t]*)(?:[•◦▪▫●○■‣⁃·・][ \t\xa0]*|[–—*+-][ \t\xa0\u3000]+(?=\w)|(?:\d+[、．）]|[（(]\d+[)）]) *)"
)
_HEADING_WITHOUT_SPACE = re.compile(r"^(#{2,6}(?=[^# \t])|#(?=[^\0-\x7f]))[\xa0\u3000]*")


def parse_blocks(text: str) -> list[SyntaxTreeNode]:
    """Parse a file into its top-level blocks. Inline markup is left as it is."""
    return SyntaxTreeNode(_PARSER.parse(_to_commonmark(text))).children


def is_label(text: str) -> bool:
    """Whether a line can introduce what follows: it ends in a colon, or it is all bold."""
    return text.rstrip("*_ ").endswith((":", "：")) or re.fullmatch(r"[^\w*]*(\*\*|__)[^*_]+\1", text) is not None


def is_list(block: SyntaxTreeNode) -> bool:
    """Whether the block is a list, with bullets or with numbers."""
    return block.type in ("bullet_list", "ordered_list")


def line_number(block: SyntaxTreeNode) -> int:
    """Return the line that a block starts on, counted from 1."""
    return block.map[0] + 1 if block.map else 1


def render_blocks(blocks: list[SyntaxTreeNode], separator: str = "\n\n") -> str:
    """Render blocks as Markdown. Adjacent lists and items are joined into one list."""
    text = ""
    follows_list = False
    for block in blocks:
        if part := _render_block(block):
            is_listed = is_list(block) or block.type == "list_item"
            text += "\n" if follows_list and is_listed else separator
            text += part
            follows_list = is_listed
    return text.strip()


def render_list_item(item: SyntaxTreeNode) -> str:
    """Render a list item without its bullet or an empty checkbox."""
    return render_blocks(item.children, "\n").removeprefix("[ ] ")


def render_paragraph(block: SyntaxTreeNode) -> str:
    """Render a paragraph or a heading on one line.

    A table, which is parsed as a paragraph, keeps its rows. So does a line that starts an instruction or follows a
    label, since many files have one on each line, with neither bullets nor full stops.
    """
    lines = [one_line(line) for line in block.children[0].content.split("\n")]
    if "|" in mask_code(lines[0]):
        return "\n".join(lines)
    parts = [lines[0]]
    for previous, line in pairwise(lines):
        is_new = not line[:1].islower() and (opens_with_verb(line) or is_label(line) or marks_a_bad_example(line))
        parts += ["\n" if is_new or is_label(previous) else " ", line]
    return "".join(parts)


def without_comments(text: str) -> str:
    """Remove the HTML comments from a text."""
    # Search only as far as the last `-->`. Each `<!--` beyond it would be followed to the end, in quadratic time.
    before, last_closer, after = text.rpartition("-->")
    return re.sub(r"<!--.*?-->", "", before + last_closer, flags=re.DOTALL) + after


def _ends_list_at_label(state: StateBlock, line: int, _end: int, is_probe: bool) -> bool:
    """End a list's item at a line such as "Don't:" that is not indented. CommonMark would add it to the item."""
    if not is_probe or state.sCount[line] >= state.blkIndent:
        return False
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    return is_label(text) or is_ban(text) or (len(text.split()) <= 3 and not text[:1].islower())


_PARSER.block.ruler.before("paragraph", "label", _ends_list_at_label, {"alt": ["paragraph"]})


def _to_commonmark(text: str) -> str:
    """Blank the front matter, and respell the bullets and headings that CommonMark does not know.

    Every line keeps its number, and fenced code is not respelled.
    """
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    text = FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
    fences = [token.map for token in _PARSER.parse(text) if token.type == "fence" and token.map]
    fenced_lines = {number for start, end in fences for number in range(start, end)}
    return "\n".join(
        line if number in fenced_lines else _HEADING_WITHOUT_SPACE.sub(r"\1 ", _NONSTANDARD_BULLET.sub(r"\1- ", line))
        for number, line in enumerate(text.split("\n"))
    )


def _render_block(block: SyntaxTreeNode) -> str:
    match block.type:
        case "paragraph" | "heading":
            return render_paragraph(block)
        case "bullet_list" | "ordered_list":
            return "\n".join(map(_render_block, block.children))
        case "list_item":
            return "- " + indent(render_list_item(block), "  ").lstrip()
        case "fence" | "code_block":
            fence = fence_for(block.content)
            return f"{fence}{block.info.strip()}\n{block.content.rstrip()}\n{fence}"
        case "blockquote":
            return indent(render_blocks(block.children), "> ")
        case "html_block":
            return without_comments(block.content).strip()
    return ""
