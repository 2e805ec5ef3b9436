"""The text of a file as it may be shown, and the part of it that fits in an answer."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from postil.extractors.documents.formats import document_format_of
from postil.memory.features.search.citations import Citations
from postil.memory.request import Request
from postil.protocol.extracted.entries import Section
from postil.protocol.secrets import mask_lines, redact_start
from postil.store.index.reader import File, Reader

_MAX_LINE_CHARS = 1000
_CUT_MARK = "… (cut)"
_MAX_BLANK_LINES = 2
"""A longer run is left out. A notebook has one for each output."""
NUMBER_CHARS = 6
"""What a line's number and its end add to the text."""


class FileText(NamedTuple):
    """A file's lines as the index has them, where only the credentials of settings are masked."""

    lines: list[str]
    is_binary: bool = False
    """Each line is a page or a paragraph, and so may be long."""

    def measure(self, first: int, last: int) -> int:
        """Count the characters that these lines take in an answer."""
        return sum(len(line) + NUMBER_CHARS for line in self.lines[first - 1 : last] if line)


class ShownLines(NamedTuple):
    """Some lines of a file, not always in one piece."""

    text: str
    ranges: list[tuple[int, int]]
    rest: tuple[int, int] | None
    """The lines that were asked for and did not fit."""


def load_text(request: Request, reader: Reader, citations: Citations, file: File) -> FileText:
    """Read the text of a file that is current."""
    if not file.is_document:
        text = citations.text_of(file)
    elif (document_format := document_format_of(file.path)) and document_format.is_binary:
        return FileText(_join_sections(each for each in reader.entries(file) if isinstance(each, Section)), True)
    else:
        source = request.snapshot.source_if_readable(file.path)
        text = source.shown_text if source else ""
    if (
        "PRIVATE KEY" in text
    ):  # A passage is masked by itself, but one from the middle of a key would not be recognised.
        text = mask_lines(text)
    return FileText(text.removesuffix("\n").split("\n") if text else [])


def cut_passage(text: FileText, spans: list[tuple[int, int]], max_chars: int) -> ShownLines:
    """Take whole lines from the spans, in order, until `max_chars` are used. At least one line is taken.

    Credentials are masked here, since that is too slow to do for a whole file of code.
    """
    line_chars = max_chars if text.is_binary else min(max_chars, _MAX_LINE_CHARS)
    taken: dict[int, str] = {}
    room = max_chars
    for first, last in spans:
        numbered = enumerate(text.lines[first - 1 : last], first)
        for is_blank, run in groupby(numbered, key=lambda pair: not pair[1].strip()):
            lines = list(run)
            if is_blank and len(lines) > _MAX_BLANK_LINES:
                continue
            for number, line in lines:
                shown = line if len(line) <= line_chars else redact_start(line, line_chars) + _CUT_MARK
                room -= _measure_line(number, shown)
                if room < 0 and taken:
                    return _build_passage(taken, (number, min(spans[-1][1], len(text.lines))))
                taken[number] = shown
    return _build_passage(taken, None)


def mask_signature(signature: str) -> str:
    """Mask a credential in a signature, where it can only be a default value in quotes."""
    return mask_lines(signature) if '"' in signature or "'" in signature else signature


def _measure_line(number: int, line: str) -> int:
    return len(f"{number}\t{line}\n")


def _build_passage(lines: dict[int, str], rest: tuple[int, int] | None) -> ShownLines:
    ranges: list[tuple[int, int]] = []
    for number in lines:
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1] = (ranges[-1][0], number)
        else:
            ranges.append((number, number))
    return ShownLines(mask_lines("\n".join(lines.values())), ranges, rest)


def _join_sections(sections: Iterable[Section]) -> list[str]:
    """Make a line of each page of a PDF, or of each paragraph of a Word file."""
    pieces: dict[int, list[str]] = {}
    for section in sections:
        for number, line in enumerate(mask_lines(section.text).split("\n"), section.line):
            pieces.setdefault(section.page or number, []).append(line)
    return [" ".join(pieces.get(number, ())).strip() for number in range(1, max(pieces, default=0) + 1)]
