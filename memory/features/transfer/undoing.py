"""Undoing an import as a whole. What has changed since stays, so that nothing that was written here is lost."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from pathlib import Path

from msgspec.structs import replace

from postil.memory.features.learning.inventory import read_inventory
from postil.memory.features.pages.folders import find_page_folder, page_subject
from postil.memory.features.transfer.receipts import GLOBAL_IMPORTS, UNDO, PastImport, Receipt, digest_of, list_imports
from postil.memory.request import Request
from postil.memory.workspace import external
from postil.protocol.calls import Result
from postil.protocol.errors import Forbidden, NotFound
from postil.protocol.methods.pages import PageScope
from postil.protocol.stored.notes import Note
from postil.protocol.text import format_count, one_line, well_formed
from postil.store.locks import file_lock
from postil.store.notes.note_store import NoteStore, Writer

_ROW_NOUNS = {"tasks": "task", "sessions": "session", "accepted": "acceptance"}


class UndoReport(Result):
    """What undoing an import did, or in a dry run would do. `postil import --undo --json` prints this."""

    dry_run: bool
    sources: list[str]
    removed: Counter[str]
    """How many items of each kind."""
    kept: list[str]
    """The items that stay, because they have changed since the import."""


def undo_import(
    request: Request, *, id: str | None = None, path: Path | None = None, dry_run: bool = False
) -> UndoReport:
    """Undo the import with this id, or the latest one of `path`, or with neither the latest of all.

    Unlike a delete, it leaves no mark on the items, so the same source can be imported again.
    """
    if request.author != "user":
        raise Forbidden("Only the user can undo an import. Ask them to.")
    past = _find_import(request, id, path)
    report = UndoReport(dry_run, past.project.sources, Counter(), [])
    # The receipts are closed last, so an undo that fails part way can be run again.
    _undo_learned(request, past.project, report)
    scopes: dict[PageScope, Receipt] = {"global": past.global_, "project": past.project}
    for scope, receipt in scopes.items():
        if receipt.items:
            _undo_scope(request, scope, receipt, report)
    removed = ", ".join(format_count(count, noun) for noun, count in report.removed.items()) or "nothing"
    lines = [f"Kept {item}: it has changed since the import" for item in report.kept]
    origin = f"the import of {one_line(', '.join(report.sources))} on {past.at:%Y-%m-%d %H:%M}Z"
    report.text = "\n".join([*lines, f"{'Would remove' if dry_run else 'Removed'} {removed}, from {origin}."])
    return report


def _find_import(request: Request, id: str | None, path: Path | None) -> PastImport:
    named = Path(well_formed(str(external.real_path(path)))) if path else None
    for past in list_imports(request):
        is_named = not named or any(Path(source).is_relative_to(named) for source in past.project.sources)
        if is_named and id in (None, past.project.id):
            return past
    of_what = f" of {path}" if path else ""
    raise NotFound(f"There is no import{of_what} to undo in this project. It may have been undone already.")


def _undo_scope(request: Request, scope: PageScope, receipt: Receipt, report: UndoReport) -> None:
    store = request.notebook.global_store if scope == "global" else request.notebook.open_or_create().notes
    with file_lock(request.home, "pages"), nullcontext() if report.dry_run else store.writing() as writer:
        removed_notes = _remove_rows(store, writer, receipt, report)
        _remove_pages(request, scope, writer, receipt, report)
        if writer:
            writer.record([replace(receipt, items={}).to_event(request, UNDO)])
            if scope == "global":
                writer.record([request.event(UNDO, GLOBAL_IMPORTS, ids=removed_notes)])
    if not report.dry_run:
        store.request_scrub()
        store.scrub()


def _remove_rows(store: NoteStore, writer: Writer | None, receipt: Receipt, report: UndoReport) -> list[str]:
    """Remove the notes, tasks, sessions and acceptances with their history. Return the ids of the notes.

    A task stays while a note that stays is scoped to it, since nobody would see that note without it.
    """
    notes = store.notes()
    unchanged = {"notes": _find_unchanged("note", receipt.items.get("notes", {}), notes, report)}
    staying = [notes[id] for id in notes.keys() - unchanged["notes"]]
    needed_tasks = {task for note in staying if note.scope == "task" for task in note.tasks}
    tables: dict[str, Mapping[str, object]] = {
        "tasks": store.tasks(),
        "sessions": store.sessions(),
        "accepted": store.accepted(),
    }
    for table, rows in tables.items():
        unchanged[table] = _find_unchanged(_ROW_NOUNS[table], receipt.items.get(table, {}), rows, report, needed_tasks)
    if writer:
        for table, ids in unchanged.items():
            for id in ids:
                writer.remove(table, id)
                writer.erase_events(f"session:{id}" if table == "sessions" else id)
    return unchanged["notes"]


def _remove_pages(
    request: Request, scope: PageScope, writer: Writer | None, receipt: Receipt, report: UndoReport
) -> None:
    folder, written = find_page_folder(request, scope), receipt.items.get("pages", {})
    if not folder:
        return
    pages = {path: external.read_file(file) for path in written if external.is_file(file := folder.file(path))}
    for path in _find_unchanged("page", written, pages, report):
        if writer:
            writer.erase_events(page_subject(path), "import")
            folder.delete(path)


def _undo_learned(request: Request, receipt: Receipt, report: UndoReport) -> None:
    if "dismissed" not in receipt.items:
        return
    here = read_inventory(request)
    kinds: dict[str, tuple[str, Mapping[str, object]]] = {
        "pitfalls": ("pitfall", {pitfall.id: pitfall for pitfall in here.pitfalls}),
        "records": ("session record", {record.id: record for record in here.records}),
        "dismissed": ("dismissal", {id: id for id in here.dismissed}),
    }
    ids = [id for key, (noun, rows) in kinds.items() for id in _find_unchanged(noun, receipt.items[key], rows, report)]
    if not report.dry_run:
        request.notebook.open_or_create().removals.erase(ids)


def _find_unchanged(
    noun: str, written: dict[str, str], present: Mapping[str, object], report: UndoReport, needed: Collection[str] = ()
) -> list[str]:
    """Return the ids of the items that are as the import wrote them, except those that are `needed`.

    Count them in the report, and name the others in it.
    """
    unchanged = []
    for id, digest in written.items():
        if (item := present.get(id)) is None:
            continue
        kind = "rule" if isinstance(item, Note) and item.rule else noun
        if digest_of(item) == digest and id not in needed:
            unchanged.append(id)
            report.removed[kind] += 1
        else:
            title = f" ({one_line(item.title, 80)})" if isinstance(item, Note) else ""
            report.kept.append(f"{kind} {one_line(id)}{title}")
    return unchanged
