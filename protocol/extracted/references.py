"""What one file says about the names that it uses. A parser process builds it, from that file alone.

Locals do not appear: each is replaced by the expression that gives its value or its type. What is left starts from a
literal, an import or a name that only other files can explain, and `memory.references` resolves it when asked.
"""

from enum import IntEnum

from msgspec import Struct

from postil.protocol.extracted.entries import SymbolKind

FACTS_FORMAT = 1
"""Raise it when these records or a references query change, and the stored facts are built again."""
UNKNOWN = 0
"""The number of the expression about which nothing is known. It is the first in every file."""
NO_SYMBOL = -1
DEFAULT_EXPORT = "default"
ANY_ARGUMENTS = "*"
"""The `name` of a call whose arguments cannot be counted."""


class Op(IntEnum):
    """What an `Expression` does. Unless it says otherwise, `operand` is the number of another expression."""

    UNKNOWN = 0
    NAME = 1
    """`name`, as it is seen from inside the symbol whose number is `operand`."""
    SYMBOL = 2
    """The symbols whose numbers are `arguments`."""
    MODULE = 3
    """The module that an import spells `name`."""
    SELF = 4
    """The type around the symbol whose number is `operand`."""
    SUPER = 5
    """The bases of that type."""
    MEMBER = 6
    CALL = 7
    INSTANCE = 8
    """A value of the type `operand`, with `arguments` as its type arguments."""
    BUILTIN = 9
    """A value of the language's own type `name`, such as a literal or an array of `arguments`."""
    ELEMENT = 10
    """What indexing gives."""
    ITEM = 11
    """What a loop gives."""
    TUPLE = 12
    PART = 13
    """The part of a tuple at the position `arguments[0]`."""
    EITHER = 14
    FUNCTION = 15
    """A function that returns `operand`."""
    TYPE_PARAMETER = 16
    INHERITED = 17
    """The member `name` of `operand` if it has one, and otherwise `arguments[0]`."""
    CALLBACK_PARAMETER = 18
    """The parameter at `arguments[1]` of a function that is passed at `arguments[0]` to `operand`."""
    RECORD = 19
    """A value of a nameless type. `name` has its members' names between spaces, and `arguments` their values."""


class Expression(Struct, array_like=True, frozen=True, gc=False, omit_defaults=True):
    """One step of an expression or a type."""

    op: Op
    operand: int = UNKNOWN
    name: str = ""
    arguments: tuple[int, ...] = ()
    is_called: bool = False
    """Whether a name is that of a call. Some languages let a method and a field share a name."""


class Occurrence(Struct, array_like=True, gc=False, omit_defaults=True):
    """A place where a name is used."""

    line: int
    expression: int
    enclosing: int
    """The number of the innermost symbol around it, or `NO_SYMBOL`."""
    call: int = UNKNOWN
    """The `CALL` expression, if the name is called."""
    is_word: bool = False
    """Whether it is only a word in text that no grammar has read, such as a component's template."""


class Declaration(Struct, array_like=True, gc=False, omit_defaults=True):
    """A symbol with its types. A file's declarations have the same numbers as its entries in the index."""

    name: str
    qualified_name: str
    kind: SymbolKind
    line: int
    parent: int
    is_local: bool
    """Whether its name means nothing outside the block that holds it."""
    is_prototype: bool = False
    """Whether its body is elsewhere."""
    value: int = UNKNOWN
    """What a variable or a field holds, or what a function returns."""
    bases: tuple[int, ...] = ()
    """What a type inherits from, or is another name for."""
    type_parameters: tuple[str, ...] = ()
    parameters: tuple[int, ...] | None = None
    required: int = 0
    """How many arguments a call must pass."""
    is_variadic: bool = False
    is_static: bool = False
    is_private: bool = False
    """Whether the linker keeps it from other files, as `static` asks."""
    is_class_method: bool = False
    """Whether it is called on its class. It is only read where the class cannot be used to name other methods."""


class Facts(Struct, array_like=True, gc=False):
    """All that is known about one file's references."""

    expressions: list[Expression] = []
    declarations: list[Declaration] = []
    occurrences: dict[str, list[Occurrence]] = {}
    package: str = ""
    imports: dict[str, int] = {}
    """The expression for each name that an import binds."""
    exports: dict[str, int] = {}
    """The same for names that only other files see."""
    wildcards: list[int] = []
    """The modules and types of which every name is imported."""
    renames: dict[str, list[str]] = {}
    """The other names under which a name is imported or exported."""
    attributes: dict[str, int] = {}
    """The values of the members that are no symbols, by qualified name."""
