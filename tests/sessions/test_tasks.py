"""Tasks: how todo lists and files fill them, the task card, `manage_task` and the slash commands."""

import re

import pytest

from postil.protocol.errors import BadParams, Conflict, NotFound
from support.agent import Agent, bash, block, remember


def card(agent, message=None):
    return block(agent.step(message)["message"], "task")


def test_the_first_todo_list_makes_a_task_and_an_empty_one_only_clears(scene):
    agent = Agent(scene.local({}))
    agent.todos()
    assert agent.task("list")["tasks"] == []
    agent.todos("Fix paging", "Test it")
    agent.todos("Test it")
    assert agent.request("query_memory", query="zebra")["text"].endswith("1 task; manage_task lists them.")
    agent.todos()
    assert [(task["title"], task["steps"]) for task in agent.task("list")["tasks"]] == [("Fix paging", [])]


def test_tasks_can_be_turned_off(scene):
    scene.configure("[agent]\ntasks = false")
    agent = Agent(scene.local({}))
    agent.todos("Fix paging")
    assert agent.task("list")["tasks"] == []


def test_written_files_come_first_and_then_the_most_recent(scene):
    agent = Agent(scene.local(dict.fromkeys("abcd", "")))
    agent.observe("a", "write")
    agent.observe("b")
    agent.todos("Step")
    agent.step(None, bash("echo x > c"))
    agent.observe("d")
    agent.observe("a")
    assert [file["path"] for file in agent.task("show")["task"]["files"]] == [*"cadb"]


def test_a_task_keeps_the_latest_two_hundred_files(scene):
    names = [f"f{number}" for number in range(201)]
    agent = Agent(scene.local(dict.fromkeys(names, ""), index=False))
    for name in names:
        agent.request("fs/observed", path=name)
    assert [file["path"] for file in agent.task("select", title="Read")["task"]["files"]] == names[:0:-1]


def test_the_card_comes_on_change_but_does_not_repeat_the_models_own_todos(scene):
    agent = Agent(scene.local({"a": "", "b": ""}))
    agent.step("go")
    agent.todos("Fix paging")
    assert card(agent, "go") == card(agent, "next") == ""
    agent.observe("a")
    assert card(agent) == ""
    agent.observe("b", "write")
    assert "Written: b" in card(agent)
    agent.request("session/compacted")
    assert "[ ] Fix paging" in card(agent)


def test_a_long_card_keeps_its_budget_and_the_next_step(scene):
    agent = Agent(scene.local({}))
    agent.todos(*(f"Step {number} " + "long " * 50 for number in range(40)), done=20)
    text = card(agent, "go")
    assert len(text) <= 1600
    assert re.search(r"(?s)20/40 steps.*\[ \] Step 20.*left out", text)


def test_every_action(scene):
    client = scene.local({})
    Agent(client, "earlier").todos("Fix paging")
    agent = Agent(client)
    selected = agent.task("select", title="Fix paging")
    id = selected["task"]["id"]
    assert selected["todos"] == [{"content": "Fix paging", "status": "pending"}]
    assert agent.task("rename", title="Paging")["task"]["title"] == "Paging"
    assert "selected" in agent.task("list")["text"]
    assert agent.task("archive")["task"]["archived"]
    assert "selected" not in agent.task("list")["text"]
    assert not agent.task("select", id=id)["task"]["archived"]
    assert agent.task("unbind")["todos"] == []
    assert agent.task("select", title="Other")["task"]["id"] != id
    agent.task("rename", title="Paging")
    for error, params in [(Conflict, {"title": "Paging"}), (NotFound, {"id": "t-none"}), (BadParams, {})]:
        with pytest.raises(error):
            agent.task("select", **params)


def test_task_commands(scene):
    client = scene.local({})
    Agent(client, "earlier").todos("Fix paging")
    agent = Agent(client)
    assert "Fix paging" in agent.command("/tasks")["text"]
    agent.request("session/todos", todos=agent.command("/task switch Fix paging")["todos"])
    assert "Fix paging" in card(agent)
    assert "t-shirt sizes" in agent.command("/task rename t-shirt sizes")["text"]
    with pytest.raises(NotFound):
        agent.command("/task switch Fix pagin")
    assert agent.command("/task new Other")["todos"] == []
    assert "Other" in agent.command("/task")["text"]
    assert "Archived" in agent.command("/task archive")["text"]
    for line in ("/task dance", "/task switch", "/insight show", "/other"):
        with pytest.raises(BadParams):
            agent.command(line)


def test_note_commands_act_as_the_user(scene):
    agent = Agent(scene.local({}))
    id = re.search(r"n-\w+", agent.command("/insight save Round last | Or lose cents")["text"])[0]
    agent.command(f"/insight edit {id} Or lose pennies")
    assert re.search("(?s)by the user.*pennies", agent.command(f"/insight show {id}")["text"])
    agent.command(f"/insight promote {id}")
    assert id in agent.command("/insight list global")["text"]
    assert id in agent.command("/insight find pennies")["text"]
    agent.command(f"/insight delete {id}")
    assert id not in agent.command("/insight")["text"]


def test_a_tasks_note_is_promoted_as_more_tasks_restate_it(scene):
    client = scene.local({})
    agents = [Agent(client, session) for session in "abc"]
    for agent in agents:
        agent.todos("Step")

    def restate(agent):
        note = client.request("read_memory", ref=remember(agent, "E3107 is length", scope="task"))["note"]
        return note["id"], note["scope"], note["proposed_global"]

    id, *_ = restate(agents[0])
    assert restate(agents[0]) == (id, "task", False)
    assert [agent.step("E3107")["notes"] for agent in agents[:2]] == [[id], []]
    assert restate(agents[1]) == (id, "project", False)
    assert restate(agents[2]) == (id, "project", True)


@pytest.mark.parametrize(("toolset", "count"), [("core", 11), ("full", 13)])
def test_a_host_gets_self_contained_schemas(scene, toolset, count):
    toolbox = scene.local({}).request("host/tools", toolset=toolset)
    assert len(toolbox["tools"]) == count
    assert [command["name"] for command in toolbox["commands"]] == ["tasks", "task", "insight"]
    for tool in toolbox["tools"]:
        schema = tool["parameters"]
        assert tool["description"]
        assert schema["type"] == "object"
        assert set(schema.get("required", ())) <= set(schema["properties"])
        assert not re.search(r"\$ref|'_meta'|'root'", str(schema))


def test_a_step_that_redaction_lengthens_is_cut_and_harms_no_note(scene):
    agent = Agent(scene.local({}))
    id = remember(agent, "Cents")
    agent.todos(("password = " + "Xk9#q2z").rjust(10_000, "\n"))
    (step,) = agent.task("show")["task"]["steps"]
    assert (len(step["content"]), "Xk9" in step["content"]) == (10_000, False)
    assert [hit["id"] for hit in agent.client.hits("", type="note")] == [id]
