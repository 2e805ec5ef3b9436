"""What may have been missed in a language whose rules the resolver follows only in part.

Extensions, mixins, macros and inferred types all let a name mean something that no lookup here finds. So a use is
ruled out only where it was resolved to a symbol that cannot stand for the one that is sought.
"""

from functools import cached_property

from postil.memory.references.resolver import Resolver
from postil.memory.references.signatures import fits
from postil.memory.references.values import (
    FUNCTION_KINDS,
    OWNER_KINDS,
    Attribute,
    Definition,
    Instance,
    Module,
    Named,
    Namespace,
    Outside,
    SourceFile,
    Value,
)
from postil.protocol.extracted.references import Occurrence, Op

_CONTRACT_KINDS = ("trait", "interface")


def is_in_doubt(resolver: Resolver, source: SourceFile, occurrence: Occurrence, chosen: list[Definition]) -> bool:
    """Tell whether a use may mean something other than the symbols that it was resolved to."""
    rules, declaration = source.rules, chosen[0].declaration
    if declaration.kind == "constructor" and rules.primary_constructors:
        return True
    if len({one.declaration.kind in FUNCTION_KINDS for one in chosen}) > 1:  # A function and a field share the name.
        return True
    use = source.facts.expressions[occurrence.expression]
    if rules.constructor_calls and use.op == Op.MEMBER and declaration.kind in ("method", "property", "field"):
        # A class that is a value has methods of its own, which may share their names with those of its instances.
        receiver = resolver.value(source, use.operand)
        if isinstance(receiver, Named) and receiver.definitions[0].declaration.kind == "class":
            return not any(one.declaration.is_class_method for one in chosen)
    if declaration.kind in FUNCTION_KINDS:
        call = source.facts.expressions[occurrence.call]
        return bool(occurrence.call) and not any(fits(source, call, one) for one in chosen)
    # In `Color Color { get; }`, the bare name means the type in some places and the member in others.
    if use.op == Op.NAME and declaration.kind in ("property", "field") and declaration.name[0].isupper():
        held = resolver.value(chosen[0].source, declaration.value)
        return not isinstance(held, Instance) or held.name == declaration.name
    return False


