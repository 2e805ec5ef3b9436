"""What Windows and macOS need, as far as Linux can show it."""

import fcntl
import os
import stat
import sys
from types import SimpleNamespace

import pytest

from postil.extractors.shell.effects import find_effects
from postil.protocol.stored.notes import Trigger, When
from postil.ranking.notes.triggers import GuardEnvironment, match_trigger
from postil.store import files
from support.hooks import Host
from support.sidecar import POSTIL


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude-code", "PowerShell", {"command": r"cd var; rm -Recurse .\archive"}),
        ("codex", "shell", {"command": ["pwsh", "-c", r"rm var\archive\a.txt"]}),
        ("codex", "exec_command", {"cmd": r"rmdir /s var\archive", "shell": r"C:\Windows\System32\CMD.EXE"}),
    ],
)
def test_a_hook_reads_a_command_in_its_own_shells_language(scene, host, tool, arguments):
    trigger = {"when": {"ops": ["file-delete"]}, "guard": {"paths": ["var/archive/*"]}}
    scene.local({}).request("remember", title="Never delete the archive", body="It holds invoices.", trigger=trigger)
    reason = Host(scene, host).before(tool, **arguments)["hookSpecificOutput"]["permissionDecisionReason"]
    assert "the op file-delete" in reason


@pytest.mark.parametrize("limit", ["-Sn 256", "-n 256"])
def test_a_sidecar_serves_many_projects_with_256_open_files(scene, limit):
    sidecar = scene.sidecar(None, command=["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", *POSTIL])
    for number in range(20):
        root = scene.base / f"project{number}"
        scene.put({"package.json": "{}", "a.py": f"def price_{number}():\n    return 1\n"}, root)
        meta = {"root": str(root)}
        sidecar.request("remember", title=f"Price {number}", body="It is fixed.", _meta=meta)
        sidecar.request("index_path", path=".", _meta=meta)
        assert sidecar.cited(f"price_{number}", _meta=meta) == ["a.py:1"]


def test_on_macos_a_write_is_flushed_past_the_drives_cache(tmp_path, monkeypatch):
    """Linux has no such call, so only the asking is checked."""
    flushed = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, call: flushed.append((os.fstat(descriptor).st_ino, call)))
    for write in (lambda: files.replace_file(tmp_path / "page.md", b"a"), lambda: files.sync_tree(tmp_path)):
        flushed.clear()
        write()
        assert flushed[:2] == [((tmp_path / "page.md").stat().st_ino, 51), (tmp_path.stat().st_ino, 51)]


@pytest.mark.parametrize(("tag", "is_link"), [(0xA0000003, True), (0x9000701A, False), (0, False)])
def test_a_junction_is_a_link_and_a_folder_in_onedrive_is_not(tag, is_link):
    assert files.is_link_status(SimpleNamespace(st_mode=stat.S_IFDIR, st_reparse_tag=tag)) is is_link


@pytest.mark.parametrize("command", ["npm.cmd publish", "NPM.CMD publish", "pwsh -c 'npm.ps1 publish'"])
def test_a_triggers_command_matches_its_windows_spellings(command):
    trigger, nowhere = Trigger(when=When(commands=("npm publish",))), GuardEnvironment((), tuple)
    assert match_trigger(trigger, None, [find_effects(command)], nowhere).cause == "the command npm publish"
