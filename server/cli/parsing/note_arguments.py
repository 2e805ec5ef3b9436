"""The declarations of the commands on notes, rules and their stores."""

from argparse import ArgumentParser

from postil.server.cli.parsing.commands import Subparsers, add_command, add_group

_ID_OR_TITLE = "a note's id or exact title"
_NOTE_OR_PAGE = f"{_ID_OR_TITLE}, or a page's path"
_REVISE_ACTIONS = {
    "confirm": "Confirm that a note is still true of the code, or approve a draft.",
    "supersede": "Replace a note with another one.",
    "invalidate": "Mark a note as wrong.",
    "promote": "Widen a note's scope: from task to project, or from project to global.",
    "demote": "Narrow a note's scope to this project or a task, or decline to make it global.",
    "archive": "Stop using a note. It can be restored.",
    "restore": "Bring back an archived, superseded, invalidated or expired note.",
    "accept": "Let a shared rule, trigger, goal or decision take effect, as it is worded now.",
    "undo": "Undo a note's last change. Repeat it to go further back.",
}


def add_note_commands(commands: Subparsers) -> None:
    """Add `note`, `rule`, `share`, `audit`, `backup` and `relink`."""
    _add_note_group(commands)
    _add_rule_group(commands)
    _add_revise_command(commands, "share", "share", "Put a note or rule in `.postil/notes/`, to share it through git.")

    audit = add_command(commands, "audit", "notes:audit", "List who wrote, read or was shown each note, and why.")
    audit.add_argument("ref", nargs="?", metavar="ID", help="only this note or page")
    audit.add_argument("--action", help="only this action, such as create, edit, read, recall or withhold")
    audit.add_argument("--session", help="only this session")
    audit.add_argument("--limit", type=int, metavar="N", help="the most events to show (50)")

    backup = add_command(
        commands, "backup", "stores:backup", "Back up every project's notes and pages, and the settings."
    )
    backup.add_argument(
        "target", nargs="?", metavar="FOLDER", help="by default, a new folder under `backups` in Postil's home"
    )
    relink = add_command(commands, "relink", "stores:relink", "Reconnect a moved or copied project to its notes.")
    relink.add_argument(
        "store",
        nargs="?",
        metavar="PROJECT",
        help="the project's old path, or its id; leave it out to list the projects",
    )
    relink.add_argument("--fresh", action="store_true", help="start with no notes, as in a copy that needs its own")
    relink.add_argument("--merge", action="store_true", help="keep this project's notes, and add those of PROJECT")


def _add_note_group(commands: Subparsers) -> None:
    notes = add_group(commands, "note", "Write, read and correct notes.")
    add = add_command(notes, "add", "notes:add", "Save a note.")
    add.add_argument("title", metavar="TITLE", help="one line that states the conclusion")
    add.add_argument(
        "body", nargs="?", metavar="BODY", help="if left out, it is read from standard input or written in $EDITOR"
    )
    _add_note_field_flags(add)
    add.add_argument("--scope", help="task, project (the default) or global")
    add.add_argument("--task", metavar="ID", help="the task that it belongs to")
    add.add_argument("--draft", action="store_true", help="do not show it to agents until it is confirmed")

    listing = _add_list_command(notes, "note")
    listing.add_argument("--kind", help="only this kind")
    listing.add_argument("--scope", help="task, project or global")
    listing.add_argument("--tag", dest="tags", action="append", metavar="TAG", help="only with this tag; repeatable")
    listing.add_argument(
        "--file", dest="files", action="append", metavar="PATH", help="only notes anchored to this file or folder"
    )
    listing.add_argument("--anchor-state", metavar="STATE", help="current, changed, missing or unknown")

    _add_command_with_id(notes, "show", "notes:show", "Show a note in full, or a page.", _NOTE_OR_PAGE)
    edit = _add_command_with_id(
        notes, "edit", "notes:edit", "Change a note's fields. With no options, open it in $EDITOR."
    )
    edit.add_argument("--title", help="the new title")
    edit.add_argument("--body", help="the new body; - reads standard input")
    edit.add_argument("--reason", default="", help="the reason, which is kept in the note's history")
    _add_note_field_flags(edit)
    _add_command_with_id(
        notes,
        "history",
        "notes:history",
        "Show who changed a note, when and why, with the earlier text.",
        _NOTE_OR_PAGE,
    )
    revisions = {action: _add_revise_command(notes, action, action, text) for action, text in _REVISE_ACTIONS.items()}
    revisions["supersede"].add_argument(
        "replacement", metavar="REPLACEMENT", help="the id of the note that replaces it"
    )
    revisions["demote"].add_argument("--task", metavar="ID", help="the task to move it to")
    delete = _add_command_with_id(notes, "delete", "notes:delete", "Delete a note or rule and its history permanently.")
    delete.add_argument("--yes", action="store_true", help="do not ask first")


