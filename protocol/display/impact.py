"""The text of `postil impact`."""

from collections.abc import Iterator, Sequence

from postil.protocol.display.code import format_place
from postil.protocol.impact import Change, ImpactReport, SuggestedTests, TouchedDoc, TouchedNote
from postil.protocol.methods.code import CallSite
from postil.protocol.text import format_count, one_line

_MAX_IN_LINE = 3
_REASONS = {
    "changed": " (changed)",
    "reaches": "",
    "may_reach": " (possible)",
    "name": " (by its name)",
    "nearby": " (nearby)",
}


def format_impact(report: ImpactReport, label: str) -> str:
    """Write a report for a terminal. `label` says what was compared, as in "in commit 1a2b"."""
    sections = {
        "changes": ("Changes", [line for change in report.changes for line in _format_change(change)]),
        "tests": ("Tests to run", list(map(_format_tests, report.tests))),
        "notes": ("Notes", list(map(_format_note, report.notes))),
        "docs": ("Documents", list(map(_format_doc, report.docs))),
    }
    lines = [_summarise(report, label)]
    for name, (heading, rows) in sections.items():
        if rows:
            lines += ["", f"{heading}:", *(f"  {row}" for row in rows)]
        if left_out := report.totals.get(name, 0) - len(getattr(report, name)):
            lines.append(f"  ({left_out:,} more; raise --limit to see them.)")
    if report.remarks:
        lines += ["", *map(one_line, report.remarks)]
    return "\n".join(lines)


def _summarise(report: ImpactReport, label: str) -> str:
    files = format_count(report.totals.get("files", 0), "file")
    if report.changes:
        tests = "" if report.tests else " No test was found to reach them."
        partly = "" if report.complete else " The comparison is incomplete."
        return f"{format_count(report.totals['changes'], 'change')} to {files} {label}.{tests}{partly}"
    if not report.complete:
        return "The comparison could not be completed."
    if report.totals["files"]:
        return f"Only comments or formatting differ, in {files}, {label}."
    return f"No file differs {label}." + ("" if report.new else " Name a revision to look further back.")


def _format_change(change: Change) -> Iterator[str]:
    place = format_place(change.path, change.line) if change.line else one_line(change.path)
    subject = f"{change.kind} {one_line(change.symbol, 120)}  {place}" if change.symbol else f"file {place}"
    details = ", ".join(filter(None, (change.was and f"was {change.was}", change.detail)))
    yield f"{change.status} {subject}" + (f"  ({one_line(details)})" if details else "")
    lists = (
        ("mentions", change.mentions, "still named at", "possibly still named at"),
        ("callers", change.callers, "used by", "possibly used by" if change.symbol else "named at"),
    )
    for name, sites, sure_label, possible_label in lists:
        if sure := change.totals[f"sure_{name}"]:
            yield f"    {sure_label}: {_format_sites([site for site in sites if site.sure], sure)}"
        if possible := change.totals[name] - sure:
            yield f"    {possible_label}: {_format_sites([site for site in sites if not site.sure], possible)}"


def _format_sites(sites: list[CallSite], total: int) -> str:
    places = (f"{format_place(site.path, site.line)} {one_line(site.symbol or '', 80)}" for site in _spread(sites))
    return _join([place.rstrip() for place in places], total)


def _spread(sites: list[CallSite]) -> list[CallSite]:
    """Put the first line of each function before its others, so that the few which are shown differ."""
    firsts: dict[tuple[str, str | None], CallSite] = {}
    for site in sites:
        firsts.setdefault((site.path, site.symbol), site)
    return [*firsts.values(), *(site for site in sites if firsts[site.path, site.symbol] is not site)]


def _format_tests(tests: SuggestedTests) -> str:
    names = [one_line(name, 120) for name in tests.tests]
    return one_line(tests.path) + _REASONS[tests.reason] + (f": {_join(names, len(names))}" if names else "")


def _format_note(note: TouchedNote) -> str:
    place = format_place(note.path or ".", note.line) if note.line else one_line(note.path or ".")
    return f'[{note.state}] {note.kind} {note.id} "{note.title}"  {place}'


def _format_doc(doc: TouchedDoc) -> str:
    place = " ".join(filter(None, (format_place(doc.path, doc.page or doc.line), one_line(doc.title, 80))))
    names = _join([one_line(name, 120) for name in doc.names], len(doc.names))
    return f"{'[stale] ' if doc.is_stale else ''}{place}: {names}"


def _join(items: Sequence[str], total: int) -> str:
    shown = items[:_MAX_IN_LINE]
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
