"""Choosing among overloads: by the number of arguments, and then by those of their types that are known."""

from collections.abc import Sequence

from postil.extractors.references.rules import Rules
from postil.memory.references.lookup import Lookup
from postil.memory.references.values import Definition, Instance, Value, options_of

_ANY_TYPE = 100
"""The distance to a parameter that takes anything, which is further than any base."""
_MAYBE = -1
_NO = -2


def choose_overloads(
    lookup: Lookup, rules: Rules, candidates: Sequence[Definition], arguments: Sequence[Value | None]
) -> list[Definition]:
    """Keep the candidates that a call with these arguments may mean."""
    counted = [one for one in candidates if takes(one, len(arguments))]
    if len(counted) <= 1:
        return counted or list(candidates)
    types = {one: _parameter_types(lookup, one, arguments) for one in counted}
    distances = {
        one: [_distance(lookup, rules, *pair) for pair in zip(arguments, types[one], strict=True)] for one in counted
    }
    fitting = [one for one in counted if _NO not in distances[one]] or counted

    def beats(winner: Definition, loser: Definition) -> bool:
        pairs = zip(distances[winner], distances[loser], types[winner], types[loser], strict=True)
        differing = [(own, other) for own, other, a, b in pairs if _spell(a) != _spell(b)]
        if any(own == _MAYBE for own, _ in differing):
            return False
        if winner.declaration.is_variadic != loser.declaration.is_variadic:
            return loser.declaration.is_variadic
        if not differing:  # It overrides the other.
            return (
                fitting.index(winner) < fitting.index(loser) and winner.declaration.parent != loser.declaration.parent
            )
        # The loser is not the most specific. If it fitted too and were closer elsewhere, the call would not compile.
        return any(own == 0 != other or own < other for own, other in differing)

    return [one for one in fitting if not any(beats(other, one) for other in fitting if other != one)] or fitting


def takes(function: Definition, count: int) -> bool:
    """Tell whether a function can be called with this many arguments."""
    declaration = function.declaration
    if declaration.parameters is None:
        return True
    return declaration.required <= count and (declaration.is_variadic or count <= len(declaration.parameters))


def _parameter_types(lookup: Lookup, function: Definition, arguments: Sequence[Value | None]) -> list[Value | None]:
    """List the type of the parameter that takes each argument."""
    types = [lookup.value(function.source, number) for number in function.declaration.parameters or ()]
    rest = None
    if function.declaration.is_variadic and types and _name(arguments[-1] if arguments else None) != "array":
        last = types.pop()
        rest = last.arguments[0] if isinstance(last, Instance) and last.arguments else last
    return [*types, *[rest] * len(arguments)][: len(arguments)]


def _name(type: Value | None) -> str:
    return type.name if isinstance(type, Instance) else ""


def _spell(type: Value | None) -> str:
    """Name a type, with its elements' type if it is an array."""
    if isinstance(type, Instance) and type.name == "array" and type.arguments:
        return f"{_spell(type.arguments[0])}[]"
    return _name(type)


def _array_distance(lookup: Lookup, rules: Rules, given: Value | None, wanted: Value | None) -> int:
    """Compare two arrays by their elements. One of a built-in type converts to no other."""
    if not isinstance(given, Instance):
        return _MAYBE if isinstance(wanted, Instance) else _ANY_TYPE - 1
    is_built_in = any(isinstance(one, Instance) and one.is_exact and one.name != "array" for one in (given, wanted))
    if is_built_in:
        return 0 if _name(given) == _name(wanted) else _NO
    return min(_distance(lookup, rules, given, wanted), _ANY_TYPE - 1)


def _distance(lookup: Lookup, rules: Rules, argument: Value | None, parameter: Value | None) -> int:
    """Count the steps from an argument's type to a parameter's, or say that there may be, or is, no way."""
    options = [one for one in options_of(argument) if _name(one) not in rules.null_types]
    if not isinstance(parameter, Instance):
        return _ANY_TYPE
    if not options:
        return _NO if parameter.is_exact and parameter.name != "array" else _MAYBE
    if len(options) > 1 or not isinstance(argument := options[0], Instance):
        return _MAYBE
    if argument.name == parameter.name == "array" and argument.arguments and parameter.arguments:
        return _array_distance(lookup, rules, argument.arguments[0], parameter.arguments[0])
    verdict = _NO
    for steps, ancestor in enumerate(lookup.ancestors(argument)):
        if not isinstance(ancestor, Instance):
            verdict = _MAYBE
        elif (ancestor.type, ancestor.name) == (parameter.type, parameter.name):
            return steps
        elif not ancestor.type and not parameter.type:
            wider = rules.conversions.get(ancestor.name)
            if wider and parameter.name in wider:
                return (
                    steps
                    + 1
                    + wider.index(parameter.name)
                    + _ANY_TYPE * ("Object" in wider[: wider.index(parameter.name)])
                )
            if wider is None and parameter.name not in rules.conversions:
                verdict = _MAYBE
    return verdict
