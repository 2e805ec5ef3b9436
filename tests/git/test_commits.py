"""The history in every kind of clone, under a user's git settings, and without git."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.commits import commit, history, subjects, titles
from support.scene import TARIFF

HEAVY = TARIFF.replace("> 20", ">= 20")
ALL = ["Round down", "Rename", "Count the limit as heavy", "change"]


def make_history(scene, root=None):
    root = scene.project({"rates.py": TARIFF}, root)
    commit(scene, ALL[2], {"rates.py": HEAVY}, root)
    commit(scene, ALL[1], {"rates.py": None, "prix é.py": HEAVY + "# moved\n"}, root)
    commit(scene, ALL[0], {"prix é.py": HEAVY.replace("round", "int") + "# moved\n"}, root)
    return root


def clone(scene, *options):
    origin = make_history(scene, scene.base / "origin")
    scene.git("config", "uploadpack.allowFilter", "true", root=origin)
    scene.git("clone", "-q", *options, origin.as_uri(), str(scene.root), root=scene.base)
    return scene.local(reports_files=False)


def test_a_shallow_clone_says_what_it_lacks_and_gains_it_when_deepened(scene, any_git):
    client = clone(scene, "--depth=2")
    assert [(hit["title"], hit["file_count"]) for hit in client.hits("", type="commit")] == [(ALL[0], 1), (ALL[1], 0)]
    assert "shallow" in client.request("query_memory", query="heavy", type="commit")["text"]
    for ref in ("compute_tariff", "prix é.py"):
        answer = history(client, ref)
        assert [each["subject"] for each in answer["commits"]] == ALL[:1]
        assert answer["remarks"] == ["This clone is shallow, so older commits are missing."]
    scene.git("fetch", "-q", "--unshallow")
    assert subjects(client, "prix é.py") == ALL
    assert subjects(client, "compute_tariff") == [ALL[0], *ALL[2:]]


@pytest.mark.parametrize(("omitted", "file_commits"), [("blob:none", ALL[:2]), ("tree:0", [])])
def test_a_partial_clone_fetches_nothing(scene, any_git, omitted, file_commits):
    client = clone(scene, f"--filter={omitted}")
    objects = set(scene.root.glob(".git/objects/*/*"))
    assert titles(client) == ALL
    answer = history(client, "compute_tariff")
    assert [each["subject"] for each in answer["commits"]] == file_commits
    assert "this partial clone lacks old versions" in answer["text"]
    assert set(scene.root.glob(".git/objects/*/*")) == objects


def test_a_subfolder_a_worktree_and_a_sparse_checkout_have_their_heads_history(scene):
    make_history(scene)
    commit(scene, "Add folders", {"in/a.py": "", "out/b.py": "b"})
    scene.git("worktree", "add", "-q", "-b", "side", str(scene.base / "side"), "HEAD~3")
    side = scene.local(root=scene.base / "side")
    assert titles(side) == ALL[2:]
    commit(scene, "Aside", root=scene.base / "side")
    assert titles(side) == ["Aside", *ALL[2:]]
    scene.git("sparse-checkout", "set", "in")
    assert scene.local(root=scene.root / "in").hits("folders", type="commit")[0]["files"] == ["in/a.py", "out/b.py"]


@pytest.mark.parametrize("options", [[], ["--ref-format=reftable"], ["--object-format=sha256"]])
def test_head_is_followed_however_refs_are_kept(scene, new_git, options):
    scene.git("init", "-q", "-b", "main", *options, str(scene.root), root=scene.base)
    scene.git("config", "core.logAllRefUpdates", "false")
    client = scene.local()
    assert "no commits yet" in client.request("query_memory", type="commit")["text"]
    for count in (1, 2):
        commit(scene, "Step", {"a.py": f"def step():\n    return {count}\n"})
        scene.git("pack-refs", "--all")
        assert titles(client) == subjects(client, "a.py step") == ["Step"] * count
    scene.git("checkout", "-q", "--detach", "HEAD~")
    assert titles(client) == ["Step"]
    scene.git("checkout", "-q", "--orphan", "empty")
    assert titles(client) == []


def test_settings_and_replacements_change_nothing(scene, any_git):
    make_history(scene)
    scene.git("replace", "--graft", "HEAD~")
    scene.git("notes", "add", "-m", "commit " + "a" * 40 + " ")
    scene.git("-c", "i18n.commitEncoding=latin1", "commit", "--allow-empty", "-qm", os.fsdecode(b"Caf\xe9"))
    settings = (
        "log.showSignature=true log.follow=true log.showRoot=false log.decorate=full log.abbrevCommit=true "
        "log.diffMerges=on diff.renames=false diff.noprefix=true diff.external=false core.quotePath=true "
        "i18n.logOutputEncoding=UTF-16 format.pretty=oneline color.ui=always"
    )
    for setting in settings.split():
        scene.git("config", *setting.split("="))
    client = scene.local(reports_files=False)
    assert titles(client) == ["Café", *ALL]
    assert subjects(client, "prix é.py") == ALL
    assert subjects(client, "compute_tariff") == [ALL[0], *ALL[2:]]


def test_odd_commits_and_file_names_are_read(scene):
    scene.project({"-L:a b.py": TARIFF})
    scene.put({os.fsdecode(b"caf\xe9.py"): "", "a" * 40: "", "two\nlines.py": "a"})
    scene.git("add", "-A")
    scene.git("commit", "-q", "--allow-empty-message", "-m", "")
    commit(scene, "word " * 5000 + "\n\nbody")
    tree, head = scene.git("rev-parse", "HEAD^{tree}", "HEAD").split()
    raw = f"tree {tree}\nparent {head}\nauthor a <a> 99999999999999 +0000\ncommitter a <a> 1 +0000\n\nLate\n"
    command = ["git", "hash-object", "-t", "commit", "-w", "--literally", "--stdin"]
    late = subprocess.run(command, cwd=scene.root, input=raw, text=True, capture_output=True, check=True).stdout
    scene.git("reset", "-q", "--soft", late.strip())
    client = scene.local(reports_files=False)
    hits = client.hits("", type="commit")
    assert [hit["title"][:6] for hit in hits] == ["Late", "word w", "", "change"]
    assert (len(hits[1]["title"]), hits[2]["files"]) == (200, ["a" * 40, "caf?.py", "two\nlines.py"])
    assert subjects(client, "compute_tariff") == ["change"]


def test_without_a_repository_or_git_the_answer_says_why(scene, monkeypatch):
    def texts(client):
        return client.request("query_memory", type="commit")["text"], history(client, "rates.py compute_tariff")["text"]

    scene.put({"rates.py": TARIFF})
    client = scene.local()
    assert all(text.endswith("the project is not a git repository.") for text in texts(client))
    scene.project()
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert all("git is not on PATH" in text for text in texts(client))
    assert titles(client) == ["change"]


def test_processes_read_one_history_side_by_side(scene):
    make_history(scene)
    with ThreadPoolExecutor(4) as executor:
        outputs = set(executor.map(lambda _: scene.run("query", "--type", "commit").stdout, range(4)))
    (output,) = outputs
    assert all(subject in output for subject in ALL)
