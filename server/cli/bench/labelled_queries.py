"""The file behind `postil bench --queries`."""

import json
import os
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from postil.extractors.decoding import decode
from postil.memory.service import paths
from postil.protocol.errors import BadParams, Unreadable

_FORM = 'Write a JSON list, or one object a line, such as {"query": "retry after a timeout", "gold": ["src/retry.py"]}.'


class Labelled(NamedTuple):
    query: str
    paths: set[str]


class _Answer(Struct):
    path: str


class _Row(Struct):
    query: Annotated[str, Meta(min_length=1)]
    gold: str | Annotated[list[str | _Answer], Meta(min_length=1)]


def read_queries(file: Path, root: str) -> list[Labelled]:
    try:
        text = decode(file.read_bytes()).strip()
        values = json.loads(text) if text.startswith("[") else json.loads(_as_list(text))
        # Encoding refuses half a surrogate pair, which `json` lets through.
        rows = msgspec.json.decode(msgspec.json.encode(values), type=list[_Row])
        labelled = [Labelled(row.query, {_path(root, answer) for answer in _answers(row)}) for row in rows]
    except OSError as error:
        raise BadParams(f"{file} cannot be read: {error.strerror}.") from None
    except (Unreadable, ValueError, msgspec.ValidationError, RecursionError) as error:
        raise BadParams(f"{file}: {error}. {_FORM}") from None
    if not rows:
        raise BadParams(f"{file} holds no queries. {_FORM}")
    if unknown := sorted({path for item in labelled for path in item.paths if not os.path.isfile(f"{root}/{path}")}):
        raise BadParams(f"{file} names files that the project lacks, such as {unknown[0]}. Give paths from {root}.")
    return labelled


def _as_list(text: str) -> str:
    """One object a line, with the lines kept where they are so that an error names the right one."""
    first, *rest = text.split("\n")
    return "[" + "\n".join([first, *(f",{line}" if line.strip() else "" for line in rest)]) + "]"


def _answers(row: _Row) -> list[str | _Answer]:
    return [row.gold] if isinstance(row.gold, str) else row.gold


def _path(root: str, answer: str | _Answer) -> str:
    return paths.inside(root, (answer if isinstance(answer, str) else answer.path).replace("\\", "/"))
