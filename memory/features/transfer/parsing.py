"""Parsing the values that the sources of an import have in common: JSON, dates and ids."""

import hashlib
import json
from base64 import b32encode
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from postil.extractors.decoding import decode
from postil.memory.workspace import external
from postil.protocol.errors import Unreadable

MAX_JSON_BYTES = 256_000_000
_EPOCH = datetime.fromtimestamp(0, UTC)


def read_json(path: Path, encodings: tuple[str, ...]) -> Any:
    """Read and parse a JSON file. Raise `Unreadable` if it is not one, or is too large."""
    return parse_json(read_bounded(path, MAX_JSON_BYTES), encodings)


def read_bounded(path: Path, limit: int) -> bytes:
    """Return a file's content. Raise `Unreadable` if it has more than `limit` bytes, without reading it."""
    if external.size_of(path) > limit or len(data := external.read_file(path, limit + 1)) > limit:
        raise Unreadable(f"it is over the limit of {limit:,} bytes")
    return data


def parse_json(data: bytes, encodings: tuple[str, ...]) -> Any:
    """Parse the content of a JSON file. Raise `Unreadable` if it is not one."""
    try:
        value = json.loads(decode(data, encodings))
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    # JavaScript cuts strings in the middle of a character, and half of one cannot be stored.
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def without_nulls(value: Any) -> Any:
    """Return a JSON value with its nulls removed at every depth. To the plugins, a null is an absent field."""
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value if item is not None]
    return value


def parse_time(value: object) -> datetime:
    """Parse epoch milliseconds or an ISO string. A time with no zone is taken as UTC."""
    if isinstance(value, int | float):
        return _EPOCH + timedelta(milliseconds=value)
    if not isinstance(value, str):
        raise TypeError("a date is missing")
    time = datetime.fromisoformat(value)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def stable_id(prefix: str, *source: str) -> str:
    """Derive an id from an item's source. It is the same on every run, so a second import recognises the item."""
    digest = hashlib.sha256("\0".join(source).encode(errors="replace")).digest()
    return f"{prefix}-{b32encode(digest[:5]).decode().lower()}"


def build_metadata(plugin: str, fields: Mapping[str, Any], mapped: Sequence[str]) -> dict[str, Any]:
    """Build an item's metadata: the plugin that it came from, and each field that is neither empty nor in `mapped`."""
    unmapped = {name: value for name, value in fields.items() if name not in mapped and value not in (None, "", [], {})}
    return {"imported_from": plugin, **unmapped}


def row_label(path: Path, row: object, number: int) -> str:
    """Name a row of a file for the report: by its id if it has one, or else by its position."""
    id = row.get("id") if isinstance(row, dict) else None
    return f"{path}: {id}" if isinstance(id, str) and id else f"{path}: item {number}"
