"""Importing plugin stores that have nulls, odd fields or damaged files."""

import json

import pytest

from postil.protocol.errors import ImportFailed
from postil.protocol.stored.notes import Fact

RECORDS = ".dsh/storages/dsh_project_memory/records"
STORE = ".dsh-project-memory"


def put_record(transfer, **fields):
    record = {"id": "mem-1", "created_at": 1.7e12, "project_path": str(transfer.scene.root), **fields}
    transfer.scene.put({f"{RECORDS}/mem-1.json": json.dumps({"version": 1, "record": record})}, transfer.user)


def import_memory_row(transfer, **fields):
    row = {"id": "1", "category": "decision", "title": "Title", "content": "Text", "createdAt": 1.7e12, **fields}
    transfer.scene.put({"export.json": json.dumps({"version": 1, "memories": [row]})})
    assert transfer.import_(transfer.scene.root / "export.json").skipped == []
    return transfer.notes()[row["title"]]


def test_a_record_with_nulls_and_only_evidence_is_kept(transfer):
    put_record(transfer, problem="", tags=None, symptoms=["It whistles"], facts=[{"statement": "Hot", "source": None}])
    assert transfer.import_().skipped == []
    assert transfer.notes()["It whistles"].evidence.facts == [Fact("Hot", "")]


def test_windows_paths_match_in_any_case_and_other_drives_are_not_anchors(transfer):
    files = ["c:\\dev\\kiln\\src\\gauge.py", "D:\\other\\a.py"]
    put_record(transfer, problem="Drift", project_path="C:\\Dev\\Kiln", related_files=files)
    transfer.import_(former_roots=["c:\\dev\\KILN\\"])
    note = transfer.notes()["Drift"]
    assert [anchor.path for anchor in note.anchors] == ["src/gauge.py"]
    assert note.metadata["outside_files"] == ["D:/other/a.py"]


def test_an_odd_field_does_not_cost_an_insight_or_a_task(transfer):
    insight = {"id": "i", "title": "Warm up", "confidence": "0.5", "trigger": {"when": {"ops": "deploy"}}}
    steps = [None, {"content": ""}, {"text": "Ship", "status": "blocked"}]
    task = {"id": "t", "title": "Launch", "createdAt": 1.7e12, "steps": steps, "fileMeta": {"a.py": None}}
    transfer.scene.put(
        {f"{STORE}/insights.json": json.dumps({"items": [insight]}), f"{STORE}/tasks.json": json.dumps([task])}
    )
    assert transfer.import_().skipped == []
    note = transfer.notes()["Warm up"]
    assert (note.confidence, note.trigger.when.ops) == (0.5, ["deploy"])
    calls = [{"tool": "bash", "command": "docker push kiln"}]
    assert transfer.request("session/context", {"session": "s"}, calls=calls)["notes"] == [note.id]
    assert [step["content"] for step in json.loads(transfer.export())["tasks"][0]["steps"]] == ["Ship"]


def test_metadata_that_is_not_json_is_kept_as_text(transfer):
    assert import_memory_row(transfer, tags=None, metadataJson="{cut").metadata["metadata"] == "{cut"


def test_a_forbidden_rule_is_not_negated_twice(transfer):
    note = import_memory_row(transfer, category="forbidden_rules", title="Secrets", content="Do not commit keys.")
    assert (note.rule, note.body) == ("never", "commit keys (Secrets)")


@pytest.mark.parametrize("name", [f"{STORE}/insights.json", f"{RECORDS}/mem-1.json", "global.json"])
def test_naming_a_damaged_file_fails(transfer, name):
    transfer.scene.put({name: '{"version":'})
    with pytest.raises(ImportFailed, match="not valid JSON"):
        transfer.import_(transfer.scene.root / name)
