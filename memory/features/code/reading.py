"""The handler of `read_code`, which gives a symbol, some lines, a file's outline or a folder's map."""

from collections.abc import Sequence

from postil.extractors.documents.formats import document_format_of
from postil.memory.features.code.coverage import index_project, remark_on_index
from postil.memory.features.code.finding import find_ref
from postil.memory.features.code.lookup import RefReader
from postil.memory.features.code.refs import Ref, parse_ref
from postil.memory.features.code.shown_notes import add_notes
from postil.memory.features.code.uses import add_callees, add_callers, add_line_texts, add_tests
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.features.sessions.tracking import record_file_access
from postil.memory.request import Request
from postil.protocol.display.code import format_place, format_reading
from postil.protocol.extracted.entries import Symbol
from postil.protocol.methods.code import DEFAULT_LIMITS, CodeReading, Definition, ReadCode
from postil.protocol.text import one_line
from postil.store.index.reader import Reader

_USE_PARTS = frozenset({"callers", "callees", "tests"})


def read_code(request: Request, params: ReadCode) -> CodeReading:
    """Read what `ref` means, and record it as read in the caller's session."""
    refs = parse_ref(request, params.ref)
    wants_uses = not params.show or not _USE_PARTS.isdisjoint(params.show)
    if (refs[0].name and not refs[0].path) or (wants_uses and (refs[0].name or refs[0].lines)):
        index_project(request)
    reading, symbols = find_ref(request, params, refs)
    if reading.found in ("file", "folder") and params.ref.isidentifier():
        _remark_on_same_name(request, params, reading)
    if "history" in params.show and reading.path:
        from postil.memory.features.code.history import add_history  # It loads the index of commits.

        add_history(request, reading, _find_spans(reading, symbols, refs), params)
    if reading.found == "folder":
        reading.text = _format_folder(request, reading, params)
        return reading
    if symbols:
        _add_uses(request, reading, symbols, params)
    elif reading.path and not _USE_PARTS.isdisjoint(params.show):
        reading.remarks.append("Only a symbol has callers, callees and tests. Give its name or its line as ref.")
    if reading.found in ("several", "nothing") or (symbols and (wants_uses or not refs[0].path)):
        remark_on_index(request, reading)
    is_read = bool(reading.source) or (reading.found == "file" and set(params.show) != {"history"})
    lines_read = _span_lines(reading)
    if is_read:
        add_notes(request, reading)
    _apply_limits(reading, params)
    if reading.callers:
        add_line_texts(request, reading.callers)
    reading.text = format_reading(reading, params.offset, request.settings.search.max_text_chars)
    if is_read and reading.path and request.caller.session and not request.by_user:
        # This comes last, since the work that it starts in the background would slow the rest.
        record_file_access(request, reading.path, written=False, lines=lines_read)
    return reading


def _add_uses(request: Request, reading: CodeReading, symbols: Sequence[Symbol], params: ReadCode) -> None:
    path, is_brief = reading.path or "", not (params.limit or params.offset)
    if not params.show or "callers" in params.show:
        add_callers(request, reading, path, symbols, is_brief=is_brief)
    if "callees" in params.show:
        add_callees(request, reading, path, symbols)
    if "tests" in params.show:
        add_tests(request, reading, path, symbols, is_brief=is_brief)


def _find_spans(reading: CodeReading, symbols: Sequence[Symbol], refs: list[Ref]) -> list[tuple[int, int]]:
    """Return the lines whose history is meant. There are none for a file, a folder or the pages of a binary file."""
    if symbols:
        return [(symbol.start_line, symbol.end_line) for symbol in symbols]
    document_format = document_format_of(reading.path or "")
    if reading.found != "lines" or not refs[0].lines or (document_format and document_format.is_binary):
        return []
    first, last = refs[0].lines
    is_heading = document_format and first == last and reading.source_ranges and reading.source_ranges[0][0] == first
    return [(first, reading.source_ranges[-1][1] if is_heading else last)]


def _format_folder(request: Request, reading: CodeReading, params: ReadCode) -> str:
    """Join a folder's map, which `text` holds so far, its history and the remarks."""
    if "history" not in params.show:
        return "\n".join([reading.text, *reading.remarks])
    room = request.settings.search.max_text_chars - len(reading.text) - 1
    return "\n".join(filter(None, [reading.text, format_reading(reading, params.offset, room)]))


def _remark_on_same_name(request: Request, params: ReadCode, reading: CodeReading) -> None:
    """Point to the symbol that has the name of the file or folder that was read."""

    def read(reader: Reader, citations: Citations) -> list[Definition]:
        return RefReader(request, params, reader, citations).list_symbols_named(params.ref)

    if namesakes := read_fresh(request, read, lambda found: [each.path for each in found])[0]:
        places = ", ".join(format_place(each.path, each.line) for each in namesakes)
        reading.remarks.append(one_line(f"Code of that name: {places}", 140))


def _span_lines(reading: CodeReading) -> tuple[int, int | None]:
    """Return the lines that count as read. An outline stands for all that it lists."""
    if ranges := reading.source_ranges:
        return ranges[0][0], max([ranges[-1][1], *(entry.end_line for entry in reading.outline)])
    return 1, None


def _apply_limits(reading: CodeReading, params: ReadCode) -> None:
    for name, default in DEFAULT_LIMITS.items():
        # Of the commits, only one page has been read.
        if name != "commits" and (name != "candidates" or reading.found == "several"):
            setattr(reading, name, getattr(reading, name)[params.offset :][: params.limit or default])
