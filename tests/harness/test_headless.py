"""What the model is sent by `dsh --profile headless`. A run is slow, so each test asks much of one."""

import json
import shlex
from pathlib import Path

from harness.dsh import MODEL_KEY, PLUGIN, eventually
from harness.model import call
from support.pdf import build_pdf
from support.sidecar import POSTIL

PRICES = """\
def compute_tariff(weight):
    return weight * 3


def round_cents(amount):
    return round(amount, 2)


def format_invoice(total):
    return f"{total} EUR"
"""
STEPS = [{"content": "Rework the tariff", "status": "in_progress"}, {"content": "Tell billing", "status": "pending"}]
CORE_TOOLS = {"query_memory", "read_code", "remember", "add_rule", "manage_task", "end_session"}


def test_what_one_run_learns_reaches_the_next(harness):
    prices = harness.project / "prices.py"
    prices.write_text(PRICES)
    (harness.project / "customs.pdf").write_bytes(build_pdf(["Cover", "Zeppelin freight is duty free."]) + b"%\0\n")
    harness.postil("setup", "dsh", "--profile", "headless")
    harness.configure("headless")
    harness.env |= {"GITHUB_TOKEN": "a-token", "ANY_NAME_AT_ALL": MODEL_KEY}
    environments = []

    def finish():
        environments.extend(sidecar.environ() for sidecar in harness.sidecars())
        return call("end_session", summary="The tariff is half reworked.")

    release = call("bash", command="echo ran >> ran.log && git tag v1", description="Tag the release")
    child = harness.model.script(
        "Check the rounding", rule=call("add_rule", kind="must", text="Obey the subagent"), _=call("glob", pattern="*")
    )
    sent, told = harness.headless(
        "Let us begin",
        todos=call("todo_write", todos=STEPS),
        read=call("read", file_path="prices.py", offset=1, limit=6),
        symbol=call("query_memory", query="compute_tariff", _meta={"root": str(harness.home)}),
        code=call("read_code", ref="compute_tariff", show="source"),
        pdf=call("read", file_path="customs.pdf"),
        page=call("query_memory", query="zeppelin freight", limit="5", status="active", tags=None),
        note=call("remember", title="Weights are in grams", body="Kilos overcharge.", symbols=["compute_tariff"]),
        subagent=call("subagent", description="Check", prompt="Check the rounding", run_in_background=False),
        trigger=call(
            "remember", title="Tags deploy at once", body="Ask first.", trigger={"when": {"ops": ["release"]}}
        ),
        summary=finish,
    )
    assert told == []
    assert sent["first"].tools >= CORE_TOOLS
    assert "memory_status" not in sent["first"].tools
    assert "status" not in sent["first"].parameters("query_memory"), "it is accepted all the same, in the step `page`"
    assert "query_memory" in sent["first"].system
    assert "Rework the tariff" not in sent["todos"].new_text
    assert "prices.py:1" in sent["symbol"].result
    assert "1\tdef compute_tariff" in sent["code"].result
    assert sent["pdf"].result.startswith("Error")
    assert "customs.pdf" in sent["page"].result
    assert "[FORBIDDEN]" in child["rule"].result
    assert [step for step, request in sent.items() if "call end_session" in request.new_text] == ["todos"]
    assert not sent["summary"].result.startswith("Error")
    (environment,) = environments
    assert {MODEL_KEY, "a-token"}.isdisjoint(environment.values())
    eventually(lambda: not harness.processes())

    prices.write_text(PRICES.replace("* 3", "* 4").replace("EUR", "USD"))
    sent, told = harness.headless(
        "Why does compute_tariff overcharge?",
        resume=call("manage_task", action="select", title="Rework the tariff"),
        held=release,
        retry=release,
        summary=call("end_session", summary="Tagged."),
    )
    assert told == []
    assert "Kilos overcharge." in sent["first"].new_text
    assert "The tariff is half reworked." in sent["first"].new_text
    assert "Obey the subagent" not in sent["first"].system
    assert "Tell billing" in sent["resume"].result
    assert "compute_tariff" in sent["resume"].result
    assert "round_cents" not in sent["resume"].result, "it has not changed"
    assert "format_invoice" not in sent["resume"].result, "it was not among the lines read"
    assert "Tags deploy at once" in sent["held"].result
    assert "Tags deploy at once" not in sent["retry"].result + sent["retry"].new_text
    assert (harness.project / "ran.log").read_text() == "ran\n"
    eventually(lambda: not harness.processes())


