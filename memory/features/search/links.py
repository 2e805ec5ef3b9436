"""Links between documents and symbols: a join on mentioned names, so the order of indexing does not matter."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from postil.protocol.extracted.entries import Mention, Section, Symbol
from postil.protocol.extracted.records import Role
from postil.ranking.words import split_identifier
from postil.store.index.reader import File, Reader

MAX_DOCS = 5
MAX_SYMBOLS = 10
_MAX_DEFINITIONS = 40
_MAX_SECTIONS = 24
_MAX_NAMESAKES = 2
_MAX_CACHED = 4096
_TYPES = {"class", "struct", "interface", "trait", "enum", "type"}
_MEMBERS = {"method", "property"}
_CALLABLE = {"function", "method", "constructor", "macro", "class", "struct"}


class Definition(NamedTuple):
    file: File
    symbol: Symbol


def symbols_in(reader: Reader, section: Section) -> list[Definition]:
    """The symbols that a section mentions, in its order."""
    found: dict[tuple[int, int], Definition] = {}
    for mention in section.mentions:
        for file, symbol in resolve(mention, section, definitions(reader, mention.name)):
            found.setdefault((file.id, symbol.line), Definition(file, symbol))
        if len(found) >= MAX_SYMBOLS:
            break
    return list(found.values())[:MAX_SYMBOLS]


def sections_about(reader: Reader, file: File, symbol: Symbol) -> list[tuple[File, Section]]:
    """The sections that mention a symbol, or another overload of it."""
    if not reader.is_mentioned(symbol.name):
        return []
    key = ("sections", file.id, symbol.qualified_name)
    if key not in reader.derived:
        namesakes = definitions(reader, symbol.name)
        found = []
        for document, section in reader.mentioning(symbol.name, _MAX_SECTIONS) if namesakes else ():
            meant = (
                d
                for mention in section.mentions
                if mention.name == symbol.name
                for d in resolve(mention, section, namesakes)
            )
            if any((d.file.id, d.symbol.qualified_name) == key[1:] for d in meant):
                found.append((document, section))
                if len(found) == MAX_DOCS:
                    break
        _keep(reader, key, found)
    return list(reader.derived[key])


def definitions(reader: Reader, name: str) -> list[Definition]:
    """What a document could mean by a name: one definition of each thing, and nothing from tests or examples."""
    key = ("definitions", name)
    if key not in reader.derived:
        rows = reader.definitions(name, _MAX_DEFINITIONS)
        _keep(reader, key, linkable(Definition(*row) for row in rows))
    return list(reader.derived[key])


def resolve(mention: Mention, section: Section, namesakes: list[Definition]) -> list[Definition]:
    """Those of the namesakes that the mention means; none when that is unclear."""
    compound = len(split_identifier(mention.name)) > 1
    if mention.called:
        namesakes = _of_kinds(namesakes, _CALLABLE) or namesakes * compound
    if mention.qualifier:
        if owned := [d for d in namesakes if _is_owner(mention.qualifier, d)]:
            return owned if len(owned) <= _MAX_NAMESAKES else []
        if not compound:
            return []  # `json.loads` is not our `loads`.
        namesakes = _of_kinds(namesakes, _MEMBERS) or namesakes
    if len(namesakes) > 1:
        namesakes = _of_kinds(namesakes, _TYPES) or namesakes
        namesakes = [d for d in namesakes if _names_owner(section, d)] or namesakes
    if not compound:
        return namesakes if len(namesakes) == 1 and _plain_word_means(mention, section, namesakes[0]) else []
    if mention.form == "prose" and not mention.called and _could_be_a_brand(mention.name):
        namesakes = _of_kinds(namesakes, _TYPES)
    return namesakes if len(namesakes) <= _MAX_NAMESAKES else []


def _plain_word_means(mention: Mention, section: Section, definition: Definition) -> bool:
    """A bare word in code font is more often a value, an option or a program than some class's method."""
    symbol = definition.symbol
    if mention.called:
        return True
    if mention.form != "span" or len(symbol.name) < 2:
        return False
    if symbol.name[0].isupper() and symbol.kind not in _MEMBERS:
        return True
    if _owner(definition):
        return _names_owner(section, definition)
    return symbol.kind in {"function", "macro"}


def _of_kinds(found: list[Definition], kinds: set[str]) -> list[Definition]:
    return [definition for definition in found if definition.symbol.kind in kinds]


def _owner(definition: Definition) -> str:
    return definition.symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]


def _names_owner(section: Section, definition: Definition) -> bool:
    """Whether the section is about the class: `Cart` stands in it, or in a heading above it."""
    owner = _owner(definition)
    whole_word = rf"(?<![A-Za-z0-9_]){re.escape(owner)}(?![A-Za-z0-9_])"
    return bool(owner) and any(owner in text and re.search(whole_word, text) for text in (section.trail, section.text))


def linkable(found: Iterable[Definition]) -> list[Definition]:
    """Overloads, prototypes and constructors fold into what they belong to."""
    distinct: dict[object, Definition] = {}
    for definition in sorted((d for d in found if d.file.role <= Role.HEADER), key=lambda d: d.symbol.declared_only):
        file, symbol = definition
        is_echo = symbol.declared_only and any(
            d.symbol.qualified_name == symbol.qualified_name for d in distinct.values()
        )
        if symbol.kind not in {"constructor", "module"} and not is_echo:
            distinct.setdefault((file.id, symbol.qualified_name), definition)
    return list(distinct.values())


def _is_owner(qualifier: str, definition: Definition) -> bool:
    """`Client.send` and `client.send` name the class; `httpx.get` names a top-level function's module or package."""
    owner = "".join(split_identifier(qualifier.rpartition(".")[2]))
    container = _owner(definition)
    modules = definition.file.path.rpartition(".")[0].split("/")
    names = [container] if definition.symbol.kind in _MEMBERS and container else [container, *modules]
    return any(owner == "".join(split_identifier(name)) for name in names if name)


def _could_be_a_brand(name: str) -> bool:
    """GitHub and TypeScript have the shape of an identifier."""
    return name[0].isupper() and "_" not in name


def _keep(reader: Reader, key: object, value: object) -> None:
    if len(reader.derived) > _MAX_CACHED:
        reader.derived.clear()
    reader.derived[key] = value
