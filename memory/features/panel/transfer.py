"""`panel/import` and `panel/export`."""

from pathlib import PurePath

from postil.memory.request import Call
from postil.protocol.calls import Result
from postil.protocol.errors import ImportFailed, Unreadable
from postil.protocol.methods.panel import Export, Imported, ImportInstructions
from postil.protocol.text import one_line


def import_instructions(call: Call, params: ImportInstructions) -> Imported:
    # The Markdown parser is slow to load, and every sidecar loads this module.
    from postil.memory.features.transfer.apply import land
    from postil.memory.features.transfer.batch import Haul
    from postil.memory.features.transfer.instructions import reading as instructions

    name = PurePath(one_line(params.name))
    if not instructions.is_named_so(name):
        raise ImportFailed(f"{name} is not an instructions file such as AGENTS.md. `postil import` takes the others.")
    haul = Haul(call.project.root, (), call.now)
    try:
        instructions.read_content(haul, name, params.content)
    except Unreadable as error:
        raise ImportFailed(f"Nothing was imported from {name}: {error}.") from None
    added, known = land(call, haul, dry_run=params.dry_run)
    return Imported(added.notes, added.rules, known, [f"{each.item}: {each.reason}" for each in haul.skipped])


def export(call: Call, params: Export) -> Result:
    from postil.memory.features.transfer.exporting import export_memory

    return Result(text=export_memory(call, params.format, with_global=params.with_global))
