"""Split a report into its title, its prose and what was pasted, without the text that says nothing about the fault."""

from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern

_MAX_TITLE_CHARS = 200
_MAX_LINE_CHARS = 1000
_MAX_HEADING_WORDS = 10
_MAX_FIRST_HEADING_WORDS = 4
_MAX_SETUP_WORDS = 7

_COMMENT = lazy_pattern(r"(?s)<!--.*?(?:-->|\Z)")
_COLOUR = lazy_pattern(r"\x1b\[[\d;]*+[A-Za-z]")
_MARKUP = lazy_pattern(
    r"!\[[^\]\n]{0,200}+\]|</?(?:details|summary|img|br|tt|pre|issue\w*+|pr_description)\b[^<>\n]{0,300}+>"
)
_URL = lazy_pattern(r"\bhttps?://[^\s)>\]\"'`]*+")
_HASH = lazy_pattern(r"\b(?:0x[\da-fA-F]++|[\da-f]{12,}+)\b")
_FENCE = lazy_pattern(r"[\s>]*+(?:`{3,}+|~{3,}+)[^`]*+$")
_HEADING = lazy_pattern(r"#{1,6} ++(.+)|\*\*([^*]++)\*\*:?$|([A-Z][\w ]{2,40}+):$")
_TEMPLATE_HEADING = lazy_pattern(
    r"(?i)(?:bug|issue|problem|summary|description|describe|expected|actual|current|steps|to reproduce|how to"
    r"|reproduc|minimal|what|additional|screenshots?|context|your|is your|anything|checklist|feature)"
)
_SETUP_HEADING = lazy_pattern(r"(?i)\b(?:environment|versions?|system info\w*+|platform|OS|dependencies)\b|环境|版本")
_UNANSWERED = lazy_pattern(r"[-*] \[[ xX]\]|_No response_$")
_VERSION_LINE = lazy_pattern(
    r"(?i)[-*|+\s\"'`├└│─┬]*+[\w@/.\[\]-]++(?: [a-z.-]++){0,3}?[\"'`*]*+\s*+(?:[:|@=]=?)?[\s\"'`*^~]*+"
    r"(?:v?\d++\.\d[\w.+-]*+|None$)(?:[\s,\"'`|]*+$|\s++[(\[]|\s{2,}+\S)"
)
_PASTED_LINE = lazy_pattern(r"(?: {4}|\t|>>> |\.\.\. |[$%] |In \[\d++\]|E  |\s*+(?:File \"|at \S++ ?\(|#\d++ ))")
_LOG_LINE = lazy_pattern(r"[\[{\"]*+(?:\w++\"?[=:]\"?)?(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|DEBUG|INFO|TRACE)(?!\d)")
_TROUBLE = lazy_pattern(r"(?i)error|exception|warn|fail|fatal|panic|invalid|cannot|can't|unable|unexpected|错误|失败")
_LEAD_IN = lazy_pattern(r"[^:]{0,80}+[:：]$")
_SENTENCE_END = lazy_pattern(r"[.?!] |[。？！]")


class Parts(NamedTuple):
    """The lines of a report that are worth searching for, by what they are."""

    title: str
    prose: list[str]
    pasted: list[str]
    """Code, commands, output and tracebacks."""


def clean_lines(text: str) -> list[str]:
    """Return a report's lines without a template's comments and a terminal's colours. Very long lines are cut."""
    return [line[:_MAX_LINE_CHARS].rstrip() for line in _COLOUR.sub("", _COMMENT.sub("", text)).splitlines()]


def split_parts(lines: list[str]) -> Parts:
    """Sort the lines into prose and pasted text. Template headings, versions and routine log lines are dropped."""
    prose: list[str] = []
    pasted: list[str] = []
    in_fence = in_setup = False
    for whole in lines:
        line = _HASH.sub("", _URL.sub("", _MARKUP.sub("", whole))).strip()
        if _FENCE.match(line):
            in_fence = not in_fence
        elif not in_fence and (heading := _read_form_heading(line, is_first=not prose)):
            in_setup = bool(_SETUP_HEADING.search(heading))
        elif in_fence or _PASTED_LINE.match(whole) or _LOG_LINE.match(line):
            if line and not _is_noise(line, in_setup=in_setup):
                pasted.append(line)
        elif line and not (_is_noise(line, in_setup=in_setup) and (prose or in_setup)):  # "Crash in 2.3" is a title.
            prose.append(line)
    return Parts(_choose_title(prose, pasted), prose, pasted)


def _read_form_heading(line: str, *, is_first: bool) -> str | None:
    """Return the text of a heading that a template put there. A first heading may be the report's own title."""
    found = _HEADING.match(line)
    heading = found[found.lastindex or 0] if found else ""
    if len(heading.split()) > (_MAX_FIRST_HEADING_WORDS if is_first else _MAX_HEADING_WORDS):
        return None
    is_from_form = _TEMPLATE_HEADING.match(heading) or _SETUP_HEADING.search(heading) or heading.endswith("?")
    return heading if is_from_form or (line.startswith("##") and not is_first) else None


def _is_noise(line: str, *, in_setup: bool) -> bool:
    if _UNANSWERED.match(line) or _VERSION_LINE.match(line):
        return True
    is_routine = _LOG_LINE.match(line) or (in_setup and len(line.split()) <= _MAX_SETUP_WORDS)
    return bool(is_routine) and not _TROUBLE.search(line)


def _choose_title(prose: list[str], pasted: list[str]) -> str:
    """Return the first line that is not a lead-in such as "Fix this:". A bare log's title is its error."""
    errors = (line for line in pasted if _TROUBLE.search(line))
    title = next((line for line in prose if not _LEAD_IN.match(line)), None) or next(errors, "")
    if len(title) > _MAX_TITLE_CHARS and (end := _SENTENCE_END.search(title, _MAX_TITLE_CHARS // 4)):
        title = title[: end.start()]
    return title[:_MAX_TITLE_CHARS]
