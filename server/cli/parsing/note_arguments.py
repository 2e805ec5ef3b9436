"""The commands on notes and rules, and their options."""

from argparse import ArgumentParser
from typing import Any

from postil.server.cli.parsing.commands import command, group

_ID_OR_TITLE = "a note's id or exact title"
_NOTE_OR_PAGE = f"{_ID_OR_TITLE}, or a page's path"
_REVISIONS = {
    "confirm": "Say that a note still holds for the code as it is now, or accept a draft.",
    "supersede": "Retire a note in favour of another.",
    "invalidate": "Mark a note as wrong.",
    "promote": "Move a note from its task to the project, or from the project to global.",
    "demote": "Move a note from global to this project or on to a task, or decline a proposal to make it global.",
    "archive": "Put a note out of use.",
    "restore": "Bring back an archived, superseded, invalidated or expired note.",
    "accept": "Let a rule or trigger that arrived by git bind, as it is worded now.",
    "undo": "Take back the last change. Repeat it to go further back.",
}


def add_note_commands(commands: Any) -> None:
    notes = group(commands, "note", "Write, read and correct notes.")
    add = command(notes, "add", "notes:add", "Save a note.")
    add.add_argument("title", metavar="TITLE", help="one line that states the conclusion")
    add.add_argument("body", nargs="?", metavar="BODY", help="without it, standard input is read or $EDITOR opens")
    _add_fields(add)
    add.add_argument("--scope", help="task, project (the default) or global")
    add.add_argument("--task", metavar="ID", help="the task that it belongs to")
    add.add_argument("--draft", action="store_true", help="keep it out of recall until it is confirmed")

    listing = _add_listing(notes, "note")
    listing.add_argument("--kind", help="only this kind")
    listing.add_argument("--scope", help="task, project or global")
    listing.add_argument("--tag", dest="tags", action="append", metavar="TAG", help="only with this tag; repeatable")
    listing.add_argument("--file", dest="files", action="append", metavar="PATH", help="only those anchored here")
    listing.add_argument("--anchor-state", metavar="STATE", help="current, changed, missing or unknown")

    _on_one(notes, "show", "notes:show_note", "Show a note in full, or a page.", _NOTE_OR_PAGE)
    edit = _on_one(notes, "edit", "notes:edit", "Replace the fields given, or with none edit the text in $EDITOR.")
    edit.add_argument("--title", help="the new title")
    edit.add_argument("--body", help="the new body; - reads standard input")
    edit.add_argument("--reason", default="", help="why; kept in the history")
    _add_fields(edit)
    _on_one(
        notes, "history", "notes:history", "Show who changed it, when and why, with the earlier text.", _NOTE_OR_PAGE
    )
    revisions = {action: _add_revision(notes, action, action, text) for action, text in _REVISIONS.items()}
    revisions["supersede"].add_argument(
        "replacement", metavar="REPLACEMENT", help="the id of the note that replaces it"
    )
    revisions["demote"].add_argument("--task", metavar="ID", help="the task to move it to")
    delete = _on_one(notes, "delete", "notes:delete", "Erase a note or rule and its history for good.")
    delete.add_argument("--yes", action="store_true", help="do not ask first")

    rules = group(commands, "rule", "Rules bind every request. `postil note` edits, restores and deletes them too.")
    rule = command(rules, "add", "notes:add_rule", "Add a rule.")
    rule.add_argument("kind", choices=["must", "never"], metavar="KIND", help="must or never")
    rule.add_argument("text", nargs="+", metavar="TEXT", help="what must, or must never, be done")
    _add_listing(rules, "rule")
    _add_revision(rules, "remove", "archive", "Archive a rule.")

    _add_revision(rules, "accept", "accept", _REVISIONS["accept"])
    _add_revision(commands, "share", "share", "Write a note or rule to `.postil/notes/`, for your team to get by git.")

    audit = command(commands, "audit", "notes:audit", "Show who wrote, read or was shown what, and why.")
    audit.add_argument("ref", nargs="?", metavar="ID", help="only this note or page")
    audit.add_argument("--action", help="only this action, such as create, edit, read, recall or withhold")
    audit.add_argument("--session", help="only this session")
    audit.add_argument("--limit", type=int, metavar="N", help="the most events to show (50)")

    backup = command(commands, "backup", "stores:backup", "Copy all projects' notes and pages, and the settings.")
    backup.add_argument("target", nargs="?", metavar="FOLDER", help="a new one under `backups` by default")
    relink = command(
        commands, "relink", "stores:relink", "Give this project the notes of another folder, or list them."
    )
    relink.add_argument("store", nargs="?", metavar="STORE", help="a store's id, or the path its project had")
    relink.add_argument("--fresh", action="store_true", help="start with no notes, as for a copy that should not share")


def _on_one(commands: Any, name: str, run: str, description: str, help: str = _ID_OR_TITLE) -> ArgumentParser:
    parser = command(commands, name, run, description)
    parser.add_argument("id", metavar="ID", help=help)
    return parser


def _add_revision(commands: Any, name: str, action: str, description: str) -> ArgumentParser:
    parser = _on_one(commands, name, "notes:revise", description, "the id of a note or rule")
    parser.add_argument("--reason", default="", help="why; kept in the history")
    parser.set_defaults(action=action)
    return parser


def _add_listing(commands: Any, type: str) -> ArgumentParser:
    parser = command(commands, "list", "notes:listing", f"List or search the {type}s.")
    parser.set_defaults(type=type)
    parser.add_argument("text", nargs="*", metavar="TEXT", help="words to search for")
    parser.add_argument(
        "--status", help="active (the default), draft, superseded, invalidated, archived, expired or all"
    )
    parser.add_argument("--author", help="user, agent, subagent, reflection or teammate")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="the most to show (50)")
    parser.add_argument("--offset", type=int, metavar="N", help="how many to pass over")
    return parser


def _add_fields(parser: ArgumentParser) -> None:
    def repeatable(flag: str, dest: str, metavar: str, help: str) -> None:
        parser.add_argument(flag, dest=dest, action="append", metavar=metavar, help=f"{help}; repeatable")

    parser.add_argument("--kind", help="lesson, decision, procedure, fact or goal")
    repeatable("--file", "files", "PATH[:LINE]", "anchor it to a file, or to the symbol around a line")
    repeatable("--symbol", "symbols", "NAME", "anchor it to a function or type")
    repeatable("--tag", "tags", "TAG", "a tag")
    repeatable("--step", "steps", "TEXT", "a step of a procedure")
    repeatable("--symptom", "symptoms", "TEXT", "add a symptom, such as an error message")
    repeatable("--failed", "failed", "TEXT", "add an attempt that failed")
    parser.add_argument("--basis", help="observed, inferred or verified")
    parser.add_argument("--verification", metavar="TEXT", help="how it was checked; `verified` needs this")
    parser.add_argument("--priority", type=int, metavar="N", help="0 to 3")
    parser.add_argument("--confidence", type=float, metavar="X", help="0 to 1")
    parser.add_argument("--expires", dest="expires_at", metavar="DATE", help="an ISO date, or never")
    parser.add_argument("--trigger", metavar="JSON", help="when to show it unasked")
