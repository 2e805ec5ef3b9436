"""What only Windows does: its search for programs, its shells' paths, and files that cannot change while open."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing
from importlib.metadata import distribution

import pytest

from postil.protocol.errors import StorageFailed
from postil.server.hooks.tools import ToolUse
from postil.server.hosts import load_host
from postil.server.hosts.fields import Fields
from postil.store import files
from postil.store.cache_db import CacheDatabase
from postil.store.home import Home
from support.launchers import STUB, write_launcher


def plant(path, script):
    write_launcher(path, distribution("pip").locate_file(STUB), sys.executable, script)


def test_no_program_in_the_project_is_run(shop):
    shop.project({"docs/guide.md": "Call `compute_tariff`.\n"})
    mark = shop.base / "mark"
    for name in ("git", "code"):
        plant(shop.root / f"{name}.exe", f"open({str(mark)!r}, 'w')")
    assert shop.run("check").returncode == 0
    shop.put({"my tools/code.cmd": '@echo Edited words>> "%~2"\r\n'}, shop.base)
    environment = {"PATH": f".;{shop.base / 'my tools'};{os.environ['PATH']}", "VISUAL": "code --wait"}
    client = shop.local()
    client.request("remember", title="Tariffs round", body="To cents.")
    assert shop.run("note", "edit", "Tariffs round", env=environment).returncode == 0
    assert "Edited words" in client.request("read_memory", ref="Tariffs round")["text"]
    assert not mark.exists()


def test_what_set_up_writes_runs_and_satisfies_doctor(shop):
    environment = {"CODEX_HOME": str(shop.base / "codex"), "CLAUDE_CONFIG_DIR": str(shop.base / "claude")}
    assert shop.run("setup", "claude-code", env=environment).returncode == 0
    settings = json.loads((shop.root / ".claude/settings.json").read_bytes())
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(shop.root)}
    environment |= {"POSTIL_HOME": str(shop.home), "POSTIL_HOOK_SECONDS": "120", "CLAUDE_PROJECT_DIR": ""}
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    subprocess.run(command, input=json.dumps(event).encode(), env=os.environ | environment, shell=True, check=True)
    report = shop.run("doctor", env=environment).stdout
    assert "Connected by the project's set-up. A hook last fired" in report
    assert "run `postil setup" not in report


@pytest.mark.parametrize(
    ("host", "tool", "command"),
    [
        ("claude-code", "Bash", 'cd "{git_bash}" && rm var/archive/a.txt'),
        ("claude-code", "Bash", 'rm "/cygdrive{git_bash}/VAR/archive/a.txt"'),
        ("claude-code", "Bash", 'cd Shop; rm "{native}\\var\\archive\\a.txt"'),
        ("claude-code", "PowerShell", "rm -Recurse .\\var"),
        ("codex", "Bash", "cd '{native}\\var'; rm archive\\a.txt"),
        ("gemini", "run_shell_command", "cmd /c rd /s /q var\\archive"),
    ],
)
def test_a_guarded_path_is_held_in_each_shells_spelling(shop, host, tool, command):
    client = shop.local()
    trigger = {"when": {"ops": ["file-delete"]}, "guard": {"paths": ["var/archive/*"]}}
    client.request("remember", title="Never delete the archive", body="It holds invoices.", trigger=trigger)
    git_bash = f"/{shop.root.drive[0].lower()}{shop.root.as_posix()[2:]}"
    arguments = {"command": command.format(git_bash=git_bash, native=shop.root)}
    use = ToolUse(load_host(host), Fields({"tool_name": tool, "tool_input": arguments, "cwd": git_bash}), "")
    calls = [{"tool": call.tool, "command": call.command, "pending": True} for call in use.to_calls(pending=True)]
    # A parser that is slow to start would hold any command, so the reason is checked too.
    assert "the op file-delete" in json.dumps(
        client.request("session/context", {"session": "s"}, calls=calls, cwd=use.cwd, parts=["hold"])
    )


def test_a_write_waits_for_a_program_that_has_the_file_open(tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_bytes(b"old")
    monkeypatch.setattr(files, "_IN_USE_SECONDS", 0)
    with page.open("rb") as scanner:
        with pytest.raises(StorageFailed, match="Close any program that has it open"):
            files.replace_file(page, b"new")
        assert list(tmp_path.iterdir()) == [page]
        monkeypatch.setattr(files, "_IN_USE_SECONDS", 60)
        threading.Timer(0.3, scanner.close).start()
        files.replace_file(page, b"new")
    assert page.read_bytes() == b"new"


def damage(path):
    with path.open("r+b") as file:
        file.write(b"\xff" * path.stat().st_size)


def test_a_damaged_index_is_rebuilt_while_another_has_it_open(shop):
    writer = shop.local()
    writer.request("index_path", path=".")
    writer.memory.close()
    holder = shop.local()
    holder.request("memory_status")
    (index,) = shop.home.glob("indexes/*/index-*.db")
    damage(index)
    assert "compute_tariff" in shop.run("query", "tariff").stdout
    assert holder.cited("compute_tariff") == ["Shop/Rates.py:1"]
    assert not index.exists()


def test_a_damaged_cache_starts_afresh_while_another_has_it_open(tmp_path):
    path = tmp_path / "cache.db"
    path.write_bytes(b"\xff" * 8192)
    with path.open("rb"), closing(CacheDatabase(Home(tmp_path), path, "CREATE TABLE IF NOT EXISTS a (b)")) as cache:
        cache.write(lambda connection: connection.execute("INSERT INTO a VALUES (1)"))
        assert cache.read(lambda connection: connection.execute("SELECT b FROM a").fetchall()) == [(1,)]
