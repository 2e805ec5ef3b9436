"""Code actions, and the commands behind them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from lsprotocol import types
from msgspec import Meta, Struct
from pygls.lsp.server import LanguageServer

from postil.memory.service import paths
from postil.memory.service.editor import EditorClient
from postil.protocol.calls import convert_params
from postil.protocol.display.notes import full_note_lines
from postil.protocol.drift import Drift
from postil.protocol.errors import BadParams, NotFound
from postil.protocol.methods.notes import REMEMBER, REVISE_MEMORY, Revise
from postil.protocol.text import one_line
from postil.server.lsp import decorations
from postil.server.lsp.drafts import Drafts, show_message
from postil.server.lsp.positions import from_lsp_line
from postil.server.lsp.state import EditorState, FileContext
from postil.server.params import parse_params

COMMANDS = ("postil.addNote", "postil.editNote", "postil.confirmNote", "postil.archiveNote", "postil.showNote")
_MAX_NOTES = 5
_QUICK_FIX = types.CodeActionKind.QuickFix


class _CommandArgument(Struct):
    """The one argument of every command. `postil.addNote` takes the last three fields, and the others take `id`."""

    uri: str
    id: str = ""
    line: Annotated[int, Meta(ge=0)] | None = None
    title: str | None = None
    body: str | None = None


def code_actions(
    state: EditorState, file: FileContext, params: types.CodeActionParams
) -> Sequence[types.CodeAction | types.Command]:
    """Offer the fixes for drift in a range, the commands on its notes, and adding a note.

    An editor that has not declared code action literals gets only the bare commands.
    """
    first, last = from_lsp_line(params.range.start.line), from_lsp_line(params.range.end.line)
    actions = [
        _build_drift_fix(file, drift)
        for drift in decorations.find_drift(file)
        if first <= drift.line <= last and drift.replacement
    ]
    annotations = [annotation for annotation in file.annotations() if annotation.covers(first, last)]
    annotations.sort(key=lambda annotation: -annotation.line)  # The innermost symbol's notes come first.
    for annotation in annotations[:_MAX_NOTES]:
        for verb, name in decorations.list_note_commands(annotation).items():
            title = f"{verb} note: {decorations.format_caption(annotation.note.title, 60)}"
            command = decorations.build_note_command(title, name, file, annotation)
            actions.append(types.CodeAction(title=title, kind=_QUICK_FIX, command=command))
    # An editor asks by itself at each move of the cursor, and would show a light bulb on every line.
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        arguments = [{"uri": file.uri, "line": params.range.start.line}]
        command = types.Command(title="Add a note here", command="postil.addNote", arguments=arguments)
        actions.append(types.CodeAction(title=command.title, kind=_QUICK_FIX, command=command))
    wanted_kinds = params.context.only
    if wanted_kinds and _QUICK_FIX not in wanted_kinds and types.CodeActionKind.Empty not in wanted_kinds:
        return []
    if state.capability("text_document", "code_action", "code_action_literal_support") is None:
        return [action.command for action in actions if action.command]
    return actions


def execute_command(
    state: EditorState, drafts: Drafts, server: LanguageServer, name: str, arguments: object
) -> str | None:
    """Run one of `COMMANDS`. Return the id of its note, or None if the user has yet to write that."""
    (argument,) = convert_params(arguments, tuple[_CommandArgument], name)
    with state.open_file(argument.uri) as file:
        if name == "postil.addNote":
            return _add_note(drafts, _choose_project(file), argument)
        if not argument.id:
            raise BadParams(f"{name} needs the note's `id`.")
        client = _find_keeper(file, argument.id)
        note = client.note(argument.id)
        if name == "postil.editNote":
            drafts.open_existing(client.root, note)
        elif name == "postil.showNote":
            show_message(server, one_line(" — ".join(full_note_lines(client.note_view(note.id), client.now)), 1000))
        elif name == "postil.confirmNote":
            client.perform(REVISE_MEMORY, Revise(id=note.id, action="confirm"))
        else:
            client.perform(REVISE_MEMORY, Revise(id=note.id, action="archive"))
        return note.id


def _choose_project(file: FileContext) -> FileContext:
    """Return the file in the outermost project that takes it in, so that an agent in the workspace finds a new note."""
    return next((outer for outer in reversed(file.above) if paths.takes_in(outer.client.root, file.client.root)), file)


def _find_keeper(file: FileContext, id: str) -> EditorClient:
    """Return the request on that one of a file's projects which has a note, or else on the file's own."""
    for context in (file, *file.above):
        with suppress(NotFound):
            context.client.note(id)
            return context.client
    return file.client


def _add_note(drafts: Drafts, file: FileContext, argument: _CommandArgument) -> str | None:
    """Save a note on the file or one of its lines. Without a title, open a draft for the user to write it in."""
    citations = []
    if file.path:
        citations.append(file.path if argument.line is None else f"{file.path}:{from_lsp_line(argument.line)}")
    if argument.title is None:
        drafts.open_new(file.client.root, file.client.place_anchors(citations))
        return None
    values = {"title": argument.title, "body": argument.body or argument.title, "files": citations}
    return file.client.perform(REMEMBER, parse_params(REMEMBER, values)).id


def _build_drift_fix(file: FileContext, drift: Drift) -> types.CodeAction:
    diagnostic = decorations.build_drift_diagnostic(file.lines, drift)
    edit = types.TextEdit(range=diagnostic.range, new_text=drift.replacement or "")
    return types.CodeAction(
        title=one_line(f"Replace with {drift.replacement}"),
        kind=_QUICK_FIX,
        diagnostics=[diagnostic],
        is_preferred=True,
        edit=types.WorkspaceEdit(changes={file.uri: [edit]}),
    )
