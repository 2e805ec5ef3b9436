"""Finding the symbols in a declarative file, and the tokens that anchors hash.

Any change to the tokens that a reader gives makes users' anchors read as changed.
"""

from collections.abc import Callable
from importlib import import_module

from postil.extractors.code.docs import read_comment_above
from postil.extractors.declarative.formats import DeclarativeFormat
from postil.extractors.declarative.grammars import load_grammar
from postil.extractors.declarative.outline import DeclarativeOutline, DeclaredSymbol
from postil.protocol.extracted.entries import Symbol


def extract_symbols(format: DeclarativeFormat, path: str, source: bytes) -> list[Symbol]:
    """Find the symbols, in order of position. `source` is UTF-8 with LF line ends, and may have syntax errors."""
    outline = _load_reader(format)(path, source)
    return [symbol for symbol, _ in _build_symbols(format, source, outline)]


def tokenize_symbols(format: DeclarativeFormat, path: str, source: bytes) -> list[tuple[Symbol, list[str]]]:
    """List the symbols that `extract_symbols` gives, each with its tokens."""
    outline = _load_reader(format)(path, source)
    return [(symbol, outline.tokenize(found)) for symbol, found in _build_symbols(format, source, outline)]


def load_parser(format: DeclarativeFormat) -> None:
    """Import the format's reader and grammar, so that this does not count towards a file's time."""
    _load_reader(format)
    if format.grammar:
        load_grammar(format.name)


def _load_reader(format: DeclarativeFormat) -> Callable[[str, bytes], DeclarativeOutline]:
    module, _, function = format.reader.partition(":")
    reader: Callable[[str, bytes], DeclarativeOutline] = getattr(import_module(f"{__package__}.{module}"), function)
    return reader


def _build_symbols(
    format: DeclarativeFormat, source: bytes, outline: DeclarativeOutline
) -> list[tuple[Symbol, DeclaredSymbol]]:
    kept = sorted(outline.declarations, key=lambda found: (found.depth, found.start))[: format.max_symbols]
    symbols = []
    offset, line = 0, 1
    last_end, last_end_line = 0, 0
    for found in sorted(kept, key=lambda found: (found.start, -found.end, found.depth)):
        line += source.count(b"\n", offset, found.start)
        offset = found.start
        doc, doc_lines = read_comment_above(outline.syntax, source, found.start) if outline.syntax else ("", 0)
        if last_end <= found.start and line - doc_lines <= last_end_line:
            doc, doc_lines = "", 0  # What looks like a comment is the end of the value before.
        if found.doc:
            doc, doc_lines = found.doc, found.doc_lines
        name_line = line + source.count(b"\n", found.start, found.name_start)
        end_line = name_line + source.count(b"\n", found.name_start, found.end - 1)
        qualified_name = f"{found.owner}.{found.name}" if found.owner else found.name
        symbol = Symbol(
            found.name, qualified_name, found.kind, found.signature, doc, name_line, line - doc_lines, end_line
        )
        symbols.append((symbol, found))
        last_end, last_end_line = found.end, end_line
    return symbols
