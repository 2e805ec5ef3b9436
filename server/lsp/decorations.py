"""What is drawn in a buffer. A note is an inlay hint, a code lens or a diagnostic, and drift is a diagnostic."""

from typing import Literal

from lsprotocol import types

from postil.extractors.code.languages import language_of
from postil.extractors.documents.formats import document_format_of
from postil.protocol.drift import Drift
from postil.protocol.navigation import Annotation
from postil.protocol.text import one_line
from postil.server.lsp.positions import Lines
from postil.server.lsp.state import EditorState, FileContext

_DIAGNOSTIC_SOURCE = "postil"
_LABEL_CHARS = 80
_MAX_DECORATIONS = 500
_STALE_LABELS = {"changed": "code changed", "missing": "code gone"}

_Style = Literal["inlay", "lens", "diagnostic"]


def inlay_hints(state: EditorState, file: FileContext, params: types.InlayHintParams) -> list[types.InlayHint]:
    """Return a hint at the end of each line in the range that has a note."""
    hints = []
    for annotation in file.annotations()[:_MAX_DECORATIONS]:
        position = file.lines.to_position(annotation.line)
        is_in_range = params.range.start.line <= position.line <= params.range.end.line
        if is_in_range and "inlay" in _choose_styles(state, file, annotation):
            label, tooltip = _format_label(annotation), one_line(annotation.note.body, 500)
            hints.append(types.InlayHint(position=position, label=label, tooltip=tooltip, padding_left=True))
    return hints


def code_lenses(state: EditorState, file: FileContext, _: types.CodeLensParams) -> list[types.CodeLens]:
    """Return a lens for each note in the file, which shows the note when it is clicked."""
    return [
        types.CodeLens(
            range=_find_range(file, annotation),
            command=build_note_command(_format_label(annotation), "postil.showNote", file, annotation),
        )
        for annotation in file.annotations()[:_MAX_DECORATIONS]
        if "lens" in _choose_styles(state, file, annotation)
    ]


def build_note_diagnostics(
    state: EditorState, file: FileContext, annotations: list[Annotation]
) -> list[types.Diagnostic]:
    """Build a diagnostic of the lowest severity for each note that should be drawn as one."""
    diagnostics = []
    for annotation in annotations[:_MAX_DECORATIONS]:
        if "diagnostic" not in _choose_styles(state, file, annotation):
            continue
        message = one_line(annotation.note.title, 200)
        if annotation.is_in_doubt:
            message += f" ({describe_staleness(annotation)})"
        diagnostics.append(
            types.Diagnostic(
                range=_find_range(file, annotation),
                severity=types.DiagnosticSeverity.Hint,
                source=_DIAGNOSTIC_SOURCE,
                code=annotation.note.id,
                message=message,
            )
        )
    return diagnostics


def is_document(path: str) -> bool:
    """Whether a file is a document and not code. Only documents are checked for drift."""
    return bool(document_format_of(path)) and not language_of(path)


def find_drift(file: FileContext) -> list[Drift]:
    """Return a document's mentions of code that is gone, unless the user has turned that check off."""
    if file.options.drift and is_document(file.path):
        return file.client.drift_in(file.path)
    return []


def build_drift_diagnostic(lines: Lines, drift: Drift) -> types.Diagnostic:
    """Build the warning that underlines a stale mention."""
    return types.Diagnostic(
        range=lines.to_range(drift.line, drift.column, len(drift.mention)),
        severity=types.DiagnosticSeverity.Warning,
        source=_DIAGNOSTIC_SOURCE,
        code="drift",
        message=one_line(drift.message),
    )


def build_note_command(title: str, command: str, file: FileContext, annotation: Annotation) -> types.Command:
    """Build a call of one of our commands on a note."""
    return types.Command(title=title, command=command, arguments=[{"uri": file.uri, "id": annotation.note.id}])


def list_note_commands(annotation: Annotation) -> dict[str, str]:
    """Return the commands to offer for a note, by the verb that labels each."""
    commands = {"Edit": "postil.editNote", "Archive": "postil.archiveNote"}
    return {"Confirm": "postil.confirmNote", **commands} if annotation.at.state == "changed" else commands


def format_caption(text: str, limit: int) -> str:
    """Fit text on one line of a label, and break up `$(name)`, which VS Code would draw as an icon."""
    return one_line(text, limit).replace("$(", "$ (")


def describe_staleness(annotation: Annotation) -> str:
    """Say what has happened to the code of a note whose anchor is changed or missing."""
    location = annotation.at
    if location.state == "missing" and location.change and not location.symbol:
        return one_line(f"its code is gone: {location.change}", 300)
    if location.state == "missing":
        return one_line(f"its code is gone: {location.symbol or location.path} was not found", 300)
    return one_line(f"its code has changed since: {location.change or 'edited'}", 300)


def _find_range(file: FileContext, annotation: Annotation) -> types.Range:
    """Return the range of the name of the note's symbol, or else of its line."""
    name = (annotation.at.symbol or "").rpartition(".")[2] if annotation.at.line else None
    return file.lines.find_name_range(annotation.line, name)


def _format_label(annotation: Annotation) -> str:
    """Format the label of a hint or lens. A warning comes before the title, since editors cut a long hint."""
    prefix = f"⚠ {_STALE_LABELS[annotation.at.state]}:" if annotation.is_in_doubt else "✎"
    return format_caption(f"{prefix} {annotation.note.title}", _LABEL_CHARS)


def _choose_styles(state: EditorState, file: FileContext, annotation: Annotation) -> set[_Style]:
    """Choose how a note is drawn, which is never in all three styles at once.

    Every editor shows diagnostics, so one stands in where there is no hint. A stale note gets one in any case.
    """
    styles: set[_Style] = set()
    if file.options.inlay_hints and state.shows_inlay_hints:
        styles.add("inlay")
    if file.options.code_lenses:
        styles.add("lens")
    if file.options.diagnostics and (annotation.is_in_doubt or "inlay" not in styles):
        styles.add("diagnostic")
    if len(styles) == 3:
        styles.remove("inlay")
    return styles
