"""A session's life: summaries, reminders, counts, abandoned sessions and subagents."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from postil.protocol.calls import Caller
from postil.protocol.errors import BadParams, Conflict, Forbidden
from postil.store.notes.session_state import OwnerProcess
from support.agent import Agent, bash, remember


def sessions(client):
    return {session["id"]: session for session in client.request("session/list")["sessions"]}


def still_open(client):
    return {id for id, session in sessions(client).items() if not session["ended_at"]}


def test_a_summary_closes_the_callers_session_until_the_human_speaks(scene):
    client = scene.local({})
    agent, _ = Agent(client), Agent(client, "b")
    agent.step("go")
    agent.request("end_session", summary="Done.")
    agent.step("go")
    assert agent.request("session/turn_ended")["reminder"] is None
    assert still_open(client) == {"b"}
    with pytest.raises(Conflict):
        agent.request("end_session", summary="Done again.")
    agent.step("one more thing")
    assert still_open(client) == {"a", "b"}
    assert agent.request("end_session", summary="More.")["session"]["summary"] == "More."


def test_only_a_top_level_agent_ends_a_session_and_with_a_summary(scene):
    client = scene.local({})
    for caller in (client, Agent(client, "child", subagent=True)):
        with pytest.raises(Forbidden):
            caller.request("end_session", summary="Done.")
    with pytest.raises(BadParams):
        Agent(client).request("end_session", summary=" ")


@pytest.mark.parametrize(("remind", "turns"), [("never", []), ("once", [1]), ("always", [1, 3])])
def test_reminders_follow_work(scene, remind, turns):
    scene.configure(f'[agent]\nremind = "{remind}"')
    agent = Agent(scene.local({"a.txt": ""}))
    reminded = []
    for turn in range(4):
        agent.observe("a.txt", "write" if turn % 2 else "read")
        if agent.request("session/turn_ended")["reminder"]:
            reminded.append(turn)
    assert reminded == turns


@pytest.mark.parametrize(("remind", "steps"), [("never", []), ("once", [(1, 0)]), ("always", [(1, 0), (3, 0)])])
def test_a_host_that_asks_gets_the_reminder_after_the_work_and_not_at_the_end(scene, remind, steps):
    scene.configure(f'[agent]\nremind = "{remind}"')
    agent = Agent(scene.local({"a.txt": ""}))
    reminded = []
    for turn in range(4):
        for step in range(2):
            agent.observe("a.txt", "write" if turn % 2 else "read")
            if "call end_session" in agent.request("session/context", parts=["message", "reminder"])["message"]:
                reminded.append((turn, step))
        assert agent.request("session/turn_ended")["reminder"] is None
    assert reminded == steps


def test_reads_and_writes_are_counted(scene):
    client = scene.local({})
    agent = Agent(client)
    agent.request("read_memory", ref=remember(agent, "Note"))
    agent.request("query_memory", query="note")
    agent.command("/insight save The user's own")
    assert (sessions(client)["a"]["reads"], sessions(client)["a"]["writes"]) == (2, 1)


def test_another_process_s_session_is_closed_only_when_it_has_died(scene):
    client = scene.local({})
    sidecar = scene.sidecar()
    Agent(sidecar, "theirs")
    Agent(client, "a")
    assert still_open(client) == {"theirs", "a"}
    sidecar.process.kill()
    sidecar.process.wait()
    assert still_open(client) == {"a"}
    agent = Agent(client, "b")
    assert still_open(client) == {"a", "b"}
    assert agent.step()["message"] == ""


def test_a_session_on_another_machine_is_closed_after_a_day_of_silence(scene):
    client = scene.local({})
    for hours in (23, 25):
        Agent(client, str(hours))
    with client.memory.request(Caller(str(scene.root))) as request:
        activity = request.notebook.open_or_create().activity
        for state in activity.sessions():
            heartbeat = request.now - timedelta(hours=int(state.id))
            activity.save_session(replace(state, owner=OwnerProcess("elsewhere", 1, 0), heartbeat=heartbeat))
    Agent(client, "new")
    assert still_open(client) == {"23", "new"}


@pytest.mark.parametrize(
    "meta",
    [{"session": "child", "parent": "a"}, {"session": "child"}, {"session": "a"}],
    ids=["own id", "no parent named", "shared id"],
)
def test_a_subagent_has_its_own_context_and_its_parents_task(scene, meta):
    client = scene.local({"a.txt": ""})
    note = remember(client, "Warning", trigger={"when": {"ops": ["git-push"]}})
    agent = Agent(client)
    agent.todos("Mine")
    child = Agent(client, subagent=True, **meta)
    child.todos("Theirs")
    child.observe("a.txt", "write")
    context = child.step(None, bash("git push"))
    assert (context["notes"], "postil-task" in context["message"]) == ([note], False)
    with pytest.raises(Forbidden):
        child.task("archive")
    assert agent.step(None, bash("git push"))["notes"] == [note]
    [task] = agent.task("list")["tasks"]
    assert (task["steps"][0]["content"], task["files"]) == ("Mine", [{"path": "a.txt", "written": True}])
    assert list(sessions(client)) == ["a"]
