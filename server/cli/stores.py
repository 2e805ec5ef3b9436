"""The commands on whole stores of notes: `postil backup` and `relink`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from postil.memory.service.cli import find_store_id, merge_store, relink_project
from postil.protocol.errors import BadParams, NotFound
from postil.protocol.text import format_count
from postil.server.cli.context import CliContext
from postil.store.home import Home
from postil.store.notes import backups, identity
from postil.store.notes.merging import has_content


def backup(arguments: Namespace) -> int:
    """Back up every project's notes and pages, and exit with 1 if any could not be copied."""
    target = Path(arguments.folder, arguments.target).resolve() if arguments.target else None
    folder, store_count, problems = backups.back_up_all(Home.from_environment(os.environ), target)
    text = f"Backed up {format_count(store_count, 'notes file')}, the pages and the settings to {folder}"
    _print_report(arguments, text, folder=str(folder), stores=store_count, problems=problems)
    for problem in problems:
        print(f"postil: {problem}", file=sys.stderr)
    return 1 if problems else 0


def relink(arguments: Namespace) -> None:
    """Give the project another store of notes, or a new one. With no argument, list the stores."""
    if arguments.store and arguments.fresh:
        raise BadParams("Name a project or pass --fresh, not both.")
    if arguments.merge and not arguments.store:
        raise BadParams("Name the project whose notes to merge. `postil relink` lists the projects.")
    with CliContext(arguments) as context:
        home, root = context.memory.home, context.root
        roots_by_id = identity.known_projects(home)
        if arguments.merge:
            source = _resolve_store(context, arguments.store, roots_by_id)
            id = merge_store(home, root, source)
            _print_report(arguments, f"{root} now also has the notes, tasks and pages of {source}.", id=id)
            return
        if arguments.store:
            id = relink_project(home, root, _resolve_store(context, arguments.store, roots_by_id))
        elif arguments.fresh:
            id = relink_project(home, root, None)
        else:
            _print_stores(arguments, roots_by_id, find_store_id(home, root))
            return
    _print_report(arguments, f"{context.root} now uses the notes under {id}. No notes were moved or deleted.", id=id)


def _print_stores(arguments: Namespace, roots_by_id: dict[str, str], current_id: str | None) -> None:
    lines = [f"{id} {root} (this project)" if id == current_id else f"{id} {root}" for id, root in roots_by_id.items()]
    _print_report(arguments, "\n".join(lines) or "No project has notes yet.", id=current_id, stores=roots_by_id)


def _resolve_store(context: CliContext, name: str, roots_by_id: dict[str, str]) -> str:
    """Return the id of the one store that `name` stands for: its id, or the path that its project had."""
    path = os.path.realpath(context.absolute_path(name))
    ids = [name] if name in roots_by_id else [id for id, root in roots_by_id.items() if root == path]
    if not ids:
        raise NotFound(f"No project has the path or id {name!r}. `postil relink` lists them.")
    if len(ids) > 1:  # A session makes a store even if it saves nothing.
        home = context.memory.home
        ids = [id for id in ids if has_content(home, identity.project_folder(home, id))] or ids
    if len(ids) > 1:
        current_id = find_store_id(context.memory.home, context.root)
        choices = ", ".join(f"{id} (in use)" if id == current_id else id for id in ids)
        raise BadParams(f"Several projects have had the path {name!r}: {choices}. Give the id of one.")
    return ids[0]


def _print_report(arguments: Namespace, text: str, **fields: object) -> None:
    print(msgspec.json.encode({"text": text, **fields}).decode() if arguments.json else text)
