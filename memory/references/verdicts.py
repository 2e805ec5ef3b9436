"""Deciding whether a use of a name means a given symbol."""

import sys
from enum import IntEnum
from functools import cached_property

from postil.memory.references.doubts import Doubts, is_in_doubt
from postil.memory.references.overloads import takes
from postil.memory.references.resolver import Resolver
from postil.memory.references.signatures import count_functions, fits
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
    options_of,
)
from postil.protocol.extracted.references import ANY_ARGUMENTS, DEFAULT_EXPORT, Occurrence, Op


class Verdict(IntEnum):
    """Whether a use means a symbol."""

    NO = 0
    POSSIBLE = 1
    SURE = 2


def meanings(resolver: Resolver, source: SourceFile, occurrence: Occurrence) -> dict[Definition, Verdict]:
    """Return the symbols that a use is resolved to. Constructing a type means both the type and its constructor."""
    options = options_of(resolver.evaluate(source, occurrence.expression))
    found: dict[Definition, Verdict] = {}
    resolved = [named for option in options if (named := _as_named(resolver, option, occurrence))]
    is_doubtful = occurrence.is_word or len({named.definitions for named in resolved}) > 1
    for named in resolved:
        groups = [named.definitions]
        if occurrence.call and named.definitions[0].declaration.kind in OWNER_KINDS:
            groups.append(tuple(resolver.lookup.constructors(named.definitions[0])))
        for group in filter(None, groups):
            chosen = list(group)
            has_overloads = source.rules.overloads and group[0].declaration.kind in FUNCTION_KINDS
            if has_overloads and occurrence.call:
                chosen = resolver.overloads(source, source.facts.expressions[occurrence.call], group)
            is_open = has_overloads and count_functions(source, chosen) > 1
            is_open |= source.rules.is_approximate and is_in_doubt(resolver, source, occurrence, chosen)
            verdict = Verdict.POSSIBLE if is_doubtful or is_open or named.is_ambiguous else Verdict.SURE
            found |= dict.fromkeys(chosen, verdict)
    return found


def _as_named(resolver: Resolver, value: Value | None, occurrence: Occurrence) -> Named | None:
    """Return the symbols that a value names. A module that is called stands for its default export."""
    if isinstance(value, Module) and occurrence.call:
        value = resolver.lookup.member(value, DEFAULT_EXPORT)
    if isinstance(value, Instance) and value.type and occurrence.call:  # As in `super(...)`.
        return Named((value.type,))
    return value if isinstance(value, Named) else None


