"""Finding what a name means: in a file, a module, a namespace, or a type and its bases."""

from collections.abc import Callable, Iterator, Sequence

from postil.extractors.references.rules import Rules
from postil.memory.references.codebase import Codebase, nearest
from postil.memory.references.linkage import find_enumerators, link
from postil.memory.references.modules import Modules
from postil.memory.references.values import (
    FUNCTION_KINDS,
    OWNER_KINDS,
    Attribute,
    Definition,
    Function,
    Instance,
    Module,
    Named,
    Namespace,
    Outside,
    Record,
    SourceFile,
    Value,
    as_member_of,
    options_of,
)
from postil.protocol.extracted.references import DEFAULT_EXPORT, NO_SYMBOL

Evaluate = Callable[[SourceFile, int], Value | None]
_MAX_ANCESTORS = 40
_MEMBER_KINDS = ("method", "constructor", "property", "field")


class Lookup:
    """Looks names up. Bases and imports are expressions, so it calls back into the resolver that owns it."""

    def __init__(self, codebase: Codebase, evaluate: Evaluate, value: Evaluate) -> None:
        self.modules = Modules(codebase)
        self.value = value
        self._codebase = codebase
        self._evaluate = evaluate
        self._top_level: dict[tuple[SourceFile, str, bool], Value | None] = {}
        self._exported: dict[tuple[Module, str], Value | None] = {}
        self._members: dict[tuple[Instance, str, bool], Value | None] = {}

    def name(self, source: SourceFile, inside: int, name: str, *, is_called: bool = False) -> Value | None:
        """Return what a bare name means inside one of a file's symbols."""
        if source.rules.layout == "cargo" and name in ("crate", "self", "super"):
            depth = sum(outer.declaration.kind == "module" for outer in self._owners_around(source, inside))
            return self.modules.layouts.start_of_path(source, name, depth)
        may_be_inherited = False
        for outer in self._owners_around(source, inside):
            if source.rules.implicit_self:
                found = self.member(Instance(outer, outer.declaration.name), name, is_called=is_called)
                if isinstance(found, Named | Attribute) and not _is_own_type(found, source, inside):
                    return found
                may_be_inherited |= isinstance(found, Outside)
            if outer.declaration.kind == "module" and (own := self._in_module_symbol(outer, name)):
                return own
        if source.rules.nested_namespaces and (nearby := self._in_namespaces_around(source, inside, name)):
            return nearby
        key = source, name, is_called
        if key not in self._top_level:
            self._top_level[key] = self._name_in_file(source, name, is_called)
        if found := self._top_level[key]:
            return found
        rules = source.rules
        if rules.imports == "namespace" and not is_called:
            is_nested = rules.nested_namespaces and inside != NO_SYMBOL
            around = source.facts.declarations[inside].qualified_name if is_nested else ""
            return Namespace(name, rules, source.path, around)
        is_script = rules.has_scripts and not source.facts.imports
        has_unread_wildcard = any(
            isinstance(module := self._evaluate(source, wildcard), Outside) and module.is_guess
            for wildcard in source.facts.wildcards
        )
        is_strict = rules.visibility in ("file", "folder") or rules.overloads
        return Outside(name, is_guess=is_script or has_unread_wildcard or not (is_strict or may_be_inherited))

    def member(self, owner: Value | None, name: str, *, is_called: bool = False) -> Value | None:
        """Return a member of a value. Return None if it is not known."""
        match owner:
            case Instance():
                key = owner, name, is_called
                if key not in self._members:
                    self._members[key] = self._member_of_instance(owner, name, is_called)
                return self._members[key]
            case Named(definitions):
                return self._member_of_symbols(definitions, name, is_called)
            case Module():
                if (owner, name) not in self._exported:
                    self._exported[owner, name] = None  # Modules may import each other.
                    self._exported[owner, name] = self._member_of_module(owner, name)
                return self._exported[owner, name]
            case Record():
                return self._member_of_record(owner, name)
            case Namespace():
                return self._member_of_namespace(owner, name, is_called)
            case Outside() if owner.receiver is None:
                return Outside(owner.name if name == DEFAULT_EXPORT else f"{owner.name}.{name}", owner.is_guess)
        return None

    def bases(self, instance: Instance) -> list[Value | None]:
        """List a value as each of its type's direct bases."""
        if not (type := instance.type):
            return []
        rules, parts = type.source.rules, [type]
        if rules.open_types and rules.imports == "namespace":  # Each part of a type may name some of its bases.
            namesakes = self._codebase.definitions(type.declaration.qualified_name, rules)
            parts += (one for one in namesakes if one != type and one.source.facts.package == type.source.facts.package)
        values = (
            as_member_of(instance, self.value(one.source, base)) for one in parts for base in one.declaration.bases
        )
        return [option for value in values for option in options_of(value)]

    def ancestors(self, instance: Instance) -> Iterator[Value | None]:
        """Yield a value as its own type, then as each that it inherits from, depth first."""
        waiting: list[Value | None] = [instance]
        seen: set[Definition] = set()
        while waiting and len(seen) < _MAX_ANCESTORS:
            current = waiting.pop()
            if isinstance(current, Instance) and current.type:
                if current.type in seen:
                    continue
                seen.add(current.type)
                waiting += reversed(self.bases(current))
            yield current

    def type_around(self, source: SourceFile, inside: int) -> Definition | None:
        """Return the innermost type around one of a file's symbols, or the object that it is a method of."""
        declarations = source.facts.declarations
        if inside != NO_SYMBOL and declarations[inside].kind == "method" and not source.rules.implicit_self:
            return self.owner_of(source.definition(inside))
        return next(self._owners_around(source, inside), None)

    def owner_of(self, member: Definition) -> Definition | None:
        """Return the symbol that this is a member of."""
        source, declaration = member.source, member.declaration
        qualifier = declaration.qualified_name.removesuffix(declaration.name).removesuffix(".")
        if not qualifier:
            return None
        if declaration.parent != NO_SYMBOL:
            parent = source.definition(declaration.parent)
            if parent.declaration.qualified_name == qualifier:
                return parent
        if own := source.named(qualifier):
            return own[0]
        first, *rest = qualifier.split(".")
        found = self.name(source, NO_SYMBOL, first)
        for name in rest:
            found = self.member(found, name)
        return found.definitions[0] if isinstance(found, Named) else None

    def own_members(self, owner: Definition, name: str) -> list[Definition]:
        """Find the members of this name that a symbol declares itself."""
        source, rules = owner.source, owner.source.rules
        qualified_name = f"{owner.declaration.qualified_name}.{name}"
        found = source.named(qualified_name)
        has_namesake = len(source.named(owner.declaration.qualified_name)) > 1
        if owner.declaration.is_local or (has_namesake and not rules.open_types):
            found = [one for one in found if one.declaration.parent == owner.number] or found
        if rules.open_types and (not found or rules.visibility != "folder"):
            folder = source.folder if rules.visibility == "folder" else None
            others = self._codebase.definitions(qualified_name, rules, folder)
            found += (one for one in others if one.source is not source and self._extends(one, owner))
        return found

    def constructors(self, type: Definition) -> list[Definition]:
        """Find the constructors that run when a type is constructed: its own, or else those that it inherits."""
        for ancestor in self.ancestors(Instance(type, "")):
            if isinstance(ancestor, Instance) and (owner := ancestor.type):
                if owner.source.rules.is_approximate:  # It may be written in an extension, or apart from its class.
                    names = owner.source.rules.constructor_names or (owner.declaration.name,)
                    members = (one for name in names for one in self.own_members(owner, name))
                    found = [one for one in members if one.declaration.kind == "constructor"]
                    if found or not owner.source.rules.inherits_constructors:
                        return found
                declarations = enumerate(owner.source.facts.declarations)
                own = [n for n, found in declarations if found.kind == "constructor" and found.parent == owner.number]
                if own:
                    return [owner.source.definition(number) for number in own]
        return []

    def has_own_members(self, owner: Definition) -> bool:
        """Tell whether a variable has symbols inside it, as an object with methods does."""
        declarations = owner.source.facts.declarations
        prefix = f"{owner.declaration.qualified_name}."
        return any(declaration.qualified_name.startswith(prefix) for declaration in declarations[owner.number :])

    def _extends(self, member: Definition, owner: Definition) -> bool:
        """Tell whether a member that is declared in another file belongs to this type, and not to a namesake."""
        other = self.owner_of(member)
        if other is None or other == owner:
            return True
        is_reopened = other.source is member.source and owner.source.rules.imports == "namespace"
        return is_reopened and member.source.facts.package == owner.source.facts.package

    def _owners_around(self, source: SourceFile, inside: int) -> Iterator[Definition]:
        """Yield the types and modules around one of a file's symbols, the innermost first."""
        while inside != NO_SYMBOL:
            definition = source.definition(inside)
            declaration = definition.declaration
            if declaration.kind in OWNER_KINDS:
                yield definition
            elif declaration.kind != "function" and (owner := self.owner_of(definition)):
                is_written_apart = owner.source is not source or owner.number != declaration.parent
                if is_written_apart and owner.declaration.kind not in FUNCTION_KINDS:
                    yield owner
            inside = declaration.parent

    def _name_in_file(self, source: SourceFile, name: str, is_called: bool) -> Value | None:
        facts, rules = source.facts, source.rules
        if rules.compiled_files and name not in facts.imports:
            if linked := link(source, self._codebase.definitions(name, rules)):
                return linked
        elif own := [one for one in source.named(name) if not one.declaration.is_local]:
            if rules.visibility == "project":  # A prototype stands for the definition elsewhere.
                own += (
                    one
                    for one in self._codebase.definitions(name, rules)
                    if one.source is not source and self._is_paired(one, own)
                )
            return Named(tuple(own))
        if name in facts.imports:
            return self._evaluate(source, facts.imports[name]) or Outside(name, is_guess=True)
        if rules.visibility == "folder":
            in_folder = self._codebase.definitions(name, rules, source.folder)
            if in_package := [one for one in in_folder if one.source.facts.package == facts.package]:
                return Named(tuple(in_package))
        # Where namespaces are part of qualified names, an imported one comes before the global one.
        is_global = rules.is_approximate and rules.visibility == "namespace" and not facts.package
        if is_global and (imported := self._in_wildcards(source, name, is_called)):
            return imported
        if rules.visibility == "namespace" and (found := self._in_namespace(facts.package, name, rules, source.path)):
            return found
        if imported := self._in_wildcards(source, name, is_called):
            return imported
        if rules.visibility == "project" and (anywhere := self._codebase.definitions(name, rules)):
            return Named(tuple(anywhere), is_ambiguous=bool(rules.compiled_files) or not self._are_one(anywhere))
        if rules.compiled_files and (constants := find_enumerators(self._codebase, rules, name)):
            return link(source, constants)
        if rules.layout == "cargo" and not is_called:
            return self.modules.layouts.start_of_path(source, name, 0)
        return self._package_named(source, name) if rules.imports == "folder" else None

    def _in_wildcards(self, source: SourceFile, name: str, is_called: bool) -> Value | None:
        for wildcard in source.facts.wildcards:
            imported = self.member(self.value(source, wildcard), name, is_called=is_called)
            if isinstance(imported, Named | Module):
                return imported
        return None

    def _in_namespaces_around(self, source: SourceFile, inside: int, name: str) -> Named | None:
        """Find a name in the namespaces that qualify a symbol, the innermost first."""
        if inside == NO_SYMBOL or name in source.facts.imports:
            return None
        namespace = source.facts.declarations[inside].qualified_name
        while namespace := namespace.rpartition(".")[0]:
            found = self._codebase.definitions(f"{namespace}.{name}", source.rules)
            if found := [one for one in found if one.declaration.kind not in _MEMBER_KINDS]:
                return link(source, found) if source.rules.compiled_files else Named(tuple(found))
        return None

    def _is_paired(self, other: Definition, own: Sequence[Definition]) -> bool:
        return all(one.declaration.is_prototype for one in own) or other.declaration.is_prototype

    def _are_one(self, definitions: Sequence[Definition]) -> bool:
        """Tell whether symbols of one name are one thing: a reopened type, or a function and its prototypes."""
        if definitions[0].source.rules.open_types and all(one.declaration.kind in OWNER_KINDS for one in definitions):
            return True
        return len({one.source for one in definitions if not one.declaration.is_prototype}) <= 1

    def _package_named(self, source: SourceFile, name: str) -> Module | None:
        """Find an imported package whose name is not that of its folder."""
        for bound, number in source.facts.imports.items():
            module = None if bound in source.facts.occurrences else self._evaluate(source, number)
            if isinstance(module, Module) and name == self.modules.package_of(module):
                return module
        return None

    def _member_of_instance(self, instance: Instance, name: str, is_called: bool) -> Value | None:
        found: list[Definition] = []
        receiver, outside, is_known = None, None, True
        for ancestor in self.ancestors(instance):
            if isinstance(ancestor, Record) and (held := self._member_of_record(ancestor, name)):
                return held
            if not isinstance(ancestor, Instance):
                is_known &= isinstance(ancestor, Function)
            elif not (type := ancestor.type):
                outside = outside or ancestor
            elif ancestor is not instance or instance.name != "super":
                rules = type.source.rules
                if ancestor is not instance and rules.embeds_bases and ancestor.name == name:
                    return Attribute(ancestor)
                own = _select(self.own_members(type, name), rules, is_called)
                # An inherited overload counts unless one of the same parameters overrides it.
                overridden = {self._signature(one) for one in found}
                found += (one for one in own if not overridden or self._signature(one) not in overridden)
                receiver = receiver or (ancestor if found else None)
                if found and not (rules.overloads and found[0].declaration.kind in FUNCTION_KINDS):
                    break
                attribute = type.source.facts.attributes.get(f"{type.declaration.qualified_name}.{name}")
                if attribute is not None and not found:
                    return Attribute(as_member_of(ancestor, self.value(type.source, attribute)))
        if found:
            return Named(tuple(found), receiver)
        return Outside(name, receiver=outside) if outside and is_known else None

    def _member_of_record(self, record: Record, name: str) -> Value | None:
        """Return a record's member. One that holds a symbol under its own name is that symbol."""
        number = dict(zip(record.expression.name.split(" "), record.expression.arguments, strict=False)).get(name)
        if not number:
            return None
        held = self._evaluate(record.source, number)
        if isinstance(held, Named) and held.definitions[0].declaration.name == name:
            return held
        return Attribute(self.value(record.source, number))

    def _signature(self, function: Definition) -> object:
        """Return what tells a function from its overloads. A type parameter matches any other function's type."""
        types = (self.value(function.source, number) for number in function.declaration.parameters or ())
        return tuple(type.name if isinstance(type, Instance) else "" for type in types)

    def _member_of_symbols(self, owners: tuple[Definition, ...], name: str, is_called: bool) -> Value | None:
        results = []
        for owner in owners:
            if owner.declaration.kind == "module" and (found := self._in_module_symbol(owner, name)):
                return found
            if owner.declaration.kind == "module" and owner.source.rules.overloads_by == "arity":
                # A module's name is also the start of the names of others.
                return Namespace(f"{owner.declaration.qualified_name}.{name}", owner.source.rules, owner.source.path)
            instance = Instance(owner, owner.declaration.name)
            if name == "prototype":
                return instance
            if name in owner.source.rules.constructor_calls:
                return Named((owner,))
            results.append(self.member(instance, name, is_called=is_called))
        return next((result for result in results if isinstance(result, Named)), results[0])

    def _in_module_symbol(self, module: Definition, name: str) -> Named | None:
        source = module.source
        if source.rules.imports != "namespace":
            own = self.own_members(module, name)
            return Named(tuple(own)) if own else None
        full_name = f"{source.facts.package}.{module.declaration.qualified_name}".lstrip(".")
        return self._in_namespace(full_name, name, source.rules, source.path)

    def _member_of_module(self, module: Module, name: str) -> Value | None:
        if module.rules.imports == "folder":
            found = self._codebase.definitions(name, module.rules, module.path)
            return Named(tuple(found)) if found else None
        source = self.modules.source_of(module)
        if source is None:
            return self.modules.inside(module, name)
        facts = source.facts
        if name in facts.exports:
            return self._evaluate(source, facts.exports[name])
        if module.rules.exports_one_value:
            returned = facts.exports.get(DEFAULT_EXPORT)
            return self.member(self.value(source, returned), name) if returned else None
        if own := [one for one in source.named(name) if not one.declaration.is_local]:
            return Named(tuple(own))
        passes_on = source.rules.exports_imports and name in facts.imports
        if passes_on and (imported := self._evaluate(source, facts.imports[name])):
            return imported
        for wildcard in facts.wildcards:
            if isinstance(passed_on := self.member(self.value(source, wildcard), name), Named | Module):
                return passed_on
        if DEFAULT_EXPORT in facts.exports:
            return self.member(self.value(source, facts.exports[DEFAULT_EXPORT]), name)
        return module if name == DEFAULT_EXPORT else self.modules.inside(module, name)

    def _member_of_namespace(self, namespace: Namespace, name: str, is_called: bool) -> Value | None:
        around = namespace.around
        while around := around.rpartition(".")[0]:
            if nearby := self._in_namespace(f"{around}.{namespace.name}", name, namespace.rules, namespace.origin):
                return nearby
        if found := self._in_namespace(namespace.name, name, namespace.rules, namespace.origin):
            return found
        outer, _, last = namespace.name.rpartition(".")
        if owner := self._in_namespace(outer, last, namespace.rules, namespace.origin):
            return self.member(owner, name, is_called=is_called)
        return Namespace(f"{namespace.name}.{name}".lstrip("."), namespace.rules, namespace.origin, namespace.around)

    def _in_namespace(self, namespace: str, name: str, rules: Rules, origin: str) -> Named | None:
        """Find the symbols whose package and qualified name spell this. Of copies, take the nearest to `origin`."""
        full_name = f".{namespace}.{name}" if namespace else f".{name}"
        found = []
        for qualified_name in self._codebase.places(name):
            if full_name.endswith(f".{qualified_name}"):
                package = full_name[1 : -len(qualified_name) - 1]
                candidates = self._codebase.definitions(qualified_name, rules)
                found += [one for one in candidates if one.source.facts.package == package]
        if not rules.open_types:
            paths = nearest({one.source.path for one in found}, origin)
            found = [one for one in found if one.source.path in paths]
        return Named(tuple(found)) if found else None


def _is_own_type(found: Value, source: SourceFile, inside: int) -> bool:
    """Tell whether a member was found by the name of its own type, as in `Color Color { get; }`."""
    declaration = source.facts.declarations[inside]
    is_capitalised = declaration.kind in ("property", "field") and declaration.name[:1].isupper()
    return is_capitalised and isinstance(found, Named) and found.definitions == (source.definition(inside),)


def _has_name_of_type(member: Definition) -> bool:
    declaration = member.declaration
    is_repeated = f".{declaration.qualified_name}".endswith(f".{declaration.name}.{declaration.name}")
    return declaration.kind == "constructor" and is_repeated


def _select(members: list[Definition], rules: Rules, is_called: bool) -> list[Definition]:
    """Keep the members that a name can mean. A constructor has its type's name, but is not what that name means."""
    members = [one for one in members if not (rules.implicit_self and _has_name_of_type(one))]
    if not rules.separate_methods:
        return members
    if is_called:
        return [one for one in members if one.declaration.kind in FUNCTION_KINDS | OWNER_KINDS]
    return [one for one in members if one.declaration.kind not in FUNCTION_KINDS] or members
