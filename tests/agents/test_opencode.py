"""The plugin for OpenCode, in the real client. Each run of it costs seconds, so a session checks several things."""

import json
import signal
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from agents import apis, stories
from agents.agent import by_setup, call, write_json
from agents.model import Full
from agents.stories import ANSWER, HELD, assert_reminded, count_holds, guard_archive
from support.sidecar import Sidecar

CHECKOUT = Path(__file__).parents[2]
UNCHECKED = "could not be checked"


def configure(agent, **settings):
    path = agent.home / ".config/opencode/opencode.json"
    write_json(path, json.loads(path.read_text()) | settings)


def as_package(agent, **options):
    """Name the packed plugin in a config file with comments. OpenCode installs it as it would from a registry."""
    archive = agent.bin / "plugin.tgz"
    agent.run("pnpm", "pack", "--out", archive, cwd=CHECKOUT)
    entry = json.dumps([f"opencode-plugin-postil@file:{archive}", options])
    agent.add_files({"opencode.jsonc": f'{{\n  // Project memory\n  "plugin": [{entry}],\n}}\n'})


def ask_sidecar(agent, method, /, **params):
    with closing(Sidecar(agent.project, agent.home / ".local/share/postil")) as sidecar:
        return sidecar.request(method, **params)


def list_sessions(agent):
    return ask_sidecar(agent, "session/list")["sessions"]


def list_indexed(agent):
    return {file["path"] for file in ask_sidecar(agent, "memory_status")["files"]}


def wait_for_indexing(agent, name):
    """A query waits for the reported files. It must find `name`, or it would index them all."""
    return agent.tool("query_memory", query=name)


def find_sidecars(agent):
    processes = psutil.process_iter(["cmdline", "environ"])
    ours = [process for process in processes if (process.info["environ"] or {}).get("HOME") == str(agent.home)]
    return [process for process in ours if "postil" in (process.info["cmdline"] or [])]


def record_requests(agent, monkeypatch):
    """Return a list that fills with every request, those for a title or a summary included."""
    requests, answer = [], agent.model.answer
    monkeypatch.setattr(agent.model, "answer", lambda request: requests.append(request) or answer(request))
    return requests


@pytest.mark.parametrize("install", [by_setup, as_package])
def test_memory(open_agent, install):
    stories.memory(open_agent("opencode", install))


def test_every_way_of_installing_at_once_gives_one_of_everything(open_agent, monkeypatch):
    agent = open_agent("opencode")
    agent.postil("setup", "opencode", "--user")
    as_package(agent)
    configure(agent, mcp={"postil": {"type": "local", "command": ["postil", "mcp"]}})
    agent.add_files({"tax.py": "def vat(x):\n    return x\n"})
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")
    agent.postil("note", "add", "vat rounds down", "NOTE-MARK", "--symbol", "vat")
    everything, sidecars = record_requests(agent, monkeypatch), []
    statuses = {"Read": "completed", "Mend": "in_progress", "Drop": "cancelled"}
    todos = [{"content": text, "status": status, "priority": "high"} for text, status in statuses.items()]
    requests = agent.play(
        "Why is `vat` wrong?",
        planned=call("todowrite", todos=todos),
        noted=agent.tool("remember", title="Ask about rounding", body="Later.", scope="task", tags="tax"),
        summarised=lambda: sidecars.extend(find_sidecars(agent)) or agent.tool("end_session", summary="SUMMARY-MARK"),
    )

    tools = [tool["function"] for tool in requests["first"].body["tools"]]
    (remember,) = (tool for tool in tools if tool["name"] == "postil_remember")
    assert remember["parameters"]["required"] == ["title", "body"]
    for request in requests.values():
        (system,) = (message["content"] for message in request.body["messages"] if message["role"] == "system")
        for mark in ("RULE-MARK", "<postil-usage>"):
            assert system.count(mark) == request.text.count(mark) == 1
        assert request.text.count("NOTE-MARK") == 1
    (title,) = (request for request in everything if not request.tools)
    assert "<postil-" not in title

    (session,) = list_sessions(agent)
    assert session["summary"] == "SUMMARY-MARK"
    (task,) = ask_sidecar(agent, "manage_task", action="list")["tasks"]
    assert session["task"] == task["id"]
    assert {step["content"]: step["status"] for step in task["steps"]} == {"Read": "completed", "Mend": "in_progress"}
    assert "Ask about rounding" in agent.postil("note", "list", "--scope", "task")
    assert len([process for process in sidecars if process.info["cmdline"][-1] in ("serve", "mcp")]) == 1
    assert not find_sidecars(agent)


