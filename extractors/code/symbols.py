"""Finds the symbols in a source file."""

from tree_sitter import Node, Parser

from postil.extractors.code.captures import read_definitions
from postil.extractors.code.definitions import Definition, describe
from postil.extractors.code.grammars import load_grammar
from postil.extractors.code.languages import Language
from postil.protocol.entries import Symbol


def extract_symbols(language: Language, source: bytes) -> list[Symbol]:
    """The symbols in order of position. `source` is UTF-8 with LF line ends, and may have syntax errors."""
    _, definitions = parse_definitions(language, source)
    return [symbol for symbol, _ in describe(language, source, definitions)]


def parse_definitions(language: Language, source: bytes) -> tuple[Node, list[Definition]]:
    root = Parser(load_grammar(language).language).parse(source).root_node
    return root, read_definitions(language, source, root)
