"""Putting together what a change puts at risk."""

from postil.extractors.documents.formats import document_format_of
from postil.memory.features.impact.effects import Effect, locate_edit, trace_effect
from postil.memory.features.impact.files import diff_project
from postil.memory.features.impact.notes import find_touched_notes
from postil.memory.features.impact.revisions import choose_comparison
from postil.memory.features.impact.symbols import list_edits
from postil.memory.features.impact.tests import choose_tests
from postil.memory.features.indexing.backfill import backfill_for_search
from postil.memory.features.references import Use
from postil.memory.request import Request
from postil.protocol.display.impact import format_impact
from postil.protocol.errors import BadParams, PostilError, Unreadable
from postil.protocol.extracted.records import Role
from postil.protocol.impact import Change, ImpactReport, TouchedDoc
from postil.protocol.methods.code import CallSite
from postil.protocol.text import format_count
from postil.ranking.index.roles import role_of

_MIN_TRACED = 100
"""How many changes have their callers and tests looked for, unless more are to be listed."""


def assess_impact(request: Request, revision: str | None, limit: int) -> ImpactReport:
    """Report on the uncommitted changes, or on a revision or range. Each list is cut to `limit`."""
    if limit < 1:
        raise BadParams("--limit must be at least 1.")
    snapshot = request.snapshot
    try:
        step, label = choose_comparison(snapshot, revision)
        diff = diff_project(snapshot, step)
    except Unreadable as error:
        report = ImpactReport(old=None, new=None, remarks=[str(error)], complete=False)
        report.text = format_impact(report, "")
        return report
    report = ImpactReport(old=step.old, new=step.new, remarks=diff.remarks, complete=diff.is_complete)
    effects = [locate_edit(snapshot, edit) for edit in list_edits(snapshot, diff.files)]
    if effects:
        backfill_for_search(request)
        _trace(request, effects, report, max(limit, _MIN_TRACED))
    status = snapshot.history.status
    if step.new and status and step.new == status.head and (status.edited or status.untracked):
        report.remarks.append("Uncommitted changes are not included.")
    report.totals = {"files": len(diff.files), "changes": len(effects)}
    report.changes = [_describe(effect, limit) for effect in effects[:limit]]
    for name in ("tests", "notes", "docs"):
        report.totals[name] = len(getattr(report, name))
        setattr(report, name, getattr(report, name)[:limit])
    report.text = format_impact(report, label)
    return report


def _trace(request: Request, effects: list[Effect], report: ImpactReport, max_traced: int) -> None:
    """Sort the effects by risk, and add their tests, notes and documents to the report."""
    effects.sort(key=_rank)
    for effect in effects[:max_traced]:
        trace_effect(request, effect)
    effects.sort(key=_rank)
    if untraced := effects[max_traced:]:
        report.remarks.append(
            f"Callers and tests were not looked for in the last {format_count(len(untraced), 'change')}."
        )
    if cut_short := sum(not effect.is_complete for effect in effects):
        report.remarks.append(f"The search for callers was cut short for {format_count(cut_short, 'change')}.")
    report.tests = choose_tests(request, effects, report.remarks)
    report.docs = _merge_docs(effects)
    try:
        report.notes = find_touched_notes(request, [effect.edit for effect in effects])
    except PostilError as error:
        report.remarks.append(f"The notes could not be read: {error}")


def _rank(effect: Effect) -> tuple[object, ...]:
    """Order by risk: a lost name that is still used, then edits to the project's own code, by their callers."""
    edit = effect.edit
    role = role_of(edit.file.path, document=document_format_of(edit.file.path) is not None)
    is_outside_code = role not in (Role.SOURCE, Role.HEADER, Role.RESOURCE)
    return (
        not any(use.sure for use in effect.mentions),
        not effect.is_traced,
        role if is_outside_code else 0,
        not effect.mentions,
        edit.status == "added",
        not (edit.old or edit.new),
        not (edit.detail == "new signature" and effect.callers),
        -sum(use.sure and use.role is not Role.TEST for use in effect.callers),
        -len(effect.callers),
        edit.status == "changed" and not effect.is_traced,
        role,
        edit.file.path,
        effect.symbol.line if effect.symbol else 0,
    )


def _describe(effect: Effect, limit: int) -> Change:
    status, file, old, new, detail = effect.edit
    was = file.old_path if status == "renamed" and not old else None
    if old and new and status in ("renamed", "moved"):
        name, path = old.symbol.qualified_name, old.source.path
        was = name if path == file.old_path else f"{name} in {path}"
    if new and not effect.symbol:
        detail = "since removed or renamed"
    node = new or old
    return Change(
        status=status,
        path=file.path,
        line=effect.symbol.line if effect.symbol else None,
        symbol=node.symbol.qualified_name if node else None,
        kind=node.symbol.kind if node else "file",
        was=was,
        detail=detail,
        callers=_cite(effect.callers, limit),
        mentions=_cite(effect.mentions, limit),
        totals={
            "callers": len(effect.callers),
            "sure_callers": sum(use.sure for use in effect.callers),
            "mentions": len(effect.mentions),
            "sure_mentions": sum(use.sure for use in effect.mentions),
        },
    )


def _cite(uses: list[Use], limit: int) -> list[CallSite]:
    """Cite the first of the sure uses, and the first of the possible ones."""
    kept = [use for use in uses if use.sure][:limit] + [use for use in uses if not use.sure][:limit]
    return [
        CallSite(use.path, use.line, use.enclosing.qualified_name if use.enclosing else None, use.sure, use.is_call)
        for use in kept
    ]


def _merge_docs(effects: list[Effect]) -> list[TouchedDoc]:
    """List each section once, with all the changed things that it names. Those that name a lost one come first."""
    sections: dict[tuple[str, int], TouchedDoc] = {}
    for doc in sorted((doc for effect in effects for doc in effect.docs), key=lambda doc: not doc.is_stale):
        first = sections.setdefault((doc.path, doc.line), doc)
        first.names = list(dict.fromkeys(first.names + doc.names))
    return list(sections.values())
