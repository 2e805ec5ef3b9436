"""Reading the block structure of Markdown."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.token import Token

from postil.extractors.documents.inline import plain_title
from postil.extractors.documents.outline import Heading, LineRole, Outline

_FRONT_MATTER_ENDS = {"---": ("---", "..."), "+++": ("+++",)}
_FRONT_MATTER_KEY = re.compile(r"""\s*+["']?[\w$.-][\w$. -]*+["']?\s*+[:=]|\[[\w.\[\]]++$""")
_FRONT_MATTER_TITLE = re.compile(r"title\s*+[:=]\s*+(.*)", re.IGNORECASE)
_LANGUAGE = re.compile(r"[\w+#-]+")
_VERBATIM_HTML = re.compile(r"<(?:!--|(?:pre|script|style)\b)", re.IGNORECASE)
_HTML_HEADING = re.compile(r"^[ \t]*+<h([1-6])\b[^<>]*+>\s*+((?:[^<]|<(?!/?h[1-6]))*+)</h\1>", re.I | re.MULTILINE)
_MODULE_STATEMENT = re.compile(r"""import\s.*\sfrom\s["']|export (?:const|default) """)
_ADMONITIONS = ("!!!", "???", '=== "')


def parse_markdown(text: str) -> Outline:
    """Find the headings, code and hidden text of a Markdown document."""
    outline = Outline(text)
    skipped = _read_front_matter(outline)
    tokens: list[Token] = []
    _PARSER.block.parse("\n" * skipped + "\n".join(outline.lines[skipped:]), _PARSER, {}, tokens)
    paragraph = ""
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        start, end = token.map
        match token.type:
            case "heading_open":
                outline.mark(start, end, LineRole.HEADING)
                outline.headings.append(Heading(start, int(token.tag[1]), plain_title(tokens[index + 1].content)))
                paragraph = ""
            case "paragraph_open":
                paragraph = outline.lines[start].lstrip()
                _read_paragraph(outline, start, end)
            case "fence":
                language = _LANGUAGE.search(token.info)
                outline.mark(start, end, LineRole.MARKUP)
                closed = end - start > 1 and outline.lines[end - 1].rstrip().endswith(token.markup)
                outline.mark_block(start + 1, end - 1 if closed else end, language[0] if language else "")
            case "code_block" if paragraph.startswith(_ADMONITIONS):
                _read_admonition(outline, start, end)
            case "code_block" if not token.content.lstrip().startswith("<"):
                outline.mark_block(start, end, "")
            case "html_block" if token.content.lstrip()[:4].lower() == "<pre":
                outline.mark_block(start, end, "")
            case "html_block":
                # Text may follow a comment on its last line; the inline rules remove the comment itself.
                shares_line = end - start == 1 and token.content.partition("-->")[2].strip()
                outline.mark(start, end, LineRole.PROSE if shares_line else LineRole.MARKUP)
            case "hr":
                outline.mark(start, end, LineRole.MARKUP)
    return outline


def _read_front_matter(outline: Outline) -> int:
    """Mark YAML or TOML front matter, and return how many lines it takes."""
    lines = outline.lines
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    closers = _FRONT_MATTER_ENDS.get(lines[start].rstrip())
    if closers is None:
        return 0
    end = next((index for index in range(start + 1, len(lines)) if lines[index].rstrip() in closers), start)
    fields = [line for line in lines[start + 1 : end] if line.strip() and not line.startswith("#")]
    # A document may also open with a horizontal rule.
    if not fields or not _FRONT_MATTER_KEY.match(fields[0]):
        return 0
    if title := next(filter(None, map(_FRONT_MATTER_TITLE.match, fields)), None):
        outline.title = plain_title(title[1].strip().lstrip(">|-").strip("\"'"))
    outline.mark(start, end + 1, LineRole.MARKUP)
    return end + 1


def _read_paragraph(outline: Outline, start: int, end: int) -> None:
    """Find what the block parser takes for a paragraph: HTML headings, mkdocstrings and MDX imports."""
    first = outline.lines[start]
    if first.startswith("::: ") and "." in first and first.count(" ") == 1:
        outline.mark(start, end, LineRole.MARKUP)
        outline.roles[start] = LineRole.DECLARATION
    elif _MODULE_STATEMENT.match(first):
        outline.mark(start, end, LineRole.MARKUP)
    elif first.lstrip().startswith("<"):
        _read_html_headings(outline, start, end)
    elif first.startswith(_ADMONITIONS):
        _read_admonition(outline, start, end)


def _read_html_headings(outline: Outline, start: int, end: int) -> None:
    source = "\n".join(outline.lines[start:end])
    line, position = start, 0
    for tag in _HTML_HEADING.finditer(source):
        line += source.count("\n", position, tag.start())
        position = tag.start()
        if title := plain_title(tag[2]):
            outline.mark(line, line + tag[0].count("\n") + 1, LineRole.HEADING)
            outline.headings.append(Heading(line + source.count("\n", position, tag.start(2)), int(tag[1]), title))


def _read_admonition(outline: Outline, start: int, end: int) -> None:
    """Mark the fenced code in a MkDocs note or tab. The rest of it is indented, but is prose."""
    fences = [index for index in range(start, end) if outline.lines[index].lstrip().startswith(("```", "~~~"))]
    for opening, closing in zip(fences[::2], fences[1::2], strict=False):
        language = _LANGUAGE.search(outline.lines[opening])
        outline.mark(opening, closing + 1, LineRole.MARKUP)
        outline.mark_block(opening + 1, closing, language[0] if language else "")


def _verbatim_html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take only comments, `pre`, `script` and `style` for HTML blocks.

    CommonMark lets any tag hide the headings and fences right below it, which MDX and most authors do not mean.
    """
    opens = _VERBATIM_HTML.match(state.src, state.bMarks[start] + state.tShift[start])
    return bool(opens) and html_block(state, start, end, silent)


_PARSER = MarkdownIt("commonmark", {"maxNesting": 100})
_PARSER.block.ruler.at("html_block", _verbatim_html, {"alt": ["paragraph", "reference", "blockquote"]})