def _add_rule_group(commands: Subparsers) -> None:
    rules = add_group(commands, "rule", "Add and list the rules that agents get with every request.")
    rule = add_command(rules, "add", "notes:add_rule", "Add a rule.")
    rule.add_argument("kind", choices=["must", "never"], metavar="KIND", help="must or never")
    rule.add_argument("text", nargs="+", metavar="TEXT", help="what must, or must never, be done")
    _add_list_command(rules, "rule")
    _add_revise_command(rules, "remove", "archive", "Archive a rule. `postil note` can restore, edit or delete it.")
    _add_revise_command(rules, "accept", "accept", _REVISE_ACTIONS["accept"])


def _add_command_with_id(
    commands: Subparsers, name: str, handler: str, description: str, help: str = _ID_OR_TITLE
) -> ArgumentParser:
    parser = add_command(commands, name, handler, description)
    parser.add_argument("id", metavar="ID", help=help)
    return parser


def _add_revise_command(commands: Subparsers, name: str, action: str, description: str) -> ArgumentParser:
    parser = _add_command_with_id(commands, name, "notes:revise", description)
    parser.add_argument("--reason", default="", help="the reason, which is kept in the note's history")
    parser.set_defaults(action=action)
    return parser


def _add_list_command(commands: Subparsers, type: str) -> ArgumentParser:
    parser = add_command(commands, "list", "notes:list_notes", f"List or search the {type}s.")
    parser.set_defaults(type=type)
    parser.add_argument("text", nargs="*", metavar="TEXT", help="words to search for")
    parser.add_argument(
        "--status", help="active (the default), draft, superseded, invalidated, archived, expired or all"
    )
    parser.add_argument("--author", help="user, agent, subagent, reflection or teammate")
    parser.add_argument("--limit", type=int, default=50, metavar="N", help="the most to show (50)")
    parser.add_argument("--offset", type=int, metavar="N", help="skip the first N")
    return parser


def _add_note_field_flags(parser: ArgumentParser) -> None:
    def add_repeatable(flag: str, dest: str, metavar: str, help: str) -> None:
        parser.add_argument(flag, dest=dest, action="append", metavar=metavar, help=f"{help}; repeatable")

    parser.add_argument("--kind", help="lesson, decision, procedure, fact or goal")
    add_repeatable("--file", "files", "PATH[:LINE]", "anchor it to a file, or to the symbol around a line")
    add_repeatable("--symbol", "symbols", "NAME", "anchor it to a function or type")
    add_repeatable("--tag", "tags", "TAG", "a tag")
    add_repeatable("--step", "steps", "TEXT", "a step of a procedure")
    add_repeatable("--symptom", "symptoms", "TEXT", "add a symptom, such as an error message")
    add_repeatable("--failed", "failed", "TEXT", "add an attempt that failed")
    parser.add_argument("--basis", help="how it is known: observed, inferred or verified")
    parser.add_argument("--verification", metavar="TEXT", help="how it was checked; needed with --basis verified")
    parser.add_argument("--priority", type=int, metavar="N", help="0 to 3; at 2 or 3 it does not expire by default")
    parser.add_argument("--confidence", type=float, metavar="X", help="how sure you are, from 0 to 1")
    parser.add_argument("--expires", dest="expires_at", metavar="DATE", help="a date such as 2030-01-31, or never")
    parser.add_argument(
        "--trigger", metavar="JSON", help='when agents must see it, such as {"when": {"ops": ["git-push"]}}'
    )
