"""Undoing an import as a whole."""

import json
from base64 import b64encode

import pytest

from postil.memory.features.transfer.apply import Counts
from postil.protocol.errors import NotFound

RULES = "# Rules\n- Keep times in UTC\n- Never force-push\n\n# Layout\nThe code is in src.\n"


def upload(transfer, name, text, **params):
    return transfer.client.request("panel/import", name=name, content=b64encode(text.encode()).decode(), **params)


def test_the_preview_lists_each_rule_and_writes_nothing(transfer):
    transfer.scene.put({"AGENTS.md": RULES})
    lines = transfer.scene.run("import", "AGENTS.md", "--dry-run").stdout.splitlines()
    assert lines[1:] == ["  MUST: Keep times in UTC", "  NEVER: force-push", "Would import 1 note, 2 rules."]
    preview = upload(transfer, "AGENTS.md", RULES, dry_run=True)
    assert preview["new_rules"][1] == {"rule": "never", "text": "force-push", "place": "AGENTS.md:3"}
    assert (preview["id"], transfer.notes()) == (None, {})


def test_imports_are_undone_from_the_latest_or_by_path_and_can_be_run_again(transfer):
    run = transfer.scene.run
    transfer.request("add_rule", kind="must", text="Keep times in UTC")
    transfer.scene.put(
        {"AGENTS.md": RULES, "b.md": "# Git rules\n- Always sign commits", "c.md": "# Git rules\n- Always tag releases"}
    )
    for name in ("AGENTS.md", "b.md", "c.md"):
        run("import", name)
    assert "Would remove 1 rule," in run("import", "--undo", "--dry-run").stdout
    assert "Removed 1 rule, 1 note," in run("import", "--undo", "AGENTS.md").stdout
    run("import", "--undo")
    assert set(transfer.notes()) == {"Keep times in UTC", "Always sign commits"}
    run("import", "--undo")
    refused = run("import", "--undo")
    assert (refused.returncode, "no import to undo" in refused.stderr) == (1, True)
    assert transfer.import_(transfer.scene.root / "AGENTS.md").added == Counts(notes=1, rules=1)


def test_every_kind_of_item_goes_and_can_come_back(transfer):
    transfer.install_all()
    report = transfer.import_()
    assert min(report.added.tasks, report.added.pages, report.added.global_notes, report.added.global_pages) > 0
    assert transfer.request("panel/undo_import", id=report.id)["kept"] == []
    left = json.loads(transfer.export(with_global=True))
    assert [left[key] for key in ("notes", "tasks", "sessions", "pages", "global_pages", "history")] == [[]] * 6
    assert transfer.import_().added == report.added


def test_what_has_changed_since_is_kept(transfer):
    transfer.request("edit_memory_page", command="create", path="a.md", file_text="One")
    transfer.request("edit_memory_page", command="create", path="b.md", file_text="Two")
    upload(transfer, "AGENTS.md", RULES)
    export = transfer.export()
    transfer.scene.home = transfer.scene.base / "empty"
    transfer.client = client = transfer.scene.local()
    restored = upload(transfer, "memory.json", export)
    assert (restored["rules"], restored["others"]) == (2, {"page": 2})
    edited = transfer.notes()["Layout"].id
    client.request("revise_memory", id=edited, action="edit", body="The code is in lib.")
    client.request("edit_memory_page", command="str_replace", path="a.md", old_str="One", new_str="Mine")

    undone = client.request("panel/undo_import", id=restored["id"])
    assert (undone["removed"], undone["kept"]) == ({"rule": 2, "page": 1}, [f"note {edited} (Layout)", "page a.md"])
    assert (list(transfer.notes()), transfer.pages("project")) == (["Layout"], {"a.md": b"Mine"})
    with pytest.raises(NotFound):
        client.request("panel/undo_import")


def test_a_task_stays_for_a_note_that_is_seen_only_with_it(transfer):
    tasks = [{"id": id, "title": id, "insights": [{"id": id, "title": f"About {id}"}]} for id in ("kept", "gone")]
    transfer.scene.put({".dsh-project-memory/tasks.json": json.dumps(tasks)})
    transfer.import_()
    transfer.request("revise_memory", id=transfer.notes()["About kept"].id, action="edit", body="Written here.")
    assert transfer.request("panel/undo_import")["removed"] == {"note": 1, "task": 1}
    assert [task["title"] for task in json.loads(transfer.export())["tasks"]] == ["kept"]
