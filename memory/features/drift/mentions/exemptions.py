"""Deciding which documents and passages are checked.

Text about the past may name what is gone: a changelog, a section on migration, a sentence with "was removed". So may
whatever the author has marked with `postil: ignore`.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import accumulate

from postil.extractors.documents.formats import MARKDOWN, PLAIN_TEXT, RST, document_format_of
from postil.extractors.documents.outline import LineRole, Outline

_NOT_PROSE = re.compile(r"(?i)(^|/)(cmakelists|(requirements|constraints)[^/]*|requirements/[^/]*)\.txt$")
_INSTRUCTIONS = re.compile(r"(^|/)\.(cursor|windsurf|cline)rules$")
_HISTORY_PATH = re.compile(
    r"(?i)(^|[/._-])(change-?_?logs?|changesets?|release[_-]?notes?|relnotes|migrat(ions?|ing|e)|upgrad(es?|ing)"
    r"|what-?s[_-]?new|adrs?|post-?mortems?|deprecat(ed|ions?)|breaking)([/._-]|\d|$)"
    r"|(^|/)\.?(changes|history|news(fragments)?|releases|decisions|rfcs?|proposals|_?posts|blog|archived?"
    r"|versioned_docs)([/._-]|$)"
    r"|(^|/)(v?\d+\.\d+[^/]*|\d{4}-\d\d-\d\d[^/]*)(/|$)|更新日志|变更|迁移|升级"
    # Plans, accounts of finished work, and numbered proposals such as `peps/pep-0008.rst`.
    r"|(^|/)\.?([\w-]+-)?plans/|(^|[/_-])plan\.\w+$|(^|[/_-])(changes?|fix|implementation|refactor(ing)?)[_-]summary"
    r"|(^|/)(?!step)(?P<series>\w{1,3}[ei]p)s/(?P=series)-\d|(^|/)(_?old/|todo[_-])"
)
_PROPOSAL_STATUS = re.compile(
    r"(?im)^[ \t>*|:-]*+(status|状态)[ *]*+[:：|]\W*+"
    r"(proposed|accepted|approved|rejected|implemented|superseded|withdrawn|completed?|done|已实现|已完成)\b"
)
_HEADER_LINES = 15
_FOREIGN_PATH = re.compile(r"(?i)(^|/)(vendor|third[_-]?party|3rdparty|deps|node_modules|fixtures?|testdata)/")
_HISTORY_HEADING = re.compile(
    r"(?i)\b(change ?log|release notes|(version|release|revision) history|migration guide|breaking changes?"
    r"|(migrating|upgrading) (from|to)|what.s new|deprecat(ed|ions?))\b"
    r"|^(history|changes|removed|migrati(on|ng)|upgrading|unreleased)$"
    r"|^(what (gets|was|we) |files (to )?)(delet|remov)ed?$|^(deleted|removed) (files|code)$"
    r"|^(version |release |v)\d+\.\d+\b|^\[?\d+\.\d+\.[\dx]+\S*( +[-–(].*)?$"
    r"|更新日志|更新记录|变更记录|迁移指南|升级指南|已废弃"
)
_ABOUT_THE_PAST = re.compile(
    r"(?i)(?<![\w./-])(renamed|removed|deleted|dropped|deprecated|obsolete|superseded|retired|formerly|previously"
    r"|originally|historically|no longer|any ?more|(?<!is )(?<!are )(?<!be )used to be|(was|were|been) (\w+ly )?"
    r"(called|named|moved|replaced|merged|split|known)|replaced (by|with)|moved (from|to)|old name|in the past"
    r"|(older|earlier|previous|old) (versions?|releases?)|(before|prior to|until) (version |v)?\d+\.\d+"
    r"|version(changed|removed))(?![\w/-])"
    r"|已?废弃|弃用|已?(被)?(移除|删除)了|已(经)?(被)?(移除|删除)|[更改]名|重命名为|原名|曾经|旧版|以前|不再"
)
# In "`load` fails if the file was removed", "was removed" says nothing about `load`.
_CONDITION = re.compile(r"\b(?:[Ii]f|[Ww]hen|whether|[Uu]nless|[Oo]nce)(?: [a-z]++)++(?=[,;.]|$)")
_CALLED_OLD = re.compile(r"(?i)(?:\b(?:old|previous|former|legacy)|旧的|原来的)[ `*]*+$")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[。！？]")
_LIST_ITEM = re.compile(r"[\s>]*+(?:[-*+] |\d{1,3}[.)] |\|)")
_CODE_SPAN = re.compile(r"`[^`\n]++`")
_IGNORE = re.compile(r"(?:<!--|\{?/\*|//|#|^\s*+\.\.)\s*+postil:\s*+ignore(?P<file>-file)?(?![\w-])[\s*/}>-]*+")
_HISTORY_DIRECTIVE = re.compile(r"(\s*+)\.\. (?:deprecated|versionchanged|versionremoved)::")
_MAX_SENTENCE_LINES = 12
"""How far a sentence is followed in each direction."""
_MAX_LINE_CHARS = 4000


def is_document(path: str) -> bool:
    """Tell whether a file is a document or an instruction file. Its words are no sign that the code still has them."""
    return not _NOT_PROSE.search(path) if document_format_of(path) else bool(_INSTRUCTIONS.search(path))


def is_checked(path: str) -> bool:
    """Tell whether a file is checked: a text document that is neither history, vendored nor test data."""
    document_format = document_format_of(path)
    if document_format and document_format.is_binary:
        return False
    return is_document(path) and not (_HISTORY_PATH.search(path) or _FOREIGN_PATH.search(path))


class Document:
    """A document being checked, which knows its exempt passages. Its lines count from 0.

    It is parsed only once something in it is in doubt.
    """

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = text.split("\n")
        document_format = document_format_of(path) or PLAIN_TEXT
        # Plain text and instruction files are read as Markdown, for their code spans and fences.
        self._format = MARKDOWN if document_format is PLAIN_TEXT else document_format
        self._answers: dict[Hashable, bool] = {}

    @cached_property
    def outline(self) -> Outline:
        """Its headings, and the role of each line."""
        return self._format.parse(self.text)

    def checked_lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines with their numbers. A very long line is data, such as an embedded image, and is skipped."""
        return ((number, line) for number, line in enumerate(self.lines) if len(line) <= _MAX_LINE_CHARS)

    def cached(self, predicate: Callable[..., bool], *arguments: Hashable) -> bool:
        """Return `predicate(self, *arguments)`, computed once. It is for tests that read the whole text."""
        key = predicate, arguments
        if key not in self._answers:
            self._answers[key] = predicate(self, *arguments)
        return self._answers[key]

    def role_at(self, line: int) -> LineRole:
        """Return what a line holds."""
        return self.outline.roles[line]

    def is_in_block(self, line: int) -> bool:
        """Tell whether a line is in a block of code or data."""
        return self.role_at(line) in (LineRole.CODE, LineRole.DATA)

    def is_exempt(self, line: int, column: int) -> bool:
        """Tell whether a position is marked to be ignored, or is in a section or a sentence about the past."""
        if line in self._ignored_lines or line in self._history_lines:
            return True
        if self._is_removed_in_diff(line) or _CALLED_OLD.search(self.lines[line][max(column - 20, 0) : column]):
            return True
        text = f"{self._list_introduction(line)} {self.sentence_at(line, column)}"
        return bool(_ABOUT_THE_PAST.search(_CODE_SPAN.sub(" ", _CONDITION.sub(" ", text))))

    def sentence_at(self, line: int, column: int) -> str:
        """Return the sentence around a position. In a block, that is the line and the sentence before the block."""
        if self.is_in_block(line):
            above = self._prose_above[line]
            introduction = "" if above < 0 else self.sentence_at(above, len(self.lines[above].rstrip()) - 1)
            return f"{introduction} {self.lines[line]}"
        first = last = line
        while line - first < _MAX_SENTENCE_LINES and self._continues_paragraph(first):
            first -= 1
        while last - line < _MAX_SENTENCE_LINES and self._continues_paragraph(last + 1):
            last += 1
        before = " ".join([*self.lines[first:line], self.lines[line][:column]])
        after = " ".join([self.lines[line][column:], *self.lines[line + 1 : last + 1]])
        return " ".join((_SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]).split())

    def _is_removed_in_diff(self, line: int) -> bool:
        if not (self.lines[line].startswith("-") and self.is_in_block(line)):
            return False
        fences = (above.strip() for above in reversed(self.lines[:line]) if above.lstrip().startswith(("```", "~~~")))
        return next(fences, "").lstrip("`~ ") in ("diff", "patch")

    def _list_introduction(self, line: int) -> str:
        """Return the sentence that ends in a colon above the list that this line is an item of, if there is one."""
        if not _LIST_ITEM.match(self.lines[line]):
            return ""
        above = self._text_above_list[line]
        text = self.lines[above].rstrip(" *") if above >= 0 else ""
        return self.sentence_at(above, len(text) - 1) if text.endswith((":", "：")) else ""

    @cached_property
    def _text_above_list(self) -> list[int]:
        """For each line, the nearest at or above it that is neither blank nor an item of a list, or -1."""
        is_text = (bool(line.strip()) and not _LIST_ITEM.match(line) for line in self.lines)
        return list(accumulate((number if text else -1 for number, text in enumerate(is_text)), max))

    def _has_prose(self, line: int) -> bool:
        return self.role_at(line) in (LineRole.PROSE, LineRole.HEADING) and bool(self.lines[line].strip(" \t>"))

    def _continues_paragraph(self, line: int) -> bool:
        if not 0 < line < len(self.lines) or _LIST_ITEM.match(self.lines[line]):
            return False
        return all(self._has_prose(number) and self.role_at(number) is LineRole.PROSE for number in (line - 1, line))

    @cached_property
    def _prose_above(self) -> list[int]:
        """For each line, the nearest line of prose at or above it, or -1."""
        return list(accumulate((number if self._has_prose(number) else -1 for number in range(len(self.lines))), max))

    @cached_property
    def _ignored_lines(self) -> set[int]:
        """The lines that `postil: ignore` covers: its own and, if it is alone on its line, the block after it."""
        ignored: set[int] = set()
        for number, line in enumerate(self.lines):
            if "postil:" in line and (comment := _IGNORE.search(_CODE_SPAN.sub("`", line))):
                if comment["file"] and not self.is_in_block(number):
                    return set(range(len(self.lines)))
                ignored.add(number)
                # If the next line is ignored already, so is the rest of its block.
                if comment[0].strip() == line.strip() and number + 1 not in ignored:
                    ignored.update(self._block_after(number))
        return ignored

    def _block_after(self, line: int) -> range:
        """Return the lines from this one to the end of the next paragraph or code block."""
        count = len(self.lines)
        end = next((number for number in range(line + 1, count) if self.lines[number].strip()), count)
        while end < count and (self.lines[end].strip() or self.is_in_block(end)):
            end += 1
        return range(line, end)

    @cached_property
    def _history_lines(self) -> set[int]:
        """The lines under a heading or a directive that is about the past, or all the lines of a proposal."""
        if _PROPOSAL_STATUS.search("\n".join(self.lines[:_HEADER_LINES])):
            return set(range(len(self.lines)))
        lines: set[int] = set()
        history_heading = None
        for heading in self.outline.headings:
            if history_heading and heading.level <= history_heading.level:
                lines.update(range(history_heading.line, heading.line))
                history_heading = None
            if not history_heading and _HISTORY_HEADING.search(heading.title):
                history_heading = heading
        if history_heading:
            lines.update(range(history_heading.line, len(self.lines)))
        if self._format is RST:
            lines.update(self._find_history_directives())
        return lines

    def _find_history_directives(self) -> Iterator[int]:
        """Yield the lines of each directive such as `.. deprecated::`, with what is indented under it."""
        indent = None
        for number, line in enumerate(self.lines):
            if directive := _HISTORY_DIRECTIVE.match(line):
                indent = len(directive[1])
            elif indent is not None and line[: indent + 1].strip():
                indent = None
            if indent is not None:
                yield number
