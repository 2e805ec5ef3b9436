"""`postil setup` and `postil doctor` in a linked worktree, which shares some settings with its main checkout."""

import pytest

from postil.server.cli.main import main
from postil.server.cli.setup.checks import check_hosts
from postil.server.mcp.callers import find_host_with_hooks
from postil.store.home import Home
from support.commits import commit


@pytest.fixture
def worktree(scene, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(scene.base / "user"))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("POSTIL_HOME", str(scene.home))
    scene.project({"a.py": ""})
    commit(scene, "Start")
    scene.git("worktree", "add", "-q", str(scene.base / "worktree"))
    return scene.base / "worktree"


def set_up(folder, *words):
    assert main(["-C", str(folder), "setup", *words]) == 0


def check_codex(scene, root):
    return next(one.message for one in check_hosts(Home(scene.home), str(root)) if one.check == "codex")


@pytest.mark.parametrize("flags", [[], ["--user"]], ids=["in the main checkout", "for every project"])
def test_codex_is_said_to_lack_hooks_until_they_are_where_it_reads_them(scene, worktree, capsys, flags):
    advice = f"run `postil setup codex` in {scene.root} too"
    set_up(worktree, "codex")
    assert advice in capsys.readouterr().out
    assert advice in check_codex(scene, worktree)
    assert find_host_with_hooks("codex", str(worktree), str(worktree)) is None

    set_up(scene.root, "codex", *flags)
    assert advice not in capsys.readouterr().out
    assert advice not in check_codex(scene, worktree)
    assert find_host_with_hooks("codex", str(worktree), str(worktree)) == "codex"


@pytest.mark.parametrize("main_first", [True, False])
def test_git_ignores_the_personal_settings_until_the_last_work_tree_removes_them(scene, worktree, main_first):
    first, last = (scene.root, worktree) if main_first else (worktree, scene.root)
    set_up(first, "claude-code")
    set_up(last, "claude-code")
    set_up(first, "claude-code", "--remove")
    untracked = scene.git("ls-files", "--others", "--exclude-standard", root=last)
    assert untracked.split() == [".claude/settings.json", ".mcp.json"]
    set_up(last, "claude-code", "--remove")
    assert "settings.local.json" not in (scene.root / ".git/info/exclude").read_text()
