"""Query expansion and reflection, through the real harness's `ctx.llm`."""

import json
from pathlib import Path

from harness.dsh import eventually
from harness.model import call

STEPS = [{"content": "Fix the tariff", "status": "completed"}]
DRAFTS = {
    "lessons": [{"title": f"Lesson {word}", "body": f"About {word}."} for word in ("alpha", "beta", "gamma", "delta")],
    "decisions": [{"title": "Keep cents as integers", "body": "Floats drift.", "files": ["prices.py"]}],
}


def prepare(harness, profile):
    (harness.project / "prices.py").write_text("def compute_tariff(weight):\n    return weight * 3\n")
    harness.postil("setup", "dsh", "--profile", profile)
    harness.configure(profile)
    harness.postil("index")
    settings = '[host_model]\nexpansion = true\nreflection = true\n[agent]\nremind = "never"\n'
    Path(harness.env["POSTIL_HOME"], "config.toml").write_text(settings)


def drafts(harness):
    return json.loads(harness.postil("note", "list", "--status", "draft", "--json"))["hits"]


def test_searches_are_expanded_and_a_left_task_is_reflected_on_before_a_headless_run_exits(harness):
    prepare(harness, "headless")
    harness.model.side_replies += ['```json\n["tariff", "运费"]\n```', "I would rather not.", 400, json.dumps(DRAFTS)]
    sent, _ = harness.headless(
        "Mend the {{prices}}",
        todos=call("todo_write", todos=STEPS),
        read=call("read", file_path="prices.py"),
        expanded=call("query_memory", query="shipping fee"),
        again=call("query_memory", query="shipping fee"),
        malformed=call("query_memory", query="compute_tariff"),
        failed=call("query_memory", query="weight"),
        resting=call("query_memory", query="freight cost"),
        archived=call("manage_task", action="archive"),
    )
    for step in ("expanded", "again", "malformed", "failed"):
        assert "prices.py:1" in sent[step].result, step
    assert "Nothing found" in sent["resting"].result
    *expansions, reflection = harness.model.side_requests
    assert [request.prompts for request in expansions] == ['"shipping fee"', '"compute_tariff"', '"weight"']
    assert all(request.body["thinking"] == {"type": "disabled"} for request in harness.model.side_requests)
    for part in ("[x] Fix the tariff", "user: Mend the {{prices}}", "calls read", "return weight * 3"):
        assert part in reflection.prompts
    assert sorted((hit["kind"], hit["author"], hit["scope"]) for hit in drafts(harness)) == [
        ("decision", "reflection", "task"),
        *[("lesson", "reflection", "task")] * 3,
    ]
    doctor = harness.postil("doctor")
    assert "expansion  Failed. The agent's model failed" in doctor
    assert "reflection Ready" in doctor
    assert "ok      dsh        Connected by the plugin in headless. A hook last fired here at" in doctor


def test_a_task_that_the_user_leaves_is_reflected_on_and_bad_replies_cost_nothing(harness):
    prepare(harness, "web")
    harness.model.side_replies += [400, '{"lessons": [{"title": ', json.dumps(DRAFTS)]
    with harness.web() as web:
        session = web.session()
        for number, problem in enumerate(
            ["The agent's model failed", "did not answer with the JSON", "reflection Ready"]
        ):
            assert drafts(harness) == []
            steps = [{"content": f"Part {number}", "status": "pending"}]
            web.turn(session, f"Start part {number}", todos=call("todo_write", todos=steps))
            web.command(session, "/task unbind")
            eventually(lambda problem=problem: problem in harness.postil("doctor"))
        assert len(drafts(harness)) == 4
        assert len([line for line in web.told if "reflection" in line]) == 1
