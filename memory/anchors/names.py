"""Finding the symbols that a typed name stands for, in some files or in the whole project."""

import re
from collections.abc import Callable, Iterable

from postil.extractors.code.languages import language_of, may_be_code
from postil.extractors.file_types import may_have_symbols
from postil.memory.index.indexer import Indexer
from postil.memory.workspace.snapshot import Snapshot
from postil.memory.workspace.symbols import ParsedSymbol, name_of
from postil.protocol.patterns import lazy_pattern
from postil.protocol.stored.anchors import Anchor

_MAX_FILES_PARSED = 60
_FIRST_LANGUAGES = frozenset({
    "python", "javascript", "typescript", "tsx", "go", "rust", "java", "c", "cpp", "csharp", "shell", "ruby", "php",
    "kotlin", "swift",
})  # fmt: skip
"""The languages in which the first release found symbols. It found none in the files that embed them."""
_EMBEDDING_EXTENSIONS = (".vue", ".svelte", ".astro", ".ipynb")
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
    indexed = _find_indexed_files(indexer, word)
    found = find_named_in_files(snapshot, name, indexed)
    if found and not found[0].fingerprint.is_secondary:
        return found
    # A function in a file that is not indexed yet still beats a field in one that is.
    found = find_named_in_files(snapshot, name, find_defining_files(snapshot, word))
    if found and not found[0].fingerprint.is_secondary:
        return found
    anywhere = _scan_for_definitions(snapshot, word, may_have_symbols, with_secondary=True)
    return find_named_in_files(snapshot, name, dict.fromkeys([*indexed, *anywhere]))


def find_namesakes(snapshot: Snapshot, indexer: Indexer, name: str) -> list[ParsedSymbol]:
    """Find every function, type and constant that a dotted name fits, well or not. Prototypes are left out."""
    from postil.ranking.mentions import dotted_name_fit

    word = name.rpartition(".")[2]
    return [
        parsed
        for path in _find_indexed_files(indexer, word) or find_defining_files(snapshot, word)
        for parsed in snapshot.symbols_in(path)
        if dotted_name_fit(name, path, parsed.symbol)
        and not (parsed.fingerprint.is_secondary or parsed.symbol.declared_only or parsed.symbol.kind == "constructor")
    ]


def find_stored_name(snapshot: Snapshot, indexer: Indexer, anchor: Anchor) -> list[ParsedSymbol]:
    """Find what an anchor that is only a name fits: in its own file, or else in the project.

    The name may have been stored when fewer files and kinds had symbols. What it meant then, it still means.
    """
    name = to_dotted_name(anchor.symbol or "")
    in_file = find_named_in_files(snapshot, name, [anchor.path] if anchor.path else [])
    if in_file and not is_ambiguous(in_file) and not in_file[0].fingerprint.is_secondary:
        return in_file
    matches = in_file or find_named_in_project(snapshot, indexer, name)
    if all(map(is_first_release_symbol, matches)) or (anchor.baseline and anchor.baseline.crowded):
        return matches
    paths = _scan_for_definitions(snapshot, name.rpartition(".")[2], _is_first_release_file)
    older = list(filter(is_first_release_symbol, find_named_in_files(snapshot, name, paths)))
    return older if older and not is_ambiguous(older) else matches


def is_first_release_symbol(parsed: ParsedSymbol) -> bool:
    """Whether the first release would have found this symbol too."""
    return not parsed.fingerprint.is_secondary and _is_first_release_file(parsed.fingerprint.path)


def is_ambiguous(parsed_symbols: list[ParsedSymbol]) -> bool:
    """Tell whether these are several different symbols. The overloads of one function count as one."""
    return len({(parsed.fingerprint.path, parsed.fingerprint.symbol) for parsed in parsed_symbols}) > 1


def _find_indexed_files(indexer: Indexer, word: str) -> list[str]:
    """Find the files that define the word, according to the index."""
    rows = indexer.read(lambda reader: reader.definitions(word, _MAX_FILES_PARSED))
    return list(dict.fromkeys(file.path for file, _ in rows))


def find_defining_files(snapshot: Snapshot, word: str) -> list[str]:
    """Find the code that defines the word as a function, a type or a constant, whether or not it is indexed."""
    return _scan_for_definitions(snapshot, word, may_be_code)


def _is_first_release_file(path: str) -> bool:
    if not (language := language_of(path)):
        return may_be_code(path)
    return language.name in _FIRST_LANGUAGES and not path.lower().endswith(_EMBEDDING_EXTENSIONS)


def _scan_for_definitions(
    snapshot: Snapshot, word: str, is_wanted: Callable[[str], bool], *, with_secondary: bool = False
) -> list[str]:
    """Find the wanted files that define the word. Fields, keys and the like count only if asked for."""
    if not word or "\0" in word or "\n" in word:
        return []
    key = f"{is_wanted.__name__} {with_secondary} {word}"
    if (cached := snapshot.cache.defining_files.get(key)) and cached[0] == snapshot.version:
        return cached[1]
    with_word = snapshot.history.files_with_word(word)
    # A line that starts with little before the word is more often its definition than a use.
    head = re.compile(rf"^[ \t]*(?:[\w<>\[\]*&:,()]+[ \t*&]+){{1,8}}(?<!return ){re.escape(word)}(?!\w)", re.MULTILINE)
    sources = snapshot.scan_code(filter(is_wanted, snapshot.files if with_word is None else with_word))
    ranked = sorted((not head.search(source.text), source.path) for source in sources if word in source.text)
    paths = [
        path
        for _, path in ranked[:_MAX_FILES_PARSED]
        if any(
            name_of(other) == word and (with_secondary or not other.is_secondary)
            for _, other in snapshot.symbols_in(path)
        )
    ]
    snapshot.cache.defining_files.put(key, (snapshot.version, paths))
    return paths
