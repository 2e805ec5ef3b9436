"""The reader for navid-kianfar/dsh-memory, which keeps memories by category in a DuckDB file or a JSON export."""

import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from postil.memory.features.notes.fields import distinct_tags
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.instructions.prohibitions import strip_never
from postil.memory.features.transfer.parsing import build_metadata, parse_time, row_label, stable_id, without_nulls
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.memory.workspace import external
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Author, Event, Kind, Note, RuleKind, Status
from postil.protocol.stored.tasks import Session
from postil.protocol.text import one_line

PLUGIN = "navid-kianfar/dsh-memory"
_RULE_KINDS: dict[str, RuleKind] = {"mandatory_rules": "must", "forbidden_rules": "never"}
_KINDS: dict[str, Kind] = {"decision": "decision", "sprint": "goal", "project_plan": "goal", "feedback": "lesson"}
_STATUSES: dict[str, Status] = {"active": "active", "expired": "active", "archived": "archived"}
_AUTHORS: dict[str, Author] = {"agent": "agent", "assistant": "agent", "subagent": "subagent"}
_ACTIONS = {"update": "edit", "access": "read"}
_DERIVED_FIELDS = ("summary", "entities", "embedded", "embedding", "embedding_model", "embedding_dim", "metadata_json")
_TABLES = ("meta", "memories", "sessions", "provenance")

_Row = dict[str, Any]


class _MemoryRow(msgspec.Struct):
    """The fields of a row of the plugin's `memories` table that have a place in a note."""

    id: str
    category: str
    created_at: float | str
    updated_at: float | str | None = None
    title: str = ""
    content: str = ""
    status: str = "active"
    source: str = ""
    priority: int = 0
    tags: list[str] = []
    related_ids: list[str] = []
    expires_at: float | str | None = None
    metadata: str | None = None


def read_database(batch: ImportBatch, path: Path) -> None:
    """Add the memories in a DuckDB file, with their history, and its sessions."""
    tables = _read_tables(path)
    _check_version(next((row.get("value") for row in tables["meta"] if row.get("key") == "schema_version"), 1))
    history: dict[object, list[_Row]] = defaultdict(list)
    for row in sorted(tables["provenance"], key=lambda row: row.get("seq") or 0):
        history[row.get("memory_id")].append(row)
    for number, row in enumerate(tables["memories"], 1):
        label = row_label(path, row, number)
        with batch.skip_on_error(label):
            _add_memory(batch, label, row, history[row["id"]])
    for number, row in enumerate(tables["sessions"], 1):
        with batch.skip_on_error(row_label(path, row, number)):
            batch.add_session(_build_session(row))


def read_export(batch: ImportBatch, path: Path, document: _Row) -> None:
    """Add the memories in the plugin's parsed JSON export, which has no history or sessions."""
    _check_version(document.get("version", 1))
    if not isinstance(document["memories"], list):
        raise Unreadable("`memories` is not a list")
    for number, fields in enumerate(document["memories"], 1):
        label = row_label(path, fields, number)
        with batch.skip_on_error(label):
            # The export has in camel case what the database has in snake case.
            row = {re.sub("(?=[A-Z])", "_", name).lower(): value for name, value in dict(fields).items()}
            _add_memory(batch, label, {**row, "metadata": row.get("metadata_json")}, [])


def _check_version(version: object) -> None:
    if str(version) != "1":
        raise Unreadable(f"it is in version {version} of the plugin's format, and only version 1 is known")


def _read_tables(path: Path) -> dict[str, list[_Row]]:
    try:
        import duckdb
    except ImportError:
        raise Unreadable(
            "DuckDB is not installed. Install postil[duckdb], or import the plugin's JSON export"
        ) from None
    # Read a copy, since the running plugin locks the file, and opening it may replay its log.
    with tempfile.TemporaryDirectory() as scratch:
        for suffix in ("", ".wal"):
            if external.exists(file := Path(f"{path}{suffix}")):
                external.copy_file(file, Path(scratch, f"copy.duckdb{suffix}"))
        offline: dict[str, Any] = {"enable_external_access": False, "autoinstall_known_extensions": False}
        try:
            with duckdb.connect(f"{scratch}/copy.duckdb", read_only=True, config=offline) as connection:
                tables = {name: connection.table(name) for name in _TABLES}
                return {
                    name: [dict(zip(table.columns, row, strict=True)) for row in table.fetchall()]
                    for name, table in tables.items()
                }
        except duckdb.Error as error:
            cause = str(error).replace(f"{scratch}/copy.duckdb", path.name)
            raise Unreadable(f"DuckDB cannot read it ({one_line(cause, 200)})") from None


