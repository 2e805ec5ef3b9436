"""The commands on notes and rules: `postil note`, `rule`, `share` and `audit`."""

import json
import os
import re
import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any

import msgspec

from postil.extractors.decoding import decode
from postil.protocol.display.notes import event_lines
from postil.protocol.errors import BadParams, NotFound, Unreadable
from postil.protocol.methods.notes import ADD_RULE, FORGET, MEMORY_AUDIT, READ_MEMORY, REMEMBER, REVISE_MEMORY
from postil.protocol.methods.search import QUERY_MEMORY
from postil.protocol.stored.notes import NoteView
from postil.protocol.text import one_line
from postil.server.cli.bounded import read_note_text
from postil.server.cli.context import CliContext
from postil.server.cli.editor import edit_in_editor
from postil.server.cli.searching import print_answer
from postil.server.cli.terminal import confirm_deletion, print_result
from postil.server.cli.wording import reword_last_line

_NOTE_ID = re.compile(r"n-[a-z0-9-]+")
_PATH_BEFORE_NAME = re.compile(r".+?\.\w+(?=[:#])")


def add(arguments: Namespace) -> None:
    """Save a note. Its body comes from the argument, or else from piped input, or else from the user's editor."""
    with CliContext(arguments) as context:
        fields = _read_note_fields(context, arguments, {}) | _pick(arguments, "scope", "task", "draft")
        if arguments.body is not None or not sys.stdin.isatty():
            body = _read_body(context, "-" if arguments.body is None else arguments.body)
            result = context.perform(REMEMBER, title=arguments.title, body=body, **fields)
        else:
            with edit_in_editor(arguments.title, "", context.settings.index.encodings) as (title, body):
                result = context.perform(REMEMBER, title=title, body=body, **fields)
    print_result(result, arguments.json, has_advice=True)


def edit(arguments: Namespace) -> None:
    """Replace the fields that the flags give or, with none, edit the note's text in the user's editor."""
    with CliContext(arguments) as context:
        note = _find_note(context, arguments.id)
        fields = _read_note_fields(context, arguments, msgspec.to_builtins(note.evidence))
        fields["title"] = arguments.title
        fields["body"] = _read_body(context, arguments.body) if arguments.body else arguments.body
        params: dict[str, Any] = {
            "id": note.id,
            "action": "edit",
            "reason": arguments.reason,
            "revision": note.revision,
        }
        if any(value is not None for value in fields.values()):
            result = context.perform(REVISE_MEMORY, **params, **fields)
        else:
            old_title = None if note.rule else note.title
            with edit_in_editor(old_title, note.body, context.settings.index.encodings) as (title, body):
                result = context.perform(REVISE_MEMORY, **params, title=title, body=body)
    print_result(result, arguments.json)


def list_notes(arguments: Namespace) -> None:
    """List or search the notes, or the rules."""
    filters = _pick(arguments, "type", "kind", "status", "scope", "author", "tags", "anchor_state", "limit", "offset")
    with CliContext(arguments) as context:
        files = [context.absolute_path(file) for file in getattr(arguments, "files", None) or ()]
        answer = context.perform(QUERY_MEMORY, query=" ".join(arguments.text), files=files, **filters)
    print_answer(context, answer, arguments.json)


def show(arguments: Namespace) -> None:
    """Print a note or a page in full."""
    with CliContext(arguments) as context:
        result = context.perform(READ_MEMORY, ref=arguments.id)
    if result.page and not arguments.json:  # A long page ends with advice on reading the rest.
        result.text = reword_last_line(result.text)
    print_result(result, arguments.json)
    if result.note and result.note.anchors and not arguments.json:
        context.say_where_paths_start()


def history(arguments: Namespace) -> None:
    """Print every change to a note or page, with the earlier text uncut."""
    with CliContext(arguments) as context:
        result = context.perform(READ_MEMORY, ref=arguments.id, history=True)
    result.text = "\n".join(line for event in result.history for line in event_lines(event, limit=None))
    print_result(result, arguments.json)


def revise(arguments: Namespace) -> None:
    """Run one action of `revise_memory`, such as confirm or archive. The parser has set which."""
    params = _pick(arguments, "id", "action", "reason", "task", "replacement")
    with CliContext(arguments) as context:
        if not _NOTE_ID.fullmatch(arguments.id):  # Finding a note counts as reading it, so only a title is looked up.
            with suppress(NotFound):
                params["id"] = _find_note(context, arguments.id).id
        result = context.perform(REVISE_MEMORY, **params)
    print_result(result, arguments.json)


