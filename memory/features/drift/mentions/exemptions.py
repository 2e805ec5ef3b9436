"""The documents and passages that may speak of what is gone: history, and what the author has marked."""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from itertools import accumulate

from postil.extractors.documents.formats import format_of
from postil.extractors.documents.outline import Outline, Role
from postil.extractors.documents.readers.markdown import markdown_outline
from postil.extractors.documents.readers.rst import rst_outline

_NOT_PROSE = re.compile(r"(?i)(^|/)(cmakelists|(requirements|constraints)[^/]*|requirements/[^/]*)\.txt$")
_INSTRUCTIONS = re.compile(r"(^|/)\.(cursor|windsurf|cline)rules$")
_HISTORY_PATH = re.compile(
    r"(?i)(^|[/._-])(change-?_?logs?|changesets?|release[_-]?notes?|relnotes|migrat(ions?|ing|e)|upgrad(es?|ing)"
    r"|what-?s[_-]?new|adrs?|post-?mortems?|deprecat(ed|ions?)|breaking)([/._-]|\d|$)"
    r"|(^|/)\.?(changes|history|news(fragments)?|releases|decisions|rfcs?|proposals|_?posts|blog|archived?"
    r"|versioned_docs)([/._-]|$)"
    r"|(^|/)(v?\d+\.\d+[^/]*|\d{4}-\d\d-\d\d[^/]*)(/|$)|更新日志|变更|迁移|升级"
)
_FOREIGN_PATH = re.compile(r"(?i)(^|/)(vendor|third[_-]?party|3rdparty|deps|node_modules|fixtures?|testdata)/")
_HISTORY_HEADING = re.compile(
    r"(?i)\b(change ?log|release notes|(version|release|revision) history|migration guide|breaking changes?"
    r"|(migrating|upgrading) (from|to)|what.s new|deprecat(ed|ions?))\b"
    r"|^(history|changes|removed|migrati(on|ng)|upgrading|unreleased)$"
    r"|^(version |release |v)\d+\.\d+\b|^\[?\d+\.\d+\.[\dx]+\S*( +[-–(].*)?$"
    r"|更新日志|更新记录|变更记录|迁移指南|升级指南|已废弃"
)
_PAST = re.compile(
    r"(?i)(?<![\w./-])(renamed|removed|deleted|dropped|deprecated|obsolete|superseded|retired|formerly|previously"
    r"|originally|historically|no longer|any ?more|(?<!is )(?<!are )(?<!be )used to be|(was|were|been) (\w+ly )?"
    r"(called|named|moved|replaced|merged|split|known)|replaced (by|with)|moved (from|to)|old name|in the past"
    r"|(older|earlier|previous|old) (versions?|releases?)|(before|prior to|until) (version |v)?\d+\.\d+"
    r"|version(changed|removed))(?![\w/-])"
    r"|已?废弃|弃用|已?(被)?(移除|删除)了|已(经)?(被)?(移除|删除)|[更改]名|重命名为|原名|曾经|旧版|以前|不再"
)
# In "`load` fails if the file was removed", the past is not that of `load`.
_CONDITION = re.compile(r"\b(?:[Ii]f|[Ww]hen|whether|[Uu]nless|[Oo]nce)(?: [a-z]++)++(?=[,;.]|$)")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[。！？]")
_ITEM = re.compile(r"[\s>]*+(?:[-*+] |\d{1,3}[.)] |\|)")
_CODE_SPAN = re.compile(r"`[^`\n]++`")
_IGNORE = re.compile(r"(?:<!--|\{?/\*|//|#|^\s*+\.\.)\s*+postil:\s*+ignore(?P<file>-file)?(?![\w-])[\s*/}>-]*+")
_DATED_DIRECTIVE = re.compile(r"(\s*+)\.\. (?:deprecated|versionchanged|versionremoved)::")
_REACH = 12
_MAX_LINE_CHARS = 4000


def is_document(path: str) -> bool:
    """What a document says is no sign that the code still has it."""
    return not _NOT_PROSE.search(path) if format_of(path) else bool(_INSTRUCTIONS.search(path))


def is_checked(path: str) -> bool:
    exempt = format_of(path) == "pdf" or _HISTORY_PATH.search(path) or _FOREIGN_PATH.search(path)
    return is_document(path) and not exempt


