"""`postil note`, `rule` and `audit`."""

import json
import os
import sys
from argparse import Namespace
from typing import Any

import msgspec

from postil.extractors.decoding import decode
from postil.protocol.display.notes import event_lines
from postil.protocol.errors import BadParams, Conflict, NotFound, Unreadable
from postil.protocol.methods.notes import ADD_RULE, FORGET, MEMORY_AUDIT, READ_MEMORY, REMEMBER, REVISE_MEMORY
from postil.protocol.methods.search import QUERY_MEMORY
from postil.protocol.stored.notes import NoteView
from postil.protocol.text import one_line
from postil.server.cli.context import CliContext
from postil.server.cli.editor import edited
from postil.server.cli.searching import show_answer
from postil.server.cli.terminal import show


def add(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        fields = _fields(context, arguments, {}) | {
            name: getattr(arguments, name) for name in ("scope", "task", "draft")
        }
        if arguments.body is not None or not sys.stdin.isatty():
            body = _body("-" if arguments.body is None else arguments.body)
            saved = context.perform(REMEMBER, title=arguments.title, body=body, **fields)
        else:
            with edited(arguments.title, "") as (title, body):
                saved = context.perform(REMEMBER, title=title, body=body, **fields)
    show(saved, arguments.json)


def edit(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        note = _note(context, arguments.id)
        fields = _fields(context, arguments, msgspec.to_builtins(note.evidence))
        fields |= {"title": arguments.title, "body": arguments.body and _body(arguments.body)}
        request: dict[str, Any] = {
            "id": note.id,
            "action": "edit",
            "reason": arguments.reason,
            "revision": note.revision,
        }
        if any(value is not None for value in fields.values()):
            revised = context.perform(REVISE_MEMORY, **request, **fields)
        else:
            with edited(None if note.rule else note.title, note.body) as (title, body):
                revised = context.perform(REVISE_MEMORY, **request, title=title, body=body)
    show(revised, arguments.json)


def listing(arguments: Namespace) -> None:
    names = ("type", "kind", "status", "scope", "author", "tags", "anchor_state", "limit", "offset")
    with CliContext(arguments) as context:
        files = [context.absolute(file) for file in getattr(arguments, "files", None) or ()]
        filters = {name: getattr(arguments, name, None) for name in names}
        answer = context.perform(QUERY_MEMORY, query=" ".join(arguments.text), files=files, **filters)
    show_answer(context, answer, arguments.json)


def show_note(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        show(context.perform(READ_MEMORY, ref=arguments.id), arguments.json)


def history(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        reading = context.perform(READ_MEMORY, ref=arguments.id, history=True)
    reading.text = "\n".join(line for event in reading.history for line in event_lines(event, limit=None))
    show(reading, arguments.json)


def revise(arguments: Namespace) -> None:
    extra = {name: getattr(arguments, name, None) for name in ("task", "replacement")}
    with CliContext(arguments) as context:
        revised = context.perform(
            REVISE_MEMORY, id=arguments.id, action=arguments.action, reason=arguments.reason, **extra
        )
    show(revised, arguments.json)


def delete(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        note = _note(context, arguments.id)
        if not arguments.yes:
            if not sys.stdin.isatty():
                raise BadParams("Deleting erases the note and its history. Pass --yes, or archive it instead.")
            print(
                f"Delete {one_line(note.title, 80)!r} and its history for good? [y/N] ",
                end="",
                file=sys.stderr,
                flush=True,
            )
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise Conflict("Nothing was deleted.")
        show(context.perform(FORGET, ids=[note.id], purge=True), arguments.json)


def add_rule(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        show(context.perform(ADD_RULE, kind=arguments.kind, text=" ".join(arguments.text)), arguments.json)


def audit(arguments: Namespace) -> None:
    with CliContext(arguments) as context:
        result = context.perform(
            MEMORY_AUDIT, **{n: getattr(arguments, n) for n in ("ref", "action", "session", "limit")}
        )
    result.text = "\n".join(next(event_lines(event)) for event in result.events) or result.text
    show(result, arguments.json)


def _note(context: CliContext, ref: str) -> NoteView:
    reading = context.perform(READ_MEMORY, ref=ref)
    if reading.note is None:
        raise NotFound(f"That is a page, not a note. Its file is {reading.page and reading.page.file}.")
    return reading.note


def _fields(context: CliContext, arguments: Namespace, evidence: dict[str, Any]) -> dict[str, Any]:
    """Evidence from the flags is added to what the note has. An empty value clears a field, as in `--file ""`."""
    names = ("kind", "symbols", "tags", "basis", "steps", "priority", "confidence", "expires_at")
    fields = {name: getattr(arguments, name) for name in names}
    fields |= {name: list(filter(None, fields[name])) for name in ("symbols", "tags", "steps") if fields[name]}
    fields["files"] = arguments.files and [context.absolute(file) for file in arguments.files if file]
    failed = [{"action": action, "outcome": "failed"} for action in arguments.failed or ()]
    added = {
        name: [*evidence.get(name, ()), *new]
        for name, new in (("symptoms", arguments.symptoms), ("attempts", failed))
        if new
    }
    verification = {} if arguments.verification is None else {"verification": arguments.verification}
    fields["evidence"] = evidence | added | verification if added or verification else None
    try:
        fields["trigger"] = None if arguments.trigger is None else json.loads(arguments.trigger or "{}")
    except (ValueError, RecursionError) as error:
        raise BadParams(f'--trigger is JSON, such as {{"when": {{"ops": ["git-push"]}}}}: {error}.') from None
    return fields


def _body(argument: str) -> str:
    try:
        return decode(sys.stdin.buffer.read() if argument == "-" else os.fsencode(argument)).strip("\n")
    except Unreadable as error:
        raise BadParams(f"The body is not text: {error}.") from None
