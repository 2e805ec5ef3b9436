"""Running an import: find the sources, read and validate all of them, and only then write."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from postil.memory.features.transfer.apply import Counts, apply_import
from postil.memory.features.transfer.batch import ImportBatch, SkippedItem
from postil.memory.features.transfer.sources import ImportSource, find_default_sources, find_sources_at
from postil.memory.request import Request
from postil.memory.workspace import external
from postil.protocol.errors import Forbidden, ImportFailed, Unreadable
from postil.protocol.text import format_count, one_line


class ReportedSource(Struct):
    """A store or file that an import read."""

    kind: str
    """The plugin's name, `instructions` or `export`."""
    path: str


class ImportReport(Struct):
    """What an import did, or in a dry run would do. `postil import --json` prints this."""

    text: str
    dry_run: bool
    sources: list[ReportedSource]
    added: Counts
    known: int
    """How many items were here already."""
    skipped: list[SkippedItem]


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
    added, known = apply_import(request, batch, dry_run=dry_run)
    reported = [ReportedSource(source.kind, str(source.path)) for source in sources]
    report = ImportReport("", dry_run, reported, added, known, batch.skipped)
    report.text = _render_report(report)
    return report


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
        return "Found no plugin's store for this project. Name a store, an export or a file such as AGENTS.md."
    lines = [f"Read {one_line(source.path)} ({source.kind})" for source in report.sources]
    lines += [f"Skipped {skipped.item} ({skipped.cause}): {skipped.reason}" for skipped in report.skipped]
    counts = {
        "note": report.added.notes,
        "rule": report.added.rules,
        "task": report.added.tasks,
        "session": report.added.sessions,
        "page": report.added.pages,
        "global note": report.added.global_notes,
        "global page": report.added.global_pages,
        "acceptance": report.added.acceptances,
        "pitfall": report.added.pitfalls,
        "session record": report.added.session_records,
        "dismissal": report.added.dismissals,
    }
    added = ", ".join(format_count(count, noun) for noun, count in counts.items() if count) or "nothing"
    summary = f"Would import {added}" if report.dry_run else f"Imported {added}"
    if report.known:
        summary += f"; {report.known:,} here already"
    if report.skipped:
        summary += f"; {len(report.skipped):,} skipped"
    return "\n".join([*lines, f"{summary}."])