class Document:
    """Its lines count from 0. It is parsed only once something in it is in doubt."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.lines = text.split("\n")
        self.is_rst = format_of(path) == "rst"
        self._answers: dict[Hashable, bool] = {}

    def checked_lines(self) -> Iterator[tuple[int, str]]:
        """A longer line is data, such as an embedded image."""
        return ((number, line) for number, line in enumerate(self.lines) if len(line) <= _MAX_LINE_CHARS)

    def once(self, question: Callable[..., bool], *subjects: Hashable) -> bool:
        """For what takes the whole text to answer, and would be asked at each mention."""
        if (key := (question, subjects)) not in self._answers:
            self._answers[key] = question(self, *subjects)
        return self._answers[key]

    def role(self, line: int) -> Role:
        return self._outline.roles[line]

    def is_exempt(self, line: int, column: int) -> bool:
        if line in self._marked or line in self._dated:
            return True
        return bool(_PAST.search(_CODE_SPAN.sub(" ", _CONDITION.sub(" ", self.sentence(line, column)))))

    def sentence(self, line: int, column: int) -> str:
        """For a line of code, that line and the sentence that introduces its block."""
        if self.role(line) in (Role.CODE, Role.DATA):
            above = self._prose_above[line]
            lead = "" if above < 0 else self.sentence(above, len(self.lines[above].rstrip()) - 1)
            return f"{lead} {self.lines[line]}"
        first = last = line
        while line - first < _REACH and self._continues(first):
            first -= 1
        while last - line < _REACH and self._continues(last + 1):
            last += 1
        before = " ".join([*self.lines[first:line], self.lines[line][:column]])
        after = " ".join([self.lines[line][column:], *self.lines[line + 1 : last + 1]])
        return " ".join((_SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]).split())

    def _is_prose(self, line: int) -> bool:
        return self.role(line) in (Role.PROSE, Role.HEADING) and bool(self.lines[line].strip(" \t>"))

    def _continues(self, line: int) -> bool:
        if not 0 < line < len(self.lines) or _ITEM.match(self.lines[line]):
            return False
        return all(self._is_prose(n) and self.role(n) is Role.PROSE for n in (line - 1, line))

    @cached_property
    def _outline(self) -> Outline:
        return rst_outline(self.text) if self.is_rst else markdown_outline(self.text)

    @cached_property
    def _prose_above(self) -> list[int]:
        """For each line, the nearest one of prose that is not below it, or -1."""
        return list(accumulate((n if self._is_prose(n) else -1 for n in range(len(self.lines))), max))

    @cached_property
    def _marked(self) -> set[int]:
        marked: set[int] = set()
        for number, line in enumerate(self.lines):
            if "postil:" in line and (comment := _IGNORE.search(_CODE_SPAN.sub("`", line))):
                if comment["file"] and self.role(number) not in (Role.CODE, Role.DATA):
                    return set(range(len(self.lines)))
                marked.add(number)
                # If the next line is marked, so is the rest of its block.
                if comment[0].strip() == line.strip() and number + 1 not in marked:
                    marked.update(self._block_after(number))
        return marked

    def _block_after(self, line: int) -> range:
        count = len(self.lines)
        end = next((n for n in range(line + 1, count) if self.lines[n].strip()), count)
        while end < count and (self.lines[end].strip() or self.role(end) in (Role.CODE, Role.DATA)):
            end += 1
        return range(line, end)

    @cached_property
    def _dated(self) -> set[int]:
        """The lines under a heading or a directive that is about the past."""
        dated: set[int] = set()
        opening = None
        for heading in self._outline.headings:
            if opening and heading.level <= opening.level:
                dated.update(range(opening.line, heading.line))
                opening = None
            if not opening and _HISTORY_HEADING.search(heading.title):
                opening = heading
        if opening:
            dated.update(range(opening.line, len(self.lines)))
        indent = None
        for number, line in enumerate(self.lines if self.is_rst else ()):
            if directive := _DATED_DIRECTIVE.match(line):
                indent = len(directive[1])
            elif indent is not None and line[: indent + 1].strip():
                indent = None
            if indent is not None:
                dated.add(number)
        return dated
