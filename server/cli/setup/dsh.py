"""The DeepSeek Harness, whose profiles each get a copy of the plugin."""

import json
import os
import re
import shutil
import subprocess
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import postil
from postil.protocol.errors import BadParams
from postil.server.cli.setup.steps import THIS_POSTIL, Step, carry_out
from postil.store.files import replace_file

_PACKAGE = "dsh-plugin-postil"
_PROFILES = ("headless", "web")
_NEEDS = {
    "dsh": "Install the DeepSeek Harness (@deepseek-ai/dsh), or put its folder on PATH.",
    "pnpm": "dsh installs plugins with it: run `npm install --global pnpm@10`.",
}


def set_up(arguments: Namespace) -> None:
    profiles = Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute() / "profiles"
    names = arguments.profile
    for name in names:
        if not re.fullmatch(r"\w[\w.-]*", name) or name == "node_modules":
            raise BadParams(f"{name!r} is not a profile's name. Give one such as web or headless.")
    if not names:
        installed = sorted(copy.parent.name for copy in profiles.glob(f"*/{_PACKAGE}"))
        names = [*_PROFILES, *installed]
    plan = _removal if arguments.remove else _installation
    steps = [step for name in dict.fromkeys(names) for step in plan(profiles / name)]
    carry_out(steps, _NEEDS, dry_run=arguments.dry_run)


def _installation(profile: Path) -> Iterator[Step]:
    """A copy, since a link into this environment would stop dsh from starting once the environment is gone."""
    copy, files = profile / _PACKAGE, _plugin_files()
    if {path.name: path.read_bytes() for path in copy.glob("*") if path.is_file()} != files:
        yield Step(f"copy the plugin ({len(files)} files) to {copy}", partial(_write_folder, copy, files))
    link = profile / "node_modules" / _PACKAGE
    if not (_is_listed(profile) and link.resolve() == copy.resolve()):
        # Relative to the profile: on Windows, dsh passes it through a shell, which would split a path at its spaces.
        yield _plugin_step(profile, "add", f"link:{_PACKAGE}")


def _removal(profile: Path) -> Iterator[Step]:
    if _is_listed(profile):
        yield _plugin_step(profile, "remove", _PACKAGE)
    if (copy := profile / _PACKAGE).exists():
        yield Step(f"delete {copy}", partial(shutil.rmtree, copy))


def _plugin_files() -> dict[str, bytes]:
    # `editors` stands beside `server`, both in the wheel and in a checkout.
    source = Path(__file__).resolve().parents[3] / "editors" / "dsh"
    paths = [source / "package.json", source / "cordis.patch.yml", *source.glob("*.js")]
    record = {"command": THIS_POSTIL, "version": postil.__version__}
    return {path.name: path.read_bytes() for path in paths} | {"installation.json": json.dumps(record).encode()}


def _is_listed(profile: Path) -> bool:
    try:
        return _PACKAGE in json.loads((profile / "package.json").read_bytes())["dsh"]["profile"]["bundles"]
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return False


def _plugin_step(profile: Path, *words: str) -> Step:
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
