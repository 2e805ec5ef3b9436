"""Reading definitions out of a syntax tree. These captures are the whole contract with the query files:

    @definition.<kind>  the definition
    @scope.<kind>       a block that is no symbol itself, but encloses its members as one of that kind would
    @name               its name; or
    @path               a name with its qualifiers, as in `A::b`; or
    @declarator         a C declarator, which holds the name and tells a function from a variable
    @until              the node before which a name of several tokens ends, as `operator +` does
    @owner              a qualifier that is written apart from the name, such as a receiver's type
    @body               where the signature ends
    @last               or else the signature's last part
    @end                the definition's last node, where that is its sibling. A `@body` may be a sibling too
    @value              a value, whose beginning is shown in the signature
    @keyword            the keyword that a group of definitions shares
    @doc                a docstring
    @declared           on any node: the body is elsewhere
    @stored             on any node: the property only stores a value
    @parameter          on any node: the field is declared among the parameters of its type or of a constructor
    @assigned           on any node: an assignment makes the field, which counts only in a constructor
    @onward             on any node: the scope reaches to the end of the file
    @opaque             on any node: the grammar does not read the scope's code, so the line patterns do
    @ignore             a name that later patterns must not take for a symbol

Where two patterns capture one name, the earlier pattern wins. A field gives way to a symbol of any other kind.
"""

import re

from tree_sitter import Node, QueryCursor

from postil.extractors.code.attributes import attach_attributes
from postil.extractors.code.definitions import parse_owner
from postil.extractors.code.grammars import Grammar, load_grammar
from postil.extractors.code.languages import Language
from postil.extractors.code.spans import VALUE_KINDS, DefinitionSpan

_Captures = dict[str, list[Node]]

_LAST_PART = re.compile(rb"[^\s.:\\]+\Z")
_NAMED_BY_FIELD = frozenset({"qualified_identifier", "template_function", "template_method", "template_type"})


def read_definitions(language: Language, source: bytes, root: Node) -> list[DefinitionSpan]:
    """Run the language's queries over a syntax tree, and return the definitions and scopes that they match."""
    grammar = load_grammar(language)
    cursor = QueryCursor(grammar.query)
    if language.max_depth is not None:
        cursor.set_max_start_depth(language.max_depth)
    by_name: dict[int, DefinitionSpan | None] = {}
    fields: dict[int, DefinitionSpan] = {}
    for _, captures in sorted(cursor.matches(root), key=lambda match: match[0]):
        if "definition.field" in captures:
            field = _build_definition(language, grammar, source, captures)
            if field and not field.has_error:
                field.is_parameter, field.is_assigned = "parameter" in captures, "assigned" in captures
                fields.setdefault(field.name_start, field)
        elif "ignore" in captures:
            by_name.setdefault(captures["ignore"][0].start_byte, None)
        elif "name" in captures and captures["name"][0].start_byte in by_name:
            continue
        elif definition := _build_definition(language, grammar, source, captures):
            # A scope with no name gets a negative key, which no name's offset can equal.
            key = definition.name_start if definition.name else -1 - definition.start
            by_name.setdefault(key, definition)
    return [definition for definition in (*by_name.values(), *fields.values()) if definition]


def _build_definition(
    language: Language, grammar: Grammar, source: bytes, captures: _Captures
) -> DefinitionSpan | None:
    """Build a definition from one match's captures. Return None if the match defines nothing."""
    for capture in captures:
        if capture in grammar.definition_captures:
            break
    node = captures[capture][0]
    kind, is_symbol = grammar.definition_captures[capture]
    start, end = node.start_byte, _end_of_code(language, node) if language.overlong_blocks else node.end_byte
    definition = DefinitionSpan(kind, "", start, start, start, end, end, declared_only="declared" in captures)
    if not _read_name(language, source, captures, definition):
        return None
    if "value" in captures:
        definition.body, definition.has_value = captures["value"][0].start_byte, True
    elif "body" in captures:
        definition.body = captures["body"][0].start_byte
    elif "last" in captures:
        definition.body = captures["last"][0].end_byte
    for part in captures.get("end", []) + captures.get("body", []):
        if part.start_byte >= node.end_byte:
            definition.end = part.end_byte
    if "onward" in captures:
        definition.end = len(source)
    definition.has_error, definition.is_stored = node.has_error, "stored" in captures
    if not is_symbol:
        definition.is_symbol, definition.opaque = False, "opaque" in captures
        return definition
    if "doc" in captures:
        definition.docstring = captures["doc"][0].byte_range
    if "keyword" in captures:
        keyword = captures["keyword"][0]
        if start - keyword.end_byte == 1:
            definition.start = definition.head = keyword.start_byte
        else:
            definition.keyword = keyword.type
    if language.wrappers or language.decorators:
        _include_decorators(language, node, definition)
    if language.doc_attributes:
        attach_attributes(source, node, definition)
    return definition


