"""@yolk_vat-y/dsh-project-memory: insights, experience and tasks in JSON files. Its code index is not needed."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from postil.memory.features.notes.fields import distinct_tags
from postil.memory.features.notes.older_triggers import OLDER_KEYS, converted
from postil.memory.features.transfer.batch import (
    ImportBatch,
    ImportedNote,
    label_of,
    origin,
    read_json,
    rooted,
    stable_id,
    time_of,
    without_nulls,
)
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.methods.notes import GivenTrigger
from postil.protocol.stored.notes import Author, Guard, Kind, Note, Scope, Trigger, When
from postil.protocol.stored.tasks import Step, Task, Touched
from postil.protocol.text import one_line

PLUGIN = "@yolk_vat-y/dsh-project-memory"
FILES = ("insights.json", "experience.json", "tasks.json", "format.json")
_KINDS: dict[str, Kind] = {"decision": "decision", "procedure": "procedure"}
_AUTHORS: dict[str, Author] = {"user": "user", "reflect": "reflection"}
_TASK_FIELDS = ("title", "steps", "files", "fileMeta", "archived", "createdAt", "updatedAt", "insights", "projectHash")

_Row = dict[str, Any]


class _Insight(msgspec.Struct, rename="camel"):
    id: str
    created_at: str | float = ""
    updated_at: str | float = ""
    kind: str = "experience"
    title: str = ""
    source: str = "agent"
    confidence: float | None = None
    draft: bool = False
    archived: bool = False
    body: str = ""
    pattern: str = ""
    fix: str = ""
    choice: str = ""
    reason: str = ""
    problem: str = ""
    solution: str = ""
    steps: list[str] = []
    files: list[str] = []
    source_file: str = ""
    symbols: list[str] = []
    tags: list[str] = []
    source_task_ids: list[str] = []
    trigger: _Row = {}


def read_project(batch: ImportBatch, folder: Path) -> None:
    store = _Store(batch, batch.place_of(str(folder.parent)) or "")
    for label, row in _rows(batch, folder / "tasks.json"):
        with batch.item(label):
            store.add_task(label, row)
    skips = len(batch.skipped)
    experience = {str(row.get("id")): (label, row) for label, row in _rows(batch, folder / "experience.json")}
    knows_all = (folder / "experience.json").exists() and len(batch.skipped) == skips
    for label, row in _rows(batch, folder / "insights.json"):
        # Experience is copied here once. Later edits, and `forget`, reach only the original.
        if original := experience.pop(str(row.get("id")), None):
            newer = original[1]
            if str(newer.get("updatedAt", "")) >= str(row.get("updatedAt", "")):
                row.update(newer, title=newer.get("problem") or row.get("title"))
        elif knows_all and row.get("source") == "migrate" and row.get("kind") == "experience":
            row["archived"] = True
        with batch.item(label):
            store.add_insight(label, row, "project")
    for label, row in experience.values():
        with batch.item(label):
            store.add_insight(label, row, "project")


def read_global(batch: ImportBatch, path: Path) -> None:
    for label, row in _rows(batch, path):
        with batch.item(label):
            _Store(batch, "").add_insight(label, row, "global")


def _rows(batch: ImportBatch, path: Path) -> Iterator[tuple[str, _Row]]:
    rows: list[object] = []
    if path.exists():
        with batch.item(str(path)):
            document = read_json(path)
            rows = msgspec.convert(document["items"] if isinstance(document, dict) else document, list[object])
    for number, row in enumerate(rows, 1):
        if isinstance(row, dict):
            yield label_of(path, row, number), without_nulls(row)
        else:
            batch.skip(label_of(path, row, number), "damaged", "it is not an object")


class _Store:
    def __init__(self, batch: ImportBatch, place: str) -> None:
        self._batch = batch
        self._place = place
        self._recorded_root = ""

    def add_task(self, label: str, row: _Row) -> None:
        self._recorded_root = str(row.get("projectRoot") or self._recorded_root)
        id, is_kept = _task_id(row["id"]), False
        with self._batch.item(label):
            self._batch.add_task(self._task(id, row))
            is_kept = True
        for number, insight in enumerate(row.get("insights") or [], 1):
            with self._batch.item(inner := label_of(Path(label), insight, number)):
                # Without its task, a task's note would be seen by nobody.
                self.add_insight(inner, dict(insight), "task" if is_kept else "project", id if is_kept else None)

    def add_insight(self, label: str, row: _Row, scope: Scope, task: str | None = None) -> None:
        insight = msgspec.convert(row, _Insight, strict=False)
        created_at, updated_at = self._dates(row)
        texts = [insight.problem, insight.pattern, insight.choice, insight.fix, insight.solution, insight.reason]
        texts = [text.strip() for text in (*texts, insight.body) if text.strip()]
        full_title = insight.title.strip() or next(iter(texts + insight.steps), "")
        title = one_line(full_title, MAX_TITLE_CHARS)
        body = "\n\n".join(text for text in dict.fromkeys([full_title, *texts]) if one_line(text) != title)
        files = [self._path(file) for file in dict.fromkeys([*insight.files, insight.source_file]) if file]
        placed = [name for name in _Insight.__struct_encode_fields__ if name not in ("id", "kind", "source")]
        metadata = origin(PLUGIN, row, [*placed, "scope", "triggerDerived"])
        if older := {key: value for key in OLDER_KEYS if (value := insight.trigger.get(key))}:
            metadata["older_trigger"] = older
        symbols = insight.symbols
        if scope == "global":  # Global notes have no anchors and no tasks.
            named = {"files": files, "symbols": symbols, "sourceTaskIds": insight.source_task_ids}
            metadata |= {name: value for name, value in named.items() if value}
            files, symbols, insight.source_task_ids = [], [], []
        note = Note(
            id=stable_id("n", PLUGIN, insight.id),
            title=title,
            body=body or ("" if insight.steps else title),
            kind=_KINDS.get(insight.kind, "lesson"),
            status="archived" if insight.archived else "draft" if insight.draft else "active",
            scope=scope,
            author=_AUTHORS.get(insight.source, "agent"),
            confidence=None if insight.confidence is None else min(max(insight.confidence, 0), 1),
            tags=distinct_tags(insight.tags),
            steps=insight.steps,
            trigger=_trigger(insight.trigger),
            tasks=list(dict.fromkeys(filter(None, [task, *map(_task_id, insight.source_task_ids)]))),
            created_at=created_at,
            updated_at=updated_at,
            metadata=metadata,
        )
        self._batch.add_note(ImportedNote(note, label, files, symbols, PLUGIN))

    def _task(self, id: str, row: _Row) -> Task:
        meta = msgspec.convert(row.get("fileMeta") or {}, dict[str, _Row])
        paths = msgspec.convert(row.get("files") or [], list[str])
        paths.sort(key=lambda path: str(meta.get(path, {}).get("lastReadAt", "")), reverse=True)
        files = [Touched(self._path(path), bool(meta.get(path, {}).get("writes"))) for path in paths]
        steps = [_step(step) for step in msgspec.convert(row.get("steps") or [], list[str | _Row])]
        created_at, updated_at = self._dates(row)
        return Task(
            id=id,
            title=one_line(msgspec.convert(row["title"], str), MAX_TITLE_CHARS),
            steps=[step for step in steps if step.content],
            files=sorted(files, key=lambda file: not file.written),
            archived=bool(row.get("archived")),
            created_at=created_at,
            updated_at=updated_at,
            metadata=origin(PLUGIN, row, _TASK_FIELDS),
        )

    def _dates(self, row: _Row) -> tuple[datetime, datetime]:
        known = [time_of(row[name]) for name in ("createdAt", "updatedAt") if row.get(name)] or [self._batch.now]
        return known[0], known[-1]

    def _path(self, file: str) -> str:
        return rooted(self._batch, file, self._recorded_root, self._place)


def _step(step: str | _Row) -> Step:
    if isinstance(step, str):
        return Step(step)
    status = step.get("status")
    return Step(
        step.get("content") or step.get("text", ""), status if status in ("in_progress", "completed") else "pending"
    )


def _trigger(fields: _Row) -> Trigger | None:
    given = {key: _listed(fields.get(key) or []) for key in OLDER_KEYS}
    parts = {"when": When.__struct_fields__, "guard": Guard.__struct_fields__}
    known = {
        part: {name: _listed(value) for name, value in dict(fields.get(part) or {}).items() if name in names and value}
        for part, names in parts.items()
    }
    trigger = converted(msgspec.convert({**given, **known, "prevents": fields.get("prevents") or ""}, GivenTrigger))
    return None if trigger == Trigger() else trigger


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _task_id(id: str) -> str:
    return stable_id("t", PLUGIN, id)
