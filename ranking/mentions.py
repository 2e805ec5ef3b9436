"""The rules for which symbol a written name means.

A name is written in a document (a `Mention`), or typed by someone who anchors a note. The caller finds the
*namesakes*, the definitions that have that name, in the index, in the work tree or in git's history. The functions
here choose among them. They are cautious, because a wrong answer costs more than none.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from postil.protocol.extracted.entries import SECONDARY_KINDS, Mention, Section, Symbol
from postil.protocol.extracted.records import PRODUCTION_ROLES, Role
from postil.ranking.words import split_identifier

TYPE_KINDS = frozenset({"class", "struct", "interface", "trait", "enum", "type"})
MEMBER_KINDS = frozenset({"method", "property"})
VALUE_KINDS = frozenset({"constant", "variable"})
CALLABLE_KINDS = frozenset({"function", "method", "constructor", "macro", "class", "struct"})

_MAX_NAMESAKES = 2
"""A mention that fits more definitions than this is too unclear to mean any."""


class SymbolDefinition(NamedTuple):
    """A symbol, with the path and the role of the file that defines it."""

    path: str
    role: Role
    symbol: Symbol


def resolve_mention(mention: Mention, section: Section, namesakes: list[SymbolDefinition]) -> list[SymbolDefinition]:
    """Return the namesakes that a mention in `section` means, or none if that is unclear.

    `namesakes` comes from `select_link_targets`, and is not changed.
    """
    is_multiword = has_several_words(mention.name)
    if mention.called:
        callables = _of_kinds(namesakes, CALLABLE_KINDS)
        if callables or not is_multiword:
            namesakes = callables
    if mention.qualifier:
        if owned := [each for each in namesakes if qualifier_matches(mention.qualifier, each.path, each.symbol)]:
            return owned if len(owned) <= _MAX_NAMESAKES else []
        if not is_multiword:
            return []  # `json.loads` is not our `loads`.
        namesakes = _of_kinds(namesakes, MEMBER_KINDS) or namesakes
    if len(namesakes) > 1:
        namesakes = _of_kinds(namesakes, TYPE_KINDS) or namesakes
        namesakes = [each for each in namesakes if _section_names_owner(section, each.symbol)] or namesakes
    if not is_multiword:
        return namesakes if len(namesakes) == 1 and _plain_word_means(mention, section, namesakes[0].symbol) else []
    if may_be_brand(mention):
        namesakes = _of_kinds(namesakes, TYPE_KINDS)
    return namesakes if len(namesakes) <= _MAX_NAMESAKES else []


def select_link_targets(definitions: Iterable[SymbolDefinition]) -> list[SymbolDefinition]:
    """Keep the definitions that a document could mean: one of each thing, from production code only.

    Overloads count once, and a prototype gives way to its body. Modules and constructors are left out.
    """
    production = (definition for definition in definitions if definition.role in PRODUCTION_ROLES)
    targets: dict[tuple[str, str], SymbolDefinition] = {}
    for definition in sorted(production, key=lambda definition: definition.symbol.declared_only):
        symbol = definition.symbol
        is_redeclaration = symbol.declared_only and any(name == symbol.qualified_name for _, name in targets)
        if symbol.kind not in ("constructor", "module") and not is_redeclaration:
            targets.setdefault((definition.path, symbol.qualified_name), definition)
    return list(targets.values())


def dotted_name_fit(name: str, path: str, symbol: Symbol) -> tuple[bool, ...] | None:
    """Rate how well a typed name such as `Cart.total` fits a symbol. Greater is better, and None is no fit.

    Code beats a field or a key, a body beats a prototype, a class beats its constructor, and a whole qualified name
    beats the end of one.
    """
    if not f".{symbol.qualified_name}".endswith(f".{name}"):
        # Its module or package may come first, as in `pricing.compute_tariff`.
        module = path.rpartition(".")[0].replace("/", ".")
        prefixes = (module, module.rpartition(".")[0])
        if not any(f".{prefix}.{symbol.qualified_name}".endswith(f".{name}") for prefix in prefixes):
            return None
    is_primary = symbol.kind not in SECONDARY_KINDS
    return is_primary, not symbol.declared_only, symbol.kind != "constructor", symbol.qualified_name == name


def qualifier_matches(qualifier: str, path: str, symbol: Symbol) -> bool:
    """Tell whether a qualifier names the symbol's class, module or package, whatever its case and underscores.

    `Client.send` and `client.send` name the class, and `httpx.get` a package. A member must be named by its class.
    """
    written = "".join(split_identifier(last_part(qualifier)))
    owner = owner_name(symbol)
    names = [owner] if owner and symbol.kind in MEMBER_KINDS else [owner, *module_parts(path)]
    return any(written == "".join(split_identifier(name)) for name in names if name)


def owner_name(symbol: Symbol) -> str:
    """Return the name that directly encloses a symbol: `Cart` for `Shop.Cart.total`. At the top level it is empty."""
    return last_part(symbol.qualified_name.rpartition(".")[0])


def last_part(dotted_name: str) -> str:
    """Return what follows the last dot: `Client` for `httpx.Client`."""
    return dotted_name.rpartition(".")[2]


def module_parts(path: str) -> list[str]:
    """Split a file's path into its folders and its name without the extension."""
    return path.rpartition(".")[0].split("/")


def has_several_words(name: str) -> bool:
    """Tell whether a name splits into several search words, as `add_item` and `addItem` do."""
    return len(split_identifier(name)) > 1


def may_be_brand(mention: Mention) -> bool:
    """Tell whether a mention could be a product in running text. GitHub is spelled like an identifier."""
    return mention.form == "prose" and not mention.called and mention.name[0].isupper() and "_" not in mention.name


def _plain_word_means(mention: Mention, section: Section, symbol: Symbol) -> bool:
    """Tell whether a one-word mention means the symbol. In code font it is more often a value, option or program."""
    if mention.called:
        return True
    if mention.form != "span" or len(symbol.name) < 2:
        return False
    if symbol.name[0].isupper() and symbol.kind not in MEMBER_KINDS:
        return True
    if owner_name(symbol):
        return _section_names_owner(section, symbol)
    return symbol.kind in ("function", "macro")


def _section_names_owner(section: Section, symbol: Symbol) -> bool:
    """Tell whether the symbol's class is named in the section, or in a heading above it."""
    owner = owner_name(symbol)
    if not owner:
        return False
    whole_word = rf"(?<![A-Za-z0-9_]){re.escape(owner)}(?![A-Za-z0-9_])"
    return any(owner in text and re.search(whole_word, text) for text in (section.trail, section.text))


def _of_kinds(definitions: list[SymbolDefinition], kinds: frozenset[str]) -> list[SymbolDefinition]:
    return [definition for definition in definitions if definition.symbol.kind in kinds]
