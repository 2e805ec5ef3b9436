"""Code actions, and the commands behind them."""

from typing import Annotated

from lsprotocol import types
from msgspec import Meta, Struct
from pygls.lsp.server import LanguageServer

from postil.protocol.calls import checked
from postil.protocol.display.notes import full_text
from postil.protocol.drift import Drift
from postil.protocol.errors import BadParams
from postil.protocol.methods.notes import REMEMBER, REVISE_MEMORY, Revise
from postil.protocol.text import one_line
from postil.server.lsp import decorations
from postil.server.lsp.drafts import Drafts, tell
from postil.server.lsp.positions import line_from, line_of
from postil.server.lsp.workspace import View, Workspace

COMMANDS = ("postil.addNote", "postil.editNote", "postil.confirmNote", "postil.archiveNote", "postil.showNote")
_MAX_NOTES = 5
_Kind = types.CodeActionKind


class _Argument(Struct):
    uri: str
    id: str = ""
    line: Annotated[int, Meta(ge=0)] | None = None
    title: str | None = None
    body: str | None = None


def code_actions(view: View, params: types.CodeActionParams, drifts: list[Drift]) -> list[types.CodeAction]:
    first, last = line_of(params.range.start), line_of(params.range.end)
    actions = [_fix(view, drift) for drift in drifts if first <= drift.line <= last and drift.replacement]
    # The innermost symbol's notes come first.
    here = sorted(
        (item for item in view.client.annotations(view.path) if item.covers(first, last)), key=lambda item: -item.line
    )
    for item in here[:_MAX_NOTES]:
        for verb, name in decorations.commands_for(item).items():
            title = f"{verb} note: {decorations.caption(item.note.title, 60)}"
            command = decorations.note_command(title, name, view, item)
            actions.append(types.CodeAction(title=title, kind=_Kind.QuickFix, command=command))
    # An editor asks by itself at each move of the cursor, and would show a light bulb on every line.
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        arguments = [{"uri": view.uri, "line": params.range.start.line}]
        command = types.Command(title="Add a note here", command="postil.addNote", arguments=arguments)
        actions.append(types.CodeAction(title=command.title, kind=_Kind.QuickFix, command=command))
    return actions if not params.context.only or {_Kind.QuickFix, _Kind.Empty} & set(params.context.only) else []


def execute(workspace: Workspace, drafts: Drafts, server: LanguageServer, name: str, arguments: object) -> str | None:
    """Returns the id of the note concerned, if there is one yet."""
    given = checked(arguments, tuple[_Argument], name)[0]
    with workspace.view(given.uri) as view:
        client = view.client
        if name == "postil.addNote":
            place = f"{view.path}:{line_from(given.line)}" if view.path and given.line is not None else view.path
            files = [place] if place else []
            if given.title is None:
                drafts.open_new(view, client.place_anchors(files))
                return None
            params = {"title": given.title, "body": given.body or given.title, "files": files}
            return client.perform(REMEMBER, checked(params, REMEMBER.params, REMEMBER.name)).id
        if not given.id:
            raise BadParams(f"{name} needs the note's `id`.")
        note = client.note(given.id)
        if name == "postil.editNote":
            drafts.open_existing(view, note)
        elif name == "postil.showNote":
            tell(server, one_line(" — ".join(full_text(client.note_view(note.id), client.now)), 1000))
        else:
            client.perform(
                REVISE_MEMORY, Revise(id=note.id, action="confirm" if name == "postil.confirmNote" else "archive")
            )
        return note.id


def _fix(view: View, drift: Drift) -> types.CodeAction:
    diagnostic = decorations.drift_diagnostic(view.lines, drift)
    edit = types.TextEdit(range=diagnostic.range, new_text=drift.replacement or "")
    return types.CodeAction(
        title=one_line(f"Replace with {drift.replacement}"),
        kind=_Kind.QuickFix,
        diagnostics=[diagnostic],
        is_preferred=True,
        edit=types.WorkspaceEdit(changes={view.uri: [edit]}),
    )