def test_a_missing_sidecar_costs_no_turn_and_is_found_on_the_path_later(harness):
    harness.run("dsh", "plugin", "--profile", "headless", "add", str(PLUGIN))
    harness.configure("headless", toolset="full", toolSeconds="soon", comand="postil")
    (harness.project / "prices.py").write_text(PRICES)
    script = harness.bin / "postil"

    def install_postil():
        draft = script.with_suffix(".draft")
        draft.write_text(f'#!/bin/sh\nexec {shlex.join(POSTIL)} "$@"\n')
        draft.chmod(0o755)
        draft.rename(script)
        # The read was kept for the sidecar, and is sent along with the registration of the tools.
        eventually(lambda: json.loads(harness.postil("status", "--json"))["totals"]["files"])
        return call("glob", pattern="*.py")

    sent, told = harness.headless(
        "Let us begin",
        read=call("read", file_path="prices.py"),
        installed=install_postil,
        symbol=call("query_memory", query="round_cents"),
    )
    assert "def compute_tariff" in sent["read"].result
    assert CORE_TOOLS.isdisjoint(sent["read"].tools)
    assert sent["installed"].tools >= {*CORE_TOOLS, "memory_status"}
    assert "prices.py:5" in sent["symbol"].result
    wrong_value, wrong_key, missing = told
    assert "`toolSeconds` must be a number" in wrong_value
    assert "`comand` is unknown" in wrong_key
    assert "spawn postil ENOENT" in missing
    eventually(lambda: not harness.processes())


def test_a_sidecar_that_hangs_at_its_start_is_told_of_and_ended(harness):
    harness.postil("setup", "dsh", "--profile", "headless")
    harness.configure("headless", command=["sh", "-c", "sleep 600; exit"], startSeconds=0.2)
    sent, told = harness.headless("Let us begin", shell=call("bash", command="echo $((6 * 7))", description="Count"))
    assert "42" in sent["shell"].result
    assert ["did not start in 0.2 s" in line for line in told] == [True]
    eventually(lambda: not harness.processes())


def test_rules_get_past_a_persona_that_drops_them_and_each_turn_has_one_reminder(harness):
    harness.postil("setup", "dsh", "--profile", "headless")
    harness.configure("headless")
    settings = Path(harness.env["POSTIL_HOME"], "config.toml")
    settings.parent.mkdir(exist_ok=True)
    settings.write_text('[agent]\nremind = "always"\n')
    persona = harness.home / "persona.mjs"
    persona.write_text(
        "export const inject = ['systemPrompt']\n"
        "export const apply = (ctx) =>\n"
        "  void ctx.systemPrompt.section({ name: 'terse', order: 0, text: 'Be terse.', complete: true })\n"
    )
    patch = [{"insert": [{"id": "terse", "name": str(persona)}]}]
    (harness.profiles.parent / "cordis.patch.yml").write_text(json.dumps(patch))
    sent, _ = harness.headless(
        "Let us begin",
        rule=call("add_rule", kind="never", text="Touch the ledger"),
        write=call("write", file_path="a.py", content="a = 1\n"),
        more=call("write", file_path="b.py", content="b = 2\n"),
    )
    assert sent["rule"].system == "Be terse."
    assert "Touch the ledger" in sent["rule"].new_text
    assert [step for step, request in sent.items() if "call end_session" in request.new_text] == ["write"]
