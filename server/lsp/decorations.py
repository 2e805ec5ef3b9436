"""Inlay hints, code lenses and diagnostics: the three ways that a note is drawn."""

from lsprotocol import types

from postil.protocol.drift import Drift
from postil.protocol.navigation import Annotation
from postil.protocol.text import one_line
from postil.server.lsp.positions import Lines
from postil.server.lsp.workspace import View, Workspace

SOURCE = "postil"
_LABEL_CHARS = 80
_MAX_MARKS = 500
_DOUBTS = {"changed": "code changed", "missing": "code gone"}


def inlay_hints(workspace: Workspace, view: View, params: types.InlayHintParams) -> list[types.InlayHint]:
    return [
        types.InlayHint(
            position=view.lines.position(item.line),
            label=_label(item),
            tooltip=one_line(item.note.body, 500),
            padding_left=True,
        )
        for item in view.client.annotations(view.path)[:_MAX_MARKS]
        if params.range.start.line <= view.lines.position(item.line).line <= params.range.end.line
        and "inlay" in _ways(workspace, view, item)
    ]


def code_lenses(workspace: Workspace, view: View, _: types.CodeLensParams) -> list[types.CodeLens]:
    return [
        types.CodeLens(range=span_of(view, item), command=note_command(_label(item), "postil.showNote", view, item))
        for item in view.client.annotations(view.path)[:_MAX_MARKS]
        if "lens" in _ways(workspace, view, item)
    ]


def note_diagnostics(workspace: Workspace, view: View, found: list[Annotation]) -> list[types.Diagnostic]:
    return [
        types.Diagnostic(
            range=span_of(view, item),
            severity=types.DiagnosticSeverity.Hint,
            source=SOURCE,
            code=item.note.id,
            message=one_line(item.note.title, 200) + (f" ({doubt_of(item)})" if item.is_in_doubt else ""),
        )
        for item in found[:_MAX_MARKS]
        if "diagnostic" in _ways(workspace, view, item)
    ]


def drift_diagnostic(lines: Lines, drift: Drift) -> types.Diagnostic:
    return types.Diagnostic(
        range=lines.span(drift.line, drift.column, len(drift.mention)),
        severity=types.DiagnosticSeverity.Warning,
        source=SOURCE,
        code="drift",
        message=one_line(drift.message),
    )


def note_command(title: str, command: str, view: View, item: Annotation) -> types.Command:
    return types.Command(title=title, command=command, arguments=[{"uri": view.uri, "id": item.note.id}])


def commands_for(item: Annotation) -> dict[str, str]:
    """By the verb that offers each."""
    commands = {"Edit": "postil.editNote", "Archive": "postil.archiveNote"}
    return {"Confirm": "postil.confirmNote", **commands} if item.at.state == "changed" else commands


def caption(text: str, limit: int) -> str:
    """VS Code draws `$(name)` as an icon."""
    return one_line(text, limit).replace("$(", "$ (")


def span_of(view: View, item: Annotation) -> types.Range:
    return view.lines.span_of(item.line, (item.at.symbol or "").rpartition(".")[2] if item.at.line else None)


def doubt_of(item: Annotation) -> str:
    if item.at.state == "missing":
        return one_line(f"its code is gone: {item.at.symbol or item.at.path} was not found", 300)
    return one_line(f"its code has changed since: {item.at.change or 'edited'}", 300)


def _label(item: Annotation) -> str:
    """The doubt comes first, since editors cut a long hint."""
    mark = f"⚠ {_DOUBTS[item.at.state]}:" if item.is_in_doubt else "✎"
    return caption(f"{mark} {item.note.title}", _LABEL_CHARS)


def _ways(workspace: Workspace, view: View, item: Annotation) -> set[str]:
    """A diagnostic reaches every editor, so it stands in where there is no hint. Never all three."""
    has_hint = view.options.inlay_hints and workspace.shows_inlay_hints
    ways = {
        "inlay": has_hint,
        "lens": view.options.code_lenses,
        "diagnostic": view.options.diagnostics and (item.is_in_doubt or not has_hint),
    }
    if all(ways.values()):
        del ways["inlay"]
    return {way for way, is_on in ways.items() if is_on}
