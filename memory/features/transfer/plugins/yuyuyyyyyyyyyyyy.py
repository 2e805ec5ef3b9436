"""The reader for yuyuyyyyyyyyyyyy/dsh-project-memory, which keeps one folder of records for all projects."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from postil.memory.features.notes.fields import distinct_tags
from postil.memory.features.transfer.batch import ImportBatch, ImportedNote
from postil.memory.features.transfer.parsing import build_metadata, parse_time, read_json, stable_id, without_nulls
from postil.memory.features.transfer.validation import MAX_TITLE_CHARS
from postil.memory.workspace import external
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
_ALSO_IN_METADATA = ("id", "status", "conclusion")


class _ConclusionRecord(msgspec.Struct):
    """The fields of one of the plugin's records that have a place in a note."""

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


def is_record_file(name: str) -> bool:
    """Whether a file's name is that of a record."""
    return name.startswith("mem-") and name.endswith(".json")


def read_records(batch: ImportBatch, path: Path) -> None:
    """Add a folder of records, or one record, as notes.

    Records of other projects are skipped, unless the folder is inside this project or the user named the record.
    """
    records: list[tuple[Path, _ConclusionRecord, dict[str, Any]]] = []
    is_folder = external.is_folder(path)
    record_files = external.list_matching(path, "*.json") if is_folder else [path]
    for file in record_files:
        with batch.skip_on_error(str(file)):
            fields = without_nulls(msgspec.convert(read_json(file, batch.encodings), dict[str, Any])["record"])
            records.append((file, msgspec.convert(fields, _ConclusionRecord), fields))
    # The plugin treats a record as superseded once another names it, whatever its own status says.
    successors = {old: record.id for _, record, _ in records for old in record.supersedes if old != record.id}
    takes_all = batch.is_in_project(path) or not is_folder
    for file, record, fields in records:
        with batch.skip_on_error(str(file)):
            subfolder = batch.project_path(record.project_path)
            if subfolder is None and not takes_all:
                batch.skip_foreign(str(file), record.project_path or "a folder that it does not name")
                continue
            note = _build_note(record, fields)
            if successor := record.superseded_by or successors.get(record.id):
                status: Status = "superseded" if note.status == "active" else note.status
                note = replace(note, status=status, superseded_by=_note_id(successor))
            files = [
                batch.resolve_file(name, record.project_path, subfolder or "") for name in record.related_files if name
            ]
            batch.add_note(ImportedNote(note, str(file), files, record.related_symbols, PLUGIN))


def _build_note(record: _ConclusionRecord, fields: dict[str, Any]) -> Note:
    kind, basis = _CONCLUSIONS.get(record.conclusion, _CONCLUSIONS["inferred"])
    texts = [record.problem, record.root_cause, *record.symptoms, *record.changes, *record.constraints]
    texts += [*(str(fact.get("statement", "")) for fact in record.facts), *record.failed_attempts, record.verification]
    first = next(filter(str.strip, texts), "")
    title = one_line(first, MAX_TITLE_CHARS)
    # The body repeats the problem only if the title could not hold all of it.
    full_problem = record.problem.strip() if title != one_line(record.problem) else ""
    mapped = [name for name in _ConclusionRecord.__struct_fields__ if name not in _ALSO_IN_METADATA]
    return Note(
        id=_note_id(record.id),
        title=title,
        body="\n\n".join(filter(None, [full_problem, record.root_cause.strip()])) or first,
        kind=kind,
        status=_STATUSES[record.status],
        basis="observed" if basis == "verified" and not record.verification.strip() else basis,
        author="agent",
        tags=distinct_tags(record.tags),
        evidence=_build_evidence(record),
        supersedes=list(map(_note_id, record.supersedes)),
        session=record.session_id or None,
        created_at=parse_time(record.created_at),
        updated_at=parse_time(record.revised_at or record.created_at),
        revision=record.revision,
        metadata=build_metadata(PLUGIN, fields, [*mapped, "version", "project"]),
    )


def _build_evidence(record: _ConclusionRecord) -> Evidence:
    # An attempt whose outcome was left empty is not known to have failed or succeeded.
    attempts = [Attempt(row["action"], row.get("outcome") or "partial", row.get("why", "")) for row in record.attempts]
    failed = [attempt.action for attempt in attempts if attempt.outcome == "failed"]
    return Evidence(
        symptoms=record.symptoms,
        facts=[Fact(row["statement"], row.get("source", "")) for row in record.facts],
        hypotheses=[Hypothesis(row["statement"], row.get("status") or "open") for row in record.hypotheses],
        attempts=attempts + [Attempt(action, "failed") for action in record.failed_attempts if action not in failed],
        changes=record.changes,
        constraints=record.constraints,
        verification=record.verification,
    )


def _note_id(id: str) -> str:
    return stable_id("n", PLUGIN, id)
