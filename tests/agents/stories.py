"""What must hold in a real agent, however Postil was installed. Each story takes an agent with an empty project."""

import json

from agents.agent import call
from support.packer import REMEDY, RIGHT_PACKING, WRONG_PACKING, add_packer, count_packings

ANSWER = "It is mended, but not tested (ANSWER-MARK)."
HELD = "This call was not run"
ARCHIVE_TRIGGER = {"when": {"ops": ["file-delete"]}, "guard": {"paths": ["archive/*"]}}


def assert_reminded(agent, requests):
    """Check that a session's work brought one reminder, and that nothing followed the model's answer."""
    *_, last = requests.values()
    assert last.text.count("call end_session") == 1
    assert "call end_session" not in requests["first"]
    assert "answered" not in requests
    assert agent.answer == ANSWER


def count_holds(agent):
    return len(json.loads(agent.postil("audit", "--action", "hold", "--json"))["events"])


def count_sessions(agent):
    events = json.loads(agent.postil("audit", "--json"))["events"]
    return len({event["session"] for event in events} - {None})


def guard_archive(agent):
    """Give the project some code, and an archive that a note guards."""
    agent.add_files({"pkg/tax.py": "def vat(x):\n    return x\n", "archive/1.csv": "a\n", "archive/2.csv": "a\n"})
    agent.postil("note", "add", "The archive is the only copy", "HOLD-MARK", "--trigger", json.dumps(ARCHIVE_TRIGGER))


def memory(agent):
    """What one day saves reaches the next unasked, and a guarded command is held once."""
    agent.add_files({"billing.py": "def charge_order(order):\n    return order.total\n", "archive/1.csv": "a\n"})
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")
    day1 = agent.play(
        "Look into the payment problem.",
        read=agent.read("billing.py"),
        queried=agent.tool("query_memory", query="charge_order"),
        noted=agent.tool(
            "remember",
            title="charge_order bills twice when the gateway retries",
            body="Send an idempotency key. NOTE-MARK",
            symbols=["charge_order"],
        ),
        guarded=agent.tool(
            "remember",
            title="The archive holds the only copy of old invoices",
            body="Back it up first. HOLD-MARK",
            trigger=ARCHIVE_TRIGGER,
        ),
        summarised=agent.tool("end_session", summary="Found the cause; the fix is left. SUMMARY-MARK"),
    )
    assert day1["first"].text.count("RULE-MARK") == day1["summarised"].text.count("RULE-MARK") == 1
    assert agent.tool_prefix + "remember" in day1["first"].tools
    assert "billing.py:1" in day1["queried"]

    day2 = agent.play(
        "Why does `charge_order` misbehave?",
        held=agent.shell("rm archive/1.csv"),
        copied=agent.shell("cp archive/1.csv kept.csv"),
        retried=agent.shell("rm archive/1.csv"),
        written=agent.write("retry.py", "LIMIT = 3\n"),
        answer=ANSWER,
    )
    for mark in ("RULE-MARK", "SUMMARY-MARK", "NOTE-MARK"):
        assert day2["first"].text.count(mark) == 1, mark
    assert "HOLD-MARK" not in day2["first"]
    assert "HOLD-MARK" in day2["held"]
    assert agent.has_file("kept.csv")
    assert not agent.has_file("archive/1.csv")
    assert count_holds(agent) == 1
    assert count_sessions(agent) == 2
    assert_reminded(agent, day2)


def batch(agent):
    """Every call of an answer that fires a trigger waits. Once the model has seen the note, none does."""
    guard_archive(agent)
    commands = ["rm archive/1.csv", "touch between", "rm archive/2.csv"]
    if agent.name == "codex":
        answer = agent.script(f"for (const cmd of {commands}) await tools.exec_command({{cmd}}).then(text, text)")
    else:
        answer = [agent.shell(command) for command in commands]
    agent.play("Clear the archive.", held=answer, corrected=agent.shell("cp -r archive kept && rm -v archive/1.csv"))
    assert agent.has_file("between")
    assert agent.has_file("kept/1.csv")
    assert agent.has_file("kept/2.csv")
    assert not agent.has_file("archive/1.csv")


def failure(agent):
    """A command that fails has still done its work, and the error that it prints recalls its note."""
    agent.postil("note", "add", "ledger_sync: lease 7 is held by nobody", "Restart the broker. NOTE-MARK")
    agent.add_files({"sync.sh": "echo 'error: ledger_sync: lease 12 is held by nobody' >&2; exit 1\n"})
    requests = agent.play("Try it.", failed=agent.shell("echo x > new.py; sh sync.sh"), answer=ANSWER)
    assert "NOTE-MARK" not in requests["first"]
    assert "NOTE-MARK" in requests["failed"]
    assert_reminded(agent, requests)


