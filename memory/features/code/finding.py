"""Trying each meaning of a `ref` against the index and the disk, and refusing a path that is not read."""

from collections.abc import Sequence
from typing import NamedTuple

from postil.extractors.documents.formats import document_format_of
from postil.extractors.file_types import may_have_symbols
from postil.memory.features.code.coverage import index_project, remark_on_index, scan_soon
from postil.memory.features.code.folder_map import map_folder
from postil.memory.features.code.lookup import RefReader
from postil.memory.features.code.refs import Ref
from postil.memory.features.search.citations import Citations
from postil.memory.features.search.fresh import read_fresh
from postil.memory.request import Request
from postil.memory.workspace.listing import explain_unlisted, find_by_ending, list_files
from postil.protocol.errors import NotFound
from postil.protocol.extracted.entries import Symbol
from postil.protocol.methods.code import CodeReading, ReadCode
from postil.protocol.text import one_line
from postil.store.index.reader import Reader

_MAP_CHARS = 3000
_MAP_REMARK_CHARS = 250
_MAX_PATHS_NAMED = 8


class FoundRef(NamedTuple):
    """What a `ref` was found to mean. `symbols` holds the symbol and its overloads, if it means one."""

    reading: CodeReading
    symbols: Sequence[Symbol] = ()


def find_ref(request: Request, params: ReadCode, refs: list[Ref]) -> FoundRef:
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
    if named.path is None and scan_soon(request) and (found := _read(request, params, named)):
        return found  # It was written a moment ago.
    return FoundRef(_read_nearest(request, params, named))


def _is_meant_as_path(request: Request, ref: Ref) -> bool:
    """Tell a path that cannot be read from a name that is unknown, since `a.b` may be either."""
    path = ref.path or ""
    has_known_type = "." in path and (may_have_symbols(path) or document_format_of(path) is not None)
    return "/" in path or has_known_type or request.work_tree.exists(path) or bool(_find_endings(request, ref))


def _read_path(request: Request, params: ReadCode, ref: Ref) -> FoundRef | None:
    """Read a file, or something in it, and index it now if need be. Return None if it has no such name."""
    path = _complete_path(request, ref)
    ref = ref._replace(path=path)
    if request.work_tree.is_folder(path):
        if ref.lines:
            raise NotFound(f"{path!r} is a folder, and has no lines. Give it alone for a map.")
        return _read(request, params, ref) if ref.name else FoundRef(_read_folder(request, params, path))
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


def _read_folder(request: Request, params: ReadCode, folder: str) -> CodeReading:
    if folder and not list_files(request.root, [folder]) and (reason := explain_unlisted(request.work_tree, folder)):
        raise _refuse(folder, reason)
    reading = CodeReading(found="folder", path=folder or ".")
    if set(params.show) == {"history"}:
        return reading
    index_project(request)
    max_chars = min(_MAP_CHARS, request.settings.search.max_text_chars - _MAP_REMARK_CHARS)
    reading.text = map_folder(request, folder, max_chars)
    remark_on_index(request, reading)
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


def _read(request: Request, params: ReadCode, ref: Ref) -> FoundRef | None:
    def read(reader: Reader, citations: Citations) -> FoundRef | None:
        ref_reader = RefReader(request, params, reader, citations)
        reading = ref_reader.read(ref)
        return FoundRef(reading, ref_reader.symbols) if reading else None

    return read_fresh(request, read, lambda found: _list_paths(found.reading) if found else [])[0]


def _read_nearest(request: Request, params: ReadCode, ref: Ref) -> CodeReading:
    def read(reader: Reader, citations: Citations) -> CodeReading:
        return RefReader(request, params, reader, citations).read_nearest(ref.name or "")

    reading = read_fresh(request, read, _list_paths)[0] or CodeReading(found="nothing")
    place = f" in {one_line(ref.path)}" if ref.path else ""
    advice = "Give one name at a time. " if len((ref.name or "").split()) > 1 else ""
    reading.remarks.append(
        f"No symbol{place} is named {one_line(ref.name or '', 100)}. {advice}query_memory searches by words."
    )
    return reading


def _list_paths(reading: CodeReading) -> list[str]:
    return [reading.path] if reading.path else [candidate.path for candidate in reading.candidates]
