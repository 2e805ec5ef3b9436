"""Importing the sample stores of the other plugins."""

import json
import sys
from datetime import UTC, datetime

import pytest

from postil.memory.features.transfer.apply import Counts
from postil.memory.features.transfer.importing import import_memory
from postil.protocol.errors import Forbidden, ImportFailed, NotFound
from postil.protocol.stored.notes import Attempt, Guard, Trigger, When

CONCLUSIONS = "yuyuyyyyyyyyyyyy-dsh-project-memory/home"
INSIGHTS = "yolk_vat-y-dsh-project-memory"
EXPORT = "navid-kianfar-dsh-memory/lanternfish-memory.json"
EVERYTHING = Counts(notes=20, rules=3, tasks=4, sessions=3, pages=4, global_notes=2, global_pages=2)
TOKEN = "ghp_" + "x7Kq2Lm9Zr4Tb8Vn1Wc6Yd3Hf5Jg0PsAeUiO"


def causes(report):
    return sorted(skipped.cause for skipped in report.skipped)


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def insight(id, **fields):
    return {"id": id, "title": id, "fix": "Mend it", "createdAt": "2026-01-01T00:00:00Z", **fields}


def put_insights(scene, *items, folder=""):
    scene.put({f"{folder}.dsh-project-memory/insights.json": json.dumps({"version": 2, "items": items})})


def test_conclusions_keep_their_evidence_and_supersession(transfer):
    transfer.install(CONCLUSIONS)
    assert causes(transfer.import_()) == ["another project's", "damaged"]
    notes = transfer.notes()
    assert {title: note.status for title, note in notes.items()} == {
        "High tide is shown an hour late": "superseded",
        "High tide is shown an hour late in summer": "active",
        "港口代码是四位字母": "superseded",
        "港口代码是五位大写字母": "active",
        "Poll the gauges every second": "invalidated",
        "Gauge readings arrive out of order": "active",
    }
    old, new = notes["High tide is shown an hour late"], notes["High tide is shown an hour late in summer"]
    assert (old.superseded_by, new.supersedes) == (new.id, [old.id])
    assert (new.basis, new.author, new.created_at) == ("verified", "agent", datetime(2026, 9, 2, 10, tzinfo=UTC))
    assert new.evidence.attempts == [
        Attempt("Subtract one hour", "failed", "Wrong in winter"),
        Attempt("Convert once, at display time", "succeeded"),
    ]
    (anchor,) = transfer.request("read_memory", ref=new.id)["note"]["anchors"]
    assert (anchor["path"], anchor["symbol"], anchor["state"]) == ("src/tide.ts", "nextHighTide", "current")
    assert [anchor.path for anchor in notes["Gauge readings arrive out of order"].anchors] == ["src/gauge.py"]


def test_a_project_that_has_moved_claims_its_records(transfer):
    store = transfer.fixtures / CONCLUSIONS
    assert transfer.import_(store).added == Counts()
    assert transfer.import_(store, former_roots=["/home/dev/lanternfish"]).added == Counts(notes=6)


def test_dsh_home_is_followed(transfer):
    transfer.install(f"{CONCLUSIONS}/.dsh", elsewhere := transfer.scene.base / "elsewhere")
    assert transfer.import_(environment={"DSH_HOME": str(elsewhere)}).added == Counts(notes=6)


def test_the_database_keeps_authors_sessions_and_history(transfer):
    transfer.install_database()
    assert transfer.import_().added == Counts(notes=5, rules=3, sessions=3)
    notes = transfer.notes()
    assert {title: (note.rule or note.kind, note.author) for title, note in notes.items()} == {
        "Keep times in UTC": ("must", "user"),
        "No keys in workflow files": ("never", "user"),
        "Run the harmonic tests": ("must", "agent"),
        "港口数据使用 SQLite": ("decision", "agent"),
        "Neap tide warning": ("goal", "agent"),
        "XML feed parser": ("fact", "user"),
        "Gauge calibration notes": ("fact", "agent"),
        "Round readings to six minutes": ("decision", "subagent"),
    }
    decision, parser = notes["港口数据使用 SQLite"], notes["XML feed parser"]
    assert (decision.related, decision.metadata["ticket"]) == ([parser.id], "LF-12")
    assert (parser.status, parser.tags) == ("archived", ["architecture"])
    assert notes["Gauge calibration notes"].has_expired(datetime.now(UTC))
    history = [(event.action, event.reason) for event in transfer.notebook.history(parser)]
    assert history == [("create", ""), ("archive", "feed retired"), ("import", "from navid-kianfar/dsh-memory")]
    summaries = [session.summary for session in transfer.notebook.open_existing().notes.sessions().values()]
    assert summaries == ["Chose SQLite.\nNext: the neap warning.", None, None]
    assert transfer.import_(transfer.fixtures / EXPORT).added == Counts()


