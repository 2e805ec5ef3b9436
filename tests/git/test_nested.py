"""Several repositories in one folder: what is listed, indexed and watched from above."""

import os
import shutil

import pytest

from postil.memory.workspace.git import Git
from postil.memory.workspace.listing import NOT_CHECKED_OUT, list_files, list_folders, list_unread_repositories
from postil.memory.workspace.roots import root_near, root_of
from postil.protocol.calls import Caller
from postil.protocol.errors import OutsideProject
from postil.server.hosts.worktrees import find_worktree
from support.nested import add_submodule, update_submodules
from support.scene import TARIFF, eventually


def listed(scene, *targets):
    paths = list_files(str(scene.root), targets or [""])
    return sorted(path for path in paths if not os.path.basename(path).startswith("."))


def test_each_repository_is_listed_by_its_own_rules(scene, any_git):
    scene.project({"a.py": "", ".gitignore": "*.log\nignored/\n"})
    rates = add_submodule(scene, "libs/rates", {"r.py": "", ".gitignore": "out/\n"})
    add_submodule(scene, "deep", {"d.py": ""}, root=rates)
    scene.project({"c.py": ""}, scene.root / "new/clone")
    scene.project({"i.py": ""}, scene.root / "ignored")
    scene.put({"libs/rates/out/o.py": "", "libs/rates/kept.log": "", "new/n.py": "", "a.log": ""})
    (scene.root / "link").symlink_to("new/clone")
    in_rates = ["libs/rates/deep/d.py", "libs/rates/kept.log", "libs/rates/r.py"]
    assert listed(scene) == ["a.py", *in_rates, "link", "new/clone/c.py", "new/n.py"]
    assert listed(scene, "libs") == listed(scene, "libs/rates") == in_rates
    some = ["libs/rates/deep/d.py", "new/clone/c.py"]
    assert listed(scene, *some, "libs/rates/out/o.py", "ignored/i.py", "link/c.py") == some
    assert listed(scene, *some, *(f"libs/rates/gone/{number}.py" for number in range(400))) == some
    folders = {"", "libs", "libs/rates", "libs/rates/deep", "new", "new/clone"}
    assert set(list_folders(str(scene.root), [""])) == folders


def test_a_plain_folder_takes_in_its_clones(scene):
    scene.project({"build/b.py": TARIFF, ".gitignore": "out/\n"}, scene.root / "backend")
    scene.project({"f.py": ""}, scene.root / "frontend")
    scene.project({"n.py": TARIFF}, scene.root / "node_modules/left")
    scene.put({"backend/out/o.py": TARIFF, "plan.md": ""})
    assert listed(scene) == ["backend/build/b.py", "frontend/f.py", "plan.md"]
    client = scene.local()
    client.notify("fs/observed", path="backend/build/b.py")
    assert client.cited("compute_tariff") == ["backend/build/b.py:1"]
    with pytest.raises(OutsideProject, match="leaves out"):
        client.request("index_path", path="node_modules/left/n.py")


def test_a_second_worktree_gives_no_duplicates(scene):
    scene.project({"a.py": ""})
    rates = add_submodule(scene, "rates", {"r.py": ""})
    clone = scene.project({"c.py": ""}, scene.root / "clone")
    outside = scene.project({"o.py": ""}, scene.base / "outside")
    worktrees = {".claude/worktrees/x": scene.root, "a-rates": rates, "a-clone": clone, "o1": outside, "o2": outside}
    for folder, repository in worktrees.items():
        scene.git("worktree", "add", "-q", "--detach", scene.root / folder, root=repository)
    assert listed(scene) == ["a.py", "clone/c.py", "o1/o.py", "rates/r.py"]
    assert set(list_unread_repositories(str(scene.root))) == worktrees.keys() - {"o1"}
    with pytest.raises(OutsideProject, match="second worktree"):
        scene.local().request("index_path", path="a-rates/r.py")
    root, inside = str(scene.root), str(scene.root / ".claude/worktrees/x")
    assert root_of(inside, []) == root_near(f"{inside}/a.py", root, []) == inside
    assert (root_near(f"{rates}/r.py", root, []), root_of(str(rates), [])) == (root, str(rates))
    update_submodules(scene, inside)
    assert (find_worktree(f"{inside}/rates", root), find_worktree(str(rates), root)) == (inside, None)
    assert listed(scene, ".claude") == []
    shutil.copytree(scene.root, scene.base / "copy")
    assert list_files(str(scene.base / "copy"), [".claude"]) == []


