"""Looking a `ref` up in one view of the index: what it means, and its source, outline and docs."""

from collections.abc import Sequence

from msgspec import UNSET

from postil.extractors.code.suites import Block, find_blocks
from postil.memory.features.code.names import Site, find_meanings, find_nearest, read_symbols
from postil.memory.features.code.outlines import find_members, outline_sections, outline_suite, outline_symbols
from postil.memory.features.code.passages import FileText, cut_passage, load_text
from postil.memory.features.code.refs import Ref
from postil.memory.features.code.shown_notes import has_notes
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.links import find_linked_sections
from postil.memory.request import Request
from postil.protocol.display.code import format_place
from postil.protocol.errors import NotFound
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.methods.code import DEFAULT_LIMITS, CodeReading, Definition, OutlineEntry, ReadCode
from postil.protocol.methods.search import DocLink
from postil.ranking.mentions import TYPE_KINDS
from postil.store.index.reader import File, Reader

_CONTAINER_KINDS = TYPE_KINDS | {"module"}
_FUNCTION_KINDS = frozenset({"function", "method", "constructor", "property"})
_SOURCE_SHARE = 0.6
"""How much of an answer the source may take if lists follow it."""
_RESERVED_CHARS = 400
"""The room kept for the headline and remarks when no list follows the source."""
_NOTES_CHARS = 800
"""The further room kept for notes, in a file that has some."""
_LONG_CLASS_CHARS = 2500
_HEAD_CHARS = 1200
_START_CHARS = 2000
_LINES_AROUND = 8
_MAX_OTHERS = 3
_MAX_DOCS = 3


