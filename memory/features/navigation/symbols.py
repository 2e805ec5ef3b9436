"""From a word in a file to its symbol, and from a symbol to its mentions.

The index only says which files to look in. Lines come from those files as they are now, unsaved edits included.
"""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from postil.extractors.code.languages import language_of, may_be_code
from postil.extractors.documents.formats import format_of
from postil.memory.features.search import links
from postil.memory.request import Request
from postil.protocol.extracted.entries import Mention, Section
from postil.protocol.navigation import MentionSite, SymbolSite
from postil.ranking.index.roles import role_of
from postil.ranking.words import CJK, split_identifier
from postil.store.index.reader import File, Reader

T = TypeVar("T")

_MAX_FILES = 40
_MAX_SYMBOLS = 200
_MAX_ROWS = 500
_MAX_COLUMN = 10_000
_BACKTICKS = re.compile(r"`+")


def word_at(line: str, column: int) -> str:
    """Latin letters glued to Chinese prose are a word of their own."""
    words = re.finditer(rf"[{CJK}]+|(?:[^\W{CJK}]|\$)+", line)
    touching = [word for word in words if word.start() <= column <= word.end()]
    return touching[-1][0] if touching else ""


def symbols_meant(request: Request, path: str, line: int, column: int) -> list[SymbolSite]:
    """What the word at this place defines, mentions or, if only one symbol has its name, uses."""
    text = _line(request, path, line)
    if column >= _MAX_COLUMN or not (word := word_at(text, column)):
        return []
    if _is_document(path):
        sections = [
            section for section in request.snapshot.sections_in(path) if section.line <= line <= section.end_line
        ]
        found = [(m, section) for section in sections for m in section.mentions if m.name == word]
        # `Cart.total` fits better than a bare `total` elsewhere in the section.
        for mention, section in sorted(found, key=lambda item: (-len(item[0].qualifier), item[0].line != line)):
            if any(at <= column <= at + len(word) for at in _columns(mention, text)):
                return _resolve(mention, section, _definitions(request, word))
        return []
    own = [symbol for symbol, _ in request.snapshot.symbols_in(path) if symbol.name.rstrip("?!") == word]
    if defined_here := [SymbolSite(path, symbol) for symbol in own if symbol.line == line]:
        return defined_here
    if (
        len(split_identifier(word)) < 2
        and not word[0].isupper()
        and not re.search(rf"(?<![.\w]){re.escape(word)}\(", text)
    ):
        return []  # Most likely a variable.
    found_elsewhere = [SymbolSite(path, symbol) for symbol in own] or [
        SymbolSite(definition.file.path, definition.symbol) for definition in _definitions(request, word)
    ]
    return found_elsewhere if len({item.identity for item in found_elsewhere}) == 1 else []


def mentions_of(request: Request, defined: SymbolSite, max_files: int | None = None) -> list[MentionSite]:
    name = defined.symbol.name
    indexed = _read(request, lambda reader: [file.path for file, _ in reader.mentioning(name, _MAX_ROWS)])
    paths = dict.fromkeys([*indexed, *(path for path, data in request.overlays.items() if name.encode() in data)])
    namesakes = _definitions(request, name) if paths else []
    documents = [path for path in paths if _is_document(path)][:max_files]
    return [item for path in documents for item in _mentions_in(request, path, defined, namesakes)]


def symbols_like(request: Request, typed: str) -> list[SymbolSite]:
    """Those whose names hold the typed letters in order, as editors' own symbol pickers match."""
    letters = "".join(typed.split())[:100]
    pattern = re.compile("".join(f"[^{re.escape(letter)}]*+{re.escape(letter)}" for letter in letters), re.IGNORECASE)
    indexed = _read(request, lambda reader: reader.files_with_names_like(letters, _MAX_ROWS))
    paths = [*indexed[:_MAX_FILES], *request.overlays]
    found = [
        SymbolSite(path, symbol)
        for path in dict.fromkeys(paths)
        for symbol, _ in request.snapshot.symbols_in(path)
        if pattern.match(symbol.qualified_name)
    ]
    found.sort(key=lambda item: (letters.lower() not in item.symbol.name.lower(), len(item.symbol.name), item.path))
    return found[:_MAX_SYMBOLS]


def _mentions_in(
    request: Request, path: str, defined: SymbolSite, namesakes: list[links.Definition]
) -> list[MentionSite]:
    lines = request.snapshot.text(path).split("\n")
    # By line and spelling, since each chunk of a long line is a section that covers the whole line.
    candidates = {
        (number, mention.qualifier, mention.form): (mention, section)
        for section in request.snapshot.sections_in(path)
        for mention in section.mentions
        if mention.name == defined.symbol.name
        and any(item.identity == defined.identity for item in _resolve(mention, section, namesakes))
        for number in range(section.line, min(section.end_line, len(lines)) + 1)
    }
    sections = {
        (number, column): section
        for (number, _, _), (mention, section) in candidates.items()
        for column in _columns(mention, lines[number - 1])
    }
    return [MentionSite(path, section, *place) for place, section in sections.items()]


def _definitions(request: Request, name: str) -> list[links.Definition]:
    indexed = _read(request, lambda reader: [definition.file.path for definition in links.definitions(reader, name)])
    paths = [
        *indexed,
        *(path for path, data in request.overlays.items() if may_be_code(path) and name.encode() in data),
    ]
    return links.linkable(
        links.Definition(File(number, path, 0, 0, role_of(path, document=False), 0), symbol)
        for number, path in enumerate(dict.fromkeys(paths))
        for symbol, _ in request.snapshot.symbols_in(path)
        if symbol.name == name
    )


def _resolve(mention: Mention, section: Section, namesakes: list[links.Definition]) -> list[SymbolSite]:
    return [SymbolSite(file.path, symbol) for file, symbol in links.resolve(mention, section, namesakes)]


def _columns(mention: Mention, line: str) -> Iterator[int]:
    """Where a line repeats a mention. A plain word counts only where it is written as code again."""
    for found in re.finditer(rf"(?<![A-Za-z0-9_]){re.escape(mention.name)}(?![A-Za-z0-9_])", line):
        if found.start() >= _MAX_COLUMN:
            return
        before = line[: found.start()]
        owner = re.search(r"(\w+)(?:\.|::|#|->)$", before[-200:], re.ASCII)
        is_code = len(_BACKTICKS.findall(before)) % 2 or line.startswith("(", found.end()) or owner
        if (owner[1] if owner else "") == mention.qualifier.rpartition(".")[2] and (
            is_code or len(split_identifier(mention.name)) > 1 or mention.form == "block"
        ):
            yield found.start()


def _is_document(path: str) -> bool:
    return not language_of(path) and format_of(path) not in (None, "pdf")


def _line(request: Request, path: str, number: int) -> str:
    return "".join(request.snapshot.text(path).split("\n")[number - 1 : number])


def _read(request: Request, question: Callable[[Reader], list[T]]) -> list[T]:
    request.project.indexer.tasks.wait()
    return request.project.indexer.read(question)
