"""`postil backup` and `relink`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

import msgspec

from postil.memory.service.cli import CommandClient
from postil.protocol.errors import BadParams, NotFound
from postil.protocol.text import counted
from postil.server.cli.context import CliContext
from postil.store.home import Home
from postil.store.notes import backups, identity


def backup(arguments: Namespace) -> int:
    target = Path(arguments.folder, arguments.target).resolve() if arguments.target else None
    folder, stores, problems = backups.back_up_all(Home.of(os.environ), target)
    text = f"Backed up {counted(stores, 'notes file')}, the pages and the settings to {folder}"
    _report(arguments, text, folder=str(folder), stores=stores, problems=problems)
    for problem in problems:
        print(f"postil: {problem}", file=sys.stderr)
    return bool(problems)


def relink(arguments: Namespace) -> None:
    if arguments.store and arguments.fresh:
        raise BadParams("Name a store or pass --fresh, not both.")
    with CliContext(arguments) as context, context.open() as client:
        known = identity.known_projects(context.memory.home)
        if not (arguments.store or arguments.fresh):
            ours = client.store_id()
            lines = [f"{id} {root}{' (this project)' * (id == ours)}" for id, root in known.items()]
            _report(arguments, "\n".join(lines) or "No project has notes yet.", id=ours, stores=known)
            return
        id = client.relink(arguments.store and _store_named(context, client, arguments.store, known))
    _report(arguments, f"{context.root} now uses the notes under {id}. No notes were moved or deleted.", id=id)


def _store_named(context: CliContext, client: CommandClient, name: str, known: dict[str, str]) -> str:
    path = os.path.realpath(context.absolute(name))
    found = [name] if name in known else [id for id, root in known.items() if root == path]
    if not found:
        raise NotFound(f"No store goes by {name!r}. `postil relink` lists them; give one's id.")
    if len(found) > 1:
        ours = client.store_id()
        choices = ", ".join(id + " (in use)" * (id == ours) for id in found)
        raise BadParams(f"Several stores go by {name!r}: {choices}. Give one's id.")
    return found[0]


def _report(arguments: Namespace, text: str, **fields: object) -> None:
    print(msgspec.json.encode({"text": text, **fields}).decode() if arguments.json else text)
