"""The rules for which symbol a written name means.

A name is written in a document (a `Mention`), or typed by someone who anchors a note. The caller finds the
*namesakes*, the definitions that have that name, in the index, in the work tree or in git's history. The functions
here choose among them. They are cautious, because a wrong answer costs more than none.

Fields, keys and the other `SECONDARY_KINDS` are namesakes of nearly everything. So they are judged apart from functions
and types, by stricter rules, and never take a mention away from those.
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
OWNED_KINDS = frozenset({"field", "key"})
"""The secondary kinds whose names mean little without their owners'. A table or a target is known by its own."""

_SCHEMA_OR_RECIPES = re.compile(r"(?i)(\.(proto|graphqls?|gql|\w*sql|ddl|tf|hcl|mk|just)|(make|just)file)$")
"""Their types and variables are often mirrored in code, which then keeps the link."""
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
    primary = [each for each in namesakes if each.symbol.kind not in SECONDARY_KINDS]
    secondary = _of_kinds(namesakes, SECONDARY_KINDS)
    in_code = [each for each in primary if each.role is not Role.RESOURCE and not _SCHEMA_OR_RECIPES.search(each.path)]
    found = _resolve_primary(mention, section, in_code)
    if not found and len(in_code) < len(primary):
        found = _resolve_primary(mention, section, primary)
    if mention.qualifier:
        if any(qualifier_matches(mention.qualifier, each.path, each.symbol) for each in primary):
            return found
        return _resolve_qualified_secondary(mention, secondary) + found
    return found or _resolve_bare_secondary(mention, section, secondary, has_rivals=bool(primary))


def _resolve_primary(mention: Mention, section: Section, namesakes: list[SymbolDefinition]) -> list[SymbolDefinition]:
    """Choose among functions, types and constants."""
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


def _resolve_qualified_secondary(mention: Mention, namesakes: list[SymbolDefinition]) -> list[SymbolDefinition]:
    """Choose the fields, keys or the like whose owner the qualifier names. A table may follow any schema's name."""
    if mention.called:
        namesakes = _of_kinds(namesakes, frozenset({"query"}))
    written = f".{mention.qualifier}.{mention.name}"
    owned = [each for each in namesakes if f".{each.symbol.qualified_name}".endswith(written)]
    owned = owned or [each for each in namesakes if qualifier_matches(mention.qualifier, each.path, each.symbol)]
    if not owned and has_several_words(mention.name) and mention.qualifier.islower():
        owned = _of_kinds(namesakes, frozenset({"table"}))
    return _if_unambiguous(owned)


def _resolve_bare_secondary(
    mention: Mention, section: Section, namesakes: list[SymbolDefinition], *, has_rivals: bool
) -> list[SymbolDefinition]:
    """Choose among fields, keys and the like for a name alone. `has_rivals` says that a function or type has it too."""
    is_multiword = has_several_words(mention.name)
    if mention.called or may_be_brand(mention) or not (is_multiword or mention.form == "span"):
        return []
    members = _of_kinds(namesakes, OWNED_KINDS)
    standalone = _of_kinds(namesakes, SECONDARY_KINDS - OWNED_KINDS)
    if is_multiword and standalone and not has_rivals:
        return _if_unambiguous(_of_kinds(standalone, frozenset({"table"})) or standalone)
    if owned := [each for each in members if _section_names_owner(section, each.symbol, as_code=not is_multiword)]:
        return _if_unambiguous(owned)
    # An example's variables and arguments are named as fields are.
    if not is_multiword or has_rivals or mention.form == "block":
        return []
    return _if_unambiguous(members) if len({each.symbol.qualified_name for each in members}) == 1 else []


def _if_unambiguous(definitions: list[SymbolDefinition]) -> list[SymbolDefinition]:
    """Return few enough definitions, or none. One key that each profile's file repeats is one thing."""
    if len(definitions) <= _MAX_NAMESAKES:
        return definitions
    if len({each.symbol.qualified_name for each in definitions}) > 1 or definitions[0].symbol.kind == "field":
        return []
    is_distinctive = "." in definitions[0].symbol.qualified_name or not definitions[0].symbol.name.islower()
    if definitions[0].symbol.kind == "key" and not is_distinctive:
        return []
    return sorted(definitions, key=lambda each: (len(each.path), each.path))[:_MAX_NAMESAKES]


def select_link_targets(definitions: Iterable[SymbolDefinition]) -> list[SymbolDefinition]:
    """Keep the definitions that a document could mean: one of each thing, from production code only.

    Overloads count once, and a prototype gives way to its body. Modules and constructors are left out.
    """
    production = (definition for definition in definitions if definition.role in PRODUCTION_ROLES)
    targets: dict[tuple[str, str, bool], SymbolDefinition] = {}
    for definition in sorted(production, key=lambda definition: definition.symbol.declared_only):
        symbol = definition.symbol
        identity = symbol.qualified_name, symbol.kind in SECONDARY_KINDS
        is_redeclaration = symbol.declared_only and any(key[1:] == identity for key in targets)
        if symbol.kind not in ("constructor", "module") and not is_redeclaration:
            targets.setdefault((definition.path, *identity), definition)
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
    is_member = symbol.kind in OWNED_KINDS or (owner and symbol.kind in MEMBER_KINDS)
    names = [owner] if is_member else [owner, *module_parts(path)]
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


def _section_names_owner(section: Section, symbol: Symbol, *, as_code: bool = False) -> bool:
    """Tell whether the symbol's class is named in the section, or in a heading above it.

    With `as_code`, an owner that is an ordinary word, as a key's `server` is, must be written as code.
    """
    owner = owner_name(symbol)
    if not owner:
        return False
    if as_code and owner.islower() and not has_several_words(owner):
        return any(owner in (mention.name, last_part(mention.qualifier)) for mention in section.mentions)
    whole_word = rf"(?<![A-Za-z0-9_]){re.escape(owner)}(?![A-Za-z0-9_])"
    return any(owner in text and re.search(whole_word, text) for text in (section.trail, section.text))


def _of_kinds(definitions: list[SymbolDefinition], kinds: frozenset[str]) -> list[SymbolDefinition]:
    return [definition for definition in definitions if definition.symbol.kind in kinds]
