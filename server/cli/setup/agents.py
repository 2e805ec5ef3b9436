"""Claude Code, Codex and Cursor, which are connected by editing their settings files."""

import os
from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from postil.memory.service.paths import is_too_wide, root_of
from postil.protocol.errors import NoProject
from postil.server.cli.setup.entries import HOSTS, edits_for, files_of
from postil.server.cli.setup.files import edited
from postil.server.cli.setup.steps import THIS_POSTIL, Step, carry_out
from postil.store.files import replace_file
from postil.store.home import Home


def set_up(arguments: Namespace) -> None:
    host = HOSTS[arguments.host]
    paths = files_of(host, None if arguments.user else _project_root(arguments.folder), os.environ)
    program = None if arguments.remove else ["postil"] if arguments.portable else THIS_POSTIL
    steps = []
    for what, path, edit in zip(("the MCP server", "the hooks"), paths, edits_for(host, program), strict=True):
        if (content := edited(path, edit)) is not None:
            description = f"write {what} to {path}" if program else f"remove {what} from {path}"
            steps.append(Step(description, partial(_write_settings, path, content)))
    needs = {"postil": "Put it there, or leave out --portable."} if program == ["postil"] else {}
    carry_out(steps, needs, dry_run=arguments.dry_run)
    if steps and program and not arguments.dry_run:
        print(host.advice)


def _project_root(folder: str) -> Path:
    root = root_of(os.path.abspath(folder), Home.of(os.environ).settings().project.markers)
    if is_too_wide(root):
        raise NoProject(f"{root} is not a project. Run this inside one, or pass --user.")
    return Path(root)


def _write_settings(path: Path, content: bytes) -> None:
    if content or path.is_symlink():
        real = path.resolve()  # A link into the user's dotfiles stays a link.
        real.parent.mkdir(parents=True, exist_ok=True)
        replace_file(real, content or (b"{}\n" if path.suffix == ".json" else b""))
    else:
        path.unlink()
        if path.parent.name in (host.folder for host in HOSTS.values()):
            with suppress(OSError):
                path.parent.rmdir()
