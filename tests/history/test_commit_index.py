"""Keeping the index of commits in step with `HEAD`, and what ranking reads of it."""

import itertools
import sqlite3
import threading
from contextlib import closing

import pytest

from postil.memory.commits import reading, updating
from postil.memory.features.indexing import history as waiting
from postil.protocol.calls import Caller
from postil.ranking.query import Term, parse_query
from support.commits import commit, history, titles
from support.scene import TARIFF, eventually


@pytest.fixture
def messages_read(monkeypatch):
    """The subjects of the commits that have been read from git."""
    read, parse = [], reading.parse_message

    def recording(text):
        read.append(text.strip())
        return parse(text)

    monkeypatch.setattr(reading, "parse_message", recording)
    return read


def ready(client):
    with client.memory.request(Caller(root=str(client.root))) as request:
        return request.project.commits.ready(request.settings)


def known(client):
    with client.memory.request(Caller(root=str(client.root))) as request:
        return request.project.commits.known(request.settings)


def status(client):
    lines = client.request("memory_status")["text"].split("\n")
    return next(line for line in lines if line.startswith("History: ")).removeprefix("History: ")


def stored_count(scene):
    (file,) = scene.home.glob("indexes/*/commits-*.db")
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute("SELECT count(*) FROM commits").fetchone()[0]


def test_a_rebase_or_another_branch_reads_only_what_is_new(scene, messages_read):
    client = scene.local({"a.py": ""})
    scene.git("checkout", "-qb", "work")
    before = commit(scene, "Work", {"work.py": ""})
    assert titles(client) == ["Work", "change"]
    scene.git("checkout", "-q", "main")
    assert titles(client, "work") == titles(client, before) == []
    commit(scene, "Main", {"main.py": "a = 1"})
    assert titles(client) == ["Main", "change"]
    scene.git("checkout", "-q", "work")
    assert titles(client) == ["Work", "change"]
    assert messages_read == ["change", "Work", "Main"]
    scene.git("rebase", "-q", "main")
    assert (titles(client), titles(client, before)) == (["Work", "Main", "change"], [])
    assert messages_read[3:] == ["Work"]
    client.request("index_path", path=".", force=True)
    assert messages_read[4:] == ["Work", "Main", "change"]


def test_a_command_catches_up_on_a_stored_history_after_a_rebase(scene, monkeypatch):
    monkeypatch.setattr("postil.memory.commits.index._CATCH_UP_SECONDS", 60)
    scene.project({"a.py": ""})
    commit(scene, "Second")
    scene.local().request("index_path", path=".")
    scene.git("commit", "-q", "--amend", "--allow-empty", "-m", "Reworded")
    assert ready(scene.local()).commit(0).subject == "Reworded"


def test_a_new_process_has_the_stored_history_only_while_head_descends_from_it(scene, messages_read):
    scene.project({"a.py": ""})
    commit(scene, "Second")
    assert ready(scene.local()) is None
    scene.local().request("index_path", path=".")
    assert len(ready(scene.local())) == 2
    commit(scene, "Third")
    client = scene.local()
    assert (known(client).commit(0).subject, status(client)) == ("Second", "2 commits (partial)")
    scene.git("reset", "-q", "--hard", "HEAD~2")
    assert known(client) is None
    assert messages_read == ["Second", "change"]


def test_a_server_reads_it_in_a_lull_and_then_follows_head(scene):
    client = scene.local({"a.py": ""}, long_lived=True)
    eventually(lambda: status(client), "1 commit")
    commit(scene, "Second")
    eventually(lambda: status(client), "2 commits")


def test_a_server_leaves_the_first_reading_out_of_indexing_and_waits_for_later_ones(scene, monkeypatch):
    monkeypatch.setattr("postil.memory.commits.follower._TICK_SECONDS", 3600)
    client = scene.local({"a.py": TARIFF}, long_lived=True)
    assert client.hits("compute_tariff")
    assert status(client) == "not read yet"
    assert ready(client) is None
    commit(scene, "Second")
    client.request("index_path", path=".")
    assert len(ready(client)) == 2


def test_an_unfinished_history_is_searched_and_called_partial(scene, monkeypatch):
    may_go_on, read = threading.Event(), updating.read_commits
    batches = itertools.count()

    def held(*arguments):
        if next(batches):
            may_go_on.wait()
        return read(*arguments)

    monkeypatch.setattr(updating, "read_commits", held)
    monkeypatch.setattr(updating, "_BATCH_COMMITS", 1)
    monkeypatch.setattr(updating, "_PARTIAL_VIEW_SECONDS", -1)
    monkeypatch.setattr(waiting, "WAIT_SECONDS", 0.01)
    client = scene.local({}, index=False, long_lived=True)
    commit(scene, "Latest")
    eventually(lambda: titles(client), ["Latest"])
    answer = client.request("query_memory", type="commit")
    assert answer["partial"]
    assert "The history is partial" in answer["text"]
    may_go_on.set()
    eventually(lambda: titles(client), ["Latest", "change"])