def test_every_guarded_call_of_an_answer_waits_in_a_worktrees_subfolder(open_agent):
    agent = open_agent("opencode", lambda agent: agent.postil("setup", "opencode", "--user"))
    guard_archive(agent)
    agent.run("git", "add", "--all")
    agent.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Start")
    agent.run("git", "worktree", "add", "../tree")
    commands = ["rm ../archive/1.csv", "touch between", "rm ../archive/1.csv"]
    elsewhere = call("bash", command="rm 2.csv", workdir="../archive", description="A step")
    requests = agent.play(
        "Clear the archive.",
        cwd="../tree/pkg",
        held=[*map(agent.shell, commands), elsewhere],
        corrected=agent.shell("cp -r ../archive kept && rm -v ../archive/1.csv; exit 1"),
        written=agent.shell("echo 'def only_here(): pass' > new.py; exit 1"),
        queried=agent.tool("query_memory", query="only_here"),
        answer=ANSWER,
    )
    assert requests["held"].text.count(HELD) == requests["queried"].text.count(HELD) == 3
    assert all(agent.has_file(f"../tree/pkg/{path}") for path in ("between", "kept/1.csv", "kept/2.csv"))
    assert not agent.has_file("../tree/archive/1.csv")
    assert "pkg/new.py:1" in requests["queried"]
    assert_reminded(agent, requests)  # Only commands that failed have written a file.


def test_files_are_indexed_and_what_was_recalled_stays_in_a_resumed_session(open_agent):
    agent = open_agent("opencode")
    agent.add_files({f"{name}.py": f"def {name}():\n    pass\n" for name in ("read", "edited", "attached", "unseen")})
    agent.postil("note", "add", "MARGIN-MARK", "It is slow.", "--file", "read.py")
    edit = call("edit", filePath="edited.py", oldString="pass", newString="return 1")
    first = agent.play(
        "Look around.",
        flags=["--file=attached.py", "--"],
        used=[agent.read("read.py"), edit, agent.write("written.py", "def written():\n    pass\n")],
        waited=wait_for_indexing(agent, "written"),
        answer=ANSWER,
    )
    assert first["used"].text.count("<postil-margin>") == 1
    assert list_indexed(agent) == {"read.py", "edited.py", "written.py", "attached.py"}
    assert "MARGIN-MARK" not in agent.output

    second = agent.play("Go on.", flags=["--continue"], read=agent.read("read.py"))
    sent = first["used"].body["messages"]
    assert second["read"].body["messages"][: len(sent)] == sent
    assert second["read"].text.count("<postil-margin>") == 1
    (session,) = list_sessions(agent)
    assert session["ended_at"]


def test_a_patch_is_held_and_indexed(open_agent):
    agent = open_agent("opencode")
    guard_archive(agent)
    configure(agent, model="scripted/gpt-5")  # Only these models get the tool.
    write_json(agent.project / "opencode.json", {"provider": {"scripted": {"models": {"gpt-5": {}}}}})
    lines = ["Begin Patch", "Add File: new.py\n+def added(): pass", "Delete File: archive/1.csv", "End Patch"]
    patch = call("apply_patch", patchText="\n".join(f"*** {line}" for line in lines))
    requests = agent.play("Tidy up.", held=patch, retried=patch, waited=wait_for_indexing(agent, "added"))
    assert "HOLD-MARK" in requests["held"]
    assert not agent.has_file("archive/1.csv")
    assert count_holds(agent) == 1
    assert list_indexed(agent) == {"new.py"}


def test_only_the_last_text_of_a_turn_is_its_answer(open_agent, monkeypatch):
    def talk_first(answer, tokens):
        events = list(apis.anthropic_messages(answer, tokens))
        if not isinstance(answer, str):
            text = [event | {"index": 99} for event in apis.anthropic_messages("Let me see.", tokens)]
            events[1:1] = [event for event in text if event["type"].startswith("content_block")]
        return events

    monkeypatch.setitem(apis.STREAMS, "/messages", talk_first)
    agent = open_agent("opencode")
    guard_archive(agent)
    options = {"baseURL": f"{agent.model.url}/v1", "apiKey": "dummy"}
    configure(agent, provider={"scripted": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"model": {}}}})
    requests = agent.play(
        "Clear the archive.",
        written=agent.write("new.py", "x = 1\n"),
        held=[agent.shell("rm archive/1.csv"), agent.shell("rm archive/2.csv")],
        looked=agent.shell("ls"),
        answer=ANSWER,
    )
    assert "Let me see." in requests["held"]
    assert requests["held"].text.count(HELD) == 2
    assert_reminded(agent, requests)
    stored = agent.postil("export")
    assert ANSWER in stored
    assert "Let me see." not in stored


