"""Running an import: find the sources, read and validate all of them, and only then write."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from postil.memory.features.notes.fields import new_id
from postil.memory.features.transfer.apply import Counts, apply_import
from postil.memory.features.transfer.batch import ImportBatch, SkippedItem
from postil.memory.features.transfer.instructions import reading as instructions
from postil.memory.features.transfer.parsing import parse_json
from postil.memory.features.transfer.receipts import Receipt
from postil.memory.features.transfer.sources import ImportSource, add_export, find_default_sources, find_sources_at
from postil.memory.request import Request
from postil.memory.workspace import external
from postil.protocol.calls import Result
from postil.protocol.errors import Forbidden, ImportFailed, Unreadable
from postil.protocol.methods.panel import ImportedRule
from postil.protocol.stored.notes import Note
from postil.protocol.text import format_count, one_line, well_formed


class ReportedSource(Struct):
    """A store or file that an import read."""

    kind: str
    """The plugin's name, `instructions` or `export`."""
    path: str


class ImportReport(Result):
    """What an import did, or in a dry run would do. `postil import --json` prints this."""

    dry_run: bool
    sources: list[ReportedSource]
    added: Counts
    known: int
    """How many items were here already."""
    skipped: list[SkippedItem]
    rules: list[ImportedRule]
    """The new rules that bind."""
    id: str | None
    """None if nothing was written."""

    @property
    def is_incomplete(self) -> bool:
        """Whether a part of an export could not be restored. A page that has been edited since does not count."""
        is_restoring = any(source.kind == "export" for source in self.sources)
        return is_restoring and any(skipped.cause in ("damaged", "secret") for skipped in self.skipped)


def import_memory(
    request: Request,
    path: Path | None,
    environment: Mapping[str, str],
    *,
    dry_run: bool = False,
    former_roots: Sequence[str] = (),
) -> ImportReport:
    """Import what is at the absolute `path` or, with no path, every plugin store that belongs to this project.

    What a store recorded under one of `former_roots` counts as this project's. A source that cannot be read is
    skipped, unless it is the only one and the user named it.
    """
    if request.author != "user":
        raise Forbidden("Only the user can import, since an import can add the user's rules. Ask them to.")
    batch = ImportBatch(request.work_tree, former_roots, request.now)
    sources = find_sources_at(batch, path) if path else find_default_sources(batch, environment)
    if path and len(sources) == 1:
        _read_named_source(batch, sources[0], path)
    else:
        for source in sources:
            with batch.skip_on_error(str(source.path)):
                source.read(batch, source.path)
    reported = [ReportedSource(source.kind, well_formed(str(source.path))) for source in sources]
    return _apply_and_report(request, batch, reported, dry_run=dry_run)


def import_content(request: Request, name: Path, content: bytes, *, dry_run: bool) -> ImportReport:
    """Import an uploaded instructions file or JSON export. Its name is only a label, and no file is opened."""
    batch = ImportBatch(request.work_tree, (), request.now)
    kind = "instructions" if instructions.is_instructions_file(name) else "export"
    try:
        if kind == "instructions":
            instructions.read_content(batch, name, content)
        elif name.suffix.lower() == ".json":
            add_export(batch, name, parse_json(content, batch.encodings))
        else:
            raise Unreadable("it is neither an instructions file nor a JSON export. Try `postil import`")
    except Unreadable as error:
        raise ImportFailed(f"Nothing was imported from {name}: {error}.") from None
    return _apply_and_report(request, batch, [ReportedSource(kind, str(name))], dry_run=dry_run)


def _apply_and_report(
    request: Request, batch: ImportBatch, sources: list[ReportedSource], *, dry_run: bool
) -> ImportReport:
    receipt = Receipt(new_id("i"), well_formed(request.root), [source.path for source in sources])
    added, known, notes = apply_import(request, batch, receipt, dry_run=dry_run)
    rules = [
        ImportedRule(imported.note.rule, imported.note.body, one_line(well_formed(imported.label)))
        for imported in notes
        if imported.note.rule and imported.note.is_live(request.now)
    ]
    id = receipt.id if added != Counts() and not dry_run else None
    report = ImportReport(dry_run, sources, added, known, batch.skipped, rules, id)
    warnings = _list_reversed_rules(request, [imported.note for imported in notes])
    report.text = "\n".join([_render_report(report), *warnings])
    return report


def _list_reversed_rules(request: Request, new_notes: list[Note]) -> list[str]:
    """Warn of each `never` that was imported from the words of a new `must`. The first release misread some so."""
    musts = [note for note in new_notes if note.rule == "must" and "imported_from" in note.metadata]
    if not musts:
        return []
    return [
        f"An earlier import may have reversed the meaning of this rule: NEVER: {one_line(old.body)}. "
        f"If so, run `postil note archive {old.id}`."
        for old in request.notebook.notes().values()
        if old.rule == "never" and old.is_live(request.now) and old not in new_notes
        if any(old.metadata == new.metadata and new.body.endswith(old.body) for new in musts)
    ]


def _read_named_source(batch: ImportBatch, source: ImportSource, named_path: Path) -> None:
    """Read the one source that the user named, and raise `ImportFailed` if it cannot be read."""
    try:
        source.read(batch, source.path)
        # A store's reader skips a damaged file, even the very one that was named.
        if all(items.is_empty for items in batch.scopes.values()):
            label = str(external.real_path(named_path))
            for skipped in batch.skipped:
                if skipped.item == label and skipped.cause == "damaged":
                    raise Unreadable(skipped.reason.rstrip("."))
    except (Unreadable, OSError) as error:
        raise ImportFailed(f"Nothing was imported from {source.path}: {error}.") from None


def _render_report(report: ImportReport) -> str:
    if not report.sources and not report.skipped:
        return "Found no plugin's data for this project. Name its folder, an export or a file such as AGENTS.md."
    lines = [f"Read {one_line(source.path)} ({source.kind})" for source in report.sources]
    lines += [f"Skipped {skipped.item} ({skipped.cause}): {skipped.reason}" for skipped in report.skipped]
    lines += [f"  {rule.rule.upper()}: {one_line(rule.text)}" for rule in report.rules]
    added = ", ".join(format_count(count, noun) for noun, count in report.added.by_noun().items()) or "nothing"
    summary = f"Would import {added}" if report.dry_run else f"Imported {added}"
    if report.known:
        summary += f"; {report.known:,} here already"
    if report.skipped:
        summary += f"; {len(report.skipped):,} skipped"
    advice = " `postil import --undo` takes it back." if report.id else ""
    return "\n".join([*lines, f"{summary}.{advice}"])
