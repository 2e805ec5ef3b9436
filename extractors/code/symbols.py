"""Finds the symbols in a source file: by its grammar, and by plain patterns where the grammar fails."""

import re
from bisect import bisect_left, bisect_right

from tree_sitter import Node, Parser

from postil.extractors.code.captures import read_definitions
from postil.extractors.code.definitions import VALUE_KINDS, Definition, describe
from postil.extractors.code.fallback import scan_definitions
from postil.extractors.code.grammars import load_grammar
from postil.extractors.code.languages import Language
from postil.extractors.code.preprocessor import preprocess
from postil.protocol.extracted.entries import Symbol

_INSIDE_A_TYPE = re.compile(rb"\s*+[>\],|&]")


def extract_symbols(language: Language, source: bytes) -> list[Symbol]:
    """The symbols in order of position. `source` is UTF-8 with LF line ends, and may have syntax errors."""
    _, definitions = parse_definitions(language, source)
    return [symbol for symbol, _ in describe(language, source, definitions)]


def parse_definitions(language: Language, source: bytes) -> tuple[Node, list[Definition]]:
    code = preprocess(language, source) if language.directives or language.terminated_members else None
    root = Parser(load_grammar(language).language).parse(code.text if code else source).root_node
    definitions = [found for found in read_definitions(language, source, root) if not _is_invented(source, found)]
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
            first = 0 if language.always_scanned else _start_of_damage(root)
            suspect = [definition for definition in scanned if definition.name_start >= first]
            definitions = _fill_gaps(language, source, definitions, suspect)
    return root, definitions + code.macros if code else definitions


def _is_invented(source: bytes, definition: Definition) -> bool:
    """A grammar that skips an error can take the end of a list of types, as in `<T extends Code>(a)`, for a name."""
    if not (definition.damaged and definition.name and definition.kind in ("function", "method")):
        return False
    return bool(_INSIDE_A_TYPE.match(source, definition.name_start + len(definition.name.encode())))


def _is_within(spans: list[tuple[int, int]], definition: Definition) -> bool:
    index = bisect_left(spans, (definition.head,)) - 1
    return index >= 0 and definition.end <= spans[index][1]


def _start_of_damage(root: Node) -> int:
    """The first statement with an error. It can push all that follows out of its class, so the damage has no end."""
    if root.is_error:
        return 0
    return next((child.start_byte for child in root.children if child.has_error), 0)


def _fill_gaps(
    language: Language, source: bytes, parsed: list[Definition], scanned: list[Definition]
) -> list[Definition]:
    """Adds what the grammar lost, and replaces what it read too far or not far enough."""
    starts = sorted(definition.start for definition in scanned)

    def is_misread(rival: Definition, definition: Definition) -> bool:
        if abs(rival.end - definition.end) <= 1:
            return False
        if rival.damaged or (language.always_scanned and rival.end < definition.end):
            return True
        # An unclosed block takes the closer of the one round it, which then swallows its next sibling.
        index = bisect_left(starts, definition.end)
        if index == len(starts) or starts[index] >= rival.end:
            return False
        return _column(source, starts[index]) <= _column(source, definition.start)

    by_name = {definition.name_start: definition for definition in parsed if definition.listed}
    # Where the grammar lost a method's head, it reads statements such as `if (a) {` as further members.
    lost = sorted(
        (found.body, found.end) for found in scanned if found.kind == "method" and found.name_start not in by_name
    )
    by_name = {at: found for at, found in by_name.items() if found.kind != "method" or not _is_within(lost, found)}
    scopes = {definition.body: definition for definition in parsed if not definition.listed}
    for definition in scanned:
        rivals, key = (by_name, definition.name_start) if definition.listed else (scopes, definition.body)
        if key not in rivals or is_misread(rivals[key], definition):
            rivals[key] = definition
    return [*by_name.values(), *scopes.values()]


def _column(source: bytes, offset: int) -> int:
    return offset - source.rfind(b"\n", 0, offset) - 1


def _prefer_scanned(parsed: list[Definition], scanned: list[Definition]) -> list[Definition]:
    """Macros make a grammar misread whole declarations, so it adds only what is sound and outside any scanned head."""
    names = {definition.name_start for definition in scanned}
    heads = sorted((definition.start, definition.body) for definition in scanned)
    starts = [start for start, _ in heads]

    def is_sound(definition: Definition) -> bool:
        index = bisect_right(starts, definition.name_start) - 1
        if definition.name_start in names:
            return False
        if definition.kind != "type" and index >= 0 and definition.name_start < heads[index][1]:
            return False
        if not definition.damaged:
            return True
        # A table of macro calls is an error to the grammar, but its name is read well.
        swallows_others = bisect_right(starts, definition.end - 1) > bisect_left(starts, definition.start)
        return definition.has_value and definition.kind in VALUE_KINDS and not swallows_others

    return scanned + [definition for definition in parsed if is_sound(definition)]
