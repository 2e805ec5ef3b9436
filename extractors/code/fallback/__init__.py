"""Finding symbols with plain patterns, for source that defeats its grammar. Nothing here imports tree-sitter."""

from postil.extractors.code.definitions import build_symbols
from postil.extractors.code.fallback.declarations import scan_declarations
from postil.extractors.code.fallback.line_patterns import scan_lines
from postil.extractors.code.languages import Language
from postil.extractors.code.preprocessor import Preprocessed, preprocess
from postil.extractors.code.spans import DefinitionSpan
from postil.protocol.extracted.entries import Symbol


def scan_symbols(language: Language, source: bytes) -> list[Symbol]:
    """Find the functions and types, and some of the constants, in order of position."""
    code = preprocess(language, source)
    return [symbol for symbol, _ in build_symbols(language, source, scan_definitions(language, code) + code.macros)]


def scan_definitions(language: Language, code: Preprocessed) -> list[DefinitionSpan]:
    """Find definitions with the language's line patterns, or as C-style declarations if it has none."""
    if language.patterns is None:
        return list(scan_declarations(language, code.masked))
    return list(scan_lines(language, code.text, code.masked))
