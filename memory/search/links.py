"""Links between documents and symbols: a join on mentioned names, so the order of indexing does not matter."""

from collections.abc import Iterable
from typing import NamedTuple

from postil.protocol.entries import Mention, Section, Symbol
from postil.protocol.records import Role
from postil.ranking.words import split_identifier
from postil.store.index.reader import File, Reader

MAX_DOCS = 5
MAX_SYMBOLS = 10
_MAX_DEFINITIONS = 40
_MAX_SECTIONS = 24
_MAX_NAMESAKES = 3
_MAX_CACHED = 4096
_TYPES = {"class", "struct", "interface", "trait", "enum", "type"}
_CALLABLE = {"function", "method", "constructor", "macro", "class", "struct"}


class Definition(NamedTuple):
    file: File
    symbol: Symbol


def symbols_in(reader: Reader, section: Section) -> list[Definition]:
    """The symbols that a section mentions, in its order."""
    found: dict[tuple[int, int], Definition] = {}
    for mention in section.mentions:
        for file, symbol in resolve(mention, definitions(reader, mention.name)):
            found.setdefault((file.id, symbol.line), Definition(file, symbol))
        if len(found) >= MAX_SYMBOLS:
            break
    return list(found.values())[:MAX_SYMBOLS]


def sections_about(reader: Reader, file: File, symbol: Symbol) -> list[tuple[File, Section]]:
    """The sections that mention a symbol, or another overload of it."""
    key = ("sections", file.id, symbol.qualified_name)
    if key not in reader.derived:
        namesakes = definitions(reader, symbol.name)
        found = []
        for document, section in reader.mentioning(symbol.name, _MAX_SECTIONS) if namesakes else ():
            meant = (
                d for mention in section.mentions if mention.name == symbol.name for d in resolve(mention, namesakes)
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
        _keep(reader, key, _distinct(Definition(*row) for row in rows if row[0].role <= Role.HEADER))
    return list(reader.derived[key])


def resolve(mention: Mention, namesakes: list[Definition]) -> list[Definition]:
    """Those of the namesakes that the mention means; none when that is unclear."""
    compound = len(split_identifier(mention.name)) > 1
    if mention.called:
        namesakes = [d for d in namesakes if d.symbol.kind in _CALLABLE] or namesakes * compound
    if mention.qualifier:
        if owned := [d for d in namesakes if _is_owner(mention.qualifier, d)]:
            return owned if len(owned) <= _MAX_NAMESAKES else []
        if not compound:
            return []  # `json.loads` is not our `loads`.
    if len(namesakes) > 1:
        namesakes = [d for d in namesakes if d.symbol.kind in _TYPES] or namesakes
    if compound:
        if mention.form == "prose" and not mention.called and _could_be_a_brand(mention.name):
            namesakes = [d for d in namesakes if d.symbol.kind in _TYPES]
        return namesakes if len(namesakes) <= _MAX_NAMESAKES else []
    if len(namesakes) != 1 or (mention.form != "span" and not mention.called):
        return []
    # A bare plain word is more often an option or a parameter than a field or a variable.
    return namesakes if mention.called or namesakes[0].symbol.kind in _TYPES | _CALLABLE else []


def _distinct(found: Iterable[Definition]) -> list[Definition]:
    """The best come first, so overloads, prototypes and constructors fold into what they belong to."""
    distinct: dict[object, Definition] = {}
    for definition in found:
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
    container = definition.symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]
    modules = definition.file.path.rpartition(".")[0].split("/")
    names = [container] if definition.symbol.kind in {"method", "property"} and container else [container, *modules]
    return any(owner == "".join(split_identifier(name)) for name in names if name)


def _could_be_a_brand(name: str) -> bool:
    """GitHub and TypeScript have the shape of an identifier."""
    return name[0].isupper() and "_" not in name


def _keep(reader: Reader, key: object, value: object) -> None:
    if len(reader.derived) > _MAX_CACHED:
        reader.derived.clear()
    reader.derived[key] = value
