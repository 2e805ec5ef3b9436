"""Editing another program's JSON or TOML file, so that all else in it stays as the user wrote it."""

import codecs
import copy
import difflib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from postil.protocol.errors import BadSettings
from postil.server.cli.setup.commented_json import splice_json
from postil.server.hosts.json_comments import blank_comments

Config = dict[str, Any]
"""A parsed config file, or a table in one."""
ConfigEdit = Callable[[Config], None]
"""A function that changes a parsed config file in place."""


def apply_edit(path: Path, data: bytes, edit: ConfigEdit, *, allows_comments: bool = False) -> bytes | None:
    """Return `data`, the content of `path`, with the edit made. Its byte order mark and line ends are kept.

    The result is None if the edit changes nothing, and empty if nothing is left in the file.
    """
    edit_text = _edit_toml if path.suffix == ".toml" else _edit_commented_json if allows_comments else _edit_json
    try:
        text = data.decode("utf-8-sig")
        is_crlf = text.count("\r\n") == text.count("\n") > 0
        new_text = edit_text(text.replace("\r\n", "\n") if is_crlf else text, edit)
    except (ValueError, RecursionError, TOMLKitError) as error:
        problem = _describe_parse_error(error, allows_comments)
        raise BadSettings(f"{path} cannot be edited: {problem}. Fix it and try again; no file was changed.") from None
    if new_text is None:
        return None
    if not new_text:
        return b""
    if is_crlf:
        new_text = new_text.replace("\n", "\r\n")
    byte_order_mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    # Half a surrogate pair goes back as the JSON escape that it came from.
    return byte_order_mark + new_text.encode(errors="backslashreplace")


def _describe_parse_error(error: Exception, allows_comments: bool) -> str:
    if isinstance(error, UnicodeError):
        return "it is not UTF-8 text"
    if isinstance(error, json.JSONDecodeError):
        forbidden = "trailing commas" if allows_comments else "comments or trailing commas"
        return f"it is not plain JSON, which has no {forbidden}. {error}"
    return str(error)


def _edit_copy(config: Config, edit: ConfigEdit) -> Config | None:
    """Return an edited copy of `config`, or None if the edit changes nothing."""
    new_config = copy.deepcopy(config)
    edit(new_config)
    return None if new_config == config else new_config


def _edit_commented_json(text: str, edit: ConfigEdit) -> str | None:
    plain = blank_comments(text)
    if plain == text:
        return _edit_json(text, edit)
    new_config = _edit_copy(_parse_json(plain), edit)
    return None if new_config is None else splice_json(text, new_config, _find_indent(plain))


def _edit_json(text: str, edit: ConfigEdit) -> str | None:
    body = text.strip()
    new_config = _edit_copy(_parse_json(text), edit)
    if new_config is None:
        return None
    if not new_config:
        return ""
    ending = text[len(text.rstrip()) :] if body else "\n"
    return _format_json(new_config, body or "null", _find_indent(body), "\n") + ending


def _parse_json(text: str) -> Config:
    config = json.loads(text, object_pairs_hook=_reject_duplicate_keys) if text.strip() else {}
    if not isinstance(config, dict):
        raise ValueError("it should hold one JSON object")
    return config


def _find_indent(json_text: str) -> str:
    indent = re.search(r"^[ \t]+(?=\")", json_text, re.MULTILINE)
    return indent[0] if indent else "  "


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> Config:
    table = dict(pairs)
    if len(table) < len(pairs):
        duplicate, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key `{duplicate}` appears twice")
    return table


def _format_json(value: Any, old_text: str, indent: str, newline: str) -> str:
    """Format `value` as JSON. Each part of it that `old_text` already held keeps its spelling and layout.

    `newline` is a line break followed by the indentation of the line on which `value` starts.
    """
    if json.loads(old_text) == value:
        return old_text
    inner_newline = newline + indent
    lines = []
    if value and isinstance(value, dict):
        old_members = _split_json_object(old_text)
        for key, item in value.items():
            item_text = _format_json(item, old_members.get(key, "null"), indent, inner_newline)
            lines.append(f"{json.dumps(key, ensure_ascii=False)}: {item_text}")
        return "{" + inner_newline + f",{inner_newline}".join(lines) + newline + "}"
    if value and isinstance(value, list):
        old_items = _split_json_array(old_text)
        for item in value:
            old_item = next((text for text in old_items if json.loads(text) == item), "null")
            lines.append(_format_json(item, old_item, indent, inner_newline))
        return "[" + inner_newline + f",{inner_newline}".join(lines) + newline + "]"
    return json.dumps(value, ensure_ascii=False)


def _split_json_object(text: str) -> dict[str, str]:
    """Return the source text of each member, or nothing if `text` is not an object."""
    try:
        members = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    except msgspec.DecodeError:
        return {}
    return {key: bytes(raw).decode() for key, raw in members.items()}


def _split_json_array(text: str) -> list[str]:
    """Return the source text of each item, or nothing if `text` is not an array."""
    try:
        items = msgspec.json.decode(text, type=list[msgspec.Raw])
    except msgspec.DecodeError:
        return []
    return [bytes(raw).decode() for raw in items]


def _edit_toml(text: str, edit: ConfigEdit) -> str | None:
    new_config = _edit_copy(tomllib.loads(text), edit)
    if new_config is None:
        return None
    # Appending is tried first. In the middle, a new table would come between the next table and the comment above it.
    appended = _append_toml(text, edit)
    if _parses_to(appended, new_config):
        return appended
    document = tomlkit.parse(text)
    edit(document)
    rewritten = _restore_comments(text, tomlkit.dumps(document))
    if not _parses_to(rewritten, new_config):
        raise ValueError("its MCP servers are not written as tables such as [mcp_servers.NAME]")
    if rewritten.endswith("\n\n") and not text.endswith("\n\n"):
        return rewritten.removesuffix("\n")
    return rewritten


def _append_toml(text: str, edit: ConfigEdit) -> str:
    """Append, after a blank line, what the edit would write to an empty file."""
    added: Config = {}
    edit(added)
    if text:
        text += "\n" if text.endswith("\n") else "\n\n"
    return text + tomlkit.dumps(added)


def _parses_to(toml_text: str, config: Config) -> bool:
    try:
        return tomllib.loads(toml_text) == config
    except tomllib.TOMLDecodeError:
        return False


def _restore_comments(old_text: str, new_text: str) -> str:
    """Put back the comments that tomlkit dropped with a table, since the last of them are about whatever follows."""
    old_lines, new_lines = old_text.splitlines(keepends=True), new_text.splitlines(keepends=True)
    matcher = difflib.SequenceMatcher(None, old_lines, new_lines, autojunk=False)
    lines = []
    for action, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        lines += new_lines[new_start:new_end]
        if action == "delete":
            lines += [line for line in old_lines[old_start:old_end] if line.lstrip().startswith("#")]
    return "".join(lines)
