"""Editing another program's JSON or TOML file, so that all else in it stays as the user wrote it."""

import codecs
import copy
import difflib
import json
import re
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from postil.protocol.errors import BadSettings
from postil.server.cli.setup.entries import Edit, Settings


def edited(path: Path, edit: Edit) -> bytes | None:
    """The file's new content: None if it needs no change, and empty if nothing is left in it."""
    data = path.read_bytes() if path.exists() else b""
    try:
        text = data.decode("utf-8-sig")
        is_crlf = text.count("\r\n") == text.count("\n") > 0
        new = (_edited_toml if path.suffix == ".toml" else _edited_json)(
            text.replace("\r\n", "\n") if is_crlf else text, edit
        )
    except (ValueError, RecursionError, TOMLKitError) as error:
        problem = "it is not UTF-8 text" if isinstance(error, UnicodeError) else str(error)
        if isinstance(error, json.JSONDecodeError):
            problem = f"it is not plain JSON, which has no comments or trailing commas. {error}"
        raise BadSettings(f"{path} cannot be edited: {problem}. Mend it and try again; no file was changed.") from None
    if not new:
        return None if new is None else b""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    # Half a surrogate pair goes back as the JSON escape that it came from.
    return mark + (new.replace("\n", "\r\n") if is_crlf else new).encode(errors="backslashreplace")


def _changed(settings: Settings, edit: Edit) -> Settings | None:
    new = copy.deepcopy(settings)
    edit(new)
    return None if new == settings else new


def _edited_json(text: str, edit: Edit) -> str | None:
    body = text.strip()
    settings = json.loads(text, object_pairs_hook=_without_repeats) if body else {}
    if not isinstance(settings, dict):
        raise ValueError("it should hold one JSON object")
    if not (new := _changed(settings, edit)):
        return None if new is None else ""
    indent = re.search(r"^[ \t]+(?=\")", body, re.MULTILINE)
    ending = text[len(text.rstrip()) :] if body else "\n"
    return _json_text(new, body or "null", indent[0] if indent else "  ", "\n") + ending


def _without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError(f"the key `{Counter(key for key, _ in pairs).most_common(1)[0][0]}` appears twice")
    return table


def _json_text(value: Any, old: str, indent: str, margin: str) -> str:
    """Each part of `value` that `old` already held keeps its spelling and layout."""
    if json.loads(old) == value:
        return old
    inner = margin + indent
    if value and isinstance(value, dict):
        members = {key: bytes(raw).decode() for key, raw in _parts(old, dict[str, msgspec.Raw], {}).items()}
        lines = [
            f"{json.dumps(key, ensure_ascii=False)}: {_json_text(item, members.get(key, 'null'), indent, inner)}"
            for key, item in value.items()
        ]
        return "{" + inner + f",{inner}".join(lines) + margin + "}"
    if value and isinstance(value, list):
        items = [bytes(raw).decode() for raw in _parts(old, list[msgspec.Raw], [])]
        lines = [
            _json_text(item, next((text for text in items if json.loads(text) == item), "null"), indent, inner)
            for item in value
        ]
        return "[" + inner + f",{inner}".join(lines) + margin + "]"
    return json.dumps(value, ensure_ascii=False)


def _parts(text: str, shape: Any, otherwise: Any) -> Any:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.DecodeError:
        return otherwise


def _edited_toml(text: str, edit: Edit) -> str | None:
    settings = tomllib.loads(text)
    if (new := _changed(settings, edit)) is None:
        return None
    # In the middle, a new table would come between the next table and the comment above it.
    added: Settings = {}
    edit(added)
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    if _means(appended := text + gap + tomlkit.dumps(added), new):
        return appended
    document = tomlkit.parse(text)
    edit(document)
    if not _means(rewritten := _with_comments_kept(text, tomlkit.dumps(document)), new):
        raise ValueError("its MCP servers are not written as tables such as [mcp_servers.NAME]")
    return rewritten.removesuffix("\n") if rewritten.endswith("\n\n") and not text.endswith("\n\n") else rewritten


def _means(text: str, settings: Settings) -> bool:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text) == settings
    return False


def _with_comments_kept(old: str, new: str) -> str:
    """tomlkit drops a table with its comments, though the last ones are about whatever follows."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    pieces = []
    for action, start, end, first, last in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        pieces += after[first:last]
        if action == "delete":
            pieces += [line for line in before[start:end] if line.lstrip().startswith("#")]
    return "".join(pieces)