def _add_memory(batch: ImportBatch, label: str, row: _Row, history: list[_Row]) -> None:
    """Add a memory as a note or a rule, and its rows of the `provenance` table as events."""
    memory = msgspec.convert(without_nulls(row), _MemoryRow)
    updated_at = parse_time(memory.updated_at or memory.created_at)
    rule = _RULE_KINDS.get(memory.category)
    expiry = None if memory.expires_at is None else parse_time(memory.expires_at)
    if memory.status == "expired" and (expiry is None or expiry > batch.now):
        expiry = updated_at
    status = _STATUSES[memory.status]
    if rule and expiry and expiry <= batch.now:  # Our rules do not expire.
        status = "archived"
    writers = [
        _AUTHORS.get(entry.get("actor", ""), "user") for entry in history if entry["operation"] in ("create", "update")
    ]
    author: Author = "user"
    if memory.source == "assistant":
        author = "subagent" if writers[:1] == ["subagent"] else "agent"
    mapped = [name for name in _MemoryRow.__struct_fields__ if name not in ("id", "category", "source")]
    metadata = build_metadata(PLUGIN, row, [*mapped, *_DERIVED_FIELDS])
    if rule and expiry:
        metadata["expires_at"] = memory.expires_at
    if memory.metadata:
        plugin_metadata = _parse_json_or_text(memory.metadata)
        if isinstance(plugin_metadata, dict) and not plugin_metadata.keys() & metadata:
            metadata = {**plugin_metadata, **metadata}
        else:
            metadata["metadata"] = plugin_metadata
    tags = list(memory.tags)
    if not rule and memory.category != "decision":  # The note's kind does not say what the category was.
        tags.append(memory.category)
    title = one_line(memory.title or memory.content, MAX_TITLE_CHARS)
    note = Note(
        id=_note_id(memory.id),
        title=title,
        body=_rule_body(memory, rule) if rule else memory.content.strip() or memory.title,
        kind="rule" if rule else _KINDS.get(memory.category, "fact"),
        rule=rule,
        status=status,
        author=author,
        editors=[writer for writer in dict.fromkeys(writers[1:]) if writer != author],
        priority=min(max(memory.priority, 2 if rule else 0), 3),
        tags=distinct_tags(tags),
        related=list(map(_note_id, memory.related_ids)),
        created_at=parse_time(memory.created_at),
        updated_at=updated_at,
        expires_at=None if rule else expiry,
        metadata=metadata,
    )
    batch.add_note(ImportedNote(note, label, source=PLUGIN))
    for entry in history:
        with batch.skip_on_error(f"{label}: history entry {entry.get('seq')}"):
            batch.add_event(_build_event(note.id, entry))


def _rule_body(memory: _MemoryRow, rule: RuleKind) -> str:
    """Join a rule's title and content. A prompt shows only the body, and the title is often the rule itself."""
    title, content = memory.title.strip(), memory.content.strip()
    is_repeated = content.casefold().startswith(title.rstrip("….").casefold())
    if rule == "never" and not is_repeated and (forbidden := strip_never(content)) != content:
        return f"{forbidden.rstrip('.。')} ({title})"  # After its title, it would be negated twice.
    text = content if is_repeated else f"{title.rstrip('.。')}. {content}".strip()
    return strip_never(text) if rule == "never" else text


def _parse_json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _build_event(subject: str, row: _Row) -> Event:
    details = _parse_json_or_text(row.get("details") or "{}")
    detail = details if isinstance(details, dict) else {"details": details}
    return Event(
        at=parse_time(row["recorded_at"]),
        action=_ACTIONS.get(row["operation"]) or row["operation"],
        subject=subject,
        author=_AUTHORS.get(row["actor"], "user"),
        reason=str(detail.pop("reason", None) or ""),
        detail=detail,
    )


def _build_session(row: _Row) -> Session:
    summary = row.get("summary")
    return Session(
        id=row["id"],
        started_at=parse_time(row["started_at"]),
        # A session that was left open will never end here.
        ended_at=parse_time(row.get("ended_at") or row["started_at"]),
        summary=None if not summary or str(summary).startswith("[auto-closed:") else summary,
        reads=row.get("memories_accessed") or 0,
        writes=row.get("memories_created") or 0,
    )


def _note_id(id: str) -> str:
    return stable_id("n", PLUGIN, id)
