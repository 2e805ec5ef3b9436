"""Parsing with a format's tree-sitter grammar, which is loaded with its query on first use."""

from functools import cache
from importlib import import_module
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from postil.extractors.declarative.formats import DECLARATIVE_FORMATS

QUERY_FOLDER = Path(__file__).with_name("queries")

# A query takes quadratic time over absurd nesting, and nothing so deep becomes a symbol.
_MAX_TREE_DEPTH = 150


def parse(format_name: str, source: bytes) -> Node:
    """Return the root of the source's syntax tree."""
    return Parser(load_grammar(format_name)[0]).parse(source).root_node


def find_matches(format_name: str, root: Node) -> list[dict[str, list[Node]]]:
    """Run the format's query over a syntax tree, and return the captures of each match."""
    cursor = QueryCursor(load_grammar(format_name)[1])
    cursor.set_max_start_depth(_MAX_TREE_DEPTH)
    return [captures for _, captures in cursor.matches(root)]


@cache
def load_grammar(format_name: str) -> tuple[Language, Query]:
    """Import the format's grammar and compile its query, once in each process."""
    grammar = next(row.grammar for row in DECLARATIVE_FORMATS if row.name == format_name and row.grammar)
    module, _, function = grammar.partition(":")
    language = Language(getattr(import_module(module), function)())
    return language, Query(language, (QUERY_FOLDER / f"{format_name}.scm").read_text(encoding="utf-8"))
