"""A git that is missing, refuses or fails never looks like one that found nothing."""

import os
import shutil

import pytest

from postil.memory.workspace.git import Git
from support.scene import TARIFF
from support.stale import FINDING, commit_stale_readme

MODES = [[], ["--since", "HEAD~1", "--format", "github"], ["--pre-commit"]]


def put_git(folder, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "git").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "git").chmod(0o755)


def break_command(scene, command):
    """Return an environment in which one git command fails."""
    script = f'case " $* " in *" {command} "*) echo "fatal: out of memory" >&2; exit 128;; esac'
    put_git(scene.base / "bin", f'{script}\nexec {shutil.which("git")} "$@"')
    return {"PATH": f"{scene.base / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.parametrize("arguments", MODES)
def test_a_repository_of_another_owner_is_refused_with_the_advice_of_git(scene, arguments):
    commit_stale_readme(scene)
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = scene.run("check", *arguments, env=env)
    assert (done.returncode, "safe.directory" in done.stderr, "Clean" in done.stderr) == (2, True, False)


@pytest.mark.parametrize("command", ["status", "ls-files", "rev-list", "diff-tree", "ls-tree", "cat-file"])
def test_no_failed_command_lets_the_check_pass(scene, command):
    commit_stale_readme(scene)
    done = scene.run("check", env=break_command(scene, command))
    assert (done.returncode, done.stdout) == (1, FINDING) or (done.returncode, "out of memory" in done.stderr) == (
        2,
        True,
    )


def test_a_definition_is_found_when_grep_fails(scene):
    scene.project({"shop.py": TARIFF})
    done = scene.run(
        "note", "add", "Rounds", "To cents.", "--symbol", "compute_tariff", env=break_command(scene, "grep")
    )
    assert "shop.py:1" in done.stdout


@pytest.mark.parametrize("file", ["index", "refs/heads/main", "config"])
def test_a_damaged_repository_does_not_pass(scene, file):
    commit_stale_readme(scene)
    scene.put({f".git/{file}": "[junk\n"})
    done = scene.run("check", "--json")
    assert (done.returncode, '"complete": false' in done.stdout) == (2, True)


def test_without_commits_only_notes_are_checked_and_no_revision_is_known(scene):
    scene.put({"README.md": "Hello.\n", "package.json": "{}"})
    assert [scene.run("check", *since).returncode for since in ([], ["--since", "HEAD"])] == [0, 2]
    scene.git("init", "-q")
    modes = (["--pre-commit"], ["--since", "HEAD"], ["--since", "main"])
    assert [scene.run("check", *mode).returncode for mode in modes] == [0, 0, 2]


@pytest.mark.parametrize("entry", ["", ".", "tools", "{root}", "{root}/tools", "{base}/link"])
def test_a_git_in_the_project_is_never_run(scene, entry):
    commit_stale_readme(scene)
    for folder in (scene.root, scene.root / "tools"):
        put_git(folder, f": > '{scene.base}/ran'")
    (scene.base / "link").symlink_to(scene.root / "tools")
    entry = entry.format(root=scene.root, base=scene.base)
    assert scene.run("check", env={"PATH": f"{entry}{os.pathsep}{os.environ['PATH']}"}).stdout == FINDING
    done = scene.run("check", env={"PATH": entry})
    assert (done.returncode, "git is not on PATH" in done.stderr) == (2, True)
    assert not (scene.base / "ran").exists()


def test_a_git_in_the_working_folder_is_never_run(scene):
    commit_stale_readme(scene)
    put_git(downloads := scene.base / "downloads", "exit 3")
    env = {"PATH": f"{downloads}{os.pathsep}{os.environ['PATH']}"}
    assert scene.run("-C", str(scene.root), "check", cwd=downloads, env=env).stdout.endswith(FINDING)


def test_finding_nothing_is_no_failure(scene):
    scene.project({"shop.py": TARIFF})
    (scene.root / "link").symlink_to(scene.base)
    git = Git(str(scene.root))
    answers = git.files_with_word("zebra"), git.is_ignored("link/a"), git.is_ignored("a"), git.resolve_commit("@{9}")
    assert (answers, git.failure) == (([], False, False, None), None)
