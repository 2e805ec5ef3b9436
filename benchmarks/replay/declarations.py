"""What settings, schemas and notebooks hold, read with ruamel.yaml, expat and a few patterns.

A row is a name, its owner, its line, its last line, whether it is plain, and its kind.
"""

import re
from xml.parsers import expat

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode, YAMLError

_SIMPLE_KEY = re.compile(r"[A-Za-z_][\w-]*")
_PROPERTY = re.compile(r"([A-Za-z_][\w.-]*)\s*[=:]")
_TABLE = re.compile(r"(?im)^create table (?:if not exists )?[`\"]?(\w+)[`\"]?\s*\([^;]*")


def key_rows(text):
    """The keys of YAML or JSON, and the names of list items. None if it does not parse."""
    documents = _compose(text)
    return documents and [row for document in documents for row in _key_rows(document, "", is_simple=True)]


def property_rows(text):
    for number, line in enumerate(text.split("\n"), 1):
        if key := _PROPERTY.match(line):
            owner, _, name = key[1].rpartition(".")
            yield name, owner, number, number, False, "key"


def table_rows(text):
    for table in _TABLE.finditer(text):
        line = text.count("\n", 0, table.start()) + 1
        yield table[1], "", line, line + table[0].count("\n"), False, "table"


def statement_rows(text):
    """The statements of a MyBatis mapper. Other XML has none."""
    parser, open_elements, rows = expat.ParserCreate("utf-8"), [], []

    def leave(tag):
        attributes, line = open_elements.pop()
        if len(open_elements) == 1 and tag in ("select", "insert", "update", "delete") and "id" in attributes:
            owner = open_elements[0][0].get("namespace", "").rpartition(".")[2]
            rows.append((attributes["id"], owner, line, parser.CurrentLineNumber, False, "query"))

    parser.StartElementHandler = lambda _, attributes: open_elements.append((attributes, parser.CurrentLineNumber))
    parser.EndElementHandler = leave
    try:
        parser.Parse(text.encode(), True)
    except expat.ExpatError:
        return None
    return rows


def cell_lines(text):
    """Each line of a notebook's cells: its line in the file, its cell's number, whether it is code, and its text."""
    for notebook in _compose(text) or ():
        for number, cell in enumerate(_member(notebook, "cells").value, 1):
            source, is_code = _member(cell, "source"), _member(cell, "cell_type").value == "code"
            for piece in source.value if isinstance(source, SequenceNode) else [source]:
                for line in piece.value.splitlines():
                    yield piece.start_mark.line + 1, number, is_code, line


def _compose(text):
    try:
        return list(YAML(typ="safe").compose_all(text))
    except YAMLError:
        return None


def _member(mapping, name):
    return next(value for key, value in mapping.value if key.value == name)


def _key_rows(node, owner, *, is_simple):
    """A key is simple, and has a kind, where every tool would spell its path alike: outside lists, with no odd name."""
    if isinstance(node, SequenceNode):
        for item in node.value:
            yield from _key_rows(item, owner, is_simple=False)
    elif isinstance(node, MappingNode):
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                continue
            line, has_kind = key.start_mark.line + 1, is_simple and bool(_SIMPLE_KEY.fullmatch(key.value))
            end_line = max(line, value.end_mark.line + isinstance(value, ScalarNode))
            for name in {key.value, key.value.rpartition(".")[2]}:
                yield name, owner, line, end_line, False, "key" if has_kind else ""
            if key.value.lower() in ("name", "id") and isinstance(value, ScalarNode):
                yield value.value, owner, value.start_mark.line + 1, end_line, False, ""
            # An alias leads back to its anchor's lines.
            if value.start_mark.index >= key.start_mark.index:
                yield from _key_rows(value, f"{owner}.{key.value}".lstrip("."), is_simple=has_kind)
