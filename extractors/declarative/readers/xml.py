"""Reading the elements of XML that other files refer to by name."""

import re
from functools import cache
from html import unescape
from typing import NamedTuple

from tree_sitter import Node

from postil.extractors.code.signatures import MAX_VALUE
from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.grammars import find_matches, parse
from postil.extractors.declarative.lexer import Token, hashed_tokens, lex, normalize_quotes
from postil.extractors.declarative.outline import (
    MAX_NAME,
    DeclarativeOutline,
    DeclaredSymbol,
    clip_source,
    read_block_above,
)
from postil.protocol.extracted.entries import SymbolKind

_SYNTAX = Syntax(
    (b"<!--",),
    rb"<!--(?s:.)*?(?:-->|\Z)|<!\[CDATA\[|\]\]>",
    rb""""[^"<>]*+"|'[^'<>]*+'|&#?\w++;""",
    block_comments=False,
)
_STATEMENTS = frozenset({"select", "insert", "update", "delete", "statement", "procedure"})
_ID_ATTRIBUTES = ("id", "Id", "xml:id", "x:Name", "x:Key", "fx:id")
_HAS_LETTER = re.compile(r"[^\W\d]")


class _Element(NamedTuple):
    tag: str
    attributes: dict[str, tuple[str, int]]
    """The value of each attribute, and its offset."""
    start: int
    tag_end: int
    end: int


def read_xml(path: str, source: bytes) -> DeclarativeOutline:
    """Read a mapper's statements, the keys of Maven and .NET, named resources and any element with an id."""
    if not source.lstrip().startswith(b"<"):
        # Other programs name their files `.config` and `.props` too.
        return DeclarativeOutline([], lambda found: [], None)
    matches = sorted(find_matches("xml", parse("xml", source)), key=lambda captures: "element" in captures)
    by_start = {captures["tag"][0].start_byte: captures for captures in matches}
    declarations = []
    enclosing: list[_Element] = []
    for start in sorted(by_start):
        element = _read_element(source, by_start[start])
        if enclosing and enclosing[0].tag == "svg":
            break
        while len(enclosing) > 1 and enclosing[-1].end <= element.start:
            enclosing.pop()
        if found := _declare(source, element, enclosing):
            declarations.append(found)
        enclosing.append(element)

    @cache
    def tokens() -> list[Token]:
        return lex(_SYNTAX, source, 0, len(source))

    return DeclarativeOutline(declarations, lambda found: hashed_tokens(tokens(), found, _normalize), None)


def _read_element(source: bytes, captures: dict[str, list[Node]]) -> _Element:
    def text(node: Node) -> str:
        return source[node.start_byte : node.end_byte].decode(errors="replace")

    tag = captures["tag"][0]
    name, *others = tag.named_children
    attributes = {}
    for parts in (other.named_children for other in others if other.type == "Attribute"):
        attributes[text(parts[0])] = (text(parts[-1])[1:-1], parts[-1].start_byte + 1)
    return _Element(text(name), attributes, *tag.byte_range, captures.get("element", [tag])[0].end_byte)


def _declare(source: bytes, element: _Element, enclosing: list[_Element]) -> DeclaredSymbol | None:
    if not (identity := _identify(element, enclosing)):
        return None
    kind, owner, name, offset = identity
    if len(name) + len(owner) > MAX_NAME or "\n" in name or not _HAS_LETTER.search(name):
        return None
    if kind == "key" and name.rpartition(".")[2]:
        offset += len(name[: name.rfind(".") + 1].encode())
        owner, _, name = name.rpartition(".")
    signature = clip_source(source, element.start, element.tag_end)
    content_end = source.find(b"<", element.tag_end, element.end)
    if kind != "query" and content_end >= 0 and source.startswith(b"</", content_end):
        signature += f"{clip_source(source, element.tag_end, content_end, MAX_VALUE)}</{element.tag}>"
    doc, doc_lines = read_block_above(source, element.start, b"<!--", b"-->")
    if doc.startswith("<"):
        doc, doc_lines = "", 0  # An element that is commented out says nothing about the next one.
    return DeclaredSymbol(
        kind, name, offset, element.start, element.end, signature, owner, len(enclosing), doc, doc_lines
    )


def _identify(element: _Element, enclosing: list[_Element]) -> tuple[SymbolKind, str, str, int] | None:
    """Return the kind, qualifier and name of what an element declares, and the name's offset."""
    tag, attributes = element.tag, element.attributes
    root, parent = (enclosing[0], enclosing[-1].tag) if enclosing else (element, "")
    if root.tag in ("mapper", "sqlMap") and "id" in attributes:
        namespace = root.attributes.get("namespace", ("", 0))[0]
        return "query" if tag in _STATEMENTS else "resource", namespace.rpartition(".")[2], *attributes["id"]
    if root.tag == "project" and parent == "properties":
        return "key", "", tag, element.start + 1
    if tag in ("add", "entry") and "key" in attributes:
        return "key", "", *attributes["key"]
    if parent == "resources" and "name" in attributes:
        # Android's code says `R.string.title`, and `R.array.days` for a `string-array`.
        return "resource", attributes.get("type", (tag.rpartition("-")[2], 0))[0], *attributes["name"]
    if (parent, tag) == ("root", "data") and "name" in attributes:
        return "resource", "", *attributes["name"]
    if (parent.lower(), tag.lower()) == ("project", "target") and (
        name := attributes.get("name") or attributes.get("Name")
    ):
        return "target", "", *name
    value, offset = attributes.get("android:id", ("", 0))
    if value.startswith("@+id/"):
        return "resource", "id", value.removeprefix("@+id/"), offset + len("@+id/")
    for attribute in _ID_ATTRIBUTES:
        if attribute in attributes and tag != "svg" and "{" not in attributes[attribute][0]:
            return "resource", "", *attributes[attribute]
    return None


def _normalize(text: str) -> str:
    return " ".join(unescape(normalize_quotes(text)).split())
