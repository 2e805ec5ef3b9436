import json

import pytest

from postil.memory.features.transfer.apply import Counts
from postil.protocol.errors import ImportFailed, NewerFormat


def lasting(export):
    """Without what records the moves themselves."""
    document = json.loads(export)
    for name in ("history", "global_history"):
        document[name] = [event for event in document[name] if event["action"] != "import"]
    return {**document, "exported_at": None}


def test_an_export_restores_whole_into_an_empty_home(mover):
    scene = mover.scene
    mover.install_all()
    mover.import_()
    id = mover.request("remember", title="Read twice", body="The first read is stale.", files=["src/gauge.py:2"])["id"]
    mover.request("revise_memory", id=id, action="edit", body="Read three times.")
    scene.put({"pages/wide.md": "- 潮汐\r\n".encode("utf-16")}, mover.notebook.folder())
    export = mover.export(with_global=True)
    scene.put({"memory.json": export}, scene.base)

    scene.home = scene.base / "empty"
    mover.client = scene.local()
    assert mover.import_(scene.base / "memory.json").skipped == []
    assert lasting(restored := mover.export(with_global=True)) == lasting(export)
    assert mover.import_(scene.base / "memory.json").added == Counts()
    assert json.loads(mover.export(with_global=True))["history"] == json.loads(restored)["history"]

    scene.put({"src/gauge.py": "class Gauge:\n    def read_level(self, station):\n        return 1.5\n"})
    mover.client.request("revise_memory", id=id, action="undo")
    note = mover.client.request("read_memory", ref=id)["note"]
    assert (note["body"], note["anchors"][0]["state"]) == ("The first read is stale.", "changed")


def test_a_shared_rule_that_was_accepted_still_binds_after_a_restore(mover):
    scene = mover.scene
    id = mover.request("add_rule", kind="must", text="Run the linter")["id"]
    mover.request("revise_memory", id=id, action="share")
    scene.put({"memory.json": mover.export()}, scene.base)
    scene.home = scene.base / "empty"
    mover.client = scene.local()
    assert mover.client.request("panel/overview")["rules_text"] == ""
    assert mover.import_(scene.base / "memory.json").added == Counts(rules=1, acceptances=1)
    assert "Run the linter" in mover.client.request("panel/overview")["rules_text"]
    assert mover.import_(scene.base / "memory.json").added == Counts()


def test_a_markdown_export_is_not_taken_for_instructions(mover):
    mover.request("remember", title="Mine", body="Text.")
    mover.scene.put({"memory.md": mover.export("markdown").replace("\n", "\r\n")})
    with pytest.raises(ImportFailed, match="only for reading"):
        mover.import_(mover.scene.root / "memory.md")


def test_global_memory_stays_out_unless_asked_for(mover):
    mover.request("remember", title="Mine alone", body="Private.", scope="global")
    assert ["Mine alone" in mover.export(with_global=flag) for flag in (False, True)] == [False, True]


def test_a_newer_format_is_refused(mover):
    mover.scene.put({"memory.json": '{"postil_export": 2}'})
    with pytest.raises(NewerFormat):
        mover.import_(mover.scene.root / "memory.json")


@pytest.mark.parametrize("damage", [{"status": "lost"}, {"created_at": "2026-01-01T00:00:00"}, {"kind": "rule"}])
def test_a_damaged_note_is_skipped_with_its_history(mover, damage):
    for title in ("Broken", "Whole"):
        mover.request("remember", title=title, body="Text.")
    document = json.loads(mover.export())
    document["notes"][0].update(damage)
    mover.scene.put({"memory.json": json.dumps(document)})
    mover.scene.root = mover.scene.project(root=mover.scene.base / "next")
    report = mover.import_(mover.scene.base / "project" / "memory.json")
    assert ([each.cause for each in report.skipped], list(mover.notes())) == (["damaged"], ["Whole"])
    assert json.loads(mover.export())["history"] == document["history"][1:]


def test_the_commands(mover):
    scene, environment = mover.scene, {"HOME": str(mover.user), "DSH_HOME": ""}
    mover.install_all()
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
