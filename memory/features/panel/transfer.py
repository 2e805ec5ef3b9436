"""`panel/import` and `panel/export`."""

from pathlib import PurePath

from postil.memory.request import Request
from postil.protocol.calls import Result
from postil.protocol.errors import ImportFailed, Unreadable
from postil.protocol.methods.panel import Export, Imported, ImportInstructions
from postil.protocol.text import one_line


def import_instructions(request: Request, params: ImportInstructions) -> Imported:
    # The Markdown parser is slow to load, and every sidecar loads this module.
    from postil.memory.features.transfer.apply import apply_import
    from postil.memory.features.transfer.batch import ImportBatch
    from postil.memory.features.transfer.instructions import reading as instructions

    name = PurePath(one_line(params.name))
    if not instructions.is_named_so(name):
        raise ImportFailed(f"{name} is not an instructions file such as AGENTS.md. `postil import` takes the others.")
    batch = ImportBatch(request.root, (), request.now)
    try:
        instructions.read_content(batch, name, params.content)
    except Unreadable as error:
        raise ImportFailed(f"Nothing was imported from {name}: {error}.") from None
    added, known = apply_import(request, batch, dry_run=params.dry_run)
    return Imported(added.notes, added.rules, known, [f"{each.item}: {each.reason}" for each in batch.skipped])


def export(request: Request, params: Export) -> Result:
    from postil.memory.features.transfer.exporting import export_memory

    return Result(text=export_memory(request, params.format, with_global=params.with_global))