def test_reading_goes_on_from_where_a_process_stopped(scene, monkeypatch, messages_read):
    read = updating.read_commits

    def failing(*arguments):
        if messages_read:
            raise updating.GitFailed("git was killed")
        return read(*arguments)

    monkeypatch.setattr(updating, "_BATCH_COMMITS", 1)
    client = scene.local({}, index=False)
    commit(scene, "Latest")
    with monkeypatch.context() as patch:
        patch.setattr(updating, "read_commits", failing)
        answer = client.request("query_memory", type="commit")
        assert client.request("index_path", path=".")["text"].endswith("could not be read: git was killed")
    assert answer["remarks"] == ["The history could not be read: git was killed"]
    assert status(client) == "not read yet; git was killed"
    assert titles(scene.local()) == messages_read == ["Latest", "change"]


def test_the_setting_limits_the_history_or_turns_it_off(scene):
    scene.configure("[history]\nmax_commits = 0")
    client = scene.local({"a.py": TARIFF})
    commit(scene, "Second")
    assert "turned off" in client.request("query_memory", type="commit")["text"]
    assert "turned off" in history(client, "compute_tariff")["text"]
    assert (ready(client), status(client), list(scene.home.glob("indexes/*/commits-*"))) == (None, "off", [])
    scene.configure("[history]\nmax_commits = 1")
    assert (titles(client), status(client)) == (["Second"], "the latest 1 commit")
    assert "latest 1 commit only" in client.request("query_memory", query="change", type="commit")["text"]


def test_commits_that_have_left_the_history_are_pruned_in_time_or_when_they_are_many(scene, monkeypatch):
    scene.configure("[history]\nmax_commits = 2")
    client = scene.local({})
    for number in range(5):
        scene.git("commit", "-q", "--amend", "--allow-empty", "-m", f"Try {number}")
        assert titles(client) == [f"Try {number}"]
    assert stored_count(scene) == 3
    monkeypatch.setattr("postil.store.layers.commits._KEPT_SECONDS", -1)
    commit(scene, "Next")
    assert (titles(client), stored_count(scene)) == (["Next", "Try 4"], 2)


@pytest.mark.parametrize(
    "damage",
    [
        None,
        "UPDATE packed_view SET packed = substr(packed, 2)",
        "DELETE FROM packed_view; UPDATE commits SET packed = 7",
    ],
)
def test_a_damaged_store_is_built_again(scene, damage):
    scene.local({"a.py": ""}).memory.close()
    (file,) = scene.home.glob("indexes/*/commits-*.db")
    if damage:
        with closing(sqlite3.connect(file)) as connection:
            connection.executescript(damage)
    else:
        file.write_bytes(b"rubbish" * 1000)
    assert titles(scene.local()) == ["change"]


def test_a_store_that_is_deleted_under_a_process_is_filled_again(scene):
    client = scene.local({})
    commit(scene, "Subject\n\nBody")
    client.request("index_path", path=".")
    for file in scene.home.glob("indexes/*/commits-*"):
        file.unlink()
    assert titles(client, "body") == ["Subject"]
    assert client.hits("body", type="commit")[0]["body"] == "Body"


def test_similar_commits_come_best_first_and_a_weight_multiplies_the_score(scene):
    client = scene.local({})
    commit(scene, "Fix a crash in the parser\n\nparseHeader crashed on an empty line.", {"a.py": "", "b.py": "b"})
    commit(scene, "Speed up the parser", {"a.py": "a = 1"})
    commit(scene, "Write a guide")
    client.request("index_path", path=".")
    view = ready(client)
    found = view.similar(parse_query("parser crashes in parse_header").terms, 5)
    assert [(each.age, each.paths, each.file_count) for each, _ in found] == [
        (2, ["a.py", "b.py"], 2),
        (1, ["a.py"], 1),
    ]
    ((_, once),), ((_, twice),) = (view.similar([Term("guid", weight, True)], 1) for weight in (1, 2))
    assert twice == pytest.approx(2 * once)
    assert view.similar([], 5) == view.similar([Term("absent", 1, True)], 5) == []


def test_a_file_has_the_ages_of_its_commits_under_every_name(scene):
    def subjects_of(path):
        return sorted(view.commit(age).subject for age in view.ages_under([path]))

    client = scene.local({"old.py": TARIFF, "one.py": "1 + 1\n" * 9})
    scene.git("branch", "side")
    commit(scene, "Rename", {"old.py": None, "new.py": TARIFF, "one.py": None, "two.py": "1 + 1\n" * 9})
    commit(scene, "Reuse the name", {"one.py": "other = True\n"})
    scene.git("checkout", "-q", "side")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z")
        commit(scene, "Edit under the old name", {"old.py": TARIFF + "# more\n"})
    scene.git("checkout", "-q", "main")
    scene.git("merge", "-q", "side", "-m", "Take the edit")
    client.request("index_path", path=".")
    view = ready(client)
    assert subjects_of("new.py") == ["Edit under the old name", "Rename", "change"]
    assert (subjects_of("one.py"), subjects_of("two.py")) == (["Reuse the name"], ["Rename", "change"])
    assert subjects_of("old.py") == subjects_of("absent.py") == []
    assert list(view.ages_under(["new.py"])) == sorted(view.ages_under(["new.py"]))