class Target:
    """A symbol whose uses are sought."""

    def __init__(self, resolver: Resolver, definition: Definition) -> None:
        self._resolver = resolver
        self.definition = definition
        self.declaration = definition.declaration
        self.owner = resolver.lookup.owner_of(definition)
        self._rules = definition.source.rules
        self._doubts = Doubts(resolver, definition, self.owner)
        self._is_member = self.declaration.qualified_name != self.declaration.name or self.declaration.kind == "method"

    def judge(self, source: SourceFile, occurrence: Occurrence) -> Verdict:
        """Tell whether a use means this symbol. It is ruled out only where it certainly means something else."""
        if verdict := meanings(self._resolver, source, occurrence).get(self.definition):
            return verdict
        if occurrence.is_word or not self.is_reachable or self._has_wrong_arity(source, occurrence):
            return Verdict.NO
        options = options_of(self._resolver.evaluate(source, occurrence.expression))
        is_possible = any(self._may_be(option, source, occurrence) for option in options)
        return Verdict.POSSIBLE if is_possible else Verdict.NO

    def is_named_by(self, value: Value | None) -> bool:
        """Tell whether a value is this symbol or, for a constructor, its type."""
        meant = self.owner if self.declaration.kind == "constructor" else self.definition
        if isinstance(value, Module):
            value = self._resolver.lookup.member(value, DEFAULT_EXPORT)
        return isinstance(value, Named) and meant in value.definitions

    def subtypes_in(self, source: SourceFile) -> list[str]:
        """Return the names of the types in a file that inherit this constructor."""
        types = (source.definition(number) for number, found in enumerate(source.facts.declarations) if found.bases)
        return [one.declaration.name for one in types if self.definition in self._resolver.lookup.constructors(one)]

    @cached_property
    def is_reachable(self) -> bool:
        """Whether other files may use it. A local function can only be handed to them, as a member of an object."""
        if not self.declaration.is_local or self.declaration.kind == "method":
            return True
        records = (one for one in self.definition.source.facts.expressions if one.op == Op.RECORD)
        return any(self.declaration.name in record.name.split(" ") for record in records)

    def _has_wrong_arity(self, source: SourceFile, occurrence: Occurrence) -> bool:
        call = source.facts.expressions[occurrence.call]
        if self._rules.overloads_by in ("label", "arity") and occurrence.call:
            return not fits(source, call, self.definition)
        if not (self._rules.checks_arity and occurrence.call) or call.name == ANY_ARGUMENTS:
            return False
        may_be_tuple = len(call.arguments) == 1 and self.declaration.required > 1 and not self._rules.overloads
        return not (may_be_tuple or takes(self.definition, len(call.arguments)))

    def _may_be(self, value: Value | None, source: SourceFile, occurrence: Occurrence) -> bool:
        declaration = self.declaration
        is_approximate = self._rules.is_approximate or source.rules.is_approximate
        if is_approximate and self._doubts.allow(value, source, occurrence):
            return True
        if self._rules.separate_methods and occurrence.call and declaration.kind not in FUNCTION_KINDS | OWNER_KINDS:
            return False
        match value:
            case None:
                # Where modules are no values, a top-level name cannot be a member of an unknown one.
                return self._is_member or self._rules.imports == "file" or self._rules.visibility == "project"
            case Named(definitions):
                if occurrence.call:
                    chosen = self._resolver.overloads(source, source.facts.expressions[occurrence.call], definitions)
                    return any(map(self._may_implement, chosen))
                return any(map(self._may_implement, definitions))
            case Attribute():
                return self._rules.structural and not self._rules.embeds_bases
            case Outside(receiver=Instance() as receiver):
                return self._may_be_instance_of(receiver)
            case Outside(name) if self._is_member and self._rules.imports == "file" and name.count(".") > 1:
                # An object from outside may hold one of the project's, as in `window.app.save`.
                return name.partition(".")[0] not in sys.stdlib_module_names
            case Outside(name, is_guess=True):
                sought = self.owner.declaration if self.owner and declaration.kind == "constructor" else declaration
                return sought.name == sought.qualified_name or f".{name}".endswith(f".{sought.qualified_name}")
            case Namespace(name):  # A name that is inherited from outside the project, or is not imported.
                return self._is_member and name.endswith(declaration.qualified_name)
        return False

    @cached_property
    def _ancestors(self) -> list[Value | None]:
        """The types that its owner inherits from. A method of a nameless type may inherit from any."""
        if self.owner is None or self.owner.declaration.kind not in OWNER_KINDS:
            return [None] if self._is_member else []
        return list(self._resolver.lookup.ancestors(Instance(self.owner, "")))[1:]

    def _may_implement(self, other: Definition) -> bool:
        """Tell whether a call of another type's member may run this one in its place."""
        kinds = (self.declaration.kind, other.declaration.kind)
        if other.declaration.name != self.declaration.name or "constructor" in kinds:
            return False
        owner = self._resolver.lookup.owner_of(other)
        if not self._is_member:  # A function may be put in an object that has the interface.
            is_described = owner is not None and owner.declaration.kind in ("interface", "type")
            return is_described and self._rules.structural and not self._rules.embeds_bases
        if owner is None or owner == self.owner or owner.declaration.kind not in OWNER_KINDS:
            return False
        if self._rules.overloads and len(other.declaration.parameters or ()) != len(self.declaration.parameters or ()):
            return False
        if self._rules.structural and owner.declaration.kind in ("interface", "type"):
            return owner.declaration.kind == "interface" or not self._rules.embeds_bases
        if self._rules.embeds_bases:  # Embedding is no inheritance: the outer type's method is never run in its place.
            return False
        bases = self._resolver.lookup.bases(Instance(owner, ""))
        if any(isinstance(base, Instance) and base.name == "Protocol" for base in bases):
            return True
        return any(one is None or (isinstance(one, Instance) and one.type == owner) for one in self._ancestors)

    def _may_be_instance_of(self, outside: Instance) -> bool:
        """Tell whether a value whose type is from outside the project may be one of this symbol's owner."""
        if not self._is_member or outside.is_exact:
            return False
        if self.owner and outside.name == self.owner.declaration.name:
            return True
        if self.declaration.kind not in FUNCTION_KINDS | {"property"} or outside.name in self._rules.conversions:
            return False
        if self._rules.embeds_bases:
            return True
        return any(not (isinstance(one, Instance) and one.type) for one in self._ancestors)
