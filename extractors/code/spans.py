"""A definition as offsets into its source, which is what a grammar and a fallback pattern both give."""

from typing import NamedTuple

from msgspec import Struct

from postil.protocol.extracted.entries import SymbolKind

TYPE_KINDS = frozenset({"class", "struct", "interface", "trait", "enum"})
VALUE_KINDS = frozenset({"constant", "variable"})


class DefinitionSpan(Struct, gc=False):
    """The byte offsets of a definition's parts, and what else its parser could tell about it."""

    kind: SymbolKind
    name: str
    name_start: int
    start: int
    """The start of its first decorator or modifier."""
    head: int
    """The start of its signature."""
    body: int
    """The end of its signature. Only what starts from here on is nested in it."""
    end: int
    owner: str = ""
    """A qualifier that it spells out itself, such as a receiver's type."""
    keyword: str = ""
    """The keyword of the group that it is in, as in Go's `const (...)`."""
    has_value: bool = False
    """Whether the body is a value, whose beginning is worth showing in the signature."""
    docstring: tuple[int, int] | None = None
    declared_only: bool = False
    is_stored: bool = False
    """Whether a property only stores a value, and so is a part of its type's shape."""
    has_error: bool = False
    """Whether the grammar met an error in it."""
    is_symbol: bool = True
    """False for a block that only lends its name or hides its locals, such as an `impl` or a lambda."""
    name_end: int = 0
    """The end of its name. It is set only where the source may space the name differently from `name`."""
    opaque: bool = False
    """True for a block whose text the grammar does not read as code."""
    is_parameter: bool = False
    """True for a field that is declared among the parameters of its type or of a constructor."""
    is_assigned: bool = False
    """True for a field that an assignment makes, which counts only in a constructor."""


class PlacedDefinition(NamedTuple):
    """A definition with the kind and the name that it has where it stands."""

    definition: DefinitionSpan
    kind: SymbolKind
    qualified_name: str


def order_of(definition: DefinitionSpan) -> tuple[int, int, int]:
    """Return the key that sorts definitions by position, each before those that are nested in it."""
    return definition.start, -definition.end, definition.name_start
