"""Reading the cells of a Jupyter notebook, each line with the line of the file that it stands on.

A JSON decoder gives no positions, so the cells are decoded as raw pieces, which are then found in the file in order.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec import Raw, Struct

from postil.protocol.errors import Unreadable

_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
_SOURCE_KEY = re.compile(rb'"source"\s*+:\s*+')
_NOT_A_NUMBER = re.compile(rb"(?m) (?:NaN|-?Infinity)(?=,?$)")
"""Python writes these into outputs, though JSON has no such values. At a line's end, they cannot be in a string."""
_EXTENSIONS = {"javascript": ".js", "typescript": ".ts", "c++": ".cpp", "c#": ".cs", "bash": ".sh", "rust": ".rs",
               "python": ".py", "python3": ".py", "kotlin": ".kt", "ruby": ".rb"}  # fmt: skip
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun", "%%writefile")


class CellLine(NamedTuple):
    """One line of a cell."""

    text: str
    file_line: int
    """Several share one where the file holds a cell as one string, or is all on one line."""
    cell: int
    """The cell's place in the notebook, from 1."""
    is_code: bool


class NotebookCells(NamedTuple):
    """A notebook's cells, without their outputs."""

    extension: str
    """That of a source file in its kernel's language."""
    lines: list[CellLine]


class _Cell(Struct):
    cell_type: str = "code"
    source: Raw = Raw(b"[]")


class _Kernel(Struct):
    language: str | None = None


class _LanguageInfo(Struct):
    name: str | None = None


class _Metadata(Struct):
    kernelspec: _Kernel = msgspec.field(default_factory=_Kernel)
    language_info: _LanguageInfo = msgspec.field(default_factory=_LanguageInfo)


class _File(Struct):
    cells: list[Raw]
    metadata: _Metadata = msgspec.field(default_factory=_Metadata)


def read_notebook(source: bytes) -> NotebookCells:
    """Read a notebook of format 4. Raise `Unreadable` for anything else."""
    if not source.strip():
        return NotebookCells(".py", [])
    source = _NOT_A_NUMBER.sub(b" null", source)
    try:
        file = msgspec.json.decode(source, type=_File)
        lines = list(_read_lines(source, file.cells))
    except msgspec.DecodeError as error:
        raise Unreadable(f"not a notebook of format 4 ({error})") from error
    name = (file.metadata.language_info.name or file.metadata.kernelspec.language or "python").lower()
    return NotebookCells(_EXTENSIONS.get(name, f".{name}"), lines)


def _read_lines(source: bytes, cells: list[Raw]) -> Iterator[CellLine]:
    position, counted, line = 0, 0, 1
    for number, raw in enumerate(map(bytes, cells), 1):
        start = source.index(raw, position)
        position = start + len(raw)
        cell = msgspec.json.decode(raw, type=_Cell)
        pieces = bytes(cell.source)
        offsets = (key.end() for key in _SOURCE_KEY.finditer(raw) if raw.startswith(pieces, key.end()))
        if (offset := next(offsets, None)) is None:
            continue
        texts: list[tuple[str, int]] = []
        is_open = False
        for string in _STRING.finditer(source, start + offset, start + offset + len(pieces)):
            line += source.count(b"\n", counted, string.start())
            counted = string.start()
            piece = msgspec.json.decode(string[0], type=str).replace("\r\n", "\n")
            parts = piece.removesuffix("\n").split("\n")
            if is_open:
                texts[-1] = (texts[-1][0] + parts.pop(0), texts[-1][1])
            texts += [(part, line) for part in parts]
            is_open = not piece.endswith("\n")
        is_code = cell.cell_type == "code" and not (texts and _is_other_language(texts[0][0]))
        for text, file_line in texts:
            yield CellLine(text, file_line, number, is_code and not text.startswith(("%", "!")))


def _is_other_language(first_line: str) -> bool:
    """Tell whether a magic such as `%%sql` hands the cell to another program."""
    return first_line.startswith("%%") and not first_line.startswith(_PYTHON_CELL_MAGICS)
