"""The handlers of the panel's imports and exports. They take and give content, and never open a file by name."""

from pathlib import Path

from postil.memory.features.transfer import undoing
from postil.memory.features.transfer.exporting import export_memory
from postil.memory.features.transfer.importing import import_content
from postil.memory.features.transfer.receipts import list_imports
from postil.memory.request import Request
from postil.protocol.calls import Result
from postil.protocol.methods.panel import Export, Imported, ImportFile, ImportUndone, UndoImport
from postil.protocol.text import one_line


def import_file(request: Request, params: ImportFile) -> Imported:
    """Import an uploaded instructions file, such as AGENTS.md, or restore an uploaded JSON export."""
    report = import_content(request, Path(one_line(params.name)), params.content, dry_run=params.dry_run)
    others = {noun: count for noun, count in report.added.by_noun().items() if noun not in ("note", "rule")}
    skip_reasons = [f"{skipped.item}: {skipped.reason}" for skipped in report.skipped]
    return Imported(report.added.notes, report.added.rules, report.known, skip_reasons, report.rules, others, report.id)


def undo_import(request: Request, params: UndoImport) -> ImportUndone:
    """Take back all that an import added, but for what has changed since."""
    # A dry run names its import, so that the undo that follows cannot hit a later one.
    id = params.id or next((past.project.id for past in list_imports(request)), "")
    report = undoing.undo_import(request, id=id, dry_run=params.dry_run)
    return ImportUndone(id, report.sources, dict(report.removed), report.kept)


def export(request: Request, params: Export) -> Result:
    """Return an export of the project's memory as text, for the panel to offer as a download."""
    return Result(text=export_memory(request, params.format, with_global=params.with_global))
