"""The handler of `read_code`, which gives a symbol, some lines, a file's outline or a folder's map."""

from collections.abc import Sequence
from typing import NamedTuple

from postil.extractors.documents.formats import document_format_of
from postil.extractors.file_types import may_have_symbols
from postil.memory.features.code.folder_map import map_folder
from postil.memory.features.code.lookup import Lookup
from postil.memory.features.code.refs import Ref, parse_ref
from postil.memory.features.code.shown_notes import add_notes
from postil.memory.features.code.uses import add_callees, add_callers, add_line_texts, add_tests
from postil.memory.features.indexing.backfill import backfill_for_search
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.features.sessions.tracking import record_file_access
from postil.memory.index.indexer import QUERY_WAIT_SECONDS
from postil.memory.request import Request
from postil.memory.workspace.listing import explain_unlisted, find_by_ending, list_files
from postil.memory.workspace.roots import is_too_wide
from postil.protocol.display.code import format_place, format_reading
from postil.protocol.errors import NotFound
from postil.protocol.extracted.entries import Symbol
from postil.protocol.methods.code import DEFAULT_LIMITS, CodeReading, Definition, Part, ReadCode
from postil.protocol.text import one_line
from postil.store.index.reader import Reader

_USE_PARTS = frozenset({"callers", "callees", "tests"})
_MAP_CHARS = 3000
_MAP_REMARK_CHARS = 250
_MAX_PATHS_NAMED = 8


class _Found(NamedTuple):
    """What a `ref` was found to mean. `symbols` holds the symbol and its overloads, if it means one."""

    reading: CodeReading
    symbols: Sequence[Symbol] = ()


def read_code(request: Request, params: ReadCode) -> CodeReading:
    """Read what `ref` means, and record it as read in the caller's session."""
    refs = parse_ref(request, params.ref)
    wants_uses = not params.show or not _USE_PARTS.isdisjoint(params.show)
    if not refs[0].path or (wants_uses and (refs[0].name or refs[0].lines)):
        _index_project(request)
    reading, symbols = _find(request, params, refs)
    if reading.found in ("file", "folder") and params.ref.isidentifier():
        _remark_on_namesakes(request, params, reading)
    if reading.found == "folder":
        reading.text = "\n".join([reading.text, *reading.remarks])
        return reading
    if symbols:
        _add_uses(request, reading, symbols, params.show or ["callers"])
    elif reading.path and not _USE_PARTS.isdisjoint(params.show):
        reading.remarks.append("Only a symbol has callers, callees and tests. Give its name or its line as ref.")
    if reading.found in ("several", "nothing") or (symbols and (wants_uses or not refs[0].path)):
        _remark_on_index(request, reading)
    if reading.path and (reading.source or reading.found == "file"):
        add_notes(request, reading)
        _record_read(request, reading.path, reading)
    _apply_limits(reading, params)
    if reading.callers:
        add_line_texts(request, reading.callers)
    reading.text = format_reading(reading, params.offset, request.settings.search.max_text_chars)
    return reading


def _find(request: Request, params: ReadCode, refs: list[Ref]) -> _Found:
    """Find the first meaning that is there, or else the nearest names. Refuse a path that cannot be read."""
    refusal: NotFound | None = None
    for ref in refs:
        try:
            if found := _read_path(request, params, ref) if ref.path is not None else _read(request, params, ref):
                return found
        except NotFound as error:
            if len(refs) == 1 or _is_meant_as_path(request, ref):
                refusal = refusal or error
    if refusal:
        raise refusal
    named = next((ref for ref in refs if ref.name and ref.path), None) or next(ref for ref in refs if ref.name)
    if named.path is None and _scan_soon(request) and (found := _read(request, params, named)):
        return found  # It was written a moment ago.
    return _Found(_read_nearest(request, params, named))


def _is_meant_as_path(request: Request, ref: Ref) -> bool:
    """Tell a path that cannot be read from a name that is unknown, since `a.b` may be either."""
    path = ref.path or ""
    has_known_type = "." in path and (may_have_symbols(path) or document_format_of(path) is not None)
    return "/" in path or has_known_type or request.work_tree.exists(path) or bool(_find_endings(request, ref))


def _read_path(request: Request, params: ReadCode, ref: Ref) -> _Found | None:
    """Read a file, or something in it, and index it now if need be. Return None if it has no such name."""
    path = _complete_path(request, ref)
    ref = ref._replace(path=path)
    if request.work_tree.is_folder(path):
        if ref.lines:
            raise NotFound(f"{path!r} is a folder, and has no lines. Give it alone for a map.")
        return _read(request, params, ref) if ref.name else _Found(_read_folder(request, path))
    if found := _read(request, params, ref):
        return found
    indexer = request.project.indexer
    indexer.update([path])
    if indexer.read(lambda reader: list(filter(None, [reader.file_at(path)]))):
        if (found := _read(request, params, ref)) or ref.name:
            return found
        raise NotFound(f"{path!r} kept changing while it was read. Ask again.")
    stored = indexer.use(lambda index: index.find_stored([path])).get(path) if indexer.exists else None
    reason = stored.problem if stored else explain_unlisted(request.work_tree, path)
    raise _refuse(path, reason or "it is gone")