class RefReader:
    """One attempt to read a `ref`. Whatever it cites is current, and it gives None for a file that has changed."""

    def __init__(self, request: Request, params: ReadCode, reader: Reader, citations: Citations) -> None:
        self._request = request
        self._show = set(params.show)
        self._candidate_count = params.offset + (params.limit or DEFAULT_LIMITS["candidates"])
        self._reader = reader
        self._citations = citations
        budget = request.settings.search.max_text_chars
        self._source_chars = int(budget * _SOURCE_SHARE)
        self.symbols: list[Symbol] = []
        """The symbol that was found, with its overloads."""

    def read(self, ref: Ref) -> CodeReading | None:
        """Read one meaning of a `ref`, or return None if the index has nothing of the kind."""
        if ref.name:
            return self._read_name(ref.name, ref.path or "")
        file = self._reader.file_at(ref.path or "")
        if not (file and self._citations.is_current(file)):
            return None
        return self._read_lines(file, *ref.lines) if ref.lines else self._read_file(file)

    def read_nearest(self, name: str) -> CodeReading:
        """Give the symbols whose names are nearest to one that was not found."""
        candidates = self._describe_current(find_nearest(self._reader, name))
        return CodeReading(found="nothing", candidates=candidates, totals={"candidates": len(candidates)})

    def list_symbols_named(self, name: str) -> list[Definition]:
        """List the first few symbols of a name that was taken for a path."""
        return self._describe_current([group[0] for group in find_meanings(self._reader, name).best[:_MAX_OTHERS]])

    def _read_name(self, name: str, under: str) -> CodeReading | None:
        best, others = find_meanings(self._reader, name, under)
        if len(best) > 1:
            sites = [group[0] for group in best + others]
            candidates = self._describe_current(sites[: self._candidate_count])
            return CodeReading(found="several", candidates=candidates, totals={"candidates": len(sites)})
        if not (best and self._citations.is_current(file := best[0][0].file)):
            return None
        reading = self._read_symbol(file, [site.symbol for site in best[0]])
        reading.candidates = self._describe_current([group[0] for group in others[:_MAX_OTHERS]])
        reading.totals["candidates"] = len(reading.candidates)
        return reading

    def _read_symbol(self, file: File, overloads: list[Symbol]) -> CodeReading:
        self.symbols, symbol = overloads, overloads[0]
        reading = CodeReading(found="symbol", path=file.path, definition=Site(file, symbol).describe())
        if "outline" in self._show:
            _set_outline(reading, outline_symbols(find_members(read_symbols(self._reader, file), symbol)))
        if self._show and "source" not in self._show:
            return reading
        sections = find_linked_sections(self._reader, file, symbol)[:_MAX_DOCS]
        reading.docs = [
            DocLink(document.path, section.line, section.title, section.page or UNSET)
            for document, section in sections
            if self._citations.is_current(document)
        ]
        text = self._read_text(file)
        is_long = text.measure(symbol.start_line, symbol.end_line) > min(_LONG_CLASS_CHARS, self._source_chars)
        if not (is_long and not self._show and self._summarise_class(reading, file, text, symbol)):
            spans = [(each.start_line, each.end_line) for each in overloads]
            is_alone = self._show or file.role == Role.TEST
            _set_source(reading, text, spans, self._measure_room(file) if is_alone else self._source_chars)
        return reading

    def _summarise_class(self, reading: CodeReading, file: File, text: FileText, symbol: Symbol) -> bool:
        """Give the head and the members of a type that has methods in it, and tell whether it is one."""
        members = find_members(read_symbols(self._reader, file), symbol) if symbol.kind in _CONTAINER_KINDS else []
        methods = [each for each in members if each.kind in _FUNCTION_KINDS and each.line <= symbol.end_line]
        if not (methods := [each for each in methods if each.start_line > symbol.line]):
            return False
        body_start = methods[0].start_line
        if text.measure(symbol.start_line, body_start - 1) > _HEAD_CHARS:
            body_start = min(each.start_line for each in members if each.start_line > symbol.line)
        head_start = symbol.start_line if text.measure(symbol.start_line, symbol.line) <= _HEAD_CHARS else symbol.line
        _set_source(reading, text, [(head_start, body_start - 1)], _HEAD_CHARS)
        head_end = reading.source_ranges[-1][1]
        _set_outline(reading, outline_symbols([each for each in members if each.line > head_end]))
        reading.next_ref = None
        reading.remarks.append('This is only the start; ask with show=["source"] for all of it.')
        return True

    def _read_file(self, file: File) -> CodeReading:
        reading = CodeReading(found="file", path=file.path)
        if self._show == {"history"}:
            return reading
        outline = self._read_outline(file) if self._show - {"history"} != {"source"} else []
        if outline or "outline" in self._show:
            _set_outline(reading, outline)
        if "source" in self._show or not (outline or "outline" in self._show):
            text = self._read_text(file)
            room = self._measure_room(file)
            max_chars = room if "source" in self._show else min(_START_CHARS, room)
            _set_source(reading, text, [(1, len(text.lines))], max_chars)
            if not reading.source:
                reading.remarks.append("It has no text.")
        return reading

    def _read_lines(self, file: File, first: int, last: int) -> CodeReading:
        """Read a range of lines. A single line stands for the symbol or the test around it, unless that is long."""
        text = self._read_text(file)
        if not 1 <= first <= len(text.lines):
            raise NotFound(
                f"{format_place(file.path, first)} is outside the file, which ends at {len(text.lines):,}. "
                "Give the file alone for its outline."
            )
        symbol = None if file.is_document else _find_innermost(read_symbols(self._reader, file), first, last)
        block = self._find_block(file, text, first) if first == last else None
        if block and not (symbol and symbol.line == first):
            symbol = symbol if symbol and symbol.line < block.line else None
            first, last = block.line, block.end_line
        elif symbol and self._means_symbol(text, symbol, first, last):
            return self._read_symbol(file, [symbol])
        definition = Site(file, symbol).describe() if symbol else None
        reading = CodeReading(found="lines", path=file.path, definition=definition)
        if first == last and not (text.is_binary or block):
            first, last = self._widen(file, first)
        _set_source(reading, text, [(first, last)], self._measure_room(file))
        return reading

    def _means_symbol(self, text: FileText, symbol: Symbol, first: int, last: int) -> bool:
        """Tell whether lines stand for the whole symbol around them."""
        is_cited = first <= symbol.line and (first == last or last == symbol.end_line)
        if is_cited or self._show - {"source", "history"}:
            return True
        if first != last or "history" in self._show:
            return first == last
        max_chars = _LONG_CLASS_CHARS if symbol.kind in _CONTAINER_KINDS else self._source_chars
        return text.measure(symbol.start_line, symbol.end_line) <= min(max_chars, self._source_chars)

    def _measure_room(self, file: File) -> int:
        """Return the room for a source that no list follows by default."""
        if not self._show <= {"source"}:
            return self._source_chars
        reserved = _RESERVED_CHARS + len(file.path) + (_NOTES_CHARS if has_notes(self._request, file.path) else 0)
        return max(self._request.settings.search.max_text_chars - reserved, self._source_chars)

    def _find_block(self, file: File, text: FileText, line: int) -> Block | None:
        """Find the titled test around a line. A long one counts only if the line is its first."""
        blocks = self._read_blocks(file) if self._show <= {"source"} else []
        block = next((each for each in reversed(blocks) if each.line <= line <= each.end_line), None)
        if block and (block.line == line or text.measure(block.line, block.end_line) <= _LONG_CLASS_CHARS):
            return block
        return None

    def _read_blocks(self, file: File) -> list[Block]:
        return find_blocks(self._citations.text_of(file)) if file.role == Role.TEST else []

    def _widen(self, file: File, line: int) -> tuple[int, int]:
        """Widen one line to the section that it heads, or else to a few lines on each side."""
        if file.is_document:
            for heading in self._read_outline(file):
                if heading.line == line:
                    return line, heading.end_line
        return max(line - _LINES_AROUND, 1), line + _LINES_AROUND

    def _read_outline(self, file: File) -> list[OutlineEntry]:
        if file.is_document:
            return outline_sections([each for each in self._reader.entries(file) if isinstance(each, Section)])
        return outline_suite(read_symbols(self._reader, file), self._read_blocks(file))

    def _read_text(self, file: File) -> FileText:
        return load_text(self._request, self._reader, self._citations, file)

    def _describe_current(self, sites: Sequence[Site]) -> list[Definition]:
        return [site.describe() for site in sites if self._citations.is_current(site.file)]


def _find_innermost(symbols: Sequence[Symbol], first: int, last: int) -> Symbol | None:
    """Find the symbol that is named on the first line and holds the rest, or else the smallest that holds them all."""
    around = [symbol for symbol in symbols if symbol.start_line <= first and last <= symbol.end_line]
    if any(symbol.kind in _FUNCTION_KINDS for symbol in around):
        # `self.size = 0` is a line of its constructor, though it also defines a field.
        around = [symbol for symbol in around if symbol.kind != "field"]
    if named := [symbol for symbol in around if symbol.line == first]:
        return min(named, key=lambda symbol: (symbol.kind in ("field", "module"), symbol.kind not in _FUNCTION_KINDS))
    return min(reversed(around), key=lambda symbol: symbol.end_line - symbol.start_line, default=None)


def _set_source(reading: CodeReading, text: FileText, spans: list[tuple[int, int]], max_chars: int) -> None:
    reading.source, reading.source_ranges, rest = cut_passage(text, spans, max_chars)
    if rest:
        reading.next_ref = format_place(reading.path or "", *rest)


def _set_outline(reading: CodeReading, outline: list[OutlineEntry]) -> None:
    reading.outline = outline
    reading.totals["outline"] = len(outline)
