"""Split a report into its title, its prose and what was pasted, without the text that says nothing about the fault."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from postil.protocol.patterns import lazy_pattern
from postil.ranking.reports import boilerplate

_MAX_TITLE_CHARS = 200
_MAX_PASTED_CHARS = 1000
"""A pasted line is cut here, since the rest is most likely data."""
_MIN_LOG_LINES = 3
"""Fewer are lines that the reporter picked out, or sentences that only start as a log's do."""

_MARKUP = lazy_pattern(
    r"!\[[^\]\n]{0,200}+\]|</?(?:details|summary|img|br|tt|pre|issue\w*+|pr_description)\b[^<>\n]{0,300}+>"
)
_URL = lazy_pattern(r"\bhttps?://[^\s)>\]\"'`]*+")
_HASH = lazy_pattern(r"\b(?:0x[\da-fA-F]++|[\da-f]{12,}+)\b")
# Python and compilers underline code with tildes, but further in, or with more of them.
_OPENING_FENCE = lazy_pattern(r"[\s>]*+(`{3,}+)[^`]*+$|[> ]{0,3}+(~~~)\w*+$|(?P<before>[^`]++)(`{3,}+)\w*+$")
_PASTED_LINE = lazy_pattern(r"(?: {4}|\t|>>> |\.\.\. |[$%] |In \[\d++\]|E  |\s*+(?:File \"|at [^\s(]++ ?\(|#\d++ ))")
_LOG_LINE = lazy_pattern(
    r"\s*+[\[{\"]*+(?:\w++\"?[=:]\"?)?(?:(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d)(?!\d)|(?:DEBUG|INFO|TRACE)\b)"
)
_TROUBLE = lazy_pattern(r"(?i)error|exception|warn|fail|fatal|panic|invalid|cannot|can't|unable|unexpected|错误|失败")
_LEAD_IN = lazy_pattern(r"[^:`_]{0,80}+[:：]$")
"""A line such as "Here is what a customer sent:". One that names code is more than that."""
_SENTENCE_END = lazy_pattern(r"[.?!] |[。？！]")


class ReportParts(NamedTuple):
    """The lines of a report that are worth searching for, by what they are."""

    title: str
    prose: list[str]
    pasted: list[str]
    """Code, commands, output and tracebacks."""


def split_parts(lines: list[str]) -> ReportParts:
    """Sort the lines into prose and pasted text. Boilerplate and routine log lines are dropped, unless that is all."""
    prose: list[str] = []
    pasted: list[str] = []
    dropped: list[str] = []
    has_log = sum(bool(_LOG_LINE.match(line)) for line in lines) >= _MIN_LOG_LINES
    in_setup = False
    for whole, is_fenced in _mark_fenced(lines):
        if not (line := _HASH.sub("", _URL.sub("", _MARKUP.sub("", whole))).strip()):
            continue
        if not is_fenced and boilerplate.is_form_heading(line, may_be_title=not prose):
            in_setup = boilerplate.asks_for_setup(line)
            continue
        if not is_fenced and line.startswith(("#", "*")) and boilerplate.is_heading(line):
            in_setup = False
        is_logged = has_log and bool(_LOG_LINE.match(line))
        is_pasted = is_fenced or is_logged or bool(_PASTED_LINE.match(whole))
        is_routine = (is_logged or (in_setup and boilerplate.is_setting(line))) and not _TROUBLE.search(line)
        may_be_title = not (prose or is_pasted or in_setup or line.startswith("- ["))  # As "Crash in 2.3" is.
        if is_routine or (boilerplate.is_boilerplate(line) and not may_be_title):
            dropped.append(line[:_MAX_PASTED_CHARS])
        elif is_pasted:
            pasted.append(line[:_MAX_PASTED_CHARS])
        else:
            prose.append(line)
    return ReportParts(_choose_title(prose, pasted), prose, pasted if prose or pasted else dropped)


def _mark_fenced(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield the lines without their code fences, and whether each lies between two. A fence may end a line of text."""
    fence = ""
    for line in lines:
        if fence and line.endswith(fence) and (fence[0] == "`" or _OPENING_FENCE.match(line)):
            yield line.rstrip(fence[0]), True
            fence = ""
        elif not fence and (opening := _OPENING_FENCE.match(line)):
            yield opening["before"] or "", False
            fence = opening[opening.lastindex or 0]
        else:
            yield line, bool(fence)


def _choose_title(prose: list[str], pasted: list[str]) -> str:
    """Return the first line that is no greeting or lead-in such as "Fix this:". A bare log's title is its error."""
    statements = (line for line in prose if not _LEAD_IN.match(line) and boilerplate.find_own_words(line))
    errors = (line for line in pasted if _TROUBLE.search(line))
    title = next(chain(statements, errors), "")
    if len(title) > _MAX_TITLE_CHARS and (end := _SENTENCE_END.search(title, _MAX_TITLE_CHARS // 4)):
        title = title[: end.start()]
    return title[:_MAX_TITLE_CHARS]