def _end_of_code(language: Language, node: Node) -> int:
    """Return the end of the node's last token that is no comment."""
    while node.type not in language.lexed_nodes and node.type != "string":
        code = [child for child in node.children if not child.is_extra and child.end_byte > child.start_byte]
        if not code:
            break
        node = code[-1]
    return node.end_byte


def _read_name(language: Language, source: bytes, captures: _Captures, definition: DefinitionSpan) -> bool:
    """Fill in the definition's name and owner. Return False if the match turns out to define nothing."""
    if "name" in captures:
        start, end = captures["name"][0].byte_range
        path_start = start
        if "until" in captures:
            end = captures["until"][0].start_byte
    elif "path" in captures:
        path_start, end = captures["path"][0].byte_range
        last = _LAST_PART.search(source, max(path_start, end - 200), end)
        start = last.start() if last else end
    elif "declarator" in captures:
        path_start, name, is_function = _unwrap_declarator(captures["declarator"][0])
        start, end = name.byte_range
        if name.type == "operator_cast":
            end = max(source.find(b"(", start, end), start)
        if is_function and (definition.kind in VALUE_KINDS or definition.kind == "field"):
            return False
        if not is_function and definition.kind == "function":
            return False
    else:
        if "owner" in captures:
            definition.owner = parse_owner(language, source[slice(*captures["owner"][0].byte_range)].decode())
        return True
    is_instance_variable = definition.kind == "field" and source.startswith(b"@", start)
    if is_instance_variable or source[start : start + 1] in (b'"', b"'", b"`", b":"):
        path_start = start = start + 1
        if source[end - 1 : end] in (b'"', b"'", b"`"):
            end -= 1
    definition.name, definition.name_start = source[start:end].decode().partition("\n")[0].rstrip(), start
    if definition.kind == "field":
        definition.name = definition.name.removesuffix(":")  # The key of a keyword list.
    if "owner" in captures:
        path_start, start = captures["owner"][0].byte_range
    if path_start < start:
        definition.owner = parse_owner(language, source[path_start:start].decode())
    return bool(definition.name)


def _unwrap_declarator(node: Node) -> tuple[int, Node, bool]:
    """Take a C declarator apart.

    Return where the qualified name starts, the bare name, and whether the declarator nearest to it is a function's.
    """
    is_function = False
    while node.type.endswith("_declarator") and node.named_child_count:
        if node.type not in ("parenthesized_declarator", "attributed_declarator", "init_declarator"):
            is_function = node.type == "function_declarator"
        children = node.named_children
        node = node.child_by_field_name("declarator") or children[0 if node.type == "attributed_declarator" else -1]
    start = node.start_byte
    while node.type in _NAMED_BY_FIELD and (inner := node.child_by_field_name("name")):
        node = inner
    return start, node, is_function or node.type == "operator_cast"


def _include_decorators(language: Language, node: Node, definition: DefinitionSpan) -> None:
    """Extend a definition over its wrappers and decorators, and start its signature after the decorators."""
    while language.wrappers and (parent := node.parent) and parent.type in language.wrappers:
        previous = node.prev_named_sibling
        if previous and previous.type == node.type:
            break
        node = parent
    definition.start = definition.head = node.start_byte
    if not language.decorators:
        return
    definition.head = min(_after_decorators(language, node), definition.name_start)
    previous = node.prev_sibling
    while previous and previous.type in language.prefixes:
        definition.start = definition.head = previous.start_byte
        previous = previous.prev_sibling
    while previous and (previous.type in language.decorators or (previous.is_extra and not previous.is_error)):
        if not previous.is_extra:
            definition.start = previous.start_byte
        previous = previous.prev_sibling


def _after_decorators(language: Language, node: Node) -> int:
    """Return the offset of the node's first token that is in no decorator or comment."""
    cursor = node.walk()
    while current := cursor.node:
        if current.type in language.decorators or current.is_extra:
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return node.start_byte
        elif not cursor.goto_first_child():
            return current.start_byte
    return node.start_byte
