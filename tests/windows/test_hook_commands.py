"""The hook commands that set-up writes on Windows, run by the real Bash and PowerShell, though on Linux."""

import os
import subprocess

import pytest

from postil.server.hosts import load_host
from postil.server.hosts.command_lines import join_for_windows
from postil.server.hosts.wiring import read_hook_program
from support.installed import find_installed
from support.network import loopback_only

FOLDERS = ["plain", "张三", "Jo Bloggs", "O'Brien", "O’Brien", "R&D (x86)", "a$b", "a;b,c@d"]
ARGUMENTS = ["-P", "-m", "postil", "hook", "codex"]


@pytest.mark.parametrize(("dialect", "shell"), [("powershell", "powershell"), ("bash", "bash"), ("bash", "powershell")])
def test_the_program_is_run_from_any_folder(tmp_path, dialect, shell):
    commands = []
    for folder in FOLDERS:
        program = tmp_path / folder / "python.exe"
        program.parent.mkdir()
        program.write_text('#!/bin/sh\necho "$0" "$@"\n')
        program.chmod(0o755)
        commands.append(join_for_windows([str(program), *ARGUMENTS], dialect))
        assert read_hook_program(load_host("codex"), {"command": commands[-1]}) == [str(program), *ARGUMENTS[:3]]
    start = ["bash"] if shell == "bash" else [find_installed("wine", "installed") / "powershell/bin/pwsh", "-NoProfile"]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    environment |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1", "LC_ALL": "C.UTF-8"}
    with loopback_only():
        output = subprocess.check_output([*start, "-c", "\n".join(commands)], env=environment, encoding="utf-8")
    assert output.splitlines() == [f"{tmp_path / folder}/python.exe {' '.join(ARGUMENTS)}" for folder in FOLDERS]


def test_a_released_set_ups_command_is_still_ours():
    handler = {"command": '"C:/Users/Jo Bloggs/python.exe" -P -m postil hook codex'}
    assert read_hook_program(load_host("codex"), handler) == ["C:/Users/Jo Bloggs/python.exe", *ARGUMENTS[:3]]
