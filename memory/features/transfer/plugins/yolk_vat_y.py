"""The reader for @yolk_vat-y/dsh-project-memory, which keeps insights, experience and tasks in JSON files.

The plugin's code index is not read, because Postil builds its own.
"""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from postil.memory.features.notes.fields import distinct_tags
from postil.memory.features.notes.older_triggers import OLDER_KEYS, convert_trigger
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.parsing import (
    build_metadata,
    parse_time,
    read_json,
    row_label,
    stable_id,
    without_nulls,
)
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.memory.workspace import external
from postil.protocol.methods.notes import GivenTrigger
from postil.protocol.stored.notes import Author, Guard, Kind, Note, Scope, Status, Trigger, When
from postil.protocol.stored.tasks import Step, Task, Touched
from postil.protocol.text import one_line

PLUGIN = "@yolk_vat-y/dsh-project-memory"
NOTE_FILES = ("insights.json", "experience.json")
STORE_FILES = (*NOTE_FILES, "tasks.json", "format.json")
_KINDS: dict[str, Kind] = {"decision": "decision", "procedure": "procedure"}
_AUTHORS: dict[str, Author] = {"user": "user", "reflect": "reflection"}
_TASK_FIELDS = ("title", "steps", "files", "fileMeta", "archived", "createdAt", "updatedAt", "insights", "projectHash")

_Row = dict[str, Any]


class _Insight(msgspec.Struct, rename="camel"):
    """The fields of an insight, or of an entry of experience, that have a place in a note."""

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
    """Add the tasks, insights and experience in a project's `.dsh-project-memory` folder."""
    store = _StoreReader(batch, batch.project_path(str(folder.parent)) or "")
    for label, row in _read_rows(batch, folder / "tasks.json"):
        with batch.skip_on_error(label):
            store.add_task(label, row)
    skipped_before = len(batch.skipped)
    experience = {str(row.get("id")): (label, row) for label, row in _read_rows(batch, folder / "experience.json")}
    has_all_experience = external.exists(folder / "experience.json") and len(batch.skipped) == skipped_before
    for label, row in _read_rows(batch, folder / "insights.json"):
        # The plugin copies experience into the insights once. Later edits, and `forget`, reach only the original.
        if original := experience.pop(str(row.get("id")), None):
            _, original_row = original
            if str(original_row.get("updatedAt", "")) >= str(row.get("updatedAt", "")):
                row.update(original_row, title=original_row.get("problem") or row.get("title"))
        elif has_all_experience and row.get("source") == "migrate" and row.get("kind") == "experience":
            row["archived"] = True  # Its original has been forgotten.
        with batch.skip_on_error(label):
            store.add_insight(label, row, "project")
    for label, row in experience.values():
        with batch.skip_on_error(label):
            store.add_insight(label, row, "project")


def read_global(batch: ImportBatch, path: Path) -> None:
    """Add the insights in the user's `global.json` as global notes."""
    for label, row in _read_rows(batch, path):
        with batch.skip_on_error(label):
            _StoreReader(batch, "").add_insight(label, row, "global")


def _read_rows(batch: ImportBatch, path: Path) -> Iterator[tuple[str, _Row]]:
    """Yield each row of a JSON file with its label. A file that is absent has none."""
    rows: list[object] = []
    if external.exists(path):
        with batch.skip_on_error(str(path)):
            document = read_json(path, batch.encodings)
            rows = msgspec.convert(document["items"] if isinstance(document, dict) else document, list[object])
    for number, row in enumerate(rows, 1):
        if isinstance(row, dict):
            yield row_label(path, row, number), without_nulls(row)
        else:
            batch.skip(row_label(path, row, number), "damaged", "it is not an object")


