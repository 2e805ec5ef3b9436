"""Finding the symbols that a typed name stands for, in some files or in the whole project."""

import re
from collections.abc import Iterable

from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol
from postil.protocol.patterns import lazy_pattern

_MAX_FILES_PARSED = 60
_ARGUMENTS = lazy_pattern(r"(?<=\w)(?<!operator)(?:<[^()]*>)?\(.*\)$")
_SEPARATOR = lazy_pattern(r"::|(?<=\w)(?:->|#|\\)(?=[\w$])")


def to_dotted_name(name: str) -> str:
    """Rewrite a typed name with dots and no arguments: `Cart.total` for `Cart::total` or `Cart#total()`."""
    return _SEPARATOR.sub(".", _ARGUMENTS.sub("", name.strip().strip("`"))).strip(".")


def find_named_in_files(snapshot: Snapshot, name: str, paths: Iterable[str]) -> list[ParsedSymbol]:
    """Find the symbols in these files that a dotted name fits best."""
    from postil.ranking.mentions import dotted_name_fit  # On first use, since most hooks look up no name.

    fits = [
        (fit, parsed)
        for path in paths
        for parsed in snapshot.symbols_in(path)
        if (fit := dotted_name_fit(name, path, parsed.symbol))
    ]
    best = max((fit for fit, _ in fits), default=None)
    return [parsed for fit, parsed in fits if fit == best]


def find_named_in_project(snapshot: Snapshot, indexer: Indexer, name: str) -> list[ParsedSymbol]:
    """Find the symbols in the project that a dotted name fits best. The index is asked before the files are scanned."""
    word = name.rpartition(".")[2]
    found = find_named_in_files(snapshot, name, _find_indexed_files(indexer, word))
    return found or find_named_in_files(snapshot, name, find_defining_files(snapshot, word))


def is_ambiguous(parsed_symbols: list[ParsedSymbol]) -> bool:
    """Tell whether these are several different symbols. The overloads of one function count as one."""
    return len({(parsed.fingerprint.path, parsed.fingerprint.symbol) for parsed in parsed_symbols}) > 1


def _find_indexed_files(indexer: Indexer, word: str) -> list[str]:
    """Find the files that define the word, according to the index."""
    rows = indexer.read(lambda reader: reader.definitions(word, _MAX_FILES_PARSED))
    return list(dict.fromkeys(file.path for file, _ in rows))


def find_defining_files(snapshot: Snapshot, word: str) -> list[str]:
    """Find the files that define the word, whether or not they are indexed."""
    if not word or "\0" in word or "\n" in word:
        return []
    if (cached := snapshot.cache.defining_files.get(word)) and cached[0] == snapshot.version:
        return cached[1]
    with_word = snapshot.history.files_with_word(word)
    # A line that starts with little before the word is more often its definition than a use.
    head = re.compile(rf"^[ \t]*(?:[\w<>\[\]*&:,()]+[ \t*&]+){{1,8}}(?<!return ){re.escape(word)}(?!\w)", re.MULTILINE)
    sources = snapshot.scan_code(snapshot.files if with_word is None else with_word)
    ranked = sorted((not head.search(source.text), source.path) for source in sources if word in source.text)
    paths = [
        path
        for _, path in ranked[:_MAX_FILES_PARSED]
        if any(parsed.symbol.name == word for parsed in snapshot.symbols_in(path))
    ]
    snapshot.cache.defining_files.put(word, (snapshot.version, paths))
    return paths
