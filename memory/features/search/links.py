"""Links between indexed documents and symbols.

They are a join on mentioned names, made when a query needs it, so the order of indexing does not matter.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

from postil.memory.cache import Cache
from postil.protocol.extracted.entries import SECONDARY_KINDS, Section, Symbol
from postil.protocol.extracted.records import PRODUCTION_ROLES, Role
from postil.ranking.mentions import SymbolDefinition, resolve_mention, select_link_targets
from postil.store.index.reader import File, Reader

_MAX_LINKED_SECTIONS = 5
_MAX_LINKED_SYMBOLS = 10
_MAX_DEFINITIONS_READ = 40
_MAX_ROWS_READ = 1000
"""For a name that fields or keys have, since any one of them may be written with its owner."""
_MAX_SECTIONS_READ = 24
_MAX_CACHED = 4096


class Namesakes(NamedTuple):
    """The indexed definitions that a document could mean by one name, and their files by path."""

    definitions: list[SymbolDefinition]
    files: dict[str, File]


def find_linked_symbols(reader: Reader, section: Section) -> list[tuple[File, Symbol]]:
    """Find the symbols that a section mentions, in its order. Fields, keys and the like come last."""
    found: dict[tuple[str, int, str], tuple[File, Symbol]] = {}
    for mention in section.mentions:
        namesakes = find_namesakes(reader, mention.name)
        for path, _, symbol in resolve_mention(mention, section, namesakes.definitions):
            found.setdefault((path, symbol.line, symbol.name), (namesakes.files[path], symbol))
        if sum(symbol.kind not in SECONDARY_KINDS for _, symbol in found.values()) >= _MAX_LINKED_SYMBOLS:
            break
    return sorted(found.values(), key=lambda link: link[1].kind in SECONDARY_KINDS)[:_MAX_LINKED_SYMBOLS]


def find_linked_sections(reader: Reader, file: File, symbol: Symbol) -> list[tuple[File, Section]]:
    """Find the sections that mention a symbol, or another overload of it. The list is shared: do not change it."""
    if file.role not in PRODUCTION_ROLES or not reader.is_mentioned(symbol.name):
        return []
    cache, key = _link_cache(reader), (file.id, symbol.qualified_name, symbol.kind in SECONDARY_KINDS)
    sections: list[tuple[File, Section]] | None = cache.get(key)
    if sections is None:
        sections = cache.put(key, _read_linked_sections(reader, file.path, symbol))
    return sections


def find_namesakes(reader: Reader, name: str) -> Namesakes:
    """Find what a document could mean by a name. The result is shared: do not change it."""
    cache = _link_cache(reader)
    namesakes: Namesakes | None = cache.get(name)
    if namesakes is None:
        rows = _read_definitions(reader, name)
        files = {file.path: file for file, _ in rows}
        targets = select_link_targets(SymbolDefinition(file.path, Role(file.role), symbol) for file, symbol in rows)
        namesakes = cache.put(name, Namesakes(targets, {target.path: files[target.path] for target in targets}))
    return namesakes


def _read_definitions(reader: Reader, name: str) -> list[tuple[File, Symbol]]:
    """Read a name's definitions. Fields and keys do not count towards the limit, lest they crowd a function out."""
    rows = reader.definitions(name, _MAX_DEFINITIONS_READ)
    if len(rows) < _MAX_DEFINITIONS_READ:
        return rows
    rows = reader.definitions(name, _MAX_ROWS_READ)
    primary = [row for row in rows if row[1].kind not in SECONDARY_KINDS]
    return primary[:_MAX_DEFINITIONS_READ] + [row for row in rows if row[1].kind in SECONDARY_KINDS]


def _read_linked_sections(reader: Reader, path: str, symbol: Symbol) -> list[tuple[File, Section]]:
    namesakes = find_namesakes(reader, symbol.name).definitions
    if not any(each.path == path and each.symbol.qualified_name == symbol.qualified_name for each in namesakes):
        return []
    found = []
    for document, section in reader.sections_mentioning(symbol.name, _MAX_SECTIONS_READ):
        targets = (
            target
            for mention in section.mentions
            if mention.name == symbol.name
            for target in resolve_mention(mention, section, namesakes)
        )
        if any(target.path == path and target.symbol.qualified_name == symbol.qualified_name for target in targets):
            found.append((document, section))
            if len(found) == _MAX_LINKED_SECTIONS:
                break
    return found


def _link_cache(reader: Reader) -> Cache[Hashable, Any]:
    """Return the cache of namesakes and linked sections, which is dropped whenever the index changes."""
    cache: Cache[Hashable, Any] | None = reader.derived.get("links")
    if cache is None:
        cache = reader.derived["links"] = Cache(_MAX_CACHED)
    return cache
