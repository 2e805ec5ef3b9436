"""Parsing the Markdown of an instructions file, and rendering its blocks back as text.

All the ways to write the same Markdown render alike. An entry's id comes from its text, so reformatting a file does
not import its entries again.
"""

import re
import unicodedata
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from postil.memory.features.transfer.markdown_export import fence_for
from postil.protocol.text import one_line

_PARSER = MarkdownIt("commonmark").disable("inline")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[\w-]+ *:.*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_NONSTANDARD_BULLET = re.compile(
    r"^([ \t]*)(?:[•◦▪▫●○■‣⁃·・][ \t\xa0]*|[–—*+-][ \t\xa0\u3000]+(?=\w)|(?:\d+[、．）]|[（(]\d+[)）]) *)"
)
_HEADING_WITHOUT_SPACE = re.compile(r"^(#{2,6}(?=[^#\s])|#(?=[^\0-\x7f]))")


def parse_blocks(text: str) -> list[SyntaxTreeNode]:
    """Parse a file into its top-level blocks. Inline markup is left as it is."""
    return SyntaxTreeNode(_PARSER.parse(_to_commonmark(text))).children


def is_list(block: SyntaxTreeNode) -> bool:
    """Whether the block is a list, with bullets or with numbers."""
    return block.type in ("bullet_list", "ordered_list")


def line_number(block: SyntaxTreeNode) -> int:
    """Return the line that a block starts on, counted from 1."""
    return block.map[0] + 1 if block.map else 1


def render_blocks(blocks: list[SyntaxTreeNode], separator: str = "\n\n") -> str:
    """Render blocks as Markdown. Adjacent lists are joined into one."""
    text = ""
    follows_list = False
    for block in blocks:
        if part := _render_block(block):
            text += "\n" if follows_list and is_list(block) else separator
            text += part
            follows_list = is_list(block)
    return text.strip()


def render_list_item(item: SyntaxTreeNode) -> str:
    """Render a list item without its bullet or an empty checkbox."""
    return render_blocks(item.children, "\n").removeprefix("[ ] ")


def render_paragraph(block: SyntaxTreeNode) -> str:
    """Render a paragraph or a heading on one line. A table, which is parsed as a paragraph, keeps its rows."""
    lines = [one_line(line) for line in block.children[0].content.split("\n")]
    separator = "\n" if "|" in lines[0] else " "
    return separator.join(lines)


def without_comments(text: str) -> str:
    """Remove the HTML comments from a text."""
    # Search only as far as the last `-->`. Each `<!--` beyond it would be followed to the end, in quadratic time.
    before, last_closer, after = text.rpartition("-->")
    return re.sub(r"<!--.*?-->", "", before + last_closer, flags=re.DOTALL) + after


def _to_commonmark(text: str) -> str:
    """Blank the front matter, and respell the bullets and headings that CommonMark does not know.

    Every line keeps its number, and fenced code is not respelled.
    """
    text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).split("\n"))
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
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
            return "\n".join("- " + indent(render_list_item(item), "  ").lstrip() for item in block.children)
        case "fence" | "code_block":
            fence = fence_for(block.content)
            return f"{fence}{block.info.strip()}\n{block.content.rstrip()}\n{fence}"
        case "blockquote":
            return indent(render_blocks(block.children), "> ")
        case "html_block":
            return without_comments(block.content).strip()
    return ""
