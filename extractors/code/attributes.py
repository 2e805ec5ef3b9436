"""Reading Elixir's `@doc` and `@spec`, which are statements beside a definition and not parts of it."""

import re

from tree_sitter import Node

from postil.extractors.code.spans import DefinitionSpan

_DOC = re.compile(rb"@(?:module|type)?doc\b")
_MEMBER_DOC = re.compile(rb'@(?:type)?doc[\s(]++(?:~[sS])?(?=")')
_MODULE_DOC = re.compile(rb'@moduledoc[\s(]++(?:~[sS])?(?=")')
# Phoenix declares a component's attributes and slots between its documentation and its function.
_LEADING = re.compile(rb"@(?:doc|typedoc|spec|impl|deprecated|tag)\b|(?:attr|slot)[ (]++:")


def attach_attributes(source: bytes, node: Node, definition: DefinitionSpan) -> None:
    """Extend a definition over the attributes that describe it, and give it the text of its `@doc` or `@moduledoc`."""
    if definition.kind in ("module", "interface"):
        for statement in node.children[-1].named_children:
            if doc := _MODULE_DOC.match(source, statement.start_byte):
                definition.docstring = doc.end(), statement.end_byte
    elif definition.kind in ("function", "macro", "type"):
        previous = node.prev_named_sibling
        while previous and (previous.is_extra or _LEADING.match(source, previous.start_byte)):
            if not previous.is_extra:
                definition.start = previous.start_byte
            if doc := _MEMBER_DOC.match(source, previous.start_byte):
                definition.docstring = doc.end(), previous.end_byte
            previous = previous.prev_named_sibling


def is_doc_attribute(source: bytes, node: Node) -> bool:
    """Tell whether a node is documentation, which has no more tokens than a comment has."""
    return node.type == "unary_operator" and bool(_DOC.match(source, node.start_byte))
