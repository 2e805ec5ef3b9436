"""Evaluating expressions: from a name, a member or a call to the symbol or the type that it stands for."""

from postil.memory.references.codebase import Codebase
from postil.memory.references.lookup import Lookup
from postil.memory.references.overloads import choose_overloads
from postil.memory.references.signatures import choose_by_signature
from postil.memory.references.values import (
    FUNCTION_KINDS,
    OWNER_KINDS,
    Attribute,
    Definition,
    Either,
    Function,
    Instance,
    Module,
    Named,
    Namespace,
    Outside,
    Parts,
    Record,
    SourceFile,
    TypeParameter,
    Value,
    as_member_of,
    either,
    options_of,
    substitute,
)
from postil.protocol.extracted.references import ANY_ARGUMENTS, DEFAULT_EXPORT, Expression, Op

_MAX_DEPTH = 40


class Resolver:
    """Evaluates the expressions of a codebase, each once. Only one thread may use it at a time."""

    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.lookup = Lookup(codebase, self.evaluate, self.value)
        self._depth = 0

    def evaluate(self, source: SourceFile, number: int) -> Value | None:
        """Return what an expression denotes. For the name of a variable that is the variable, and not its value."""
        if number not in source.values:
            if self._depth > _MAX_DEPTH:
                return None
            source.values[number] = None  # It may be defined in terms of itself.
            self._depth += 1
            try:
                source.values[number] = self._evaluate(source, source.facts.expressions[number])
            finally:
                self._depth -= 1
        return source.values[number]

    def value(self, source: SourceFile, number: int) -> Value | None:
        """Return what an expression gives when it is read."""
        if number not in source.readings:
            denoted = self.evaluate(source, number)
            if self._depth > _MAX_DEPTH:
                return None
            source.readings[number] = None  # Two variables may be given each other's value.
            self._depth += 1
            try:
                source.readings[number] = self._read(denoted)
            finally:
                self._depth -= 1
        return source.readings[number]

    def overloads(self, source: SourceFile, call: Expression, candidates: tuple[Definition, ...]) -> list[Definition]:
        """Keep the functions of one name that a call may mean."""
        if len(candidates) == 1 or not source.rules.overloads or call.name == ANY_ARGUMENTS:
            return list(candidates)
        if source.rules.is_approximate or candidates[0].source.rules.is_approximate:
            return choose_by_signature(self.lookup, source, call, candidates)
        arguments = [self.value(source, argument) for argument in call.arguments]
        return choose_overloads(self.lookup, source.rules, candidates, arguments)

    def _evaluate(self, source: SourceFile, expression: Expression) -> Value | None:
        operand, name, arguments = expression.operand, expression.name, expression.arguments
        match expression.op:
            case Op.NAME:
                return self.lookup.name(source, operand, name, is_called=expression.is_called)
            case Op.SYMBOL:
                return Named(tuple(map(source.definition, arguments)))
            case Op.MODULE:
                return self.lookup.modules.find(source, name)
            case Op.SELF:
                owner = self.lookup.type_around(source, operand)
                return owner and Named((owner,))
            case Op.SUPER:
                owner = self.lookup.type_around(source, operand)
                bases = self.lookup.bases(Instance(owner, "")) if owner else []
                return Instance(owner, "super", is_exact=True) if len(bases) > 1 else next(iter(bases), None)
            case Op.MEMBER:
                receivers = self._without_null(source, self.value(source, operand))
                members = ((one, self.lookup.member(one, name, is_called=expression.is_called)) for one in receivers)
                return either(_choose_static_or_instance(receiver, member) for receiver, member in members)
            case Op.INHERITED:
                base = self.value(source, operand)
                inherited = self.lookup.member(base, name, is_called=expression.is_called)
                return inherited if isinstance(inherited, Named) else self.evaluate(source, arguments[0])
            case Op.CALL:
                callees = self._without_null(source, self.value(source, operand))
                return either(self._call(source, expression, callee) for callee in callees)
            case Op.EITHER:
                return either(self.value(source, option) for option in arguments)
            case Op.CALLBACK_PARAMETER:
                return self._callback_parameter(source, self.value(source, operand), *arguments)
        return self._evaluate_type(source, expression)

    def _evaluate_type(self, source: SourceFile, expression: Expression) -> Value | None:
        operand, name, arguments = expression.operand, expression.name, expression.arguments
        match expression.op:
            case Op.INSTANCE:
                return self._instance(source, self.value(source, operand), self._instances(source, arguments))
            case Op.BUILTIN if name not in source.rules.top_types:
                return Instance(None, name, self._instances(source, arguments), is_exact=True)
            case Op.ELEMENT | Op.ITEM:
                containers = self._without_null(source, self.value(source, operand))
                return either(self._element(one, -1 if expression.op == Op.ELEMENT else 0) for one in containers)
            case Op.TUPLE:
                return Parts(tuple(self.value(source, part) for part in arguments))
            case Op.PART:
                return either(_part(whole, arguments[0]) for whole in options_of(self.value(source, operand)))
            case Op.FUNCTION:
                return Function(self.value(source, operand), tuple(self.value(source, part) for part in arguments))
            case Op.RECORD:
                return Record(source, expression)
            case Op.TYPE_PARAMETER:
                return TypeParameter(name)
        return None

    def _read(self, value: Value | None) -> Value | None:
        """Replace a variable, a field or a property by what it holds."""
        match value:
            case Attribute():
                return value.value
            case Either(options):
                return either(self._read(option) for option in options)
            case Named(definitions, receiver):
                holders = [one for one in definitions if one.declaration.kind not in OWNER_KINDS | FUNCTION_KINDS]
                if len(holders) < len(definitions):
                    return value
                holder = next((one for one in holders if one.declaration.value), holders[0])
                held = as_member_of(receiver, self._held_by(holder))
                if (held is None or isinstance(held, Outside)) and self.lookup.has_own_members(holder):
                    return value
                return held
        return value

    def _held_by(self, holder: Definition) -> Value | None:
        source, declaration = holder.source, holder.declaration
        assigned = source.facts.attributes.get(declaration.qualified_name)
        own = self.value(source, declaration.value) if declaration.value else None
        if assigned and (own is None or not self._without_null(source, own)):
            return self.value(source, assigned)
        return own

    def _without_null(self, source: SourceFile, value: Value | None) -> list[Value | None]:
        nulls = source.rules.null_types
        return [one for one in options_of(value) if not (isinstance(one, Instance) and one.name in nulls)]

    def _instances(self, source: SourceFile, types: tuple[int, ...]) -> tuple[Value | None, ...]:
        return tuple(self._instance(source, self.value(source, number), ()) for number in types)

    def _instance(self, source: SourceFile, type: Value | None, arguments: tuple[Value | None, ...]) -> Value | None:
        """Return a value of a type."""
        rules = source.rules
        match type:
            case Named(definitions):
                types = [one for one in definitions if one.declaration.kind in OWNER_KINDS]
                # A class and an interface may share a name, and a function may be a constructor.
                chosen = min(types or definitions, key=lambda one: one.declaration.kind == "interface")
                return Instance(chosen, chosen.declaration.name, arguments)
            case Outside(name) | Namespace(name):
                name = name.rpartition(".")[2]
                if arguments and name in rules.wrapper_types:
                    return arguments[0]
                if arguments and name in rules.union_types:
                    return either(arguments)
                return None if name in rules.top_types else Instance(None, name, arguments)
            case Module():
                default = self._read(self.lookup.member(type, DEFAULT_EXPORT))
                return self._instance(source, default, arguments) if isinstance(default, Named) else None
            case Either(options):
                return either(self._instance(source, option, arguments) for option in options)
            case Parts(parts):
                return Parts(tuple(self._instance(source, part, ()) for part in parts))
        return type

    def _call(self, source: SourceFile, call: Expression, callee: Value | None) -> Value | None:
        """Return what calling a value gives."""
        match callee:
            case Function(returns):
                return returns
            case Named(definitions, receiver):
                functions = tuple(one for one in definitions if one.declaration.kind in FUNCTION_KINDS)
                if not functions:
                    is_type = definitions[0].declaration.kind in OWNER_KINDS
                    return self._instance(source, callee, ()) if is_type else None
                chosen = self.overloads(source, call, functions)
                declared = [one for one in chosen if one.declaration.value]
                return either(self._result(source, call, one, receiver) for one in declared)
            case Instance() if callee.type:
                functions_meant = (base for base in self.lookup.bases(callee) if isinstance(base, Function))
                return next((function.returns for function in functions_meant), None)
            case Module():
                default = self._read(self.lookup.member(callee, DEFAULT_EXPORT))
                return None if isinstance(default, Module) else self._call(source, call, default)
            case Outside(name, receiver=Instance() as receiver):
                if name in source.rules.element_methods:
                    return self._element(receiver, -1)
                if name in source.rules.container_methods and receiver.arguments:
                    return Instance(None, "", receiver.arguments[-1:])
        return None

    def _result(
        self, source: SourceFile, call: Expression, function: Definition, receiver: Instance | None
    ) -> Value | None:
        declaration = function.declaration
        result = self.value(function.source, declaration.value)
        if declaration.type_parameters:
            parameters = (self.value(function.source, number) for number in declaration.parameters or ())
            passed = zip(parameters, call.arguments, strict=False)
            inferred = {one.name: self.value(source, given) for one, given in passed if isinstance(one, TypeParameter)}
            result = substitute(result, dict.fromkeys(declaration.type_parameters) | inferred)
        return as_member_of(receiver, result)

    def _element(self, container: Value | None, position: int) -> Value | None:
        if isinstance(container, Instance):
            for ancestor in self.lookup.ancestors(container):
                if isinstance(ancestor, Instance) and not ancestor.type and ancestor.arguments:
                    return ancestor.arguments[position]
        return None

    def _callback_parameter(self, source: SourceFile, callee: Value | None, argument: int, place: int) -> Value | None:
        """Return the type that a function gives to a parameter of the callback which it is passed."""
        if isinstance(callee, Outside):
            passes_elements = callee.name in source.rules.callback_methods and place == 0
            return self._element(callee.receiver, -1) if passes_elements else None
        if not isinstance(callee, Named):
            return None
        found = []
        for function in callee.definitions:
            for number in (function.declaration.parameters or ())[argument : argument + 1]:
                for option in options_of(self.value(function.source, number)):
                    forms = self.lookup.ancestors(option) if isinstance(option, Instance) else [option]
                    found += [
                        form.parameters[place]
                        for form in forms
                        if isinstance(form, Function) and form.parameters[place:]
                    ]
        return as_member_of(callee.receiver, either(found))


def _choose_static_or_instance(receiver: Value | None, member: Value | None) -> Value | None:
    """Choose between a static member and an instance member of one name, by whether the receiver is a type."""
    if not isinstance(member, Named):
        return member
    kept = tuple(one for one in member.definitions if one.declaration.is_static == isinstance(receiver, Named))
    return Named(kept, member.receiver, member.is_ambiguous) if kept else member


def _part(whole: Value | None, position: int) -> Value | None:
    parts = whole.parts if isinstance(whole, Parts) else ()
    if isinstance(whole, Instance) and not whole.type and whole.name.lower() == "tuple":
        parts = whole.arguments
    return parts[position] if position < len(parts) else None