def delete(arguments: Namespace) -> None:
    """Erase a note and its history, once the user has confirmed it."""
    with CliContext(arguments) as context:
        note = _find_note(context, arguments.id)
        if not arguments.yes:
            _confirm_deletion(note)
        print_result(context.perform(FORGET, ids=[note.id], purge=True), arguments.json)


def add_rule(arguments: Namespace) -> None:
    """Save a rule."""
    with CliContext(arguments) as context:
        result = context.perform(ADD_RULE, kind=arguments.kind, text=" ".join(arguments.text))
    print_result(result, arguments.json, has_advice=True)


def audit(arguments: Namespace) -> None:
    """Print the audit log, one line to an event."""
    with CliContext(arguments) as context:
        result = context.perform(MEMORY_AUDIT, **_pick(arguments, "ref", "action", "session", "limit"))
    result.text = "\n".join(next(event_lines(event)) for event in result.events) or result.text
    print_result(result, arguments.json)


def _pick(arguments: Namespace, *names: str) -> dict[str, Any]:
    """Return these arguments by name, with None for any that the command does not have."""
    return {name: getattr(arguments, name, None) for name in names}


def _find_note(context: CliContext, ref: str) -> NoteView:
    result = context.perform(READ_MEMORY, ref=ref)
    if result.note is None:
        raise NotFound(f"That is a page, not a note. Its file is {result.page and result.page.file}.")
    return result.note


def _confirm_deletion(note: NoteView) -> None:
    confirm_deletion(
        f"Delete {one_line(note.title, 80)!r} and its history permanently?",
        "Deleting erases the note and its history. Pass --yes, or archive it instead.",
    )


def _read_note_fields(context: CliContext, arguments: Namespace, old_evidence: dict[str, Any]) -> dict[str, Any]:
    """Turn the flags into a note's fields. One not given is None, and an empty value clears it, as in `--file ""`."""
    fields = _pick(arguments, "kind", "symbols", "tags", "basis", "steps", "priority", "confidence", "expires_at")
    for name in ("symbols", "tags", "steps"):
        if fields[name]:
            fields[name] = [value for value in fields[name] if value]
    if fields["symbols"]:
        fields["symbols"] = [_name_symbol(context, symbol) for symbol in fields["symbols"]]
    fields["files"] = [_name_file(context, file) for file in arguments.files if file] if arguments.files else None
    fields["evidence"] = _extend_evidence(old_evidence, arguments)
    try:
        fields["trigger"] = None if arguments.trigger is None else json.loads(arguments.trigger or "{}")
    except (ValueError, RecursionError) as error:
        raise BadParams(f'--trigger is JSON, such as {{"when": {{"ops": ["git-push"]}}}}: {error}.') from None
    return fields


def _extend_evidence(evidence: dict[str, Any], arguments: Namespace) -> dict[str, Any] | None:
    """Return a note's evidence with that of the flags added, or None if the flags give none."""
    changes: dict[str, Any] = {}
    if arguments.symptoms:
        changes["symptoms"] = [*evidence.get("symptoms", ()), *arguments.symptoms]
    if arguments.failed:
        failures = [{"action": action, "outcome": "failed"} for action in arguments.failed]
        changes["attempts"] = [*evidence.get("attempts", ()), *failures]
    if arguments.verification is not None:
        changes["verification"] = arguments.verification
    return evidence | changes if changes else None


def _read_body(context: CliContext, argument: str) -> str:
    """Decode a body from the argument's own bytes or, if it is `-`, from standard input."""
    data = read_note_text(sys.stdin.buffer) if argument == "-" else os.fsencode(argument)
    try:
        return decode(data, context.settings.index.encodings).strip("\n")
    except Unreadable as error:
        raise BadParams(f"The body is not text: {error}.") from None


def _name_symbol(context: CliContext, typed: str) -> str:
    """Resolve the path of `path::name`, if there is such a file from where the command was typed."""
    path = _PATH_BEFORE_NAME.match(typed)
    return _name_file(context, typed) if path and os.path.isfile(context.absolute_path(path[0])) else typed


def _name_file(context: CliContext, typed: str) -> str:
    """Resolve a typed path. At the project's root it is left as it is, so that it may be only a path's ending."""
    return typed if context.folder == context.root else context.absolute_path(typed)
