"""Turning definitions into symbols, whether a grammar or a fallback pattern found them."""

import re
from collections.abc import Iterator

from postil.extractors.code.docs import read_comment_above, read_docstring
from postil.extractors.code.fields import place_fields
from postil.extractors.code.languages import Language
from postil.extractors.code.signatures import MAX_ALIASED_TYPE, MAX_VALUE, format_signature, format_value
from postil.extractors.code.spans import TYPE_KINDS, VALUE_KINDS, DefinitionSpan, PlacedDefinition, order_of
from postil.protocol.extracted.entries import Symbol, SymbolKind

# Only the nearest enclosing names are kept, or absurd nesting would cost quadratic space.
_MAX_QUALIFIER = 500
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_PATH_PART = re.compile(r"(?<!['\w])[\w$]+")
_CALL_WITH_BODY = re.compile(rb"""(\w++\((?:[^(){};"]|"[^"\n]*+"){1,200}+\))\s*+\{""")


def build_symbols(
    language: Language, source: bytes, definitions: list[DefinitionSpan]
) -> list[tuple[Symbol, DefinitionSpan]]:
    """Build the symbols in order of position, each qualified by what encloses it. Locals are left out."""
    placed = list(_place(language, source, [found for found in definitions if found.kind != "field"]))
    if fields := [found for found in definitions if found.kind == "field"]:
        placed += place_fields(language, fields, placed)
        placed.sort(key=lambda found: order_of(found.definition))
    symbols = []
    seen_variables = set()
    offset, line = 0, 1
    for definition, kind, qualified_name in placed:
        name, start = definition.name, definition.start
        if not definition.is_symbol:
            continue
        if kind == "variable":
            if qualified_name in seen_variables:
                continue
            seen_variables.add(qualified_name)
        line += source.count(b"\n", offset, start)
        offset = start
        doc, doc_lines = _read_doc(language, source, definition)
        name_line = line + source.count(b"\n", start, definition.name_start)
        end_line = name_line + source.count(b"\n", definition.name_start, definition.end - 1)
        signature = _build_signature(language, source, definition)
        symbol = Symbol(
            name, qualified_name, kind, signature, doc, name_line, line - doc_lines, end_line, definition.declared_only
        )
        symbols.append((symbol, definition))
    return symbols


def _place(language: Language, source: bytes, definitions: list[DefinitionSpan]) -> Iterator[PlacedDefinition]:
    """Give each definition and scope its kind and qualified name, in order of position."""
    enclosing: list[tuple[DefinitionSpan, str]] = []
    for definition in sorted(definitions, key=order_of):
        start = definition.start
        if enclosing and _repeats_outer_name(definition, enclosing[-1][0]):
            continue
        while enclosing and not enclosing[-1][0].body <= start < enclosing[-1][0].end:
            enclosing.pop()
        parent, qualifier = enclosing[-1] if enclosing else (None, "")
        kind = _kind_in(language, definition, parent)
        if kind is None:
            continue
        if kind == "macro" and language.macros:
            qualifier = ""
        elif language.macros and _is_macro_call(definition, kind):
            if not (call := _CALL_WITH_BODY.match(source, definition.name_start, definition.body + 1)):
                enclosing.append((definition, qualifier))
                continue
            # The whole call is the name, or `TEST(Cart, add)` would pass for the method that it tests.
            definition.name_end = call.end(1)
            definition.name = format_signature(language.syntax, source, *call.span(1))
        if definition.owner:
            qualifier = f"{qualifier}.{definition.owner}" if qualifier else definition.owner
        name = definition.name
        qualified_name = f"{qualifier}.{name}" if qualifier and name else name or qualifier
        enclosing.append((definition, qualified_name if len(qualified_name) < _MAX_QUALIFIER else name))
        yield PlacedDefinition(definition, kind, qualified_name)


def parse_owner(language: Language, path: str) -> str:
    """Reduce a qualifier to dotted names: `a::B<T>::` and `*a.B[T]` both give `a.B`."""
    if not path.isidentifier():
        for _ in range(4):
            path = _TYPE_ARGUMENTS.sub("", path)
    return ".".join([part for part in _PATH_PART.findall(path) if part not in language.ignored_owners])


def _repeats_outer_name(definition: DefinitionSpan, outer: DefinitionSpan) -> bool:
    """Tell whether this is the second `walk` in `const walk = function walk() {}`."""
    return definition.body == outer.body and definition.name == outer.name and definition.kind in ("function", "class")


def _is_macro_call(definition: DefinitionSpan, kind: SymbolKind) -> bool:
    """Tell whether a supposed function is a macro call.

    `TEST(a, b) {` and `REGISTER(thing);` have no return type, and `int n GUARDED_BY(m);` follows a field.
    """
    if kind == "method" and definition.declared_only and definition.name.isupper() and "_" in definition.name:
        return True
    if kind not in ("function", "method") or definition.head != definition.name_start:
        return False
    return not definition.name.startswith(("~", "operator")) and (definition.name.isupper() or definition.declared_only)


def _kind_in(language: Language, definition: DefinitionSpan, parent: DefinitionSpan | None) -> SymbolKind | None:
    """Return the kind that a definition has inside `parent`, or None if nobody would look it up there."""
    kind, name = definition.kind, definition.name
    in_type = parent is not None and parent.kind in TYPE_KINDS
    in_code = parent is not None and not in_type and parent.kind != "module"
    if kind in VALUE_KINDS:
        if in_code:
            return None
        if kind == "constant" or (name.isupper() and len(name) > 1):
            return "constant"
        return None if in_type else kind
    if kind not in ("function", "method"):
        return kind
    if in_code and language.macros:
        return None  # In a body, `Lock guard(mutex);` is a variable and `for_each(item) {` is a loop.
    if not (in_type or definition.owner):
        return kind
    type_name = definition.owner.rpartition(".")[2] or (parent.name if parent else "")
    if name in language.constructors or (language.named_constructors and name == type_name):
        return "constructor"
    return "method"


def _build_signature(language: Language, source: bytes, definition: DefinitionSpan) -> str:
    if definition.has_value:
        max_chars = MAX_ALIASED_TYPE if definition.kind == "type" else MAX_VALUE
        signature = format_value(language.syntax, source, definition.head, definition.body, definition.end, max_chars)
    else:
        signature = format_signature(language.syntax, source, definition.head, definition.body)
    if definition.name_start >= definition.body and not definition.has_value:  # As in `typedef struct {...} name`.
        signature = f"{signature} {{...}} {definition.name}"
    return f"{definition.keyword} {signature}" if definition.keyword else signature


def _read_doc(language: Language, source: bytes, definition: DefinitionSpan) -> tuple[str, int]:
    """Return a definition's documentation, and how many lines above the definition it begins."""
    if definition.docstring:
        return read_docstring(source[definition.docstring[0] : definition.docstring[1]]), 0
    doc, lines = read_comment_above(language.syntax, source, definition.start)
    if not doc and definition.head > definition.start:
        return read_comment_above(language.syntax, source, definition.head)[0], 0
    return doc, lines
