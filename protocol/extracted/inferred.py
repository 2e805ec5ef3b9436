"""The types that the TypeScript compiler infers for a file's symbols."""

from msgspec import Struct


class InferredTypes(Struct, omit_defaults=True):
    """The inferred types of one symbol, which is identified by its line and name."""

    line: int
    name: str
    type: str = ""
    """The type of a variable."""
    returns: str = ""
    parameters: str = ""
    """The whole parameter list, if any parameter has gained a type."""


class TypedFile(Struct):
    """A file whose types have been inferred, or that the types of such a file depend on."""

    digest: str
    imports: list[str]
    compiler: str = ""
    """The version of the compiler that inferred its types. It is empty while that is still to do."""
    inferred: list[InferredTypes] = []
