"""Tells the keys whose names do not say which they are, because they stand in a list whose items have no names.

`steps.uses` means the first step that has the key, whichever that is. So such a key is anchored by its lines.
"""

from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol
from postil.protocol.extracted.entries import Symbol

_ITEM_STARTS = ("- ", "{", "}, {", "[[")
"""What starts an item in YAML, JSON and TOML."""


def is_known_only_by_position(snapshot: Snapshot, parsed: ParsedSymbol) -> bool:
    """Whether a key or the like shares its whole name with another, or would if its list grew."""
    symbol, own = parsed
    if not own.is_secondary:
        return False
    others = [other for other, _ in snapshot.symbols_in(own.path) if other is not symbol]
    if any((other.qualified_name, other.kind) == (own.symbol, own.kind) for other in others):
        return True
    lines = snapshot.text(own.path).split("\n")
    parents = [other for other in others if own.symbol.startswith(f"{other.qualified_name}.")]
    parents = [other for other in parents if other.start_line <= symbol.line <= other.end_line]
    innermost_first = [symbol, *sorted(parents, key=lambda other: -len(other.qualified_name))]
    for key, parent in zip(innermost_first, [*innermost_first[1:], None], strict=True):
        if key.kind != "key" or _is_named_item(key):
            return False
        # The brace that opens a JSON file is no item.
        first = parent.line + 1 if parent else 2
        if _starts_item(lines[key.line - 1]) or _is_below_item(lines[first - 1 : key.line]):
            return True
    return False


def _is_named_item(key: Symbol) -> bool:
    """Whether it is an item that goes by the value of its `name` or `id`, which its signature then ends with."""
    return key.signature.lower().startswith(("name: ", "id: ")) and key.name.lower() not in ("name", "id")


def _starts_item(line: str) -> bool:
    return f"{line.strip()} ".startswith(_ITEM_STARTS)


def _is_below_item(lines: list[str]) -> bool:
    """Whether the last of these lines is indented below one that starts an item."""
    indents = [len(line) - len(line.lstrip()) for line in lines]
    return any(indent < indents[-1] and _starts_item(line) for line, indent in zip(lines, indents, strict=True))
