"""An import: find the sources, read and vet all of them, and only then write."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from postil.memory.features.transfer import sources
from postil.memory.features.transfer.apply import Counts, apply_import
from postil.memory.features.transfer.batch import ImportBatch, ScopeBatch, Skipped
from postil.memory.request import Request
from postil.protocol.errors import Forbidden, ImportFailed, Unreadable
from postil.protocol.text import counted, one_line


class Source(Struct):
    kind: str
    path: str


class Report(Struct):
    text: str
    dry_run: bool
    sources: list[Source]
    added: Counts
    known: int
    """Items that are here already."""
    skipped: list[Skipped]


def import_memory(
    request: Request,
    path: Path | None,
    environment: Mapping[str, str],
    *,
    dry_run: bool = False,
    former_roots: Sequence[str] = (),
) -> Report:
    """`path` is absolute. What a store recorded under one of `former_roots` counts as this project's."""
    if request.author != "user":
        raise Forbidden("Only the user can import, since an import can add the user's rules. Ask them to.")
    batch = ImportBatch(request.root, former_roots, request.now)
    found = sources.at(batch, path) if path else sources.of_project(batch, environment)
    for source in found:
        if path is None or len(found) > 1:
            with batch.item(str(source.path)):
                source.read(batch, source.path)
            continue
        try:
            source.read(batch, source.path)
            _check_read(batch, path.resolve())
        except (Unreadable, OSError) as error:
            raise ImportFailed(f"Nothing was imported from {source.path}: {error}.") from None
    added, known = apply_import(request, batch, dry_run=dry_run)
    report = Report("", dry_run, [Source(each.kind, str(each.path)) for each in found], added, known, batch.skipped)
    report.text = _described(report)
    return report


def _check_read(batch: ImportBatch, path: Path) -> None:
    """A store's reader skips a damaged file, even the very one that was named."""
    for skipped in batch.skipped:
        if (skipped.item, skipped.cause) == (str(path), "damaged") and all(
            x == ScopeBatch() for x in batch.loads.values()
        ):
            raise Unreadable(skipped.reason.rstrip("."))


def _described(report: Report) -> str:
    if not report.sources and not report.skipped:
        return "Found no plugin's store for this project. Name a store, an export or a file such as AGENTS.md."
    lines = [f"Read {one_line(source.path)} ({source.kind})" for source in report.sources]
    lines += [f"Skipped {each.item} ({each.cause}): {each.reason}" for each in report.skipped]
    added = report.added
    counts = {
        "note": added.notes, "rule": added.rules, "task": added.tasks, "session": added.sessions, "page": added.pages,
        "global note": added.global_notes, "global page": added.global_pages, "acceptance": added.acceptances,
    }  # fmt: skip
    what = ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "nothing"
    rest = [f"{report.known:,} here already"] * bool(report.known)
    rest += [f"{len(report.skipped):,} skipped"] * bool(report.skipped)
    return "\n".join([*lines, "; ".join([f"{'Would import' if report.dry_run else 'Imported'} {what}", *rest]) + "."])
