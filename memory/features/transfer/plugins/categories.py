"""navid-kianfar/dsh-memory: memories by category, in a DuckDB file or in its JSON export."""

import json
import re
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from postil.memory.features.notes.fields import distinct_tags
from postil.memory.features.transfer.batch import (
    ImportBatch,
    ImportedNote,
    label_of,
    origin,
    stable_id,
    time_of,
    without_nulls,
)
from postil.memory.features.transfer.instructions.prohibitions import without_never
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.errors import Unreadable
from postil.protocol.stored.notes import Author, Event, Kind, Note, RuleKind, Status
from postil.protocol.stored.tasks import Session
from postil.protocol.text import one_line

PLUGIN = "navid-kianfar/dsh-memory"
_RULES: dict[str, RuleKind] = {"mandatory_rules": "must", "forbidden_rules": "never"}
_KINDS: dict[str, Kind] = {"decision": "decision", "sprint": "goal", "project_plan": "goal", "feedback": "lesson"}
_STATUSES: dict[str, Status] = {"active": "active", "expired": "active", "archived": "archived"}
_ACTORS: dict[str, Author] = {"agent": "agent", "assistant": "agent", "subagent": "subagent"}
_ACTIONS = {"update": "edit", "access": "read"}
_DERIVED = ("summary", "entities", "embedded", "embedding", "embedding_model", "embedding_dim", "metadata_json")
_TABLES = ("meta", "memories", "sessions", "provenance")

_Row = dict[str, Any]


class _Memory(msgspec.Struct):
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
    tables = _tables(path)
    _check_version(next((row.get("value") for row in tables["meta"] if row.get("key") == "schema_version"), 1))
    history: dict[object, list[_Row]] = defaultdict(list)
    for row in sorted(tables["provenance"], key=lambda row: row.get("seq") or 0):
        history[row.get("memory_id")].append(row)
    for number, row in enumerate(tables["memories"], 1):
        with batch.item(label := label_of(path, row, number)):
            _add_memory(batch, label, row, history[row["id"]])
    for number, row in enumerate(tables["sessions"], 1):
        with batch.item(label_of(path, row, number)):
            batch.add_session(_session(row))


def read_export(batch: ImportBatch, path: Path, document: _Row) -> None:
    _check_version(document.get("version", 1))
    if not isinstance(document["memories"], list):
        raise Unreadable("`memories` is not a list")
    for number, fields in enumerate(document["memories"], 1):
        with batch.item(label := label_of(path, fields, number)):
            row = {re.sub("(?=[A-Z])", "_", name).lower(): value for name, value in dict(fields).items()}
            _add_memory(batch, label, {**row, "metadata": row.get("metadata_json")}, [])


def _check_version(version: object) -> None:
    if str(version) != "1":
        raise Unreadable(f"it is in version {version} of the plugin's format, and only version 1 is known")


def _tables(path: Path) -> dict[str, list[_Row]]:
    try:
        import duckdb
    except ImportError:
        raise Unreadable(
            "DuckDB is not installed. Install postil[duckdb], or import the plugin's JSON export"
        ) from None
    # A copy, since the running plugin locks the file, and opening it may replay its log.
    with tempfile.TemporaryDirectory() as scratch:
        for suffix in ("", ".wal"):
            if Path(f"{path}{suffix}").exists():
                shutil.copyfile(f"{path}{suffix}", f"{scratch}/copy.duckdb{suffix}")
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
    memory = msgspec.convert(without_nulls(row), _Memory)
    updated_at = time_of(memory.updated_at or memory.created_at)
    rule = _RULES.get(memory.category)
    expiry = None if memory.expires_at is None else time_of(memory.expires_at)
    if memory.status == "expired" and (expiry is None or expiry > batch.now):
        expiry = updated_at
    status = _STATUSES[memory.status]
    if rule and expiry and expiry <= batch.now:  # Our rules do not expire.
        status = "archived"
    writers = [
        _ACTORS.get(each.get("actor", ""), "user") for each in history if each["operation"] in ("create", "update")
    ]
    author: Author = "user" if memory.source != "assistant" else "subagent" if writers[:1] == ["subagent"] else "agent"
    placed = [name for name in _Memory.__struct_fields__ if name not in ("id", "category", "source")]
    metadata = origin(PLUGIN, row, [*placed, *_DERIVED])
    if rule and expiry:
        metadata["expires_at"] = memory.expires_at
    if memory.metadata:
        own = _parsed(memory.metadata)
        metadata = (
            {**own, **metadata}
            if isinstance(own, dict) and not own.keys() & metadata
            else {**metadata, "metadata": own}
        )
    title = one_line(memory.title or memory.content, MAX_TITLE_CHARS)
    note = Note(
        id=_id(memory.id),
        title=title,
        body=_rule_text(memory, rule) if rule else memory.content.strip() or memory.title,
        kind="rule" if rule else _KINDS.get(memory.category, "fact"),
        rule=rule,
        status=status,
        author=author,
        editors=[writer for writer in dict.fromkeys(writers[1:]) if writer != author],
        priority=min(max(memory.priority, 2 if rule else 0), 3),
        tags=distinct_tags(memory.tags + [memory.category] * (not rule and memory.category != "decision")),
        related=list(map(_id, memory.related_ids)),
        created_at=time_of(memory.created_at),
        updated_at=updated_at,
        expires_at=None if rule else expiry,
        metadata=metadata,
    )
    batch.add_note(ImportedNote(note, label, source=PLUGIN))
    for each in history:
        with batch.item(f"{label}: history entry {each.get('seq')}"):
            batch.add_event(_event(note.id, each))


def _rule_text(memory: _Memory, rule: RuleKind) -> str:
    """A prompt shows a rule's body alone, and the plugin's title is often the rule itself."""
    title, content = memory.title.strip(), memory.content.strip()
    is_repeated = content.casefold().startswith(title.rstrip("….").casefold())
    if rule == "never" and not is_repeated and (forbidden := without_never(content)) != content:
        return f"{forbidden.rstrip('.。')} ({title})"  # Behind its title, it would be negated twice.
    text = content if is_repeated else f"{title.rstrip('.。')}. {content}".strip()
    return without_never(text) if rule == "never" else text


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _event(subject: str, row: _Row) -> Event:
    details = _parsed(row.get("details") or "{}")
    detail = details if isinstance(details, dict) else {"details": details}
    return Event(
        at=time_of(row["recorded_at"]),
        action=_ACTIONS.get(row["operation"]) or row["operation"],
        subject=subject,
        author=_ACTORS.get(row["actor"], "user"),
        reason=str(detail.pop("reason", None) or ""),
        detail=detail,
    )


def _session(row: _Row) -> Session:
    summary = row.get("summary")
    return Session(
        id=row["id"],
        started_at=time_of(row["started_at"]),
        # One that was left open will never end here.
        ended_at=time_of(row.get("ended_at") or row["started_at"]),
        summary=None if not summary or str(summary).startswith("[auto-closed:") else summary,
        reads=row.get("memories_accessed") or 0,
        writes=row.get("memories_created") or 0,
    )


def _id(id: str) -> str:
    return stable_id("n", PLUGIN, id)
