"""The door's table agrees with the declarations, and a request resolves each thing once."""

import importlib
import pkgutil
from collections import Counter
from typing import get_type_hints

import pytest

from postil.memory.request import Request
from postil.memory.service.dispatch import HANDLERS, handler_of
from postil.memory.service.host import HostClient
from postil.protocol import methods
from postil.protocol.calls import Caller, Operation
from postil.protocol.methods.indexing import FS_OBSERVED, Observed
from postil.protocol.methods.sessions import SESSION_CONTEXT, SESSION_START, ContextQuery, Nothing
from postil.protocol.operations import OPERATIONS
from postil.protocol.stored.tasks import Step
from postil.store.home import Home
from postil.store.notes import identity
from postil.store.notes.activity import ActivityStore
from support.scene import TARIFF


def test_every_declared_operation_is_listed_and_has_a_handler():
    modules = [
        importlib.import_module(each.name)
        for each in pkgutil.iter_modules(methods.__path__, "postil.protocol.methods.")
    ]
    declared = {value.name for module in modules for value in vars(module).values() if isinstance(value, Operation)}
    assert declared == OPERATIONS.keys() == HANDLERS.keys()


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=OPERATIONS)
def test_a_handler_has_the_declared_types(operation):
    """The type checker cannot see this, since the table names handlers by string."""
    hints = get_type_hints(handler_of(operation.name))
    first, second, *_ = hints.values()
    expected = (Request if operation.needs_project else Home, operation.params, operation.result)
    assert (first, second, hints["return"]) == expected


@pytest.fixture
def count_calls(monkeypatch):
    calls = Counter()

    def watch(owner, *names):
        def counted(name, real):
            return lambda *arguments: calls.update([name]) or real(*arguments)

        for name in names:
            monkeypatch.setattr(owner, name, counted(name, getattr(owner, name)))
        return calls

    return watch


def test_a_query_reads_the_settings_and_the_projects_id_once(scene, count_calls):
    client = scene.local({"prices.py": TARIFF})
    client.request("remember", title="compute_tariff rounds", body="Half up.", symbols=["compute_tariff"])
    client.request("query_memory", query="compute_tariff")  # It waits for the indexing that the note started.
    count_calls(Home, "settings")
    calls = count_calls(identity, "find_id")
    answer = client.request("query_memory", {"session": "s"}, query="compute_tariff")
    assert {hit["type"] for hit in answer["hits"]} == {"symbol", "note"}
    assert calls == {"settings": 1, "find_id": 1}


def test_a_hook_loads_and_saves_its_session_once(scene, count_calls):
    scene.local({"prices.py": TARIFF}).request("add_rule", kind="must", text="Sign commits")
    memory, caller = scene.local(one_shot=True).memory, Caller(str(scene.root), "s")
    calls = count_calls(ActivityStore, "session", "save_session")
    with memory.open_for_hook(HostClient, caller) as client:
        client.perform(SESSION_START, Nothing())
        client.perform(FS_OBSERVED, Observed(path="prices.py"))
        first = client.perform(SESSION_CONTEXT, ContextQuery(system_dropped=True))
    assert calls == {"session": 1, "save_session": 1}
    assert "Sign commits" in first.message
    assert memory.perform(SESSION_CONTEXT, ContextQuery(system_dropped=True), caller).message == ""


def test_a_hook_saves_its_new_task_at_once_in_case_it_is_ended(scene):
    user = scene.local({})
    with scene.local(one_shot=True).memory.open(HostClient, Caller(str(scene.root), "s")) as client:
        client.merge_todos([Step("Round last", "pending")])
        (session,) = user.request("session/list")["sessions"]
    assert session["task"] == user.request("manage_task", action="list")["tasks"][0]["id"]


def test_notes_are_found_while_git_no_longer_accepts_the_repository(scene):
    user = scene.local({})
    id = user.request("remember", title="Round last", body="Or cents are lost.")["id"]
    (scene.root / ".git" / "HEAD").unlink()
    assert user.request("read_memory", ref=id)["note"]["title"] == "Round last"
