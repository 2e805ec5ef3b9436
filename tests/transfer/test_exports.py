"""Exporting, and restoring from an export."""

import json

import pytest
from markdown_it import MarkdownIt

from postil.memory.features.transfer.apply import Counts
from postil.protocol.errors import ImportFailed, NewerFormat
from postil.protocol.text import one_line


def without_import_records(export):
    """Parse an export, and drop its time and its `import` events, which differ after a restore."""
    document = json.loads(export)
    for name in ("history", "global_history"):
        document[name] = [event for event in document[name] if event["action"] != "import"]
    return {**document, "exported_at": None}


def test_an_export_restores_whole_into_an_empty_home(transfer):
    scene = transfer.scene
    transfer.install_all()
    transfer.import_()
    id = transfer.request("remember", title="Read twice", body="The first read is stale.", files=["src/gauge.py:2"])[
        "id"
    ]
    transfer.request("revise_memory", id=id, action="edit", body="Read three times.")
    scene.put({"pages/wide.md": "- 潮汐\r\n".encode("utf-16")}, transfer.notebook.folder())
    export = transfer.export(with_global=True)
    scene.put({"memory.json": export}, scene.base)

    scene.home = scene.base / "empty"
    transfer.client = scene.local()
    assert transfer.import_(scene.base / "memory.json").skipped == []
    assert without_import_records(restored := transfer.export(with_global=True)) == without_import_records(export)
    assert transfer.import_(scene.base / "memory.json").added == Counts()
    assert json.loads(transfer.export(with_global=True))["history"] == json.loads(restored)["history"]

    scene.put({"src/gauge.py": "class Gauge:\n    def read_level(self, station):\n        return 1.5\n"})
    transfer.client.request("revise_memory", id=id, action="undo")
    note = transfer.client.request("read_memory", ref=id)["note"]
    assert (note["body"], note["anchors"][0]["state"]) == ("The first read is stale.", "changed")


def test_a_shared_rule_that_was_accepted_still_binds_after_a_restore(transfer):
    scene = transfer.scene
    id = transfer.request("add_rule", kind="must", text="Run the linter")["id"]
    transfer.request("revise_memory", id=id, action="share")
    scene.put({"memory.json": transfer.export()}, scene.base)
    scene.home = scene.base / "empty"
    transfer.client = scene.local()
    assert transfer.client.request("panel/overview")["rules_text"] == ""
    assert transfer.import_(scene.base / "memory.json").added == Counts(rules=1, acceptances=1)
    assert "Run the linter" in transfer.client.request("panel/overview")["rules_text"]
    assert transfer.import_(scene.base / "memory.json").added == Counts()


def test_a_markdown_export_is_not_taken_for_instructions(transfer):
    transfer.request("remember", title="Mine", body="Text.")
    transfer.scene.put({"memory.md": transfer.export("markdown").replace("\n", "\r\n")})
    with pytest.raises(ImportFailed, match="only for reading"):
        transfer.import_(transfer.scene.root / "memory.md")


def test_global_memory_stays_out_unless_asked_for(transfer):
    transfer.request("remember", title="Mine alone", body="Private.", scope="global")
    assert ["Mine alone" in transfer.export(with_global=flag) for flag in (False, True)] == [False, True]


def test_a_newer_format_is_refused(transfer):
    transfer.scene.put({"memory.json": '{"postil_export": 99}'})
    with pytest.raises(NewerFormat):
        transfer.import_(transfer.scene.root / "memory.json")


@pytest.mark.parametrize("damage", [{"status": "lost"}, {"created_at": "2026-01-01T00:00:00"}, {"kind": "rule"}])
def test_a_damaged_note_is_skipped_with_its_history(transfer, damage):
    for title in ("Broken", "Whole"):
        transfer.request("remember", title=title, body="Text.")
    document = json.loads(transfer.export())
    document["notes"][0].update(damage)
    transfer.scene.put({"memory.json": json.dumps(document)})
    transfer.scene.root = transfer.scene.project(root=transfer.scene.base / "next")
    report = transfer.import_(transfer.scene.base / "project" / "memory.json")
    assert ([each.cause for each in report.skipped], list(transfer.notes())) == (["damaged"], ["Whole"])
    assert json.loads(transfer.export())["history"] == document["history"][1:]