@pytest.mark.parametrize("damage", ["pointer", "objects", "owner"])
def test_a_repository_that_git_refuses_is_listed_by_its_ignore_files(scene, monkeypatch, damage):
    scene.project({"a.py": ""})
    rates = add_submodule(scene, "rates", {"r.py": "", ".gitignore": "out/\n"})
    scene.put({"rates/out/o.py": ""})
    if damage == "pointer":
        scene.put({"rates/.git": "gitdir: ../gone\n"})
    elif damage == "objects":
        (rates / ".git").unlink()
        scene.put({"rates/.git/HEAD": "ref: refs/heads/main\n"})
    else:
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert not Git(str(scene.root), "rates").is_usable()
    assert listed(scene) == ["a.py", "rates/r.py"]
    assert listed(scene, "rates/r.py", "rates/out/o.py") == ["rates/r.py"]


def test_a_submodule_is_named_until_it_is_checked_out_and_then_found(scene):
    scene.project({"a.py": "def main(): ...\n"})
    rates = add_submodule(scene, "rates", {"r.py": TARIFF})
    scene.git("submodule", "deinit", "-q", "rates")
    client = scene.local()
    client.request("index_path", path=".", watch=True)
    assert list_unread_repositories(str(scene.root)) == {"rates": NOT_CHECKED_OUT}
    assert client.cited("compute_tariff") == []
    update_submodules(scene)
    assert client.cited("compute_tariff") == ["rates/r.py:1"]
    scene.put({"rates/s.py": "def estimate_duty(): ...\n"})
    scene.commit(rates)
    assert client.cited("estimate_duty") == ["rates/s.py:1"]


def test_the_watcher_sees_new_files_and_new_clones(scene):
    scene.project({"a.py": "def main(): ...\n"})
    add_submodule(scene, "rates", {"src/r.py": "def other(): ...\n"})
    client = scene.local(long_lived=True)
    client.request("index_path", path=".", watch=True)
    scene.put({"rates/src/new.py": TARIFF})
    eventually(lambda: client.cited("compute_tariff"), ["rates/src/new.py:1"])
    scene.project({"c.py": "def estimate_duty(): ...\n"}, scene.root / "clone")
    eventually(lambda: client.cited("estimate_duty"), ["clone/c.py:1"])


def test_what_a_nested_sparse_checkout_leaves_out_is_read_from_git(scene):
    scene.project({"a.py": ""})
    rates = add_submodule(scene, "rates", {"kept/k.py": "", "left/r.py": TARIFF})
    scene.git("sparse-checkout", "set", "kept", root=rates)
    with scene.local().memory.request(Caller(root=str(scene.root))) as request:
        assert request.snapshot.text("rates/left/r.py") == TARIFF


def test_words_and_changes_are_found_in_every_repository(scene):
    scene.project({"a.py": "tariff = 1\n"})
    rates = add_submodule(scene, "rates", {"r.py": "tariff = 2\n"})
    scene.project({"c.py": "tariff = 3\n"}, scene.root / "clone")
    start, memory, versions = scene.git("rev-parse", "HEAD").strip(), scene.local().memory, []

    def ask():
        with memory.request(Caller(root=str(scene.root))) as request:
            history = request.snapshot.history
            versions.append(request.snapshot.version)
            return history.files_with_word("tariff"), history.changed_inside_since(start)

    assert ask() == (["a.py", "rates/r.py", "clone/c.py"], [])
    scene.put({"rates/r.py": "duty = 2\n"})
    scene.commit(rates)
    assert ask() == (["a.py", "clone/c.py"], ["rates/r.py"])
    scene.put({"clone/c.py": "duty = 3\n"})
    assert ask() == (["a.py"], ["rates/r.py", "clone/c.py"])
    scene.put({"rates/.git": "gitdir: ../gone\n"})
    assert ask()[0] is None
    assert len(set(versions)) == len(versions)


@pytest.mark.skipif(os.name == "nt", reason="The program is a shell script.")
def test_no_program_of_a_nested_repository_or_of_the_project_is_run(scene, monkeypatch):
    scene.project({"a.py": ""})
    rates = add_submodule(scene, "rates", {"r.py": TARIFF})
    scene.put({"bin/git": f"#!/bin/sh\ntouch {scene.base}/ran\n"})
    (scene.root / "bin/git").chmod(0o755)
    scene.git("config", "core.fsmonitor", scene.root / "bin/git", root=rates)
    monkeypatch.setenv("PATH", f"{scene.root}/bin{os.pathsep}{os.environ['PATH']}")
    saved = scene.local().request("remember", title="In cents", body="Never floats.", symbols=["compute_tariff"])
    assert "rates/r.py:1" in saved["text"]
    assert Git(str(scene.root)).work_tree_changes("HEAD") == []
    assert not (scene.base / "ran").exists()