class Doubts:
    """The ways in which a use may mean a symbol, though it was not resolved to it."""

    def __init__(self, resolver: Resolver, definition: Definition, owner: Definition | None) -> None:
        self._resolver = resolver
        self._declaration = definition.declaration
        self._rules = definition.source.rules
        self._owner = owner
        self._qualifier = _qualifier_of(definition)
        self._is_in_type = self._declaration.kind in ("method", "constructor", "property", "field")

    def allow(self, value: Value | None, source: SourceFile, occurrence: Occurrence) -> bool:
        """Tell whether a use with this value may mean the symbol."""
        match value:
            case None:
                return True
            case Attribute():
                return bool(occurrence.call) or self._declaration.kind not in FUNCTION_KINDS
            case Outside(receiver=Instance() as receiver):
                # A pointer or a guard passes calls on to what it holds.
                held = (one.name for one in receiver.arguments if isinstance(one, Instance))
                return self._may_extend or not self._type_names.isdisjoint((receiver.name, *held))
            case Outside(name) | Namespace(name):
                return self._may_be_spelled(name, source, occurrence)
            case Named(definitions):
                return self._may_stand_in(definitions, source, occurrence)
        return isinstance(value, Module) and bool(occurrence.call)

    @cached_property
    def _type_names(self) -> set[str]:
        """The names of its owner, and of all that the owner inherits from."""
        ancestors = self._resolver.lookup.ancestors(Instance(self._owner, self._qualifier)) if self._owner else ()
        return {self._qualifier, *(one.name for one in ancestors if isinstance(one, Instance))}

    @cached_property
    def _may_extend(self) -> bool:
        """Whether it may be a member of a type from outside the project."""
        if self._rules.implicit_conversions or self._declaration.bases:
            return True
        if self._owner is None:
            return self._is_in_type
        is_mixin = self._owner.declaration.kind == "module" and self._rules.implicit_self
        return self._rules.late_bases and (is_mixin or self._owner.declaration.kind in _CONTRACT_KINDS)

    def _may_be_spelled(self, name: str, source: SourceFile, occurrence: Occurrence) -> bool:
        """Tell whether a dotted name that was not found may be the symbol's."""
        *qualifiers, _ = name.split(".")
        if name.startswith("@") and not qualifiers:  # An instance variable is no method.
            return self._declaration.kind in ("field", "property")
        if not qualifiers:
            needs_receiver = self._is_in_type and self._declaration.kind != "constructor"
            return source.rules.implicit_self or source.rules.exports_one_value or not needs_receiver
        if qualifiers[-1] in self._type_names:
            return True
        if qualifiers[0] in source.rules.standard_modules and not self._may_extend:
            return False
        is_top_level = not self._is_in_type and self._owner is None
        if is_top_level or self._declaration.kind == "constructor" or self._may_extend:
            return True
        may_be_renamed = source.rules.imports == "file" and qualifiers[-1] in source.facts.imports
        if may_be_renamed or not qualifiers[-1][:1].isupper():  # Without a capital, it may be a value.
            return True
        return bool(self._resolver.codebase.places(qualifiers[-1])) or self._inherits_unseen(source, occurrence)

    def _inherits_unseen(self, source: SourceFile, occurrence: Occurrence) -> bool:
        """Tell whether a bare name here may be a member of a base from outside the project."""
        lookup = self._resolver.lookup
        around = lookup.type_around(source, occurrence.enclosing) if source.rules.implicit_self else None
        ancestors = lookup.ancestors(Instance(around, "")) if around else ()
        return any(not (isinstance(one, Instance) and one.type) for one in ancestors)

    def _may_stand_in(self, others: tuple[Definition, ...], source: SourceFile, occurrence: Occurrence) -> bool:
        """Tell whether a use that was resolved to other symbols may reach this one."""
        declaration, expressions = self._declaration, source.facts.expressions
        kinds = {one.declaration.kind for one in others}
        if declaration.name.endswith("=") and "=" in self._rules.name_marks:
            return any(_qualifier_of(one) in self._type_names for one in others)
        if declaration.name in self._rules.constructor_calls:
            return declaration.is_class_method and self._owner in others
        if declaration.kind in OWNER_KINDS or declaration.kind == "constructor":
            return kinds.isdisjoint(OWNER_KINDS | {"constructor"}) or "type" in kinds
        if declaration.kind not in FUNCTION_KINDS | {"property"}:
            return False
        if occurrence.call:
            if kinds.isdisjoint(FUNCTION_KINDS | OWNER_KINDS):  # A variable may hold any function.
                return True
            if not any(fits(source, expressions[occurrence.call], one) for one in others):
                return True
        if self._owner and self._owner.declaration.kind in ("variable", "constant"):
            # A table may be made to inherit from any other, so a method of `self` may be any table's.
            use = expressions[occurrence.expression]
            return use.op == Op.MEMBER and expressions[use.operand].op == Op.INSTANCE
        if any(one.declaration is declaration for one in others):  # The arguments chose another overload.
            return False
        if occurrence.call:
            others = tuple(self._resolver.overloads(source, expressions[occurrence.call], others))
        return any(self._may_complete(one) for one in others)

    def _may_complete(self, other: Definition) -> bool:
        """Tell whether this symbol may be the body of another, or override it."""
        if other.declaration.kind == "macro":
            return True
        if not self._is_in_type:
            return other.declaration.is_prototype and not self._declaration.is_private
        qualifier = _qualifier_of(other)
        if qualifier in self._type_names:
            return qualifier != self._qualifier or other.declaration.is_prototype or self._owner is None
        owner = self._resolver.lookup.owner_of(other)
        return self._rules.late_bases and (owner is None or owner.declaration.kind in _CONTRACT_KINDS)


def _qualifier_of(definition: Definition) -> str:
    """Return the name that comes before a symbol's own in its qualified name."""
    declaration = definition.declaration
    return declaration.qualified_name.removesuffix(declaration.name).removesuffix(".").rpartition(".")[2]
