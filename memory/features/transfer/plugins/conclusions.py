"""yuyuyyyyyyyyyyyy/dsh-project-memory: one folder of conclusion records for all of a user's projects."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from postil.memory.features.notes.fields import distinct_tags
from postil.memory.features.transfer.batch import (
    ImportBatch,
    ImportedNote,
    origin,
    read_json,
    rooted,
    stable_id,
    time_of,
    without_nulls,
)
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.protocol.stored.notes import Attempt, Basis, Evidence, Fact, Hypothesis, Kind, Note, Status
from postil.protocol.text import one_line

PLUGIN = "yuyuyyyyyyyyyyyy/dsh-project-memory"
_CONCLUSIONS: dict[str, tuple[Kind, Basis]] = {
    "fact": ("fact", "observed"),
    "inferred": ("lesson", "inferred"),
    "verified": ("lesson", "verified"),
    "decision": ("decision", "inferred"),
}
_STATUSES: dict[str, Status] = {
    "active": "active", "confirmed": "active", "corrected": "active",
    "superseded": "superseded", "invalidated": "invalidated",
}  # fmt: skip
_KEPT_AS_WELL = ("id", "status", "conclusion")


class _Record(msgspec.Struct):
    id: str
    created_at: float | str
    project_path: str = ""
    session_id: str = ""
    problem: str = ""
    root_cause: str = ""
    verification: str = ""
    conclusion: str = "inferred"
    status: str = "active"
    symptoms: list[str] = []
    failed_attempts: list[str] = []
    changes: list[str] = []
    constraints: list[str] = []
    related_files: list[str] = []
    related_symbols: list[str] = []
    tags: list[str] = []
    supersedes: list[str] = []
    facts: list[dict[str, Any]] = []
    hypotheses: list[dict[str, Any]] = []
    attempts: list[dict[str, Any]] = []
    revision: int = 1
    revised_at: float | str | None = None
    superseded_by: str | None = None


def is_record(name: str) -> bool:
    return name.startswith("mem-") and name.endswith(".json")


def read(batch: ImportBatch, path: Path) -> None:
    """`path` is the folder of records, or one record."""
    records: list[tuple[Path, _Record, dict[str, Any]]] = []
    for file in sorted(path.glob("*.json")) if path.is_dir() else [path]:
        with batch.item(str(file)):
            fields = without_nulls(msgspec.convert(read_json(file), dict[str, Any])["record"])
            records.append((file, msgspec.convert(fields, _Record), fields))
    # The plugin treats a record as superseded once another names it, whatever its own status says.
    successors = {old: record.id for _, record, _ in records for old in record.supersedes if old != record.id}
    is_ours = batch.holds(path) or not path.is_dir()
    for file, record, fields in records:
        with batch.item(str(file)):
            place = batch.place_of(record.project_path)
            if place is None and not is_ours:
                batch.skip_foreign(str(file), record.project_path or "a folder that it does not name")
                continue
            note = _note(record, fields)
            if successor := record.superseded_by or successors.get(record.id):
                status: Status = "superseded" if note.status == "active" else note.status
                note = replace(note, status=status, superseded_by=_id(successor))
            files = [rooted(batch, each, record.project_path, place or "") for each in record.related_files if each]
            batch.add_note(ImportedNote(note, str(file), files, record.related_symbols, PLUGIN))


def _note(record: _Record, fields: dict[str, Any]) -> Note:
    kind, basis = _CONCLUSIONS.get(record.conclusion, _CONCLUSIONS["inferred"])
    said = [record.problem, record.root_cause, *record.symptoms, *record.changes, *record.constraints]
    said += [*(str(fact.get("statement", "")) for fact in record.facts), *record.failed_attempts, record.verification]
    first = next(filter(str.strip, said), "")
    title = one_line(first, MAX_TITLE_CHARS)
    lost_in_title = record.problem.strip() if title != one_line(record.problem) else ""
    placed = [name for name in _Record.__struct_fields__ if name not in _KEPT_AS_WELL]
    return Note(
        id=_id(record.id),
        title=title,
        body="\n\n".join(filter(None, [lost_in_title, record.root_cause.strip()])) or first,
        kind=kind,
        status=_STATUSES[record.status],
        basis="observed" if basis == "verified" and not record.verification.strip() else basis,
        author="agent",
        tags=distinct_tags(record.tags),
        evidence=_evidence(record),
        supersedes=list(map(_id, record.supersedes)),
        session=record.session_id or None,
        created_at=time_of(record.created_at),
        updated_at=time_of(record.revised_at or record.created_at),
        revision=record.revision,
        metadata=origin(PLUGIN, fields, [*placed, "version", "project"]),
    )


def _evidence(record: _Record) -> Evidence:
    # An attempt whose outcome was left empty is not known to have failed or succeeded.
    attempts = [
        Attempt(each["action"], each.get("outcome") or "partial", each.get("why", "")) for each in record.attempts
    ]
    failed = [attempt.action for attempt in attempts if attempt.outcome == "failed"]
    return Evidence(
        symptoms=record.symptoms,
        facts=[Fact(each["statement"], each.get("source", "")) for each in record.facts],
        hypotheses=[Hypothesis(each["statement"], each.get("status") or "open") for each in record.hypotheses],
        attempts=attempts + [Attempt(action, "failed") for action in record.failed_attempts if action not in failed],
        changes=record.changes,
        constraints=record.constraints,
        verification=record.verification,
    )


def _id(id: str) -> str:
    return stable_id("n", PLUGIN, id)
