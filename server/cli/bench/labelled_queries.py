"""Reading the file of `postil bench --queries`, which lists queries with the files that should answer them."""

import json
import os
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from postil.extractors.decoding import decode
from postil.memory.service import paths
from postil.protocol.errors import BadParams, Unreadable
from postil.protocol.settings import DEFAULT_ENCODINGS
from postil.server.cli.bounded import read_bounded

_MAX_BYTES = 20_000_000
_FORMAT_ADVICE = (
    'Write a JSON list, or one object a line, such as {"query": "retry after a timeout", "gold": ["src/retry.py"]}.'
)


class LabelledQuery(NamedTuple):
    """A query, and the files that count as a right answer, relative to the root."""

    query: str
    paths: set[str]


class _GoldFile(Struct):
    """A right answer that is written as an object. Its other fields are ignored."""

    path: str


class _QueryRow(Struct):
    """One query as the file has it."""

    query: Annotated[str, Meta(min_length=1)]
    gold: str | Annotated[list[str | _GoldFile], Meta(min_length=1)]


def read_queries(file: Path, root: str, encodings: tuple[str, ...] = DEFAULT_ENCODINGS) -> list[LabelledQuery]:
    """Read a JSON list or JSON Lines. Raise `BadParams` if it is malformed, empty or names a missing file."""
    try:
        with file.open("rb") as stream:
            data = read_bounded(stream, _MAX_BYTES, f"{file} is over {_MAX_BYTES:,} bytes. Give fewer queries.")
        text = decode(data, encodings).strip()
        values = json.loads(text if text.startswith("[") else _join_json_lines(text))
        # Encoding refuses half a surrogate pair, which `json` lets through.
        rows = msgspec.json.decode(msgspec.json.encode(values), type=list[_QueryRow])
        queries = [LabelledQuery(row.query, _resolve_gold_paths(row, root)) for row in rows]
    except OSError as error:
        raise BadParams(f"{file} cannot be read: {error.strerror}.") from None
    except (Unreadable, ValueError, msgspec.ValidationError, RecursionError) as error:
        raise BadParams(f"{file}: {error}. {_FORMAT_ADVICE}") from None
    if not queries:
        raise BadParams(f"{file} has no queries. {_FORMAT_ADVICE}")
    if missing := {path for query in queries for path in query.paths if not os.path.isfile(f"{root}/{path}")}:
        raise BadParams(f"{file} names files that the project lacks, such as {min(missing)}. Give paths from {root}.")
    return queries


def _join_json_lines(text: str) -> str:
    """Turn JSON Lines into one JSON list. The lines stay where they are, so that an error names the right one."""
    first, *others = text.split("\n")
    lines = [first, *(f",{line}" if line.strip() else "" for line in others)]
    return "[" + "\n".join(lines) + "]"


def _resolve_gold_paths(row: _QueryRow, root: str) -> set[str]:
    answers = [row.gold] if isinstance(row.gold, str) else row.gold
    written = [answer if isinstance(answer, str) else answer.path for answer in answers]
    return {paths.project_path(root, path.replace("\\", "/")) for path in written}
