"""Loads a language's grammar and queries on first use."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, cast

import tree_sitter

from postil.extractors.code.languages import Language
from postil.protocol.extracted.entries import SymbolKind

QUERY_FOLDER = Path(__file__).with_name("queries")


class Grammar(NamedTuple):
    language: tree_sitter.Language
    query: tree_sitter.Query
    roles: dict[str, tuple[SymbolKind, bool]]
    """For each capture that spans a definition or a scope: its kind, and whether it is listed as a symbol."""


@cache
def load_grammar(language: Language) -> Grammar:
    module, _, function = language.grammar.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    text = "\n".join((QUERY_FOLDER / f"{name}.scm").read_text(encoding="utf-8") for name in language.queries)
    query = tree_sitter.Query(grammar, text)
    roles = {}
    for capture in map(query.capture_name, range(query.capture_count)):
        role, _, kind = capture.partition(".")
        if kind:
            roles[capture] = (cast(SymbolKind, kind), role == "definition")
    return Grammar(grammar, query, roles)
