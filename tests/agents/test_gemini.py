"""What is particular to Gemini CLI, in the real client."""

import json

from agents import stories
from agents.agent import by_setup, call
from agents.model import Full


def test_reads_are_indexed_and_todos_start_a_task(open_agent):
    agent = open_agent("gemini")
    agent.add_files({"pkg/tax.py": "def vat(x):\n    return x\n", "my rates.py": "def rate():\n    return 1\n"})
    agent.postil("note", "add", "Round each line", "MARGIN-MARK", "--file", "pkg/tax.py")
    agent.postil("note", "add", "Ask the tax office", "ATTACHED-MARK", "--file", "my rates.py")
    todos = [{"description": "Read it", "status": "completed"}, {"description": "Mend it", "status": "in_progress"}]
    requests = agent.model.script(
        "Compare",
        read=agent.read("pkg/tax.py"),
        planned=call("write_todos", todos=[*todos, {"description": "Rewrite it", "status": "cancelled"}]),
        waited=agent.tool("query_memory", query="vat", wait_for_previous=True),
    )
    agent.run(*agent.build_command(r"Compare @my\ rates.py with the rest.", []))
    # The briefing lists every title, and only the margin gives a note's file.
    assert "- my rates.py n-" in requests["first"]
    assert "- pkg/tax.py n-" not in requests["first"]
    assert "- pkg/tax.py n-" in requests["read"]
    assert "pkg/tax.py:1-2 def vat" in requests["waited"]
    (task,) = json.loads(agent.postil("export"))["tasks"]
    assert task["steps"] == [{"content": todo["description"], "status": todo["status"]} for todo in todos]
    assert {file["path"] for file in task["files"]} == {"pkg/tax.py", "my rates.py"}


def test_rules_return_on_resuming_and_after_a_compression(open_agent):
    agent = open_agent("gemini")
    agent.postil("rule", "add", "never", "Indent with tabs")
    # Gemini cuts the history only before a prompt, and keeps its last 30%.
    agent.play("Count.", printed=agent.shell("echo EARLY-MARK; seq 6000"))
    requests = agent.play(
        "Go on.",
        flags=["--resume", "latest"],
        compressed=Full(agent.shell("true"), 900_000),
        told=[agent.shell("echo 1"), agent.shell("echo 2")],
        later=agent.shell("echo 3"),
    )
    assert "EARLY-MARK" in requests["first"]
    assert "EARLY-MARK" not in requests["compressed"]
    # The copy that came with the second prompt is in the part that is kept.
    assert [request.text.count("&lt;postil-rules") for request in requests.values()] == [1, 1, 2, 2]


def test_a_subagent_has_its_own_holds_and_adds_no_rule(open_agent):
    agent = open_agent("gemini")
    stories.guard_archive(agent)
    agent.postil("rule", "add", "never", "Indent with tabs")
    child = agent.model.script(
        "CHILD-MARK",
        looked=agent.shell("ls"),
        held=[agent.shell("rm archive/1.csv"), agent.shell("rm archive/2.csv", wait_for_previous=True)],
        corrected=agent.shell("cp -r archive kept && rm archive/1.csv"),
        ruled=agent.tool("add_rule", kind="must", text="ADDED-MARK"),
        done=call("complete_task", result={"response": "Done."}),
    )
    parent = agent.play(
        "Have a subagent look.",
        delegated=call("invoke_agent", agent_name="generalist", prompt="CHILD-MARK"),
        held=agent.shell("rm archive/2.csv"),
        ruled=agent.tool("add_rule", kind="must", text="PARENT-MARK"),
    )
    assert "&lt;postil-rules" in child["looked"]
    assert agent.has_file("kept/1.csv")
    assert not agent.has_file("archive/1.csv")
    assert "HOLD-MARK" in parent["held"]
    assert agent.has_file("archive/2.csv")
    assert "Subagents cannot add rules" in child["ruled"]
    rules = agent.postil("export")
    assert "PARENT-MARK" in rules
    assert "ADDED-MARK" not in rules


def test_a_subfolder_has_the_projects_memory(open_agent):
    stories.subfolder(open_agent("gemini", lambda agent: agent.postil("setup", "gemini", "--user")))


def test_set_up_alone_lets_it_save_a_note_in_settings_with_comments(open_agent):
    def by_setup_among_comments(agent):
        agent.add_files({".gemini/settings.json": '// Ours\n{\n  "ui": {"hideTips": true} // Quiet\n}\n'})
        by_setup(agent)

    agent = open_agent("gemini", by_setup_among_comments)
    requests = agent.model.script("Keep it.", saved=agent.tool("remember", title="The gateway retries", body="Twice."))
    agent.run("gemini", "--model", "gemini-2.5-pro", "--prompt", "Keep it.")
    assert "Saved n-" in requests["saved"]
    assert "A hook last fired" in agent.postil("doctor")
