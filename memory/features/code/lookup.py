"""Looking a `ref` up in one view of the index: what it means, and its source, outline and docs."""

from collections.abc import Sequence

from msgspec import UNSET

from postil.memory.features.code.names import Site, find_meanings, find_nearest, read_symbols
from postil.memory.features.code.outlines import find_members, outline_sections, outline_symbols
from postil.memory.features.code.passages import FileText, cut_passage, load_text
from postil.memory.features.code.refs import Ref
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.links import find_linked_sections
from postil.memory.request import Request
from postil.protocol.display.code import format_place
from postil.protocol.errors import NotFound
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.methods.code import DEFAULT_LIMITS, CodeReading, Definition, OutlineEntry, ReadCode
from postil.protocol.methods.search import DocLink
from postil.ranking.mentions import TYPE_KINDS
from postil.store.index.reader import File, Reader

_CONTAINER_KINDS = TYPE_KINDS | {"module"}
_FUNCTION_KINDS = frozenset({"function", "method", "constructor", "property"})
_SOURCE_SHARE = 0.6
"""How much of an answer the source may take if lists follow it."""
_RESERVED_SHARE = 0.15
"""What is kept for notes and remarks if none do."""
_LONG_CLASS_CHARS = 2500
_HEAD_CHARS = 1200
_START_CHARS = 2000
_LINES_AROUND = 8
_MAX_OTHERS = 3
_MAX_DOCS = 3


class Lookup:
    """One attempt to read a `ref`. Whatever it cites is current, and it gives None for a file that has changed."""

    def __init__(self, request: Request, params: ReadCode, reader: Reader, citations: Citations) -> None:
        self._request = request
        self._show = set(params.show)
        self._candidate_count = params.offset + (params.limit or DEFAULT_LIMITS["candidates"])
        self._reader = reader
        self._citations = citations
        budget = request.settings.search.max_text_chars
        self._source_chars = int(budget * _SOURCE_SHARE)
        self._alone_chars = int(budget * (1 - _RESERVED_SHARE)) if self._show <= {"source"} else self._source_chars
        """The room for a source that no list follows by default."""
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

    def list_namesakes(self, name: str) -> list[Definition]:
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
            _set_source(reading, text, spans, self._alone_chars if self._show else self._source_chars)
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
        reading.remarks.append('This is only its head; ask with show=["source"] for all of it.')
        return True

    def _read_file(self, file: File) -> CodeReading:
        reading = CodeReading(found="file", path=file.path)
        outline = self._read_outline(file) if self._show != {"source"} else []
        if outline or "outline" in self._show:
            _set_outline(reading, outline)
        if "source" in self._show or not (outline or "outline" in self._show):
            text = self._read_text(file)
            max_chars = self._alone_chars if "source" in self._show else min(_START_CHARS, self._alone_chars)
            _set_source(reading, text, [(1, len(text.lines))], max_chars)
            if not reading.source:
                reading.remarks.append("It has no text.")
        return reading

    def _read_lines(self, file: File, first: int, last: int) -> CodeReading:
        """Read the symbol at these lines. Give the lines instead where that would be long, or there is none."""
        text = self._read_text(file)
        if not 1 <= first <= len(text.lines):
            raise NotFound(
                f"{format_place(file.path, first)} is outside the file, which ends at {len(text.lines):,}. "
                "Give the file alone for its outline."
            )
        symbol = None if file.is_document else _find_innermost(read_symbols(self._reader, file), first, last)
        if symbol and self._means_symbol(text, symbol, first, last):
            return self._read_symbol(file, [symbol])
        definition = Site(file, symbol).describe() if symbol else None
        reading = CodeReading(found="lines", path=file.path, definition=definition)
        if first == last and not text.is_binary:
            first, last = self._widen(file, first)
        _set_source(reading, text, [(first, last)], self._alone_chars)
        return reading

    def _means_symbol(self, text: FileText, symbol: Symbol, first: int, last: int) -> bool:
        """Tell whether lines stand for the whole symbol around them."""
        is_cited = first <= symbol.line and (last <= symbol.line or last == symbol.end_line)
        if is_cited or self._show - {"source"}:
            return True
        max_chars = _LONG_CLASS_CHARS if symbol.kind in _CONTAINER_KINDS else self._source_chars
        return text.measure(symbol.start_line, symbol.end_line) <= min(max_chars, self._source_chars)

    def _widen(self, file: File, line: int) -> tuple[int, int]:
        """Return the lines to show for one: the section that it heads, or else a few on each side."""
        for heading in self._read_outline(file) if file.is_document else []:
            if heading.line == line:
                return line, heading.end_line
        return max(line - _LINES_AROUND, 1), line + _LINES_AROUND

    def _read_outline(self, file: File) -> list[OutlineEntry]:
        if file.is_document:
            return outline_sections([each for each in self._reader.entries(file) if isinstance(each, Section)])
        return outline_symbols(read_symbols(self._reader, file))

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
