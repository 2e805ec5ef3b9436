"""Loading a language's grammar and queries on first use."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, cast

import tree_sitter

from postil.extractors.code.languages import Language
from postil.protocol.extracted.entries import SymbolKind

QUERY_FOLDER = Path(__file__).with_name("queries")


class Grammar(NamedTuple):
    """A tree-sitter grammar with its compiled query."""

    language: tree_sitter.Language
    query: tree_sitter.Query
    definition_captures: dict[str, tuple[SymbolKind, bool]]
    """For each capture that spans a definition or a scope: its kind, and whether it is a symbol."""


@cache
def load_grammar(language: Language) -> Grammar:
    """Import the language's grammar and compile its queries, once in each process."""
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    text = "\n".join((QUERY_FOLDER / f"{name}.scm").read_text(encoding="utf-8") for name in query_names(language))
    query = tree_sitter.Query(grammar, text)
    definition_captures = {}
    for capture in map(query.capture_name, range(query.capture_count)):
        prefix, _, kind = capture.partition(".")
        if kind:
            definition_captures[capture] = (cast(SymbolKind, kind), prefix == "definition")
    return Grammar(grammar, query, definition_captures)


def query_names(language: Language) -> tuple[str, ...]:
    """Name the query files of a language. A component's script has idioms that a plain script does not."""
    return (*language.queries, "component") if language.container == "component" else language.queries
