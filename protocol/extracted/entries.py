"""The symbols and sections that the extractors find in a file.

Lines count from 1, and only LF, CRLF and CR end one.
"""

from typing import Literal

from msgspec import Struct

SymbolKind = Literal[
    "function", "method", "constructor", "property", "class", "struct", "interface", "trait", "enum",
    "type", "module", "constant", "variable", "macro", "field", "key", "table", "query", "resource", "target",
]  # fmt: skip
SECONDARY_KINDS = frozenset({"field", "key", "table", "query", "resource", "target"})
"""The kinds that give way to a function, type or constant of the same name. Notes of format 1 have none of them.

A `field` is a member that only holds a value: an attribute, an enum's member or a column. A `key` is a setting's or an
environment variable's. A `table` may be a view. A `query` is a mapper's statement or a GraphQL operation. A `resource`
is a Terraform block or an XML element with an id. A `target` is what a tool runs by name, such as a package script.
"""


class Symbol(Struct, array_like=True, gc=False):
    """A definition in source code."""

    name: str
    qualified_name: str
    """The enclosing names and its own, joined by dots in every language."""
    kind: SymbolKind
    signature: str
    doc: str
    line: int
    """The line that holds the name."""
    start_line: int
    """The first line of its doc comment or decorators, if it has any."""
    end_line: int
    declared_only: bool = False
    """True for a prototype or an overload whose body is elsewhere."""


MentionForm = Literal["span", "block", "prose"]


class Mention(Struct, array_like=True, gc=False):
    """A name in a document that may refer to a symbol."""

    name: str
    qualifier: str
    """The names before it, joined by dots: `httpx.Client` in `httpx.Client.send`."""
    form: MentionForm
    """Where it appears: in inline code, in a code block or in running text."""
    called: bool
    line: int


WORD_EXTENSIONS = ("docx", "docm", "dotx", "dotm")
"""The files whose sections count paragraphs, since they have no lines."""


class Section(Struct, array_like=True, gc=False):
    """One chunk of the text under a heading."""

    title: str
    """The nearest heading; empty where the document has none."""
    trail: str
    """The headings above it and its own, joined by ` > `."""
    text: str
    summary: str
    line: int
    end_line: int
    opens: bool
    """True for a section's first chunk, whose `line` is the heading's."""
    page: int | None = None
    mentions: list[Mention] = []