def test_without_duckdb_the_json_export_still_works(transfer, monkeypatch):
    transfer.install_database()
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(ImportFailed, match=r"postil\[duckdb\]"):
        transfer.import_(transfer.scene.root / ".dsh" / "memory.db")
    assert transfer.import_(transfer.fixtures / EXPORT).added == Counts(notes=5, rules=3)
    assert transfer.notes()["港口数据使用 SQLite"].metadata["ticket"] == "LF-12"


def test_a_damaged_database_does_not_stop_the_other_stores(transfer):
    transfer.scene.put({".dsh/memory.db": b"not a database" * 1000})
    put_insights(transfer.scene, insight("kept"))
    report = transfer.import_()
    assert (causes(report), report.added) == (["damaged"], Counts(notes=1))


def test_insights_keep_triggers_and_tasks(transfer):
    report = transfer.import_(transfer.fixtures / INSIGHTS / "project")
    assert (report.added, report.skipped) == (Counts(notes=9, tasks=4), [])
    notes, tasks = transfer.notes(), {task.title: task for task in transfer.notebook.tasks().values()}
    procedure, draft = notes["Publish the tide package"], notes["夏令时切换当天可能有两个一点半"]
    assert procedure.trigger == Trigger(
        When(["npm-publish"], ["package.json"], ["publish", "发版"]), Guard(tags=["vue"])
    )
    assert procedure.metadata["older_trigger"]["actions"] == ["npm-pack", "research"]
    assert (draft.status, draft.author, draft.scope) == ("draft", "reflection", "task")
    assert draft.tasks == [tasks["修复夏令时偏移"].id]
    assert (notes["Chart library"].status, tasks["Retire the XML feed"].archived) == ("archived", True)
    task = tasks["Add neap tide warning"]
    assert [step.status for step in task.steps] == ["completed", "in_progress", "pending"]
    assert [(file.path, file.written) for file in task.files] == [("src/tide.ts", True), ("docs/tides.md", False)]


def test_experience_outranks_its_stale_copy(transfer):
    copy = {"kind": "experience", "source": "migrate", "fix": None, "solution": "stale"}
    put_insights(transfer.scene, insight("edited", **copy), insight("forgotten", **copy))
    newer = {"id": "edited", "problem": "edited", "solution": "fresh", "updatedAt": "2026-02-01T00:00:00Z"}
    transfer.scene.put({".dsh-project-memory/experience.json": json.dumps([newer])})
    transfer.import_()
    found = {title: (note.body, note.status) for title, note in transfer.notes().items()}
    assert found == {"edited": ("fresh", "active"), "forgotten": ("stale", "archived")}


@pytest.mark.parametrize("path", ["", ".dsh-project-memory", ".dsh-project-memory/experience.json"])
def test_a_store_is_named_by_its_project_its_folder_or_a_file(transfer, path):
    assert transfer.import_(transfer.fixtures / INSIGHTS / "legacy-project" / path).added == Counts(notes=1)


def test_bad_items_are_named_and_the_rest_arrive(transfer):
    put_insights(
        transfer.scene,
        insight("outside", files=["../other/a.py", "src/gauge.py"]),
        insight("half \ud83d"),
        insight("leak", steps=[f"Log in with {TOKEN}"]),
        insight("pair", extra={"password": "hK8s2mQ9xLp4"}),
        insight("long", trigger={"prevents": "x" * 10_001}),
        insight("undated", createdAt="yesterday"),
        7,
    )
    report = transfer.import_()
    assert [(each.item.rpartition(": ")[2], each.cause) for each in report.skipped] == [
        ("leak", "secret"), ("pair", "secret"), ("long", "damaged"), ("undated", "damaged"), ("item 7", "damaged"),
    ]  # fmt: skip
    assert "GitHub" in report.text
    assert TOKEN not in report.text
    assert list(transfer.notes()) == ["outside", "half ?"]
    note = transfer.notes()["outside"]
    assert (note.anchors[0].path, note.metadata["outside_files"]) == ("src/gauge.py", ["../other/a.py"])


