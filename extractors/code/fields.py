"""Finding the type that each field belongs to.

Fields are placed after all other definitions, and nothing but a field is ever nested in one. So a field cannot rename
or hide another symbol, whose name and tokens are in users' anchors.
"""

from typing import NamedTuple

from postil.extractors.code.languages import Language
from postil.extractors.code.spans import TYPE_KINDS, DefinitionSpan, PlacedDefinition, order_of

_OWNER_KINDS = TYPE_KINDS | {"type", "field"}
_MAX_DEPTH = 100


class _Candidate(NamedTuple):
    field: DefinitionSpan
    owner: PlacedDefinition


def place_fields(
    language: Language, fields: list[DefinitionSpan], others: list[PlacedDefinition]
) -> list[PlacedDefinition]:
    """Qualify each field by its type. Leave out those of no named type, and those that repeat a member."""
    symbols = [other for other in others if other.definition.is_symbol]
    name_starts = {symbol.definition.name_start for symbol in symbols}
    candidates = _find_owners(language, [field for field in fields if field.name_start not in name_starts], others)
    members = {symbol.qualified_name for symbol in symbols}
    placed: dict[tuple[int, str], PlacedDefinition] = {}
    # A declaration wins over an assignment, wherever it stands.
    for field, owner in sorted(candidates, key=lambda candidate: candidate.field.is_assigned):
        qualified_name = f"{owner.qualified_name}.{field.name}"
        if not (field.is_assigned and qualified_name in members):
            key = (owner.definition.start, qualified_name)
            placed.setdefault(key, PlacedDefinition(field, "field", qualified_name))
    return list(placed.values())


def _find_owners(language: Language, fields: list[DefinitionSpan], others: list[PlacedDefinition]) -> list[_Candidate]:
    candidates = []
    enclosing: list[PlacedDefinition] = []
    unplaced = [PlacedDefinition(field, "field", "") for field in fields]
    for item in sorted(others + unplaced, key=lambda found: order_of(found.definition)):
        definition = item.definition
        while enclosing and not _encloses(enclosing[-1].definition, definition):
            enclosing.pop()
        if item.kind != "field":
            enclosing.append(item)
        elif len(enclosing) < _MAX_DEPTH and (owner := _owner_of(language, definition, enclosing)):
            candidates.append(_Candidate(definition, owner))
            if not definition.is_assigned:
                enclosing.append(PlacedDefinition(definition, "field", f"{owner.qualified_name}.{definition.name}"))
    return candidates


def _encloses(outer: DefinitionSpan, inner: DefinitionSpan) -> bool:
    """Tell whether `inner` is within `outer`. The two fields of `int a, b;` have one span, and are side by side."""
    return inner.start < outer.end and (outer.start, outer.end) != (inner.start, inner.end)


def _owner_of(language: Language, field: DefinitionSpan, enclosing: list[PlacedDefinition]) -> PlacedDefinition | None:
    """Return the type, or the field of an unnamed type, that `field` is a member of."""
    if not enclosing:
        return None
    owner = enclosing[-1]
    if owner.kind == "constructor" and (field.is_assigned or field.is_parameter) and len(enclosing) > 1:
        owner = enclosing[-2]
    elif field.is_assigned:
        return None
    elif owner.kind != "field" and field.start < owner.definition.body and not field.is_parameter:
        return None  # As in `class Form extends View<{ title: string }>`.
    has_fields = owner.kind in _OWNER_KINDS or owner.kind in language.field_owners
    return owner if has_fields and owner.qualified_name else None
