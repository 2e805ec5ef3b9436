"""Reading LSP messages from clients that know a later version of the protocol."""

from enum import Enum

from cattrs import Converter
from lsprotocol import types
from pygls.protocol import default_converter


def build_converter() -> Converter:
    """Return pygls's converter, changed to keep an enumeration's unknown values as they are, which LSP requires."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            converter.register_structure_hook(kind, _read_enum)
    return converter


def _read_enum(value: object, kind: type[Enum]) -> object:
    try:
        return kind(value)
    except ValueError:
        if isinstance(value, int | str):
            return value
        raise
