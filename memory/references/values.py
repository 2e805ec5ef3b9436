"""What an expression can stand for. None stands for anything."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from postil.extractors.code.spans import TYPE_KINDS
from postil.extractors.references.rules import Rules
from postil.protocol.extracted.references import Declaration, Expression, Facts
from postil.store.index.reader import File

FUNCTION_KINDS = frozenset({"function", "method", "constructor", "macro"})
OWNER_KINDS = TYPE_KINDS | {"type", "module"}
"""The kinds of symbol that have members."""


class SourceFile:
    """A file with its facts, and the values that its expressions have been found to have."""

    def __init__(self, file: File, rules: Rules, facts: Facts) -> None:
        self.file = file
        self.path = file.path
        self.folder = file.path.rpartition("/")[0]
        self.rules = rules
        self.facts = facts
        self.values: dict[int, Value | None] = {}
        self.readings: dict[int, Value | None] = {}
        """The same, with each variable replaced by what it holds."""

    @cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, declaration in enumerate(self.facts.declarations):
            numbers.setdefault(declaration.qualified_name, []).append(number)
        return numbers

    def named(self, qualified_name: str) -> list[Definition]:
        """Return its symbols of this qualified name."""
        return [self.definition(number) for number in self._numbers.get(qualified_name, ())]

    def definition(self, number: int) -> Definition:
        """Return one of its symbols."""
        return Definition(self, number)


class Definition(NamedTuple):
    """A symbol of the project."""

    source: SourceFile
    number: int

    @property
    def declaration(self) -> Declaration:
        """What its file says about it."""
        return self.source.facts.declarations[self.number]


class Instance(Struct, frozen=True):
    """A value of some type."""

    type: Definition | None
    """None for a type from outside the project."""
    name: str
    arguments: tuple[Value | None, ...] = ()
    is_exact: bool = False
    """Whether it is known not to be of a subtype, as a literal is."""


class Named(Struct, frozen=True):
    """The symbols that a name denotes. There are several if it is overloaded or defined more than once."""

    definitions: tuple[Definition, ...]
    receiver: Instance | None = None
    """The value that it is a member of, as the type that declares it."""
    is_ambiguous: bool = False
    """Whether the definitions are unrelated, and only one of them is meant."""


class Attribute(Struct, frozen=True):
    """A member that is no symbol."""

    value: Value | None


class Module(Struct, frozen=True):
    """A file or a folder that an import names. A file's path is without its extension."""

    path: str
    rules: Rules


class Namespace(Struct, frozen=True):
    """A dotted name that is no symbol of the project, though it may hold some."""

    name: str
    rules: Rules
    origin: str
    """The path from which it is seen, which chooses among copies of one package."""
    around: str = ""
    """Where namespaces nest, the qualified name of the symbol that it is written in."""


class Outside(Struct, frozen=True):
    """A name from outside the project."""

    name: str
    is_guess: bool = False
    """Whether it only seems so, because its definition or its module was not found."""
    receiver: Instance | None = None


class Function(Struct, frozen=True):
    """A function that is no symbol."""

    returns: Value | None
    parameters: tuple[Value | None, ...] = ()


class Parts(Struct, frozen=True):
    """A tuple."""

    parts: tuple[Value | None, ...]


class Record(Struct, frozen=True):
    """A value of a nameless type. Its members are evaluated only when they are asked for."""

    source: SourceFile
    expression: Expression


class Either(Struct, frozen=True):
    """One of several values."""

    options: tuple[Value | None, ...]


class TypeParameter(Struct, frozen=True):
    """A type that the user of a generic one chooses."""

    name: str


Value = Instance | Named | Attribute | Module | Namespace | Outside | Function | Parts | Record | Either | TypeParameter


def either(values: Iterable[Value | None]) -> Value | None:
    """Join values into one, without repeats."""
    options = tuple(dict.fromkeys(option for value in values for option in options_of(value)))
    if len(options) > 1:
        return Either(options)
    return options[0] if options else None


def options_of(value: Value | None) -> tuple[Value | None, ...]:
    """List what a value may be."""
    return value.options if isinstance(value, Either) else (value,)


def substitute(value: Value | None, arguments: dict[str, Value | None]) -> Value | None:
    """Replace the type parameters in a value."""
    match value:
        case TypeParameter(name):
            return arguments.get(name, value)
        case Instance() if value.arguments:
            return Instance(value.type, value.name, tuple(substitute(part, arguments) for part in value.arguments))
        case Either(options):
            return either(substitute(option, arguments) for option in options)
        case Parts(parts):
            return Parts(tuple(substitute(part, arguments) for part in parts))
        case Function(returns, parameters):
            return Function(substitute(returns, arguments), tuple(substitute(part, arguments) for part in parameters))
    return value


def as_member_of(receiver: Instance | None, value: Value | None) -> Value | None:
    """Fill in a member's type with the type arguments of the value that has the member."""
    if receiver and receiver.type and receiver.arguments:
        names = receiver.type.declaration.type_parameters
        return substitute(value, dict(zip(names, receiver.arguments, strict=False)))
    return value
