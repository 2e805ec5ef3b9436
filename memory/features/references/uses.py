"""Finding the uses of a symbol."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from postil.extractors.code.languages import language_of
from postil.memory.features.references.resolving import find_definition, resolve_fresh, symbol_at
from postil.memory.features.search.citations import Citations
from postil.memory.references.facts import UNPARSED
from postil.memory.references.resolver import Resolver
from postil.memory.references.values import OWNER_KINDS, SourceFile
from postil.memory.references.verdicts import Target, Verdict
from postil.memory.request import Request
from postil.protocol.extracted.entries import Symbol
from postil.protocol.extracted.records import Role
from postil.protocol.extracted.references import DEFAULT_EXPORT, Occurrence
from postil.store.index.reader import File, Reader

_MAX_ALIASES = 16
_ALL_LINES = 1 << 30


class Use(Struct, frozen=True):
    """A line that uses a symbol."""

    path: str
    line: int
    enclosing: Symbol | None
    sure: bool
    """Whether the name was resolved to the symbol. If not, it only could not be ruled out."""
    is_call: bool
    role: Role


class References(Struct, frozen=True):
    """The uses of a symbol, with the sure ones first."""

    uses: list[Use]
    is_complete: bool
    """False if the index is partial, or time ran out before every file that has the name was read."""


class _JudgedOccurrence(NamedTuple):
    """An occurrence of a name, and how surely it means the symbol."""

    occurrence: Occurrence
    verdict: Verdict


def find_references(request: Request, path: str, symbol: Symbol) -> References:
    """Find the uses of a symbol of the file at `path`. A line is listed once, however often it has the name."""
    uses, is_complete = resolve_fresh(
        request, path, partial(_find_in_files, path, symbol), partial(_cite, path, symbol)
    )
    lines: dict[tuple[str, int], Use] = {}
    for use in sorted(uses, key=lambda use: (not use.sure, not use.is_call)):
        lines.setdefault((use.path, use.line), use)
    return References(sorted(lines.values(), key=lambda use: (not use.sure, use.role, use.path, use.line)), is_complete)


def _find_in_files(path: str, symbol: Symbol, resolver: Resolver) -> list[tuple[File, list[_JudgedOccurrence] | None]]:
    """List the files with their uses. None stands for a file that can only be searched for the word."""
    codebase = resolver.codebase
    definition = find_definition(resolver, path, symbol)
    if definition is None:
        language = language_of(path)
        files = codebase.files_with_word(_word_of(symbol))
        return [(file, None) for file in files if not language or language_of(file.path) or file.path == path]
    target, rules = Target(resolver, definition), definition.source.rules
    found: dict[File, list[_JudgedOccurrence]] = {}
    unparsed: set[File] = set()
    searches = [(name, name) for name in _names_of(target)]
    for word, name in searches:
        files = codebase.files_with_word(word) if target.is_reachable else [definition.source.file]
        related = [file for file in files if codebase.is_in_family(file.path, rules)]
        for file, names in codebase.facts.names(related, codebase.budget).items():
            if names == UNPARSED:
                unparsed.add(file)
            elif f" {name} " in names and (source := codebase.source(file.path)):
                uses, aliases = _find_in_file(resolver, target, source, name)
                found.setdefault(file, []).extend(uses)
                searches += [search for search in aliases if search not in searches and len(searches) < _MAX_ALIASES]
    return [*((file, uses) for file, uses in found.items() if uses), *((file, None) for file in unparsed)]


def _names_of(target: Target) -> list[str]:
    """List the names by which a symbol is used. A constructor is called by its type's."""
    if target.declaration.kind == "constructor" and target.owner and target.owner.declaration.kind in OWNER_KINDS:
        calls = target.definition.source.rules.constructor_calls
        return list(dict.fromkeys([target.owner.declaration.name, target.declaration.name, *calls]))
    return [target.declaration.name.strip(target.definition.source.rules.name_marks) or target.declaration.name]


def _find_in_file(
    resolver: Resolver, target: Target, source: SourceFile, name: str
) -> tuple[list[_JudgedOccurrence], list[tuple[str, str]]]:
    """Find a file's uses of a name and of its aliases.

    Also return what else to search for, because the file passes the symbol on under another name: each a word that
    the files must hold, and the name that they use.
    """
    facts = source.facts
    uses = []
    searches: list[tuple[str, str]] = []
    aliases = facts.renames.get(name, [])
    is_constructor = target.declaration.kind == "constructor"
    for used in (name, *aliases):
        for occurrence in facts.occurrences.get(used, ()):
            if is_constructor and not occurrence.call:
                continue
            verdict = target.judge(source, occurrence)
            is_own_name = target.declaration.name.strip(source.rules.name_marks) in (name, used) or (
                is_constructor and used != target.declaration.name
            )
            if verdict == Verdict.SURE or (verdict and (is_own_name or occurrence.is_word)):
                uses.append(_JudgedOccurrence(occurrence, verdict))
    if is_constructor and source.rules.inherits_constructors:
        searches += ((subtype, subtype) for subtype in target.subtypes_in(source))
    for alias in aliases:
        number = facts.exports.get(alias) or (source.rules.binds_first_part and facts.imports.get(alias))
        if number and target.is_named_by(resolver.evaluate(source, number)):
            searches.append((_import_word(source), alias) if alias == DEFAULT_EXPORT else (alias, alias))
    return uses, searches


def _import_word(source: SourceFile) -> str:
    """Return a word that an import of a file holds: its name, or its folder's if it stands for that."""
    name = source.path.rpartition("/")[2].partition(".")[0]
    return source.folder.rpartition("/")[2] if name in source.rules.index_files else name


def _cite(
    path: str, symbol: Symbol, reader: Reader, citations: Citations, file: File, found: list[_JudgedOccurrence] | None
) -> Iterable[Use]:
    if found is None:
        return _find_word(path, symbol, reader, citations, file)
    role = Role(file.role)
    enclosing = {number: symbol_at(reader, file, number) for number in {use.occurrence.enclosing for use in found}}
    return (
        Use(file.path, place.line, enclosing[place.enclosing], verdict == Verdict.SURE, bool(place.call), role)
        for place, verdict in found
    )


def _word_of(symbol: Symbol) -> str:
    """Return what stands for a symbol in other text. The last part of a setting's name is too common a word."""
    return symbol.qualified_name if symbol.kind == "key" else symbol.name


def _find_word(path: str, symbol: Symbol, reader: Reader, citations: Citations, file: File) -> Iterator[Use]:
    """Yield the lines that have a symbol's name as a whole word, other than those which define that name."""
    text = citations.read_lines(file, 1, _ALL_LINES)
    flags = re.IGNORECASE if symbol.kind == "table" else re.NOFLAG
    matches = list(re.finditer(rf"(?<![\w$]){re.escape(_word_of(symbol))}(?!\w)(?P<call>\s*\()?", text, flags))
    symbols = [entry for entry in reader.entries(file) if isinstance(entry, Symbol)] if matches else []
    is_code = language_of(path) is not None
    defining = {one.line for one in symbols if one.name == symbol.name and (is_code or file.path == path)}
    line, position = 1, 0
    for match in matches:
        line, position = line + text.count("\n", position, match.start()), match.start()
        if line not in defining:
            enclosing = next((one for one in reversed(symbols) if one.start_line <= line <= one.end_line), None)
            yield Use(file.path, line, enclosing, False, bool(match["call"]), Role(file.role))
