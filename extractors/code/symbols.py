"""Finding the symbols in a source file: by its grammar, and by fallback patterns where the grammar fails.

Here a "parsed" definition is one that the grammar found, and a "scanned" one is from the patterns.
"""

import re
from bisect import bisect_left, bisect_right

from tree_sitter import Node, Parser

from postil.extractors.code.bodies import find_ranges_outside_bodies
from postil.extractors.code.captures import read_definitions
from postil.extractors.code.definitions import build_symbols
from postil.extractors.code.fallback import scan_definitions
from postil.extractors.code.grammars import load_grammar
from postil.extractors.code.languages import Language
from postil.extractors.code.preprocessor import preprocess
from postil.extractors.code.spans import VALUE_KINDS, DefinitionSpan
from postil.protocol.extracted.entries import Symbol

_INSIDE_A_TYPE = re.compile(rb"\s*+[>\],|&]")


def extract_symbols(language: Language, source: bytes) -> list[Symbol]:
    """Find the symbols, in order of position. `source` is UTF-8 with LF line ends, and may have syntax errors."""
    definitions = _parse_without_bodies(language, source) or parse_definitions(language, source)[1]
    return [symbol for symbol, _ in build_symbols(language, source, definitions)]


def parse_definitions(language: Language, source: bytes) -> tuple[Node, list[DefinitionSpan]]:
    """Parse the source, and return its syntax tree with the definitions from both the grammar and the patterns."""
    code = preprocess(language, source) if language.directives or language.terminated_members else None
    root = Parser(load_grammar(language).language).parse(code.text if code else source).root_node
    definitions = [found for found in read_definitions(language, source, root) if not _is_false_name(source, found)]
    # The patterns know no fields, so those take no part in weighing the grammar against them.
    fields = [found for found in definitions if found.kind == "field"]
    definitions = [found for found in definitions if found.kind != "field"]
    is_suspect = root.has_error or language.always_scanned
    opaque = sorted((definition.body, definition.end) for definition in definitions if definition.opaque)
    if is_suspect or opaque:
        scanned = scan_definitions(language, code or preprocess(language, source))
        if opaque:
            definitions = [definition for definition in definitions if not definition.opaque]
            definitions += [definition for definition in scanned if _is_within(opaque, definition)]
        if is_suspect and language.macros:
            definitions = _prefer_scanned(definitions, scanned)
        elif is_suspect:
            first = 0 if language.always_scanned or language.detached_heads else _first_error_offset(root)
            suspect = [definition for definition in scanned if definition.name_start >= first]
            definitions = _fill_gaps(language, source, definitions, suspect)
    if code:
        definitions += code.macros
    return root, definitions + fields


def _parse_without_bodies(language: Language, source: bytes) -> list[DefinitionSpan] | None:
    """Read the definitions the quick way, or return None if the language or a syntax error does not allow that."""
    if not language.skippable_function:
        return None
    parser = Parser(load_grammar(language).language, included_ranges=find_ranges_outside_bodies(language, source))
    root = parser.parse(source).root_node
    return None if root.has_error else read_definitions(language, source, root)


def _is_false_name(source: bytes, definition: DefinitionSpan) -> bool:
    """Tell whether the grammar took the end of a list of types, as in `<T extends Code>(a)`, for a function's name.

    It can do so when it skips an error.
    """
    if not (definition.has_error and definition.name and definition.kind in ("function", "method")):
        return False
    return bool(_INSIDE_A_TYPE.match(source, definition.name_start + len(definition.name.encode())))


def _is_within(spans: list[tuple[int, int]], definition: DefinitionSpan) -> bool:
    """Tell whether the definition lies inside one of these sorted spans."""
    index = bisect_left(spans, (definition.head,)) - 1
    return index >= 0 and definition.end <= spans[index][1]


def _first_error_offset(root: Node) -> int:
    """Return where the first statement with an error starts.

    An error can push all that follows out of its class, so everything after that offset is suspect.
    """
    if root.is_error:
        return 0
    return next((child.start_byte for child in root.children if child.has_error), 0)


def _fill_gaps(
    language: Language, source: bytes, parsed: list[DefinitionSpan], scanned: list[DefinitionSpan]
) -> list[DefinitionSpan]:
    """Add the scanned definitions that the grammar lost, and replace those that it ended too early or too late."""
    starts = sorted(definition.start for definition in scanned)

    def is_misread(existing: DefinitionSpan, definition: DefinitionSpan) -> bool:
        if abs(existing.end - definition.end) <= 1:
            return False
        if existing.has_error or (language.always_scanned and existing.end < definition.end):
            return True
        # An unclosed block takes the closer of the one around it, which then swallows its next sibling.
        index = bisect_left(starts, definition.end)
        if index == len(starts) or starts[index] >= existing.end:
            return False
        return _column(source, starts[index]) <= _column(source, definition.start)

    by_name = {definition.name_start: definition for definition in parsed if definition.is_symbol}
    # Where the grammar lost a method's head, it reads statements such as `if (a) {` as further members.
    lost = sorted(
        (found.body, found.end) for found in scanned if found.kind == "method" and found.name_start not in by_name
    )
    by_name = {at: found for at, found in by_name.items() if found.kind != "method" or not _is_within(lost, found)}
    scopes = {definition.body: definition for definition in parsed if not definition.is_symbol}
    for definition in scanned:
        table, key = (by_name, definition.name_start) if definition.is_symbol else (scopes, definition.body)
        if key not in table or is_misread(table[key], definition):
            table[key] = definition
    return [*by_name.values(), *scopes.values()]


def _column(source: bytes, offset: int) -> int:
    return offset - source.rfind(b"\n", 0, offset) - 1


def _prefer_scanned(parsed: list[DefinitionSpan], scanned: list[DefinitionSpan]) -> list[DefinitionSpan]:
    """Keep every scanned definition, and add the parsed ones that are intact and outside any scanned head.

    This is for C and C++, where macros make a grammar misread whole declarations.
    """
    names = {definition.name_start for definition in scanned}
    heads = sorted((definition.start, definition.body) for definition in scanned)
    starts = [start for start, _ in heads]

    def is_reliable(definition: DefinitionSpan) -> bool:
        index = bisect_right(starts, definition.name_start) - 1
        if definition.name_start in names:
            return False
        if definition.kind != "type" and index >= 0 and definition.name_start < heads[index][1]:
            return False
        if not definition.has_error:
            return True
        # A table of macro calls is an error to the grammar, but its name is read well.
        swallows_others = bisect_right(starts, definition.end - 1) > bisect_left(starts, definition.start)
        return definition.has_value and definition.kind in VALUE_KINDS and not swallows_others

    return scanned + [definition for definition in parsed if is_reliable(definition)]
