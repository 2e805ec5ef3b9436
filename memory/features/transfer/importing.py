"""An import: find the sources, read and vet all of them, and only then write."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from postil.memory.features.transfer import sources
from postil.memory.features.transfer.apply import Counts, land
from postil.memory.features.transfer.batch import Haul, Load, Skipped
from postil.memory.request import Call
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
    call: Call,
    path: Path | None,
    environment: Mapping[str, str],
    *,
    dry_run: bool = False,
    former_roots: Sequence[str] = (),
) -> Report:
    """`path` is absolute. What a store recorded under one of `former_roots` counts as this project's."""
    if call.author != "user":
        raise Forbidden("Only the user can import, since an import can add the user's rules. Ask them to.")
    haul = Haul(call.project.root, former_roots, call.now)
    found = sources.at(haul, path) if path else sources.of_project(haul, environment)
    for source in found:
        if path is None or len(found) > 1:
            with haul.item(str(source.path)):
                source.read(haul, source.path)
            continue
        try:
            source.read(haul, source.path)
            _check_read(haul, path.resolve())
        except (Unreadable, OSError) as error:
            raise ImportFailed(f"Nothing was imported from {source.path}: {error}.") from None
    added, known = land(call, haul, dry_run=dry_run)
    report = Report("", dry_run, [Source(each.kind, str(each.path)) for each in found], added, known, haul.skipped)
    report.text = _described(report)
    return report


def _check_read(haul: Haul, path: Path) -> None:
    """A store's reader skips a damaged file, even the very one that was named."""
    for skipped in haul.skipped:
        if (skipped.item, skipped.cause) == (str(path), "damaged") and all(x == Load() for x in haul.loads.values()):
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