class _StoreReader:
    """Converts the rows of one store, and adds them to a batch.

    `subfolder` is where in the project the store is. Only tasks record the root that the plugin was working in, so they
    must be added first.
    """

    def __init__(self, batch: ImportBatch, subfolder: str) -> None:
        self._batch = batch
        self._subfolder = subfolder
        self._recorded_root = ""

    def add_task(self, label: str, row: _Row) -> None:
        """Add a task, and the insights that are kept inside it."""
        self._recorded_root = str(row.get("projectRoot") or self._recorded_root)
        id = _task_id(row["id"])
        was_added = False
        with self._batch.skip_on_error(label):
            self._batch.add_task(self._build_task(id, row))
            was_added = True
        for number, insight in enumerate(row.get("insights") or [], 1):
            insight_label = row_label(Path(label), insight, number)
            with self._batch.skip_on_error(insight_label):
                if was_added:
                    self.add_insight(insight_label, dict(insight), "task", id)
                else:  # Without its task, a note of task scope would be seen by nobody.
                    self.add_insight(insight_label, dict(insight), "project")

    def add_insight(self, label: str, row: _Row, scope: Scope, task: str | None = None) -> None:
        """Add an insight as a note."""
        insight = msgspec.convert(row, _Insight, strict=False)
        created_at, updated_at = self._parse_dates(row)
        texts = [insight.problem, insight.pattern, insight.choice, insight.fix, insight.solution, insight.reason]
        texts = [text.strip() for text in (*texts, insight.body) if text.strip()]
        full_title = insight.title.strip() or next(iter(texts + insight.steps), "")
        title = one_line(full_title, MAX_TITLE_CHARS)
        body = "\n\n".join(text for text in dict.fromkeys([full_title, *texts]) if one_line(text) != title)
        files = [self._resolve_file(file) for file in dict.fromkeys([*insight.files, insight.source_file]) if file]
        mapped = [name for name in _Insight.__struct_encode_fields__ if name not in ("id", "kind", "source")]
        metadata = build_metadata(PLUGIN, row, [*mapped, "scope", "triggerDerived"])
        if older := {key: value for key in OLDER_KEYS if (value := insight.trigger.get(key))}:
            metadata["older_trigger"] = older
        symbols = insight.symbols
        if scope == "global":  # Global notes have no anchors and no tasks.
            links = {"files": files, "symbols": symbols, "sourceTaskIds": insight.source_task_ids}
            metadata |= {name: value for name, value in links.items() if value}
            files, symbols, insight.source_task_ids = [], [], []
        status: Status = "active"
        if insight.archived:
            status = "archived"
        elif insight.draft:
            status = "draft"
        note = Note(
            id=stable_id("n", PLUGIN, insight.id),
            title=title,
            body=body or ("" if insight.steps else title),
            kind=_KINDS.get(insight.kind, "lesson"),
            status=status,
            scope=scope,
            author=_AUTHORS.get(insight.source, "agent"),
            confidence=None if insight.confidence is None else min(max(insight.confidence, 0), 1),
            tags=distinct_tags(insight.tags),
            steps=insight.steps,
            trigger=_build_trigger(insight.trigger),
            tasks=list(dict.fromkeys(filter(None, [task, *map(_task_id, insight.source_task_ids)]))),
            created_at=created_at,
            updated_at=updated_at,
            metadata=metadata,
        )
        self._batch.add_note(ImportedNote(note, label, files, symbols, PLUGIN))

    def _build_task(self, id: str, row: _Row) -> Task:
        file_meta = msgspec.convert(row.get("fileMeta") or {}, dict[str, _Row])
        paths = msgspec.convert(row.get("files") or [], list[str])
        paths.sort(key=lambda path: str(file_meta.get(path, {}).get("lastReadAt", "")), reverse=True)
        files = [Touched(self._resolve_file(path), bool(file_meta.get(path, {}).get("writes"))) for path in paths]
        steps = [_build_step(step) for step in msgspec.convert(row.get("steps") or [], list[str | _Row])]
        created_at, updated_at = self._parse_dates(row)
        return Task(
            id=id,
            title=one_line(msgspec.convert(row["title"], str), MAX_TITLE_CHARS),
            steps=[step for step in steps if step.content],
            files=sorted(files, key=lambda file: not file.written),
            archived=bool(row.get("archived")),
            created_at=created_at,
            updated_at=updated_at,
            metadata=build_metadata(PLUGIN, row, _TASK_FIELDS),
        )

    def _parse_dates(self, row: _Row) -> tuple[datetime, datetime]:
        """Return when a row was created and updated. One date stands in for the other, and the import's for both."""
        dates = [parse_time(row[name]) for name in ("createdAt", "updatedAt") if row.get(name)] or [self._batch.now]
        return dates[0], dates[-1]

    def _resolve_file(self, file: str) -> str:
        return self._batch.resolve_file(file, self._recorded_root, self._subfolder)


def _build_step(step: str | _Row) -> Step:
    if isinstance(step, str):
        return Step(step)
    content = step.get("content") or step.get("text", "")
    status = step.get("status")
    return Step(content, status if status in ("in_progress", "completed") else "pending")


def _build_trigger(fields: _Row) -> Trigger | None:
    """Convert the plugin's trigger, ignoring the members that ours lack. Return None if nothing is left."""
    given = {key: _as_list(fields.get(key) or []) for key in OLDER_KEYS}
    for part, known_names in (("when", When.__struct_fields__), ("guard", Guard.__struct_fields__)):
        members = dict(fields.get(part) or {})
        given[part] = {name: _as_list(value) for name, value in members.items() if name in known_names and value}
    given["prevents"] = fields.get("prevents") or ""
    trigger = convert_trigger(msgspec.convert(given, GivenTrigger))
    return None if trigger == Trigger() else trigger


def _as_list(value: object) -> object:
    """Wrap a lone string in a list. Any other value is left for the conversion to check."""
    return [value] if isinstance(value, str) else value


def _task_id(id: str) -> str:
    return stable_id("t", PLUGIN, id)
