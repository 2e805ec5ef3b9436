"""Naming the keys in a tree of settings."""

import re

from postil.extractors.code.signatures import MAX_VALUE
from postil.extractors.code.syntax import Syntax
from postil.extractors.code.tokens import OWN_NAME
from postil.extractors.declarative.outline import (
    MAX_NAME,
    MAX_OWNER,
    DeclarativeOutline,
    DeclaredSymbol,
    clip,
    clip_source,
)
from postil.extractors.declarative.settings.tree import Setting, nest, tokenize_setting, unquote

_NAMING_KEYS = ("name", "id", "Name", "Id")
_ITEM_NAME = re.compile(r"(?![|>*&!{$])(?=.*[^\W\d]).+")
_DOTTED = re.compile(r"[^\W\d][\w\[\]-]*+(?:\.[\w\[\]-]++)+")


def outline_settings(
    source: bytes, settings: list[Setting], syntax: Syntax, scripts_key: str = ""
) -> DeclarativeOutline:
    """Nest the settings and declare their keys. Those under the top-level `scripts_key` are targets."""
    keys = _Keys(source, syntax, scripts_key)
    keys.declare_all(nest(settings), "", 0, None)
    return DeclarativeOutline(keys.declarations, keys.tokenize, syntax)


class _Keys:
    """The keys of one file, as a walk over its tree finds them."""

    def __init__(self, source: bytes, syntax: Syntax, scripts_key: str) -> None:
        self.declarations: list[DeclaredSymbol] = []
        self._source = source
        self._syntax = syntax
        self._scripts_key = scripts_key
        self._settings: dict[int, Setting] = {}
        self._seen_tables: set[str] = set()

    def declare_all(self, settings: list[Setting], owner: str, depth: int, seen: set[str] | None) -> None:
        """Declare some siblings and all that they hold.

        The items of a list that have no name repeat each other's keys, so only the first of each is declared.
        Within such a list, `seen` holds the qualified names so far.
        """
        if len(owner) > MAX_OWNER:
            return
        for setting in settings:
            if setting.role == "list":
                self.declare_all(setting.children, owner, depth, set() if seen is None else seen)
            elif setting.role == "item":
                self._declare_item(setting, owner, depth, self._seen_tables if seen is None else seen)
            elif setting.role == "key" and 0 < len(setting.name) <= MAX_NAME:
                self._declare_key(setting, owner, depth, seen)

    def tokenize(self, declaration: DeclaredSymbol) -> list[str]:
        """List the tokens of a key or a named item."""
        setting = self._settings[declaration.name_start]
        words = [OWN_NAME]
        for child in setting.children:
            if not child.start <= declaration.name_start < child.end:
                words += tokenize_setting(self._source, child)
        return words

    def _declare_key(self, key: Setting, owner: str, depth: int, seen: set[str] | None) -> None:
        if key.name == "<<" or "{{" in key.name:  # A merge, or a name that a template computes.
            self.declare_all(key.children, owner, depth + 1, seen)
            return
        path = _join(owner, key.name)
        if seen is None or path not in seen:
            signature = f"{key.name}: {self._format_value(key)}".rstrip()
            found = DeclaredSymbol(
                "key", key.name, key.name_end - 1, key.start, self._end(key), signature, owner, depth
            )
            if owner and owner == self._scripts_key:
                found.kind, found.depth = "target", 0
            elif _DOTTED.fullmatch(key.name):
                found.owner, _, found.name = path.rpartition(".")
            if found.name in self._source[key.start : key.name_end].decode(errors="ignore"):
                self._add(found, key)
        if seen is not None:
            seen.add(path)
        self.declare_all(key.children, path, depth + 1, seen)

    def _declare_item(self, item: Setting, owner: str, depth: int, seen: set[str]) -> None:
        """Declare an item under the value of its `name` or `id`. One that has neither lends its keys to the list."""
        keys = {child.name: child for child in item.children if len(child.children) == 1}
        for key in (keys[name] for name in _NAMING_KEYS if name in keys):
            value = key.children[0]
            if value.role != "scalar" or value.end - value.start > MAX_NAME:
                continue
            written = self._source[value.start : value.end].decode(errors="replace")
            name = unquote(written)
            if _ITEM_NAME.fullmatch(name) and name in written:
                owner = _join(owner, item.name)
                signature = f"{key.name}: {written}"
                self._add(
                    DeclaredSymbol("key", name, value.start, item.start, self._end(item), signature, owner, depth), item
                )
                others = [child for child in item.children if child is not key]
                self.declare_all(others, _join(owner, name), depth + 1, None)
                return
        if item.name:
            self._declare_key(item, owner, depth, seen)
        else:
            self.declare_all(item.children, owner, depth, seen)

    def _add(self, declaration: DeclaredSymbol, setting: Setting) -> None:
        self.declarations.append(declaration)
        self._settings[declaration.name_start] = setting

    def _format_value(self, key: Setting) -> str:
        """Show the start of a scalar or of a list of scalars. A mapping shows nothing, since its keys are symbols."""
        parts = []
        for value in key.children[:MAX_VALUE]:
            if value.role == "scalar":
                parts.append(clip_source(self._source, value.start, value.end, MAX_VALUE))
            elif value.role == "list" and all(item.role == "scalar" for item in value.children):
                items = (clip_source(self._source, item.start, item.end, MAX_VALUE) for item in value.children[:30])
                parts.append(f"[{', '.join(items)}]")
            else:
                return ""
        return clip(" ".join(parts), MAX_VALUE)

    def _end(self, setting: Setting) -> int:
        """Return where a setting ends, without the comments and blank lines that a grammar counts as its tail."""
        last = self._end(setting.children[-1]) if setting.children else max(setting.name_end, setting.start)
        tail = self._source[last : setting.end]
        if setting.role != "scalar" and tail:
            tail = self._syntax.without_comments(tail)
        return last + len(tail.rstrip())


def _join(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner and name else owner or name
