"""Going from a word in a file to its symbol, and from a symbol to its mentions.

The index only says which files to look in. Lines come from those files as they are now, unsaved edits included.
"""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from postil.extractors.code.languages import language_of
from postil.extractors.documents.formats import document_format_of
from postil.extractors.file_types import may_have_symbols
from postil.memory.features.search.links import find_namesakes
from postil.memory.request import Request
from postil.protocol.extracted.entries import Mention, Section
from postil.protocol.navigation import MentionSite, SymbolSite
from postil.ranking.index.roles import role_of
from postil.ranking.mentions import (
    SymbolDefinition,
    has_several_words,
    last_part,
    resolve_mention,
    select_link_targets,
)
from postil.ranking.words import CJK
from postil.store.index.reader import Reader

T = TypeVar("T")

_MAX_FILES = 40
_MAX_SYMBOLS = 200
_MAX_ROWS = 500
_MAX_COLUMN = 10_000
_BACKTICKS = re.compile(r"`+")


def find_symbols_at(request: Request, path: str, line: int, column: int) -> list[SymbolSite]:
    """Find the symbols that the word at a position defines, mentions or uses.

    A use in code is resolved only if a single symbol has its name.
    """
    text = "".join(request.snapshot.text(path).split("\n")[line - 1 : line])
    if column >= _MAX_COLUMN or not (word := _word_at(text, column)):
        return []
    if _is_text_document(path):
        for mention, section in _find_mentions_near(request, path, line, word):
            if any(start <= column <= start + len(word) for start in _find_columns(mention, text)):
                return _resolve_to_sites(mention, section, _find_current_namesakes(request, word))
        return []
    in_file = [
        SymbolSite(path, symbol) for symbol, _ in request.snapshot.symbols_in(path) if symbol.name.rstrip("?!") == word
    ]
    if defined_here := [site for site in in_file if site.symbol.line == line]:
        return defined_here
    if _is_likely_variable(word, text):
        return []
    sites = in_file or [SymbolSite(each.path, each.symbol) for each in _find_current_namesakes(request, word)]
    return sites if len({site.identity for site in sites}) == 1 else []


def mentions_of(request: Request, target: SymbolSite, max_files: int | None = None) -> list[MentionSite]:
    """Find where documents mention a symbol, looking in at most `max_files` of them."""
    name = target.symbol.name
    indexed = _read_index(
        request, lambda reader: [file.path for file, _ in reader.sections_mentioning(name, _MAX_ROWS)]
    )
    unsaved = [path for path, data in request.overlays.items() if name.encode() in data]
    paths = dict.fromkeys([*indexed, *unsaved])
    if not paths:
        return []
    namesakes = _find_current_namesakes(request, name)
    documents = [path for path in paths if _is_text_document(path)][:max_files]
    return [site for path in documents for site in _find_mention_sites(request, path, target, namesakes)]


def find_symbols_like(request: Request, typed: str) -> list[SymbolSite]:
    """Find the symbols whose names hold the typed letters in order, as editors' own symbol pickers do."""
    letters = "".join(typed.split())[:100]
    pattern = re.compile("".join(f"[^{re.escape(letter)}]*+{re.escape(letter)}" for letter in letters), re.IGNORECASE)
    indexed = _read_index(request, lambda reader: reader.files_with_names_like(letters, _MAX_ROWS))
    paths = [*indexed[:_MAX_FILES], *request.overlays]
    sites = [
        SymbolSite(path, symbol)
        for path in dict.fromkeys(paths)
        for symbol, _ in request.snapshot.symbols_in(path)
        if pattern.match(symbol.qualified_name)
    ]
    sites.sort(key=lambda site: (letters.lower() not in site.symbol.name.lower(), len(site.symbol.name), site.path))
    return sites[:_MAX_SYMBOLS]


