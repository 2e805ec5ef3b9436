"""Finds the symbols that a written name stands for."""

import re
from collections.abc import Iterable

from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol
from postil.protocol.patterns import lazy_pattern

_MAX_FILES_PARSED = 60
_ARGUMENTS = lazy_pattern(r"(?<=\w)(?<!operator)(?:<[^()]*>)?\(.*\)$")
_SEPARATOR = lazy_pattern(r"::|(?<=\w)(?:->|#|\\)(?=[\w$])")


def dotted(name: str) -> str:
    """`Cart.total` for `Cart::total`, `Cart#total()` and the like."""
    return _SEPARATOR.sub(".", _ARGUMENTS.sub("", name.strip().strip("`"))).strip(".")


def named_in(snapshot: Snapshot, name: str, paths: Iterable[str]) -> list[ParsedSymbol]:
    """The symbols in these files that the name fits best."""
    fits = [(fit, parsed) for path in paths for parsed in snapshot.symbols_in(path) if (fit := _fit(name, parsed))]
    best = max((fit for fit, _ in fits), default=None)
    return [parsed for fit, parsed in fits if fit == best]


def named_anywhere(snapshot: Snapshot, indexer: Indexer, name: str) -> list[ParsedSymbol]:
    word = name.rpartition(".")[2]
    return named_in(snapshot, name, _indexed(indexer, word)) or named_in(snapshot, name, _definers(snapshot, word))


def is_ambiguous(parsed_symbols: list[ParsedSymbol]) -> bool:
    """Overloads are one thing to whoever names them."""
    return len({(parsed.fingerprint.path, parsed.fingerprint.symbol) for parsed in parsed_symbols}) > 1


def _fit(name: str, parsed: ParsedSymbol) -> tuple[bool, ...] | None:
    symbol = parsed.symbol
    if not f".{symbol.qualified_name}".endswith(f".{name}"):
        # Its module may stand before it, as in `pricing.compute_tariff`.
        module = parsed.fingerprint.path.rpartition(".")[0].replace("/", ".")
        qualifiers = (module, module.rpartition(".")[0])
        if not any(f".{qualifier}.{symbol.qualified_name}".endswith(f".{name}") for qualifier in qualifiers):
            return None
    return not symbol.declared_only, symbol.kind != "constructor", symbol.qualified_name == name


def _indexed(indexer: Indexer, word: str) -> list[str]:
    rows = indexer.read(lambda reader: reader.definitions(word, _MAX_FILES_PARSED))
    return list(dict.fromkeys(file.path for file, _ in rows))


def _definers(snapshot: Snapshot, word: str) -> list[str]:
    """The files that define the word, whether or not anybody has observed them."""
    if not word or "\0" in word or "\n" in word:
        return []
    if (known := snapshot.cache.defining_files.get(word)) and known[0] == snapshot.version:
        return known[1]
    holding = snapshot.history.files_with_word(word)
    # A line that starts with little before the word is more often its definition than a use.
    head = re.compile(rf"^[ \t]*(?:[\w<>\[\]*&:,()]+[ \t*&]+){{1,8}}(?<!return ){re.escape(word)}(?!\w)", re.MULTILINE)
    sources = snapshot.scan_code(snapshot.files if holding is None else holding)
    ranked = sorted((not head.search(source.text), source.path) for source in sources if word in source.text)
    paths = [
        path
        for _, path in ranked[:_MAX_FILES_PARSED]
        if any(parsed.symbol.name == word for parsed in snapshot.symbols_in(path))
    ]
    return snapshot.cache.defining_files.put(word, (snapshot.version, paths))[1]