def _read_folder(request: Request, folder: str) -> CodeReading:
    if folder and not list_files(request.root, [folder]) and (reason := explain_unlisted(request.work_tree, folder)):
        raise _refuse(folder, reason)
    _index_project(request)
    reading = CodeReading(found="folder", path=folder or ".")
    max_chars = min(_MAP_CHARS, request.settings.search.max_text_chars - _MAP_REMARK_CHARS)
    reading.text = map_folder(request, folder, max_chars)
    _remark_on_index(request, reading)
    return reading


def _refuse(path: str, reason: str) -> NotFound:
    return NotFound(f"Postil does not read {path!r}: {reason}.")


def _complete_path(request: Request, ref: Ref) -> str:
    """Return the path that was given or, if nothing is there, the one file whose path ends with it."""
    path = ref.path or ""
    if request.work_tree.exists(path):
        return path
    matches = _find_endings(request, ref)
    if len(matches) == 1:
        return matches[0]
    if not matches:
        raise NotFound(f"There is no file or folder {path!r} in the project. query_memory searches by words.")
    more = f" and {len(matches) - _MAX_PATHS_NAMED:,} more" if len(matches) > _MAX_PATHS_NAMED else ""
    raise NotFound(f"{path!r} could be {one_line(', '.join(matches[:_MAX_PATHS_NAMED]))}{more}. Give one of them.")


def _find_endings(request: Request, ref: Ref) -> list[str]:
    return sorted(filter(request.work_tree.exists, find_by_ending(request.snapshot.files, ref.path or "")), key=len)


def _read(request: Request, params: ReadCode, ref: Ref) -> _Found | None:
    def read(reader: Reader, citations: Citations) -> _Found | None:
        lookup = Lookup(request, params, reader, citations)
        reading = lookup.read(ref)
        return _Found(reading, lookup.symbols) if reading else None

    return read_fresh(request, read, lambda found: _list_paths(found.reading) if found else [])[0]


def _read_nearest(request: Request, params: ReadCode, ref: Ref) -> CodeReading:
    def read(reader: Reader, citations: Citations) -> CodeReading:
        return Lookup(request, params, reader, citations).read_nearest(ref.name or "")

    reading = read_fresh(request, read, _list_paths)[0] or CodeReading(found="nothing")
    place = f" in {one_line(ref.path)}" if ref.path else ""
    reading.remarks.append(
        f"No symbol{place} is named {one_line(ref.name or '', 100)}. query_memory searches by words."
    )
    return reading


def _list_paths(reading: CodeReading) -> list[str]:
    return [reading.path] if reading.path else [candidate.path for candidate in reading.candidates]


def _add_uses(request: Request, reading: CodeReading, symbols: Sequence[Symbol], parts: Sequence[Part]) -> None:
    for part, add in (("callers", add_callers), ("callees", add_callees), ("tests", add_tests)):
        if part in parts:
            add(request, reading, reading.path or "", symbols)


def _index_project(request: Request) -> None:
    """See to it that the whole project is indexed, since a name or its callers may be in any file."""
    if not request.mode.reports_files:
        backfill_for_search(request)
    elif not request.project.indexer.is_complete():
        _scan_soon(request)


def _scan_soon(request: Request) -> bool:
    """In a sidecar, start a scan that the next reading waits a little for. Tell whether one was started."""
    indexer, settings = request.project.indexer, request.settings.index
    may_scan = request.mode.reports_files and (settings.lazy or settings.backfill) and not is_too_wide(request.root)
    if not may_scan or indexer.is_scanning:
        return False
    indexer.tasks.start(lambda: indexer.scan("", indexer.scheduler.lifetime), QUERY_WAIT_SECONDS)
    return True


def _remark_on_namesakes(request: Request, params: ReadCode, reading: CodeReading) -> None:
    """Point to the symbol that has the name of the file or folder that was read."""

    def read(reader: Reader, citations: Citations) -> list[Definition]:
        return Lookup(request, params, reader, citations).list_namesakes(params.ref)

    if namesakes := read_fresh(request, read, lambda found: [each.path for each in found])[0]:
        places = ", ".join(format_place(each.path, each.line) for each in namesakes)
        reading.remarks.append(one_line(f"Code of that name: {places}", 140))


def _remark_on_index(request: Request, reading: CodeReading) -> None:
    indexer = request.project.indexer
    if indexer.is_complete():
        return
    reading.partial, reading.complete = True, False
    if indexer.tasks.busy:
        reading.remarks.append("The index is partial: some files are still being indexed. Ask again shortly.")
    else:
        reading.remarks.append(
            'The index is partial: it holds the files seen so far. index_path with path "." adds the rest.'
        )


def _record_read(request: Request, path: str, reading: CodeReading) -> None:
    """Count what was shown as read, as `fs/observed` does. An outline stands for all that it lists."""
    if not request.caller.session or request.by_user:
        return
    lines: tuple[int, int | None] = (1, None)
    if ranges := reading.source_ranges:
        lines = (ranges[0][0], max([ranges[-1][1], *(entry.end_line for entry in reading.outline)]))
    record_file_access(request, path, written=False, lines=lines)


def _apply_limits(reading: CodeReading, params: ReadCode) -> None:
    for name, default in DEFAULT_LIMITS.items():
        if name != "candidates" or reading.found == "several":
            setattr(reading, name, getattr(reading, name)[params.offset :][: params.limit or default])
