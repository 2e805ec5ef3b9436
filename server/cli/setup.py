"""`postil setup HOST`: connect a host to this installation. Each host is a function that plans its steps."""

import json
import os
import re
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import postil
from postil.memory import roots
from postil.protocol.errors import BadParams, NoProject, NotFound
from postil.server.cli.hosts.entries import HOSTS, edits_for, files_of
from postil.server.cli.hosts.files import edited
from postil.store.home import Home, replace_file

_THIS_POSTIL = [sys.executable, "-P", "-m", "postil"]
"""A host may start with another PATH than this shell's."""
_DSH_PACKAGE = "dsh-plugin-postil"
_DSH_PROFILES = ("headless", "web")
_DSH_NEEDS = {
    "dsh": "Install the DeepSeek Harness (@deepseek-ai/dsh), or put its folder on PATH.",
    "pnpm": "dsh installs plugins with it: run `npm install --global pnpm@10`.",
}


class Step(NamedTuple):
    description: str
    perform: Callable[[], object]


def agent(arguments: Namespace) -> None:
    host = HOSTS[arguments.host]
    paths = files_of(host, None if arguments.user else _project_root(arguments.folder), os.environ)
    program = None if arguments.remove else ["postil"] if arguments.portable else _THIS_POSTIL
    steps = []
    for what, path, edit in zip(("the MCP server", "the hooks"), paths, edits_for(host, program), strict=True):
        if (content := edited(path, edit)) is not None:
            description = f"write {what} to {path}" if program else f"remove {what} from {path}"
            steps.append(Step(description, partial(_write_settings, path, content)))
    needs = {"postil": "Put it there, or leave out --portable."} if program == ["postil"] else {}
    _carry_out(steps, needs, dry_run=arguments.dry_run)
    if steps and program and not arguments.dry_run:
        print(host.advice)


def dsh(arguments: Namespace) -> None:
    profiles = Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute() / "profiles"
    names = arguments.profile
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name) or name == "node_modules":
            raise BadParams(f"{name!r} is not a profile's name. Give one such as web or headless.")
    if not names:
        installed = sorted(copy.parent.name for copy in profiles.glob(f"*/{_DSH_PACKAGE}"))
        names = [*_DSH_PROFILES, *installed]
    plan = _dsh_removal if arguments.remove else _dsh_installation
    steps = [step for name in dict.fromkeys(names) for step in plan(profiles / name)]
    _carry_out(steps, _DSH_NEEDS, dry_run=arguments.dry_run)


def _carry_out(steps: Iterable[Step], needs: dict[str, str], *, dry_run: bool) -> None:
    if not (steps := list(steps)):
        print("Nothing to change.")
        return
    if missing := [f"{name} is not on PATH. {advice}" for name, advice in needs.items() if not shutil.which(name)]:
        if not dry_run:
            raise NotFound(" ".join(missing))
        print("postil:", *missing, file=sys.stderr)
    for step in steps:
        print(
            f"Would {step.description}" if dry_run else step.description[0].upper() + step.description[1:], flush=True
        )
        if not dry_run:
            step.perform()
    if not dry_run:
        print("Done. It takes effect when the host next starts.")


def _project_root(folder: str) -> Path:
    root = roots.root_of(os.path.abspath(folder), Home.of(os.environ).settings().project.markers)
    if roots.is_too_wide(root):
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


def _dsh_installation(profile: Path) -> Iterator[Step]:
    """A copy, since a link into this environment would stop dsh from starting once the environment is gone."""
    copy, files = profile / _DSH_PACKAGE, _dsh_plugin_files()
    if {path.name: path.read_bytes() for path in copy.glob("*") if path.is_file()} != files:
        yield Step(f"copy the plugin ({len(files)} files) to {copy}", partial(_write_folder, copy, files))
    link = profile / "node_modules" / _DSH_PACKAGE
    if not (_is_listed(profile) and link.resolve() == copy.resolve()):
        # Relative to the profile: on Windows, dsh passes it through a shell, which would split a path at its spaces.
        yield _dsh_plugin_step(profile, "add", f"link:{_DSH_PACKAGE}")


def _dsh_removal(profile: Path) -> Iterator[Step]:
    if _is_listed(profile):
        yield _dsh_plugin_step(profile, "remove", _DSH_PACKAGE)
    if (copy := profile / _DSH_PACKAGE).exists():
        yield Step(f"delete {copy}", partial(shutil.rmtree, copy))


def _dsh_plugin_files() -> dict[str, bytes]:
    # `editors` stands beside `server`, both in the wheel and in a checkout.
    source = Path(__file__).resolve().parents[2] / "editors" / "dsh"
    paths = [source / "package.json", source / "cordis.patch.yml", *source.glob("*.js")]
    record = {"command": _THIS_POSTIL, "version": postil.__version__}
    return {path.name: path.read_bytes() for path in paths} | {"installation.json": json.dumps(record).encode()}


def _is_listed(profile: Path) -> bool:
    try:
        return _DSH_PACKAGE in json.loads((profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"]
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return False


def _dsh_plugin_step(profile: Path, *words: str) -> Step:
    command = ["dsh", "plugin", "--profile", profile.name, *words]
    return Step(f"run `{' '.join(command)}`", partial(_run, command))


def _write_folder(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        replace_file(folder / name, content)
    for path in folder.iterdir():
        if path.is_file() and path.name not in files:
            path.unlink()


def _run(command: list[str]) -> None:
    # Windows finds `dsh.cmd` only by its full name.
    program = shutil.which(command[0]) or command[0]
    done = subprocess.run([program, *command[1:]], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").strip()
        raise ChildProcessError(f"`{' '.join(command)}` failed with status {done.returncode}:\n{output}")
