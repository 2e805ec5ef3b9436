"""OpenCode, connected by the plugin in `editors/opencode`."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from postil.protocol.errors import Conflict
from postil.server.hosts.base import PluginHost
from postil.server.hosts.steps import EDITORS, THIS_POSTIL, SetupPlan, SetupStep, find_project_root

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from postil.server.hosts.wiring import Wiring

_MARK = b"Written by `postil setup opencode`"
_BLANK_INSTALLATION = b"{ plugin: '', command: [''] }"
_ADVICE = "OpenCode loads that file by itself, and opencode.json needs no entry."


class OpenCode(PluginHost):
    """OpenCode. It loads every file in a `plugins` folder, so set-up writes one there and edits no config file."""

    setup_help = "Install or update the OpenCode plugin."

    def add_setup_flags(self, parser: ArgumentParser) -> None:
        """Add the flag that chooses the folder."""
        parser.add_argument("--user", action="store_true", help="in your home folder's files, for every project")

    def plan_setup(self, arguments: Namespace) -> SetupPlan:
        """Plan to write or delete the file that loads the plugin. A file of that name that is not ours stays."""
        path = self.find_loader_file(None if arguments.user else find_project_root(arguments.folder))
        old_content = path.read_bytes() if path.exists() else b""
        is_ours = _MARK in old_content
        if arguments.remove:
            return SetupPlan([SetupStep(f"delete {path}", partial(_delete_loader, path))] if is_ours else [], {})
        if old_content and not is_ours:
            raise Conflict(f"{path} was not written by Postil, so it is left as it is. Rename it and try again.")
        content = _build_loader()
        if content == old_content:
            return SetupPlan([], {})
        advice = _ADVICE if arguments.user else f"{_ADVICE} It names this machine's paths, so do not commit it."
        return SetupPlan([SetupStep(f"write the plugin to {path}", partial(_write_loader, path, content))], {}, advice)

    def check_wiring(self, root: Path) -> Wiring:
        """The plugin is loaded by set-up's file, or by an entry under `plugin` in `opencode.json`."""
        from postil.server.hosts.wiring import Wiring, check_plugin, read_config

        wiring = Wiring([], [])
        for scope, source, flag in ((root, "the project's set-up", ""), (None, "your set-up", " --user")):
            path = self.find_loader_file(scope)
            if path.is_file() and _MARK in (content := path.read_bytes()):
                wiring.sources.append(source)
                if content != _build_loader():
                    mend = f"run `postil setup {self.name}{flag}`"
                    wiring.problems.append(f"{source.capitalize()} is out of date or another installation's: {mend}.")
        folders = (root, root / ".opencode", self.find_loader_file(None).parents[1])
        files = [folder / name for folder in folders for name in ("opencode.json", "opencode.jsonc")]
        entries = [entry for file in files for entry in read_config(file, allows_comments=True).array("plugin") or ()]
        is_listed = any(mark in str(entry) for entry in entries for mark in ("postil", "editors/opencode"))
        return check_plugin() if is_listed and not wiring.sources else wiring

    def find_loader_file(self, root: Path | None) -> Path:
        """Return the file that loads the plugin: that of the project at `root` or, without a root, the user's."""
        user_folder = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser().absolute() / "opencode"
        return (root / ".opencode" if root else user_folder) / "plugins" / "postil.js"


def _build_loader() -> bytes:
    """Return the loader, with the plugin and the command of this installation filled in."""
    import json

    folder = EDITORS / "opencode"
    installation = json.dumps({"plugin": str(folder / "index.js"), "command": THIS_POSTIL})
    return (folder / "loader.js").read_bytes().replace(_BLANK_INSTALLATION, installation.encode())


def _write_loader(path: Path, content: bytes) -> None:
    from postil.store.files import replace_file

    target = path.resolve()  # A link into the user's dotfiles stays a link.
    target.parent.mkdir(parents=True, exist_ok=True)
    replace_file(target, content)


def _delete_loader(path: Path) -> None:
    """Delete the loader, and the two folders above it if they are then empty."""
    from contextlib import suppress

    path.unlink()
    with suppress(OSError):
        path.parent.rmdir()
        path.parent.parent.rmdir()
