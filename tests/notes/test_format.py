"""The samples in `fixtures` stand for what users have stored. Never make one again: add a migration instead."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from postil.memory.workspace.shared_folder import FOLDER
from postil.protocol.errors import NewerFormat, OverLimit, Unreadable
from postil.protocol.stored.tasks import Step
from postil.store.home import Home
from postil.store.notes import schema, shared_format
from postil.store.notes.note_store import NoteStore
from support.scene import TARIFF

FIXTURES = Path(__file__).with_name("fixtures")
ID = "0123456789abcdef"


@pytest.fixture
def stored(scene):
    scene.project({"prices.py": TARIFF})
    scene.put({".git/postil-id": ID})
    (scene.home / "projects" / ID).mkdir(parents=True)
    return Path(shutil.copy(FIXTURES / "format-1.db", scene.home / "projects" / ID / "notes.db"))


def sql(file, statement):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(statement).fetchall()


def with_keys_of(expected, found):
    """A later release may add fields."""
    if isinstance(expected, dict):
        return {key: with_keys_of(value, found[key]) for key, value in expected.items()}
    if isinstance(expected, list) and len(expected) == len(found):
        return list(map(with_keys_of, expected, found))
    return found


def test_format_1_opens_whole(scene, stored):
    expected, memory = json.loads((FIXTURES / "format-1.json").read_text(encoding="utf-8")), scene.local()
    readings = {id: memory.request("read_memory", ref=id, history=True) for id in expected["notes"]}
    found = {
        "notes": {id: reading["note"] for id, reading in readings.items()},
        "history": {id: [event["action"] for event in reading["history"]] for id, reading in readings.items()},
        "tasks": memory.request("manage_task", action="list")["tasks"],
    }
    assert with_keys_of(expected, found) == expected
    assert [session["summary"] for session in memory.request("session/list")["sessions"]] == ["Moved tariffs to cents."]


def test_its_anchors_still_know_their_code_and_its_history_can_be_undone(scene, stored):
    memory = scene.local()
    scene.put({"prices.py": "# Prices.\n" + TARIFF.replace("compute_tariff", "price_for")})
    note = memory.request("read_memory", ref="Tariffs are in cents")["note"]
    assert [(anchor["symbol"], anchor["line"], anchor["state"]) for anchor in note["anchors"]] == [
        ("price_for", 2, "current")
    ]
    assert memory.request("revise_memory", id=note["id"], action="undo")["note"]["body"] == "Never floats."


def test_a_newer_format_is_refused_and_left_alone(scene, stored):
    sql(stored, "PRAGMA user_version = 99")
    before, memory = stored.read_bytes(), scene.local()
    for method, params in (("query_memory", {"type": "note"}), ("remember", {"title": "A", "body": "B"})):
        with pytest.raises(NewerFormat, match="format 99"):
            memory.request(method, **params)
    assert stored.read_bytes() == before


def test_a_migration_runs_once_after_a_backup(scene, stored, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, lambda db: db.execute("CREATE TABLE added (x)")])
    assert len(scene.local().hits("", type="rule")) == len(scene.local().hits("", type="rule")) == 1
    (backup,) = scene.home.glob("backups/*-before-migration/projects/*/notes.db")
    assert [sql(file, "PRAGMA user_version")[0][0] for file in (backup, stored)] == [1, schema.current_format()]


def test_a_migration_that_fails_changes_nothing(scene, stored, monkeypatch):
    def fail(connection):
        connection.execute("DELETE FROM notes")
        raise ZeroDivisionError

    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, fail])
    with pytest.raises(ZeroDivisionError):
        scene.local().hits("", type="rule")
    assert sql(stored, "SELECT count(*), user_version FROM notes, pragma_user_version") == [(5, 1)]


def test_a_row_that_could_not_be_read_back_is_never_written(scene, stored):
    with closing(NoteStore(Home(scene.home), stored.parent)) as note_store:
        (task,) = tasks = list(note_store.tasks().values())
        with pytest.raises(OverLimit, match=r"steps\[0\]"), note_store.writing() as writer:
            writer.put("tasks", replace(task, steps=[Step("a" * 10_001)]))
        assert list(note_store.tasks().values()) == tasks


def test_a_shared_file_of_format_1_reads_and_is_written_the_same(scene, stored):
    text = (FIXTURES / "format-1.md").read_text(encoding="utf-8")
    scene.put({".postil/notes/a.md": text, "prices.py": "# Prices.\n" + TARIFF.replace("compute_tariff", "price_for")})
    memory = scene.local()
    note = memory.request("read_memory", ref="n-jgookbja")["note"]
    assert [(at["symbol"], at["line"], at["state"]) for at in note["anchors"]] == [("price_for", 2, "current")]
    memory.request("revise_memory", id=note["id"], action="edit", priority=0)
    assert (scene.root / ".postil/notes/a.md").read_text(encoding="utf-8") == text.replace("priority: 1\n", "")


def test_the_digests_that_a_store_keeps_stay_the_same(scene, stored):
    """If these changed, accepted triggers would wait again, and notes without an `id` would lose their history."""
    scene.put({"a.md": (FIXTURES / "format-1.md").read_bytes(), "Ports.md": "---\n---\n# Ports"}, scene.root / FOLDER)
    memory = scene.local()
    memory.request("revise_memory", id="n-jgookbja", action="accept")
    terms = "32d40546daa2597327d16d0b9023534573a5ee95bcbe06cafb0da15f0c2ce5a2"
    assert sql(stored, "SELECT id FROM accepted") == [(terms,)]
    assert memory.request("read_memory", ref="Ports")["note"]["id"] == "n-55a709ce"


def test_only_what_names_a_command_takes_format_2(scene, stored):
    memory = scene.local()

    def share_and_list_formats(title, when):
        note = memory.request("remember", title=title, body="Mind this.", trigger={"when": when})["id"]
        memory.request("revise_memory", id=note, action="share")
        shared = (scene.root / FOLDER / f"{note}.md").read_text(encoding="utf-8")
        exported = json.loads(scene.run("export").stdout)
        return sql(stored, "PRAGMA user_version")[0][0], shared.splitlines()[1], exported["postil_export"]

    assert share_and_list_formats("Pushes are slow", {"ops": ["git-push"]}) == (1, "postil: 1", 1)
    assert share_and_list_formats("Use the wrapper", {"commands": ["gradle"]}) == (2, "postil: 2", 2)
    assert share_and_list_formats("Tags are final", {"ops": ["release"]}) == (2, "postil: 1", 2)
    (backup,) = scene.home.glob("backups/*-before-migration/projects/*/notes.db")
    assert sql(backup, "SELECT count(*), user_version FROM notes, pragma_user_version") == [(6, 1)]


def test_format_2_opens_whole(scene, stored):
    shutil.copy(FIXTURES / "format-2.db", stored)
    scene.put({"a.md": (FIXTURES / "format-2.md").read_bytes()}, scene.root / FOLDER)
    memory = scene.local()
    notes = [memory.request("read_memory", ref=title)["note"] for title in ("Use the wrapper", "Build from the root")]
    assert [note["trigger"]["when"] for note in notes] == [{"commands": ["gradle"]}, {"commands": ["npm run build"]}]


def test_a_shared_file_of_a_newer_format_asks_for_an_upgrade_whatever_its_keys():
    with pytest.raises(Unreadable, match="format 3; upgrade"):
        shared_format.parse("---\npostil: 3\ntrigger: {when: {weekdays: [friday]}}\n---\n# Later", "n-a")