def test_a_subfolder_s_store_belongs_and_a_nested_repository_s_does_not(transfer):
    put_insights(transfer.scene, insight("ours", files=["gauge.py"]), folder="src/")
    transfer.scene.project(root=transfer.scene.root / "nested")
    put_insights(transfer.scene, insight("theirs"), folder="nested/")
    assert causes(transfer.import_()) == ["another project's"]
    assert {title: note.anchors[0].path for title, note in transfer.notes().items()} == {"ours": "src/gauge.py"}


def test_markdown_folders_become_pages(transfer):
    transfer.install("yum-wu-dsh-memory/home")
    transfer.install("therewasayang-dsh-project-automemory/home")
    assert causes(transfer.import_(transfer.user)) == ["another project's"] * 2
    assert list(transfer.pages("project")) == ["MEMORY.md", "preferences.md", "stations.csv", "topics/gauges.md"]
    source = transfer.user / ".dsh" / "memory"
    assert transfer.pages("global") == {
        name: (source / name).read_bytes() for name in ("MEMORY.md", "sailing/sailing.md")
    }
    assert [(note.status, note.scope) for note in transfer.notes().values()] == [("draft", "global")]


def test_a_different_page_is_never_overwritten(transfer):
    transfer.install("therewasayang-dsh-project-automemory/home")
    transfer.request("edit_memory_page", command="create", path="MEMORY.md", file_text="Mine\n")
    assert "conflict" in causes(transfer.import_())
    assert transfer.pages("project")["MEMORY.md"] == b"Mine\n"


def test_a_dry_run_writes_nothing_and_an_import_leaves_its_sources_alone(transfer):
    transfer.install_all()
    before = snapshot(transfer.scene.base)
    assert transfer.import_(dry_run=True).added == EVERYTHING
    assert snapshot(transfer.scene.base) == before
    assert transfer.import_().added == EVERYTHING
    after = snapshot(transfer.scene.base)
    assert {path: after.get(path) for path in before} == before


def test_a_second_run_adds_nothing_whatever_the_user_did(transfer):
    transfer.install_all()
    transfer.import_()
    ids = {title: note.id for title, note in transfer.notes().items()}
    transfer.request("revise_memory", id=ids["Keep times in UTC"], action="edit", body="Use UTC.")
    transfer.request("forget", ids=[ids["Publish the tide package"]])
    for title in ("Chart library", "Windows drives drop the executable bit"):
        assert transfer.scene.run("note", "delete", "--yes", ids[title]).returncode == 0
    transfer.request("edit_memory_page", command="delete", path="preferences.md")
    before = transfer.notes(), transfer.pages("project"), json.loads(transfer.export())["history"]
    assert transfer.import_().added == Counts()
    assert (transfer.notes(), transfer.pages("project"), json.loads(transfer.export())["history"]) == before


def test_a_global_note_deleted_in_one_project_stays_deleted_in_the_next(transfer):
    transfer.install(f"{INSIGHTS}/home")
    transfer.import_()
    assert transfer.scene.run("note", "delete", "--yes", *transfer.notebook.notes()).returncode == 0
    transfer.scene.root = transfer.scene.project(root=transfer.scene.base / "next")
    assert transfer.import_().added == Counts()


def test_a_bad_path_and_an_agent_are_refused(transfer):
    for path in ("absent", "src"):
        with pytest.raises(NotFound):
            transfer.import_(transfer.scene.root / path)
    with pytest.raises(ImportFailed, match="export of neither"):
        transfer.import_(transfer.scene.root / "package.json")
    with transfer.open_request(session="s") as request, pytest.raises(Forbidden):
        import_memory(request, None, {})
