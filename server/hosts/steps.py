"""The plan that `postil setup` prints or carries out, and the steps that installing a plugin is made of."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from postil.server.programs import run_program

THIS_POSTIL = [sys.executable, "-P", "-m", "postil"]
"""The command that runs this installation. It does not rely on PATH, since a host may start with another one."""
EDITORS = Path(os.path.realpath(__file__)).parents[2] / "editors"
"""The folder of the plugins. It stands beside `server`, both in the wheel and in a checkout."""


class SetupStep(NamedTuple):
    """One change to the user's machine."""

    description: str
    """A phrase that can follow "Would", such as "delete FOLDER"."""
    perform: Callable[[], object]


class SetupPlan(NamedTuple):
    """All that one run of `postil setup` has to change. It has no steps if the host is as it should be."""

    steps: Sequence[SetupStep]
    required_programs: Mapping[str, str]
    """The programs that must be on PATH, each with what to do if it is not."""
    advice: str | None = None
    """What to tell the user once the steps are done."""


def find_project_root(folder: str) -> Path:
    """Return the root of the project around `folder`. Refuse a folder such as the user's home."""
    from postil.memory.service.paths import is_too_wide, root_of
    from postil.protocol.errors import NoProject
    from postil.store.home import Home

    root = root_of(os.path.abspath(folder), Home.from_environment(os.environ).settings().project.markers)
    if is_too_wide(root):
        raise NoProject(f"{root} is not a project. Run this inside one, or pass --user.")
    return Path(root)


def build_command_step(command: list[str]) -> SetupStep:
    """Build a step that runs a program, and fails with its output if the program does."""
    return SetupStep(f"run `{' '.join(command)}`", partial(_run_command, command))


def build_copy_plugin_step(folder: Path, files: Mapping[str, bytes]) -> SetupStep:
    """Build a step that makes these the only files in `folder`."""
    return SetupStep(f"copy the plugin ({len(files)} files) to {folder}", partial(_write_folder, folder, files))


def build_delete_folder_step(folder: Path) -> SetupStep:
    """Build a step that deletes `folder` with all that is in it."""
    import shutil

    return SetupStep(f"delete {folder}", partial(shutil.rmtree, folder))


def _run_command(command: list[str]) -> None:
    import subprocess

    process = run_program(command, stdin=subprocess.DEVNULL, capture_output=True)
    if process.returncode:
        output = (process.stdout + process.stderr).decode(errors="replace").strip()
        raise ChildProcessError(f"`{' '.join(command)}` failed with status {process.returncode}:\n{output}")


def _write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    from postil.store.files import replace_file

    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        replace_file(folder / name, content)
    for path in folder.iterdir():
        if path.is_file() and path.name not in files:
            path.unlink()
