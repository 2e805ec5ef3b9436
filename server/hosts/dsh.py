"""The DeepSeek Harness, connected by the plugin in `editors/dsh`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import postil
from postil.protocol.errors import BadParams
from postil.server.hosts.base import PluginHost
from postil.server.hosts.steps import (
    EDITORS,
    THIS_POSTIL,
    SetupPlan,
    SetupStep,
    build_command_step,
    build_copy_plugin_step,
    build_delete_folder_step,
)

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from postil.server.hosts.wiring import Wiring

_PACKAGE = "dsh-plugin-postil"
_DEFAULT_PROFILES = ("headless", "web")
_REQUIRED_PROGRAMS = {
    "dsh": "Install the DeepSeek Harness (@deepseek-ai/dsh), or put its folder on PATH.",
    "pnpm": "dsh installs plugins with it: run `npm install --global pnpm@10`.",
}


class DeepSeekHarness(PluginHost):
    """The DeepSeek Harness. Each of its profiles gets a copy of the plugin."""

    setup_help = "Install or update the DeepSeek Harness plugin."
    # The harness can also run Claude Code's and Codex's hooks, whose events then name these tools.
    tools = {
        "bash": "shell",
        "pwsh": "shell",
        "read": "read",
        "edit": "edit",
        "write": "edit",
        "str_replace_editor": "edit",
        "todo_write": "todos",
    }

    def add_setup_flags(self, parser: ArgumentParser) -> None:
        """Add the flag that chooses the profiles."""
        parser.add_argument(
            "--profile",
            action="append",
            default=[],
            metavar="NAME",
            help="may be repeated; by default headless, web and any that has the plugin",
        )

    def plan_setup(self, arguments: Namespace) -> SetupPlan:
        """Plan the same change for each chosen profile."""
        plan_profile = _plan_removal if arguments.remove else _plan_installation
        steps = [step for profile in _find_profiles(arguments.profile) for step in plan_profile(profile)]
        return SetupPlan(steps, _REQUIRED_PROGRAMS)

    def check_wiring(self, root: Path) -> Wiring:
        """A profile's copy is out of date if set-up would change it."""
        from postil.server.hosts.wiring import Wiring

        profiles = [profile for profile in _find_profiles([]) if _is_registered(profile)]
        problems = [
            f"The plugin in {profile.name} is out of date or another installation's: run `postil setup {self.name}`."
            for profile in profiles
            if any(_plan_installation(profile))
        ]
        return Wiring([f"the plugin in {profile.name}" for profile in profiles], problems)


def _find_profiles(names: list[str]) -> list[Path]:
    """Return the folders of the named profiles or, with no names, of the default ones and any that has the plugin."""
    profiles = Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute() / "profiles"
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name) or name == "node_modules":
            raise BadParams(f"{name!r} is not a profile's name. Give one such as web or headless.")
    if not names:
        installed = sorted(copy.parent.name for copy in profiles.glob(f"*/{_PACKAGE}"))
        names = [*_DEFAULT_PROFILES, *installed]
    return [profiles / name for name in dict.fromkeys(names)]


def _plan_installation(profile: Path) -> Iterator[SetupStep]:
    """Copy the plugin into the profile, and register the copy.

    A link into this Python environment would stop dsh from starting once the environment is gone.
    """
    copy, files = profile / _PACKAGE, _read_plugin_files()
    if {path.name: path.read_bytes() for path in copy.glob("*") if path.is_file()} != files:
        yield build_copy_plugin_step(copy, files)
    link = profile / "node_modules" / _PACKAGE
    if not (_is_registered(profile) and link.resolve() == copy.resolve()):
        # The path is relative to the profile: on Windows, dsh passes it through a shell, which splits it at spaces.
        yield _build_dsh_plugin_step(profile, "add", f"link:{_PACKAGE}")


def _plan_removal(profile: Path) -> Iterator[SetupStep]:
    if _is_registered(profile):
        yield _build_dsh_plugin_step(profile, "remove", _PACKAGE)
    if (copy := profile / _PACKAGE).exists():
        yield build_delete_folder_step(copy)


def _read_plugin_files() -> dict[str, bytes]:
    """Return the plugin's files by name, with one more that tells the plugin how to run this installation."""
    import json

    source = EDITORS / "dsh"
    paths = [source / "package.json", source / "cordis.patch.yml", *source.glob("*.js")]
    files = {path.name: path.read_bytes() for path in paths}
    files["installation.json"] = json.dumps({"command": THIS_POSTIL, "version": postil.__version__}).encode()
    return files


def _is_registered(profile: Path) -> bool:
    import json

    try:
        return _PACKAGE in json.loads((profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"]
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return False


def _build_dsh_plugin_step(profile: Path, *arguments: str) -> SetupStep:
    return build_command_step(["dsh", "plugin", "--profile", profile.name, *arguments])