def _word_at(line: str, column: int) -> str:
    """Return the word that touches a column. Latin letters next to Chinese prose are a word of their own."""
    words = re.finditer(rf"[{CJK}]+|(?:[^\W{CJK}]|\$)+", line)
    touching = [word for word in words if word.start() <= column <= word.end()]
    return touching[-1][0] if touching else ""


def _is_likely_variable(word: str, line: str) -> bool:
    """Tell whether a word in code is a single lower-case one that the line does not call as a function."""
    return not (has_several_words(word) or word[0].isupper() or re.search(rf"(?<![.\w]){re.escape(word)}\(", line))


def _find_mentions_near(request: Request, path: str, line: int, name: str) -> list[tuple[Mention, Section]]:
    """Find the mentions of a name in the sections that cover a line. `Cart.total` comes before a bare `total`."""
    found = [
        (mention, section)
        for section in request.snapshot.sections_in(path)
        if section.line <= line <= section.end_line
        for mention in section.mentions
        if mention.name == name
    ]
    return sorted(found, key=lambda pair: (-len(pair[0].qualifier), pair[0].line != line))


def _find_mention_sites(
    request: Request, path: str, target: SymbolSite, namesakes: list[SymbolDefinition]
) -> list[MentionSite]:
    """Find each position in one document where a mention means `target`."""
    lines = request.snapshot.text(path).split("\n")
    # Keyed by line and spelling, since each chunk of a long line is a section that covers the whole line.
    candidates = {
        (number, mention.qualifier, mention.form): (mention, section)
        for section in request.snapshot.sections_in(path)
        for mention in section.mentions
        if mention.name == target.symbol.name
        and any(site.identity == target.identity for site in _resolve_to_sites(mention, section, namesakes))
        for number in range(section.line, min(section.end_line, len(lines)) + 1)
    }
    sections = {
        (number, column): section
        for (number, _, _), (mention, section) in candidates.items()
        for column in _find_columns(mention, lines[number - 1])
    }
    return [MentionSite(path, section, line, column) for (line, column), section in sections.items()]


def _find_current_namesakes(request: Request, name: str) -> list[SymbolDefinition]:
    """Find the definitions that a name could mean, in the files as they are now."""
    indexed = _read_index(request, lambda reader: list(find_namesakes(reader, name).files))
    unsaved = [path for path, data in request.overlays.items() if may_have_symbols(path) and name.encode() in data]
    return select_link_targets(
        SymbolDefinition(path, role_of(path, document=False), symbol)
        for path in dict.fromkeys([*indexed, *unsaved])
        for symbol, _ in request.snapshot.symbols_in(path)
        if symbol.name == name
    )


def _resolve_to_sites(mention: Mention, section: Section, namesakes: list[SymbolDefinition]) -> list[SymbolSite]:
    return [SymbolSite(path, symbol) for path, _, symbol in resolve_mention(mention, section, namesakes)]


def _find_columns(mention: Mention, line: str) -> Iterator[int]:
    """Yield the columns where a line repeats a mention. A plain word counts only where it is written as code."""
    for match in re.finditer(rf"(?<![A-Za-z0-9_]){re.escape(mention.name)}(?![A-Za-z0-9_])", line):
        if match.start() >= _MAX_COLUMN:
            return
        before = line[: match.start()]
        qualified = re.search(r"(\w+)(?:\.|::|#|->)$", before[-200:], re.ASCII)
        qualifier = qualified[1] if qualified else ""
        if qualifier != last_part(mention.qualifier):
            continue
        in_span = len(_BACKTICKS.findall(before)) % 2 == 1
        is_code = in_span or qualifier or line.startswith("(", match.end()) or mention.form == "block"
        if is_code or has_several_words(mention.name):
            yield match.start()


def _is_text_document(path: str) -> bool:
    if language_of(path):
        return False
    document_format = document_format_of(path)
    return document_format is not None and not document_format.is_binary


def _read_index(request: Request, read: Callable[[Reader], list[T]]) -> list[T]:
    """Query the index, after a short wait for the files that are being indexed."""
    request.project.indexer.tasks.wait()
    return request.project.indexer.read(read)
