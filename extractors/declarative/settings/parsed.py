"""Reading settings with a grammar. These captures are the whole contract with the query files:

@key     a key with its value
@item    a mapping that is an item of a list
@name    the key's name
@list    a list
@scalar  a value that has no parts
"""

import re
from pathlib import PurePosixPath

from tree_sitter import Node

from postil.extractors.code import syntax
from postil.extractors.declarative.grammars import find_matches, parse, parse_in_pieces
from postil.extractors.declarative.outline import DeclarativeOutline
from postil.extractors.declarative.settings.keys import outline_settings
from postil.extractors.declarative.settings.tree import Role, Setting, unquote

_ROLES: tuple[Role, ...] = ("scalar", "key", "item", "list")
_SCRIPTS_KEYS = {"package.json": "scripts", "composer.json": "scripts", "deno.json": "tasks", "deno.jsonc": "tasks"}
_TRAILING_COMMA = re.compile(rb",(?=\s*+[\]}])")
_TABLE_HEADER = re.compile(rb"^\[", re.MULTILINE)
_KEY_PART = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'|[^\s.]+""")


def read_json(path: str, source: bytes) -> DeclarativeOutline:
    """Read JSON, with or without comments and trailing commas."""
    root = parse("json", source)
    if root.has_error:
        # Only offsets are taken from the tree, so it does no harm that this also blanks commas in strings.
        root = parse("json", _TRAILING_COMMA.sub(b" ", syntax.C.without_comments(source)))
    scripts_key = _SCRIPTS_KEYS.get(PurePosixPath(path).name.lower(), "")
    return outline_settings(source, read_settings("json", source, root), syntax.C, scripts_key)


def read_toml(path: str, source: bytes) -> DeclarativeOutline:
    """Read TOML."""
    settings = []
    for offset, _, root in parse_in_pieces("toml", source, syntax.PYTHON, _TABLE_HEADER):
        settings += read_settings("toml", source, root, offset)
    return outline_settings(source, settings, syntax.PYTHON)


def read_settings(format_name: str, source: bytes, root: Node, offset: int = 0) -> list[Setting]:
    """List the settings in a syntax tree of the text that starts at `offset` in the source."""
    settings = []
    for captures in find_matches(format_name, root):
        for role in _ROLES:
            if role in captures:
                break
        start, end = captures[role][0].byte_range
        setting = Setting(role, offset + start, offset + end)
        if "name" in captures:
            name = captures["name"][0]
            setting.name_end = offset + name.end_byte
            text = source[offset + name.start_byte : setting.name_end].decode(errors="replace")
            parts = _KEY_PART.findall(text) if name.type == "dotted_key" else [text]
            setting.name = "" if "\n" in text else ".".join(map(unquote, parts))
        if start < end:
            settings.append(setting)
    # A list of one item, or a key with no value, has the same range as its child.
    return sorted(settings, key=lambda setting: ("list", "item", "key", "scalar").index(setting.role))
