"""Pressing Tab in real shells, after the line that `postil completion --help` tells people to add."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from support.installed import find_installed, give_up
from support.sidecar import POSTIL

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals.")

COMPLETIONS = {
    "que": "query",
    "note sup": "note supersede",
    "setup clau": "setup claude-code",
    "help sess": "help sessions",
    "query --expl": "query --explain",
    "query --json --type sy": "query --json --type symbol",
    "tasks --status arc": "tasks --status archived",
    "rule add nev": "rule add never",
    "note add --kind proc": "note add --kind procedure",
    "note add Title --ki": "note add Title --kind",
    "show total src/pri": "show total src/prices.py",
    "index src/pri": "index src/prices.py",
    "note add Title --file src/pri": "note add Title --file src/prices.py",
    "-C src stat": "-C src status",
}
SCRIPT = f"{shlex.join(POSTIL)} completion"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "prices.py").touch()
    return tmp_path


def find_shell(name):
    if name == "bash":
        return shutil.which("bash") or give_up("bash is not installed.")
    return find_installed("shells", f"env/bin/{name}") / "env" / "bin" / name


def run_shell(command, folder, **options):
    env = {**os.environ, "HOME": str(folder), "TERM": "dumb"}
    return subprocess.run(command, cwd=folder, env=env, text=True, timeout=120, check=True, **options)


@pytest.mark.parametrize(
    ("shell", "flags", "first_line"),
    [("bash", ["--norc", "-i"], ":"), ("zsh", ["-f", "-i"], "autoload -U compinit; compinit -u -D")],
)
def test_tab_completes_commands_flags_values_and_paths(folder, shell, flags, first_line):
    lines = [first_line, f'eval "$({SCRIPT} {shell})"', 'postil() { echo "$*" >>typed; }']
    lines += [*(f"postil {start}\t" for start in COMPLETIONS), "exit\n"]
    keyboard, terminal = pty.openpty()
    try:
        os.write(keyboard, "\n".join(lines).encode())
        streams = {"stdin": terminal, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run_shell([find_shell(shell), *flags], folder, start_new_session=True, **streams)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert (folder / "typed").read_text().splitlines() == list(COMPLETIONS.values())


def test_fish_completes_the_same(folder):
    lines = ["function postil; end", f"{SCRIPT} fish | source"]
    lines += [f"complete --do-complete 'postil {start}' | head -n 1" for start in COMPLETIONS]
    done = run_shell([find_shell("fish"), "--no-config", "-c", "\n".join(lines)], folder, capture_output=True)
    assert re.findall(r"(?m)^\S+", done.stdout) == [line.split()[-1] for line in COMPLETIONS.values()]
    assert done.stderr == ""
