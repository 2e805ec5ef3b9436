"""Choosing among overloads where conversions are not known: by the count of arguments, their labels or exact types."""

from collections.abc import Sequence

from postil.memory.references.lookup import Lookup
from postil.memory.references.overloads import takes
from postil.memory.references.values import Definition, Instance, SourceFile, Value
from postil.protocol.extracted.references import ANY_ARGUMENTS, Expression


def choose_by_signature(
    lookup: Lookup, source: SourceFile, call: Expression, candidates: Sequence[Definition]
) -> list[Definition]:
    """Keep the candidates that a call may mean. Keep all of them if it fits none."""
    # Only a prototype has the default values, so its body fits whatever it does.
    fitting = [one for one in candidates if fits(source, call, one)]
    declared = {_shape(lookup, one) for one in fitting if one.declaration.is_prototype}
    fitting = [one for one in candidates if one in fitting or _shape(lookup, one) in declared]
    if source.rules.overloads_by not in ("label", "arity") and len(fitting) > 1:
        arguments = tuple(_type_name(lookup.value(source, number)) for number in call.arguments)
        if all(arguments) and (exact := [one for one in fitting if _shape(lookup, one) == arguments]):
            # The parameters of a function that is written in C are not read.
            return exact + [one for one in fitting if one.declaration.parameters is None and one not in exact]
    return fitting or list(candidates)


def fits(source: SourceFile, call: Expression, function: Definition) -> bool:
    """Tell whether a function may take a call's arguments, whatever their types."""
    parameters = function.declaration.parameters
    if not source.rules.overloads or call.name == ANY_ARGUMENTS or parameters is None:
        return True
    if source.rules.overloads_by == "arity":  # One clause gives the default values for all.
        clauses = function.source.named(function.declaration.qualified_name)
        alike = (one for one in clauses if len(one.declaration.parameters or ()) == len(parameters))
        return any(takes(one, len(call.arguments)) for one in alike)
    if source.rules.overloads_by != "label":
        return takes(function, len(call.arguments))
    accepted = [function.source.facts.expressions[number].name for number in parameters]
    given = [source.facts.expressions[number].name for number in call.arguments]
    remaining = iter(accepted)  # The labels must come in order, and any may be left out for its default.
    # An argument with no label may also go on with a variadic one.
    return all(label in remaining if label else place > 0 or "_" in accepted for place, label in enumerate(given))


def count_functions(source: SourceFile, functions: Sequence[Definition]) -> int:
    """Count the different functions among some of one name. Prototypes and further clauses do not count."""
    if source.rules.overloads_by == "arity":
        return len({len(one.declaration.parameters or ()) for one in functions})
    prototypes = [one.source for one in functions if one.declaration.is_prototype]
    return max(len(functions) - len(prototypes), *map(prototypes.count, prototypes), 0)


def _shape(lookup: Lookup, function: Definition) -> tuple[str, ...]:
    return tuple(_type_name(lookup.value(function.source, number)) for number in function.declaration.parameters or ())


def _type_name(value: Value | None) -> str:
    """Return the name of a type that has no arguments, or else nothing."""
    return value.name if isinstance(value, Instance) and not value.arguments else ""
