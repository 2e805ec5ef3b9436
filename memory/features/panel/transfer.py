"""The handlers of `panel/import` and `panel/export`. They take and give content, and never open a file by name."""

from pathlib import PurePath

from postil.memory.features.transfer.apply import apply_import
from postil.memory.features.transfer.batch import ImportBatch
from postil.memory.features.transfer.exporting import export_memory
from postil.memory.features.transfer.instructions import reading as instructions
from postil.memory.request import Request
from postil.protocol.calls import Result
from postil.protocol.errors import ImportFailed, Unreadable
from postil.protocol.methods.panel import Export, Imported, ImportInstructions
from postil.protocol.text import one_line


def import_instructions(request: Request, params: ImportInstructions) -> Imported:
    """Import the notes and rules in an uploaded instructions file, such as AGENTS.md."""
    name = PurePath(one_line(params.name))
    if not instructions.is_instructions_file(name):
        raise ImportFailed(f"{name} is not an instructions file such as AGENTS.md. `postil import` takes the others.")
    batch = ImportBatch(request.work_tree, (), request.now)
    try:
        instructions.read_content(batch, name, params.content)
    except Unreadable as error:
        raise ImportFailed(f"Nothing was imported from {name}: {error}.") from None
    added, known = apply_import(request, batch, dry_run=params.dry_run)
    skip_reasons = [f"{skipped.item}: {skipped.reason}" for skipped in batch.skipped]
    return Imported(added.notes, added.rules, known, skip_reasons)


def export(request: Request, params: Export) -> Result:
    """Return an export of the project's memory as text, for the panel to offer as a download."""
    return Result(text=export_memory(request, params.format, with_global=params.with_global))