def test_rules_and_notes_return_once_after_a_compaction(open_agent, monkeypatch):
    agent = open_agent("opencode")
    guard_archive(agent)
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")
    limit = {"limit": {"context": 100_000, "output": 1000}}
    write_json(agent.project / "opencode.json", {"provider": {"scripted": {"models": {"model": limit}}}})
    everything = record_requests(agent, monkeypatch)
    agent.model.script("Clear the archive.", held=agent.shell("rm archive/1.csv"), full=Full(agent.shell("ls"), 99_999))
    after = agent.model.script("Some work", held=agent.shell("rm archive/1.csv"))  # That is the summary's text.
    agent.run(*agent.build_command("Clear the archive.", []))
    _title, summary = (request for request in everything if not request.tools)
    assert "RULE-MARK" not in summary
    assert after["first"].text.count("RULE-MARK") == 1
    assert count_holds(agent) == 2
    assert agent.has_file("archive/1.csv")


def test_a_subagent_gets_rules_and_holds_but_adds_no_rule_and_no_summary(open_agent):
    agent = open_agent("opencode")
    guard_archive(agent)
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")
    configure(agent, permission={"postil_forget": "ask"})
    child = agent.model.script(
        "CHILD-MARK",
        ruled=agent.tool("add_rule", kind="must", text="ADDED-MARK"),
        summarised=agent.tool("end_session", summary="SUMMARY-MARK"),
        held=agent.shell("rm archive/1.csv"),
        written=agent.write("new.py", "x = 1\n"),
    )
    task = call("task", description="Look", prompt="CHILD-MARK", subagent_type="general")
    forget = agent.tool("forget", query="The archive is the only copy")
    parent = agent.model.script("Have a subagent look.", delegated=task, forgot=forget)
    agent.run(*agent.build_command("Have a subagent look.", []))
    assert child["first"].text.count("RULE-MARK") == 1
    assert "Subagents cannot add rules" in child["ruled"]
    assert "Only a top-level agent" in child["summarised"]
    assert "HOLD-MARK" in child["held"]
    assert list(child)[-1] == "written"
    assert "call end_session" in parent["delegated"]  # The subagent's work counts as its parent's.
    assert "forgot" not in parent  # With nobody to ask, OpenCode refuses the call and ends the turn.
    assert "ADDED-MARK" not in agent.postil("export")
    (session,) = list_sessions(agent)
    assert session["summary"] is None


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_a_failed_sidecar_lets_no_guarded_call_pass_in_silence(open_agent, fault):
    agent = open_agent("opencode")
    guard_archive(agent)
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")

    def fail_and_remove():
        (sidecar,) = (process for process in find_sidecars(agent) if process.info["cmdline"][-1] == "serve")
        sidecar.send_signal(fault)
        return agent.shell("rm archive/1.csv")

    requests = agent.play("Clear the archive.", held=fail_and_remove)
    assert agent.has_file("archive/1.csv")
    assert UNCHECKED in requests["held"] or "HOLD-MARK" in requests["held"]  # It may be back in time.
    assert "RULE-MARK" in requests["held"]
    assert "postil: the server" in agent.output
    assert not [process for process in find_sidecars(agent) if process.info["cmdline"][-1] == "serve"]


def test_a_missing_postil_is_named_and_stops_only_the_first_answer(open_agent):
    agent = open_agent("opencode", as_package)
    (agent.bin / "postil").unlink()
    requests = agent.play("Go.", held=agent.shell("touch early"), retried=agent.shell("touch late"))
    assert agent.output.count("postil: the server could not be started") == 1
    assert "Check that Postil is installed" in agent.output
    assert UNCHECKED in requests["held"]
    assert not agent.has_file("early")
    assert agent.has_file("late")


def test_a_set_up_whose_installation_has_gone_says_so(open_agent):
    agent = open_agent("opencode")
    loader = agent.project / ".opencode/plugins/postil.js"
    loader.write_text(loader.read_text().replace("index.js", "gone.js"))
    agent.play("Go.", ran=agent.shell("touch ran"))
    assert "Postil is no longer at" in agent.output
    assert str(loader) in agent.output
    assert agent.has_file("ran")
