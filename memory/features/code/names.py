"""Finding the symbols that a typed name means, or the nearest if it means none."""

import re
from collections.abc import Collection
from typing import NamedTuple

from postil.memory.anchors.names import to_dotted_name
from postil.memory.anchors.similar_names import find_similar_names
from postil.memory.features.code.passages import mask_signature
from postil.memory.workspace.roots import is_under
from postil.protocol.extracted.entries import SECONDARY_KINDS, Symbol
from postil.protocol.extracted.records import PRODUCTION_ROLES, Role
from postil.protocol.methods.code import Definition
from postil.ranking.mentions import dotted_name_fit, last_part, qualifier_matches
from postil.store.index.reader import File, Reader

_MAX_DEFINITIONS = 2000
_MAX_QUALIFIERS = 8
_MAX_NEAREST = 5
_DECORATION = re.compile(
    r"^(?:(?:async|class|def|fn|fun|func|function|struct|type) +|(?:self|this|cls|crate)(?:\.|::))+|/\d+$"
)
"""A keyword or a receiver before a name, or Elixir's arity after it."""
_RECEIVER = re.compile(r"\((?:\w+ +)?\*?(\w+)\)[. ]")
"""Go's `(*Cart).Total` and `(c *Cart) Total`."""


class Site(NamedTuple):
    """A symbol, and the file that defines it."""

    file: File
    symbol: Symbol

    def describe(self) -> Definition:
        """Return it as an answer gives it."""
        symbol, signature = self.symbol, mask_signature(self.symbol.signature)
        return Definition(self.file.path, symbol.line, symbol.end_line, symbol.qualified_name, symbol.kind, signature)


class Meanings(NamedTuple):
    """The definitions that a name fits. Each inner list holds the overloads of one symbol, in line order."""

    best: list[list[Site]]
    """Those that it fits best. If there are several, the name is ambiguous."""
    others: list[list[Site]]


def find_meanings(reader: Reader, typed: str, under: str = "") -> Meanings:
    """Find what a name means in a file or folder, or else in the whole project."""
    name = _normalise(typed)
    # The own name of a key, a target or a test may hold dots, colons and slashes.
    endings = [typed.split(".", count)[-1] for count in range(_MAX_QUALIFIERS)]
    sites = [Site(*row) for row in _read_definitions(reader, dict.fromkeys([last_part(name), *endings]), under)]
    fitting = [
        site
        for site in sites
        if typed in (site.symbol.name, site.symbol.qualified_name) or dotted_name_fit(name, site.file.path, site.symbol)
    ]
    if not fitting and (qualifier := name.rpartition(".")[0]):
        fitting = [site for site in sites if qualifier_matches(qualifier, site.file.path, site.symbol)]
    overloads: dict[tuple[str, str, tuple[bool, ...]], list[Site]] = {}
    for site in fitting:
        overloads.setdefault((site.file.path, site.symbol.qualified_name, _rank(name, site)), []).append(site)
    ranked = sorted(overloads.items(), key=lambda item: item[0][2], reverse=True)
    groups = [(key, sorted(group, key=lambda site: site.symbol.line)) for key, group in ranked]
    best = [group for key, group in groups if key[2] == groups[0][0][2]]
    # A prototype beside its body, or a constructor in its class, is nothing else of that name.
    shown = {(key[0], key[1]) for key, _ in groups[: len(best)]}
    others = [
        group
        for key, group in groups[len(best) :]
        if key[:2] not in shown and (key[0], key[1].rpartition(".")[0]) not in shown
    ]
    return Meanings(best, others)


def find_nearest(reader: Reader, typed: str) -> list[Site]:
    """Find the symbols whose names are most like one that means nothing: under another owner, or spelt otherwise."""
    word = last_part(_normalise(typed))
    sites = [
        Site(file, symbol)
        for name in find_similar_names(reader, word, _MAX_NEAREST)
        for file, symbol in reader.definitions(name, _MAX_NEAREST if name == word else 1)
    ]
    return sites[:_MAX_NEAREST]


def read_symbols(reader: Reader, file: File) -> list[Symbol]:
    """Read a file's symbols in line order, each before those inside it."""
    symbols = (entry for entry in reader.entries(file) if isinstance(entry, Symbol))
    return sorted(symbols, key=lambda symbol: (symbol.line, -symbol.end_line))


def _read_definitions(reader: Reader, names: Collection[str], under: str) -> list[tuple[File, Symbol]]:
    if under and (file := reader.file_at(under)):
        return [(file, symbol) for symbol in read_symbols(reader, file) if symbol.name in names]
    rows = (row for name in names for row in reader.definitions(name, _MAX_DEFINITIONS))
    return [(file, symbol) for file, symbol in rows if is_under(file.path, under)]


def _normalise(typed: str) -> str:
    return to_dotted_name(_RECEIVER.sub(r"\1.", _DECORATION.sub("", typed))).replace("/", ".")


def _rank(name: str, site: Site) -> tuple[bool, ...]:
    """Rate a definition among its namesakes. Greater is better."""
    symbol, role = site.symbol, site.file.role
    is_code = symbol.kind not in SECONDARY_KINDS
    return (
        role in (Role.SOURCE, Role.HEADER),
        is_code,
        role in PRODUCTION_ROLES,
        "." in name and f".{symbol.qualified_name}".endswith(f".{name}"),
        symbol.kind not in ("module", "constructor"),
        not symbol.declared_only,
    )