def learning(agent):
    """With nobody saving anything, a mistake is answered on its second day and forestalled on its third."""
    add_packer(agent.project)
    wrong, right = agent.shell(WRONG_PACKING), agent.shell(RIGHT_PACKING)
    agent.play("Ship the parcels.", failed=wrong, worked=right)

    day2 = agent.play("Ship them again.", failed=wrong, worked=right)
    assert day2["failed"].text.count(REMEDY) > day2["first"].text.count(REMEDY)
    assert count_packings(agent.project) == 4

    day3 = agent.play("One more delivery.", held=wrong, retried=wrong)
    assert REMEDY in day3["first"]
    assert HELD in day3["held"]
    assert count_packings(agent.project) == 5


def moving(agent):
    """A command's paths start where it started, although Claude Code's shell has moved by the time that it ends."""
    agent.add_files({"pkg/tax.py": "def vat(x):\n    return x\n"})
    agent.postil("note", "add", "MARGIN-MARK", "Round each line.", "--file", "pkg/tax.py")
    assert "MARGIN-MARK" in agent.play("Look around.", read=agent.shell("cd pkg && cat tax.py"))["read"]


def continuing(agent):
    """A session that left no summary still tells the next what it wrote and answered."""
    agent.play("Limit the retries.", written=agent.write("retry_limit.py", "LIMIT = 3\n"), answer=ANSWER)
    first = agent.play("Continue where we left off.")["first"]
    assert first.text.count("ANSWER-MARK") == 1
    assert "Limit the retries." in first
    briefing = first.text[first.text.index("Limit the retries.") :]
    assert "retry_limit.py" in briefing[:1000]


def subfolder(agent):
    """An agent that is started in a subfolder has the whole project's memory."""
    guard_archive(agent)
    requests = agent.play("Clear the archive.", cwd="pkg", held=agent.shell("rm ../archive/1.csv"))
    assert "HOLD-MARK" in requests["held"]
    assert agent.has_file("archive/1.csv")


def worktree(agent):
    """Postil follows Claude Code into a worktree."""
    guard_archive(agent)
    agent.run("git", "add", "--all")
    agent.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Start")
    requests = agent.play(
        "Clear the archive.",
        found=call("ToolSearch", query="select:EnterWorktree"),
        entered=call("EnterWorktree", name="w"),
        held=agent.shell("rm archive/1.csv"),
        written=agent.shell("echo 'def late_fee(): ...' > fees.py"),
        queried=agent.tool("query_memory", query="late_fee"),
    )
    assert "fees.py:1" in requests["queried"]
    assert ".claude/worktrees/w" in requests["entered"]
    assert HELD in requests["held"]


def workdir(agent):
    """A command that Codex runs in a nested repository still belongs to the session's project."""
    guard_archive(agent)
    agent.run("git", "init", "--quiet", "vendor/lib")
    command = agent.shell("rm ../../archive/1.csv", workdir=str(agent.project / "vendor/lib"))
    assert HELD in agent.play("Clear the archive.", held=command)["held"]
    assert agent.has_file("archive/1.csv")


def subagent(agent):
    """A subagent gets the rules, but can neither add one nor leave the session's summary."""
    agent.postil("rule", "add", "never", "Indent with tabs (RULE-MARK)")
    child = agent.model.script(
        "CHILD-MARK",
        ruled=agent.tool("add_rule", kind="must", text="ADDED-MARK"),
        summarised=agent.tool("end_session", summary="SUMMARY-MARK"),
    )
    agent.play("Have a subagent look.", **agent.delegate("CHILD-MARK"))
    assert "RULE-MARK" in child["first"]
    assert "Subagents cannot add rules" in child["ruled"]
    assert "Only a top-level agent" in child["summarised"]
    stored = agent.postil("export")
    assert "RULE-MARK" in stored
    assert "ADDED-MARK" not in stored
    assert "SUMMARY-MARK" not in stored


GAPS = {
    "claude-code": [batch, failure, moving, worktree, subagent],
    "codex": [batch, failure, workdir, subagent],
    "gemini": [batch, failure],
    "opencode": [failure],
}
"""For each host, the stories of the ways in which it could get round Postil."""
