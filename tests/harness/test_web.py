"""What the model is sent by `dsh web`, which has several turns, slash commands and presets."""

from harness.dsh import eventually
from harness.model import call

RULE = "Write {{ user.name }} and {{id}} in templates, 名前 too"
STEPS = [{"content": "Port the mailer", "status": "in_progress"}]


def test_compaction_commands_and_the_minimal_preset(harness):
    (harness.project / "mailer.py").write_text("".join(f"def send_{n}():\n    return {n}\n" for n in range(200)))
    harness.postil("setup", "dsh", "--profile", "web")
    harness.configure("web")
    with harness.web() as web:
        session = web.session()
        sent = web.turn(
            session,
            "Let us begin",
            rule=call("add_rule", kind="must", text=RULE),
            page=call("edit_memory_page", command="create", path="MEMORY.md", file_text="Mail goes via {{relay}}."),
            todos=call("todo_write", todos=STEPS),
            read=call("read", file_path="mailer.py"),
            summary=call("end_session", summary="Began the port."),
        )
        assert RULE not in sent["first"].system
        assert RULE in sent["rule"].system
        assert RULE not in sent["summary"].prompts
        assert "{{relay}}" not in web.turn(session, "Carry on")["first"].new_text

        assert web.command(session, "/compact")["kind"] == "success"
        compacted = web.turn(session, "And now?")["first"]
        assert "Let us begin" not in compacted.prompts
        assert RULE in compacted.system
        assert RULE not in compacted.new_text
        assert "Mail goes via {{relay}}." in compacted.new_text

        other = web.session()
        assert "Port the mailer" in web.command(other, "/tasks")["text"]
        assert web.command(other, "/task switch Port the mailer")["kind"] == "success"
        assert web.events(other, "todo/write") == [{"todos": STEPS}]
        assert "Port the mailer" in web.turn(other, "Where were we?")["first"].new_text
        web.command(other, "/insight save Relays drop large mail | Keep it under 10 MB.")
        assert "Relays drop large mail" in web.command(other, "/insight")["text"]
        refused = web.command(other, "/task juggle")
        assert (refused["kind"], refused["text"][:12]) == ("error", "[BAD_PARAMS]")

        switched = web.session()
        web.call("agentPreset.select", sessionId=switched, agentPreset="minimal")
        for minimal in (web.session(agentPreset="minimal"), switched):
            view = call("str_replace_editor", command="view", path=str(harness.project / "mailer.py"))
            sent = web.turn(minimal, "Be brief", view=view)
            assert RULE not in sent["first"].system
            assert sent["view"].prompts.count(RULE) == 1
        assert web.told == []
    eventually(lambda: not harness.processes())


def test_a_killed_or_stuck_sidecar_costs_no_turn_and_is_restarted(harness):
    (harness.project / "mailer.py").write_text("def send_mail():\n    pass\n")
    harness.postil("setup", "dsh", "--profile", "web")
    harness.configure("web", contextSeconds=4)
    struck = []

    def strike(how, then):
        def step():
            struck.extend(harness.sidecars())
            getattr(struck[-1], how)()
            return then

        return step

    with harness.web() as web:
        sent = web.turn(
            web.session(),
            "Let us begin",
            rule=call("add_rule", kind="must", text=RULE),
            killed=strike("kill", call("read", file_path="mailer.py")),
            restarted=call("query_memory", query="send_mail"),
            stuck=strike("suspend", call("read", file_path="mailer.py")),
            replaced=call("query_memory", query="send_mail"),
        )
        for outage in (sent["killed"], sent["stuck"]):
            assert "def send_mail" in outage.result
            assert RULE in outage.system
        assert "mailer.py:1" in sent["restarted"].result
        assert "mailer.py:1" in sent["replaced"].result
        assert len({*struck, *harness.sidecars()}) == 3
        assert len(web.told) == 1

        # Not even a sidecar that is stuck at the end outlives the host.
        strike("suspend", None)()
    eventually(lambda: not harness.processes())
