"""Ties between notes and the code that their texts name.

A tie is worked out when it is needed and never stored, so it cannot go stale as an anchor can. It holds only while the
name means one file or one symbol. Fields and keys do not count, since many share their names with functions.
"""

import time
from collections.abc import Callable, Iterator
from typing import cast

from postil.extractors.code.languages import may_be_code
from postil.memory.anchors.names import find_defining_files
from postil.memory.request import Request
from postil.memory.workspace.listing import find_by_ending
from postil.protocol.stored.notes import Note
from postil.ranking import recall_thresholds as thresholds
from postil.store.index.lookup import defining_files


def find_tied_notes(request: Request, path: str, is_wanted: Callable[[Note], bool]) -> Iterator[tuple[Note, str]]:
    """Yield the wanted notes that name this file or a symbol that it defines, each with that name."""
    named = request.recall_index.named_code
    for written, note in named.by_file_name.get(path.rpartition("/")[2], ()):
        if f"/{path}".endswith(f"/{written}") and is_wanted(note) and _means_file(request, written, path):
            yield note, written
    if not (named.by_symbol and (source := request.snapshot.source_if_readable(path))):
        return
    notes_by_name = {
        name: notes
        for name in sorted(source.words() & named.by_symbol.keys())
        if (notes := list(filter(is_wanted, named.by_symbol[name])))
    }
    defined = _find_defined_names(request, path) if notes_by_name else ()
    for name in [name for name in notes_by_name if name in defined][: thresholds.MAX_TIED_SYMBOLS]:
        if find_only_definition(request, name) == path:
            yield from ((note, name) for note in notes_by_name[name])


def find_only_definition(request: Request, name: str) -> str | None:
    """Return the file that defines a name, if exactly one does. The index may be partial, so it can only say no."""

    def search() -> list[str]:
        indexer = request.project.indexer
        indexed = defining_files(indexer.folder, name, thresholds.MAX_DEFINITIONS_PER_NAME) if indexer.exists else ()
        existing = [path for path in indexed if len(indexed) > 1 and name in _find_defined_names(request, path)]
        return existing if len(existing) > 1 else find_defining_files(request.snapshot, name)

    paths = _search_unless_recent(request, ("files that define", name), search)
    return paths[0] if len(paths) == 1 else None


def _find_defined_names(request: Request, path: str) -> set[str]:
    parsed_symbols = request.snapshot.symbols_in(path) if may_be_code(path) else []
    return {symbol.name for symbol, fingerprint in parsed_symbols if not fingerprint.is_secondary}


def _means_file(request: Request, written: str, path: str) -> bool:
    """Whether a written path means this file, which ends with it and may not exist yet."""
    if written == path:
        return True
    snapshot = request.snapshot
    paths = _search_unless_recent(request, ("files that end", written), lambda: find_by_ending(snapshot.files, written))
    return not any(other != path and snapshot.exists(other) for other in paths)


def _search_unless_recent(request: Request, key: tuple[str, str], search: Callable[[], list[str]]) -> list[str]:
    """Search the project's files, or reuse a recent answer. Asking git whether it still holds would cost as much."""
    cache, period = request.snapshot.cache.derived, time.monotonic() // thresholds.TIE_SECONDS
    known = cache.get(key)
    if not known or known[0] != period:
        known = cache.put(key, (period, search()))
    return cast(list[str], known[1])
