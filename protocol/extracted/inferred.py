"""What the TypeScript compiler adds to a file's symbols."""

from msgspec import Struct


class Inferred(Struct, omit_defaults=True):
    line: int
    name: str
    type: str = ""
    """Of a variable."""
    returns: str = ""
    parameters: str = ""
    """The whole list, if any of them has gained a type."""


class TypedFile(Struct):
    """A file that has been enriched, or that the types of one depend on."""

    digest: str
    imports: list[str]
    compiler: str = ""
    """The version that enriched it. Empty while that is still to do."""
    inferred: list[Inferred] = []
