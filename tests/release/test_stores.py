"""The second promise: whatever a release stored, later code opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import msgspec
from release.record import OPEN_SESSION, PROMPT, QUEUED_FILE, RECALLED_TITLE, RULE, SUMMARY, TASK

from support.hooks import Host
from support.scene import eventually

UNRELATED_CODE = {
    "rates.py": "def unrelated():\n    return 1\n",
    "Cart.java": "class Unrelated {}\n",
    "client.ts": "export const unrelated = 1\n",
    "retry.go": "func Unrelated() {}\n",
    "parse.rs": "fn unrelated() {}\n",
    "clamp.c": "int unrelated(void) { return 1; }\n",
    "invoice.rb": "def unrelated\n  1\nend\n",
}


def test_the_stores_open_whole(scene, upgraded, export):
    today = json.loads(scene.run("export", "--with-global").stdout)
    assert list(find_missing(contents_of(export), today)) == []


def test_an_export_imports_whole(scene, release, export):
    scene.project()
    assert scene.run("import", str(release / "export.json")).returncode == 0
    today = json.loads(scene.run("export", "--with-global").stdout)
    assert list(find_missing(contents_of(export), today)) == []


def test_a_new_session_is_told_the_rule_the_page_the_summary_and_the_task(upgraded):
    context = upgraded.request("session/context", _meta={"session": "new"})
    told = context["system"] + context["message"]
    assert [text for text in (RULE, "Amounts are in cents", SUMMARY, TASK) if text not in told] == []


def test_anchors_are_current_after_an_unrelated_edit(scene, upgraded):
    """The edit changes each file's digest, so its symbols are hashed anew and compared with the release's hashes."""
    for path, code in UNRELATED_CODE.items():
        with (scene.root / path).open("a") as file:
            file.write(f"\n{code}")
    anchors = list_anchors(upgraded)
    assert {anchor["path"] for anchor in anchors} == {*UNRELATED_CODE, "db/schema.sql"}
    assert [anchor for anchor in anchors if anchor["state"] != "current"] == []


def test_an_anchor_follows_code_that_was_renamed_and_edited(scene, upgraded):
    """Only the stored hashes of its tokens can find it then."""
    code = (scene.root / "rates.py").read_text().replace("compute_tariff", "price_for").replace("500", "600")
    scene.put({"rates.py": code})
    (anchor,) = upgraded.request("read_memory", ref="Tariffs are in cents")["note"]["anchors"]
    assert (anchor["path"], anchor["symbol"], anchor["state"]) == ("rates.py", "price_for", "changed")


def test_a_teammate_reads_the_shared_note_whole(scene, release, export):
    shutil.copytree(release / "project", scene.root)
    (file,) = (scene.root / ".postil" / "notes").glob("*.md")
    note = scene.local({}, index=False).request("read_memory", ref=file.stem)["note"]
    (written,) = [each for each in export["notes"] if each["id"] == file.stem]
    fields = ("title", "body", "basis", "priority", "confidence", "tags", "steps", "evidence", "trigger")
    assert {name: note[name] for name in fields} == {name: written[name] for name in fields}
    assert [anchor["state"] for anchor in note["anchors"]] == ["current"]


def test_an_open_session_goes_on_where_it_was(scene, upgraded):
    host = Host(scene, session=OPEN_SESSION)
    assert "call end_session" in host.after("Grep", pattern="x")  # It has edited a file and left no summary.
    assert host.send("Stop") == {}
    assert upgraded.request("manage_task", action="show", _meta={"session": OPEN_SESSION})["task"]["title"] == TASK
    told = host.told("UserPromptSubmit", prompt=PROMPT)
    assert [text for text in (RULE, SUMMARY, RECALLED_TITLE) if text in told] == []  # It has been shown these.
    assert RECALLED_TITLE in Host(scene, session="new").told("UserPromptSubmit", prompt=PROMPT)


def test_session_state_keeps_its_field_names(scene, upgraded):
    """A field under a new name would fall back to its default without a word, so this looks at the stored row."""
    before = read_field_names(scene)
    upgraded.request("session/context", message="Go on.", _meta={"session": OPEN_SESSION})
    assert before - read_field_names(scene) == set()


def test_a_queued_observation_is_indexed_and_reaches_its_task(scene, upgraded, release):
    index_folder = upgraded.request("memory_status")["index_folder"]
    shutil.copytree(release / "queue", f"{index_folder}/queue", dirs_exist_ok=True)
    eventually(lambda: upgraded.cited("refund_amount"), [f"{QUEUED_FILE}:1"])
    eventually(lambda: list(scene.home.rglob("*.queued")), [])
    scene.put({QUEUED_FILE: "def refund_amount(order):\n    return order.paid\n"})
    changes = upgraded.request("manage_task", action="select", title=TASK, _meta={"session": "new"})["changes"]
    assert [(change["symbol"], change["state"]) for change in changes] == [("refund_amount", "changed")]


def contents_of(export):
    """Leave out the header, which says when and where the export was made."""
    return {key: value for key, value in export.items() if isinstance(value, dict | list)}


def find_missing(old, new, at=""):
    """Yield each part of `old` that `new` lacks. `new` may hold more, and in another order."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from find_missing(value, new[key], f"{at}.{key}")
            else:
                yield f"{at}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list) and new:
        for index, item in enumerate(old):
            yield from min((list(find_missing(item, other, f"{at}[{index}]")) for other in new), key=len)
    elif old != new:
        yield f"{at}: {old!r:.200} became {new!r:.200}"


def list_anchors(client):
    notes = client.request("query_memory", type="note", limit=100)["hits"]
    return [anchor for note in notes for anchor in note["anchors"]]


def read_field_names(scene):
    (database,) = scene.home.glob("projects/*/activity-*.db")
    with closing(sqlite3.connect(database)) as connection:
        (data,) = connection.execute("SELECT data FROM sessions WHERE id = ?", (OPEN_SESSION,)).fetchone()
    state = msgspec.msgpack.decode(data)
    return {*state, *(f"shown.{name}" for name in state["shown"])}
