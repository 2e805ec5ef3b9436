"""The tree that every settings format is read into, and the tokens of its nodes."""

import re
from collections.abc import Iterable
from textwrap import dedent
from typing import Literal

from msgspec import Struct

Role = Literal["key", "item", "list", "scalar"]

# Anything deeper is kept as a child at this depth, so that walking the tree cannot overflow the stack.
_MAX_DEPTH = 40
_BLOCK_HEADER = re.compile(r"([|>])[-+\d]{0,2}[ \t]*+(?:#.*)?\n")
_QUOTED = re.compile(r"""("{3}|'{3}|["'])(.*)\1""", re.DOTALL)
_ESCAPE = re.compile(r"""\\(["\\/])""")
_NOT_A_STRING = re.compile(r"true|false|null|~|[-+]?\d++(?:\.\d++)?")


class Setting(Struct, gc=False):
    """A key with its value, a mapping that is an item of a list, a list, or a scalar."""

    role: Role
    start: int
    end: int
    name: str = ""
    """A key's name. An item has one only in TOML, where `[[name]]` repeats the name of its list."""
    name_end: int = 0
    children: "list[Setting]" = []


def nest(settings: Iterable[Setting]) -> list[Setting]:
    """Arrange settings into trees by their offsets. Of two with the same range, the earlier is the parent."""
    roots: list[Setting] = []
    enclosing: list[Setting] = []
    for setting in sorted(settings, key=lambda found: (found.start, -found.end)):
        while enclosing and enclosing[-1].end <= setting.start:
            enclosing.pop()
        if enclosing and setting.start < enclosing[-1].name_end:
            continue  # A grammar may take the key itself for a scalar.
        (enclosing[-1].children if enclosing else roots).append(setting)
        if setting.role != "scalar" and len(enclosing) < _MAX_DEPTH:
            enclosing.append(setting)
    return roots


def unquote(text: str) -> str:
    """Return what a scalar or a key says, without its quotes and the escapes that they called for."""
    if not (quoted := _QUOTED.fullmatch(text)):
        return text
    return quoted[2].replace("''", "'") if text[0] == "'" else _ESCAPE.sub(r"\1", quoted[2])


def tokenize_setting(source: bytes, setting: Setting) -> list[str]:
    """List the tokens of a setting. They show its structure, and not the style that it is written in."""
    if setting.role == "scalar":
        return _tokenize_scalar(source[setting.start : setting.end].decode(errors="replace"))
    words = [setting.name] if setting.name else []
    words.append("[" if setting.role == "list" else "{")
    for child in setting.children:
        words += tokenize_setting(source, child)
    words.append("]" if setting.role == "list" else "}")
    return words


def _tokenize_scalar(text: str) -> list[str]:
    if header := _BLOCK_HEADER.match(text):
        body = dedent(text[header.end() :]).strip()
        return [line.rstrip() for line in body.split("\n")] if header[1] == "|" else [" ".join(body.split())]
    value = unquote(text)
    if "\n" in value:
        return [" ".join(value.replace("\\\n", "").split())]
    # Quotes count only where they make a string of what would be a number or a boolean.
    return [f'"{value}"' if value != text and _NOT_A_STRING.fullmatch(value) else value]
