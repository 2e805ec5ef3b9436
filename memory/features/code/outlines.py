"""The outline of a file: its symbols or headings in line order, each with how deeply it is nested."""

from collections import Counter
from collections.abc import Sequence

from postil.extractors.code.suites import Block
from postil.memory.features.code.passages import mask_signature
from postil.protocol.extracted.entries import Section, Symbol
from postil.protocol.methods.code import OutlineEntry
from postil.protocol.secrets import redact


def outline_symbols(symbols: Sequence[Symbol]) -> list[OutlineEntry]:
    """Nest symbols that are in line order. One lies in another if both its lines and its qualified name do."""
    entries = []
    around: list[Symbol] = []
    for symbol in symbols:
        while around and not (symbol.line <= around[-1].end_line and _is_member(symbol, around[-1])):
            around.pop()
        signature = mask_signature(symbol.signature)
        entries.append(OutlineEntry(symbol.name, symbol.kind, symbol.line, symbol.end_line, len(around), signature))
        around.append(symbol)
    return entries


def outline_suite(symbols: Sequence[Symbol], blocks: Sequence[Block]) -> list[OutlineEntry]:
    """List a test file's blocks among its symbols. What is defined inside a block is left out."""
    if not blocks:
        return outline_symbols(symbols)
    in_blocks = {line for block in blocks if not block.depth for line in range(block.line, block.end_line + 1)}
    entries = outline_symbols([symbol for symbol in symbols if symbol.line not in in_blocks])
    depths = Counter(line for entry in entries for line in range(entry.line + 1, entry.end_line + 1))
    tests = [
        OutlineEntry(redact(block.title), "test", block.line, block.end_line, block.depth + depths[block.line])
        for block in blocks
    ]
    return sorted([*entries, *tests], key=lambda entry: entry.line)


def find_members(symbols: Sequence[Symbol], owner: Symbol) -> list[Symbol]:
    """Find what a file defines in a symbol. As in Go and Rust, a type's methods may stand outside its lines."""
    return [symbol for symbol in symbols if _is_member(symbol, owner)]


def outline_sections(sections: Sequence[Section]) -> list[OutlineEntry]:
    """List a document's headings. Each ends where the last section below it does."""
    entries = []
    around: list[tuple[str, OutlineEntry]] = []
    for section in sections:
        if section.opens and section.title:
            while around and not section.trail.startswith(f"{around[-1][0]} > "):
                around.pop()
            entry = OutlineEntry(redact(section.title), "heading", section.line, 0, len(around), page=section.page)
            entries.append(entry)
            around.append((section.trail, entry))
        for _, entry in around:
            entry.end_line = max(entry.line, section.end_line)
    return entries


def _is_member(symbol: Symbol, owner: Symbol) -> bool:
    return symbol.qualified_name.startswith(f"{owner.qualified_name}.")
