"""A damaged source is refused or skipped in part, and whatever it did bring can be used."""

import json
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from hypothesis import given

from postil.memory.features.transfer.exporting import export_memory
from postil.memory.features.transfer.importing import import_memory
from postil.protocol.calls import Caller
from postil.protocol.errors import PostilError, StoreDamaged
from support.fuzzing import ODD_TEXTS, damaged, joined, json_values, seeded, texts
from support.scene import TARIFF, Scene

SAMPLES = Path(__file__).parent.parent / "transfer" / "fixtures"
STORES = ["**/lanternfish-memory.json", "**/project/*/insights.json", "**/project/*/experience.json", "**/tasks.json"]
STORES += ["**/global.json", "**/mem-*-d4e5f6.json"]
VALUES = json_values(texts(["a", "tariff.py", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "AAAA"]))
MARKDOWN = [
    "\n",
    "\n",
    "\n\n",
    "# ",
    "Never",
    "Rules",
    "do not ",
    "a",
    ":",
    "**",
    "- ",
    "  ",
    "1、",
    "> ",
    "```",
    "<!--",
]
MARKDOWN += ["-->", "===", "[a]: b", "禁止", "❌", "- " * 30, *ODD_TEXTS]


@pytest.fixture
def check(scene, pool, tmp_path_factory):
    scene.project({"tariff.py": TARIFF})

    def check(name, text):
        with ExitStack() as stack:
            fresh = Scene(tmp_path_factory.mktemp("import").resolve(), stack, pool)
            fresh.put({name: text})
            client = fresh.local(root=scene.root)
            report = None
            with suppress(PostilError), open_request(client) as request:
                report = import_memory(request, fresh.root / name, {})
            exercise(client)
            return report

    return check


def open_request(client):
    return client.memory.request(Caller(root=str(client.root)))


def exercise(client):
    """Use all that was imported in every way that reads it, and check that no store turns out to be damaged."""
    with open_request(client) as request:
        assert export_memory(request, "markdown", with_global=True)
        exported = json.loads(export_memory(request, with_global=True))
    agent = {"session": "s"}
    requests = [("manage_task", agent, {"action": "select", "id": task["id"]}) for task in exported["tasks"]]
    calls = [{"tool": "bash", "command": "git push"}, {"tool": "edit", "path": "tariff.py"}]
    requests += [("session/context", agent, {"message": "compute_tariff cents", "calls": calls})]
    requests += [(method, None, {}) for method in ("panel/overview", "session/list", "memory_audit", "query_memory")]
    for note in exported["notes"]:
        requests += [
            ("read_memory", None, {"ref": note["id"], "history": True}),
            ("panel/note", None, {"id": note["id"]}),
            ("query_memory", None, {"query": note["title"]}),
            ("revise_memory", None, {"id": note["id"], "action": "undo"}),
            ("revise_memory", None, {"id": note["id"], "action": "confirm"}),
        ]
    for method, caller, params in requests:
        error = None
        try:
            client.request(method, caller, **params)
        except PostilError as raised:
            error = raised
        assert not isinstance(error, StoreDamaged)


def test_an_export(scene, check):
    client, agent = scene.local(), {"session": "earlier"}
    client.request("manage_task", agent, action="select", title="Round prices")
    client.request("session/todos", agent, todos=[{"content": "Look"}])
    fields = {"files": ["tariff.py:2", "tariff.py"], "trigger": {"when": {"writes": ["*.py"]}}, "tags": ["money"]}
    id = client.request("remember", agent, title="Cents", body="Floats drift", priority=1, **fields)["id"]
    client.request("revise_memory", agent, id=id, action="edit", body="Floats drifted", expires_at="2999-01-01")
    client.request("edit_memory_page", agent, command="create", path="a.md", file_text="Cents")
    client.request("manage_task", agent, action="rename", title="Round all prices")
    client.request("end_session", agent, summary="Nearly")
    client.request("session/context", agent, message="Go on")
    client.request("fs/observed", agent, path="tariff.py", access="write")
    client.request("end_session", agent, summary="Done")
    scene.put({"tariff.py": "\n" + TARIFF.replace("compute", "work_out").replace("20", "30")})
    with open_request(client) as request:
        export = json.loads(export_memory(request))

    assert check("export.json", json.dumps(export)).skipped == []

    @seeded(30, keeps_state=True)
    @given(damaged(export, VALUES))
    def run(document):
        check("export.json", json.dumps(document))

    run()


@pytest.mark.parametrize("before", ["text", 3, [], {"anchors": 3}])
def test_history_that_could_not_be_undone_to_is_skipped(check, before):
    when = {"author": "user", "created_at": "2024-05-01T00:00:00Z", "updated_at": "2024-05-01T00:00:00Z"}
    event = {"at": when["created_at"], "author": "user", "action": "edit", "subject": "n-a", "before": before}
    export = {"postil_export": 1, "notes": [{"id": "n-a", "title": "T", "body": "B", **when}], "history": [event]}
    assert [each.cause for each in check("export.json", json.dumps(export)).skipped] == ["damaged"]


@pytest.mark.parametrize("pattern", STORES)
def test_a_plugins_store(check, pattern):
    (sample,) = SAMPLES.glob(pattern)

    @seeded(6)
    @given(damaged(json.loads(sample.read_bytes()), VALUES))
    def run(document):
        check(f".dsh-project-memory/{sample.name}", json.dumps(document))

    run()


@seeded(30)
@given(text=joined(MARKDOWN))
def test_an_instructions_file(check, text):
    check("AGENTS.md", text)