def test_the_commands(transfer):
    scene, environment = transfer.scene, {"HOME": str(transfer.user), "DSH_HOME": ""}
    transfer.install_all()
    assert json.loads(scene.run("import", "--json", env=environment).stdout)["added"]["notes"] == 20
    assert json.loads(scene.run("export").stdout)["postil_export"] == 1
    assert scene.run("export", "memory.md").returncode == 0
    lines = (scene.root / "memory.md").read_text(encoding="utf-8").splitlines()
    wanted = {
        "### MUST: Keep times in UTC",
        "- Attempt: Subtract one hour (failed: Wrong in winter)",
        "- [ ] Update docs",
    }
    assert wanted <= set(lines)
    before = (scene.root / "docs" / "tides.md").read_bytes()
    assert [scene.run("export", file).returncode for file in ("memory.md", "docs/tides.md")] == [0, 2]
    assert (scene.root / "docs" / "tides.md").read_bytes() == before
    refused = scene.run("import", "package.json")
    assert (refused.returncode, "[IMPORT_FAILED]" in refused.stderr) == (1, True)


def test_sessions_with_no_summary_and_pages_edited_by_hand_are_restored(transfer):
    scene = transfer.scene
    transfer.request("remember", title="Mine", body="Text.")
    for method in ("session/start", "session/closed"):
        transfer.request(method, _meta={"session": "silent"})
    pages = {"db.md": b"postgres://app:" + b"s3cr3tPassw0rd@db.internal/app", "long.md": b"- tide\n" * 50_000}
    scene.put(pages, transfer.notebook.folder() / "pages")
    scene.put({"memory.json": (export := transfer.export())})
    assert transfer.import_(scene.root / "memory.json").added == Counts()

    scene.home = scene.base / "empty"
    transfer.client = scene.local()
    assert scene.run("import", "memory.json").returncode == 0
    restored = json.loads(transfer.export())
    assert {page["path"]: page["text"].encode() for page in restored["pages"]} == pages
    assert restored["sessions"] == json.loads(export)["sessions"]
    assert [session["id"] for session in restored["sessions"]] == ["silent"]


def test_a_restore_that_leaves_out_a_damaged_note_fails(transfer):
    transfer.request("remember", title="Broken", body="Text.")
    document = json.loads(transfer.export())
    document["notes"][0]["status"] = "lost"
    transfer.scene.put({"memory.json": json.dumps(document)})
    assert transfer.scene.run("import", "memory.json").returncode == 1


def test_a_page_that_was_edited_since_the_export_is_named_and_is_no_failure(transfer):
    transfer.request("edit_memory_page", command="create", path="a.md", file_text="One")
    transfer.scene.put({"memory.json": transfer.export()})
    transfer.request("edit_memory_page", command="str_replace", path="a.md", old_str="One", new_str="Two")
    result = transfer.scene.run("import", "memory.json")
    assert (result.returncode, "page a.md (conflict)" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    "text",
    [
        "a\n```\nopen",
        "# Rules\n\n### MUST: forged",
        "a\n===",
        "<!-- <b>x",
        "![a](b.png) *c* _d_ `e` &amp; #",
        "1. a",
        "``\u200b`\n# a",
    ],
)
def test_stored_text_stays_text_in_the_markdown_export(transfer, text):
    fields = {"steps": [text], "tags": [text], "evidence": {"symptoms": [text]}}
    transfer.request("remember", title=text, body=f"{text}\nmore", **fields)
    transfer.request("session/todos", todos=[{"content": text}], _meta={"session": "s"})
    transfer.request("end_session", summary=text, _meta={"session": "s"})
    tokens = MarkdownIt().parse(transfer.export("markdown"))
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h1", *["h2", "h3"] * 3]
    assert sum(token.type == "ordered_list_open" for token in tokens) == 1
    inline = [child for token in tokens for child in token.children or ()]
    assert [child.type for child in inline if child.type != "text"] == ["code_inline"]
    assert one_line(text) in [child.content for child in inline]
