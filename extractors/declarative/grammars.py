"""Parsing with a format's tree-sitter grammar, which is loaded with its query on first use."""

import re
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from postil.extractors.code.syntax import Syntax
from postil.extractors.declarative.formats import DECLARATIVE_FORMATS

QUERY_FOLDER = Path(__file__).with_name("queries")

# A query takes quadratic time over absurd nesting, and nothing so deep becomes a symbol.
_MAX_TREE_DEPTH = 150
_MAX_ERROR_WIDTH = 2000


def parse(format_name: str, source: bytes) -> Node:
    """Return the root of the source's syntax tree."""
    return Parser(load_grammar(format_name)[0]).parse(source).root_node


def parse_in_pieces(
    format_name: str, source: bytes, syntax: Syntax, head: re.Pattern[bytes]
) -> list[tuple[int, int, Node]]:
    """Return the range and the tree of the whole source or, if that has an error, of each piece that `head` begins.

    An error swallows the blocks that follow it, so this keeps it to its own.
    """
    root = parse(format_name, source)
    if not root.has_error:
        return [(0, len(source), root)]
    starts = sorted({0, *(found.start() for found in head.finditer(syntax.mask(source)))})
    return [(start, end, parse(format_name, source[start:end])) for start, end in pairwise([*starts, len(source)])]


def find_matches(format_name: str, root: Node) -> list[dict[str, list[Node]]]:
    """Run the format's query over a syntax tree, and return the captures of each match."""
    cursor = QueryCursor(load_grammar(format_name)[1])
    cursor.set_max_start_depth(_MAX_TREE_DEPTH)
    return [captures for node in _split_wide_errors(root) for _, captures in cursor.matches(node)]


@cache
def load_grammar(format_name: str) -> tuple[Language, Query]:
    """Import the format's grammar and compile its query, once in each process."""
    grammar = next(row.grammar for row in DECLARATIVE_FORMATS if row.name == format_name and row.grammar)
    module, _, function = grammar.partition(":")
    language = Language(getattr(import_module(module), function)())
    return language, Query(language, (QUERY_FOLDER / f"{format_name}.scm").read_text(encoding="utf-8"))


def _split_wide_errors(root: Node) -> list[Node]:
    """Return the nodes to query: the root, or the parts of an error so wide that querying it takes quadratic time."""
    nodes = [root] if root.is_error or not root.has_error else root.children
    if not any(node.is_error and node.child_count > _MAX_ERROR_WIDTH for node in nodes):
        return [root]
    return [part for node in nodes for part in (node.named_children if node.is_error else [node])]
