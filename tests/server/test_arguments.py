"""A tool's arguments are read as meant, and real mistakes get one refusal."""

import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import inspect

from postil.protocol.errors import BadParams
from postil.protocol.operations import OPERATIONS
from postil.server.params import parse_params
from support.fuzzing import damaged, json_values, seeded, texts, values_of
from support.scene import TARIFF

TOOLS = [name for name, operation in OPERATIONS.items() if operation.audience == "agent"]
NOTE = {"title": "Cents", "body": "Never floats."}
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
LOOKALIKES = st.sampled_from(["a.py", "5", "false", "null", '["a"]', '{"a": 1}', '"a"', "[id].tsx", "连接池"])


def read(tool, /, **arguments):
    return parse_params(OPERATIONS[tool], arguments)


def refusal(tool, /, **arguments):
    with pytest.raises(BadParams) as raised:
        read(tool, **arguments)
    return str(raised.value)


def garble(draw, value, kind):
    """Return the value as a model might send it. What has the type of text stays as it is."""
    while isinstance(kind, inspect.Metadata | inspect.UnionType):
        kind = kind.type if isinstance(kind, inspect.Metadata) else kind.types[0]
    if isinstance(kind, inspect.StrType):
        return value
    if isinstance(value, dict) and value:  # An empty one clears its field, and one that is all blanks does not.
        fields = {field.name: field.type for field in kind.fields}
        value = {name: garble(draw, item, fields[name]) for name, item in value.items()}
        for name in sorted(fields.keys() - value.keys()):
            may_be_empty = name in ("body", "file_text", "insert_text")
            if draw(st.booleans()):
                value[name] = None if may_be_empty else draw(st.sampled_from([None, ""]))
    elif isinstance(value, list) and isinstance(kind, inspect.ListType):
        value = [garble(draw, item, kind.item_type) for item in value]
        if value in (["a.py"], ["5"], ["[id].tsx"]) or (len(value) == 1 and isinstance(value[0], dict)):
            return value[0] if draw(st.booleans()) else value
    return json.dumps(value) if draw(st.booleans()) else value


@pytest.mark.parametrize("tool", TOOLS)
def test_garbled_arguments_mean_what_the_well_typed_ones_do(tool):
    params = OPERATIONS[tool].params

    @seeded(40)
    @given(values_of(params, lambda name: LOOKALIKES), st.data())
    def run(arguments, data):
        garbled = garble(data.draw, arguments, inspect.type_info(params))
        garbled = json.loads(garbled) if isinstance(garbled, str) else garbled
        assert read(tool, **garbled) == read(tool, **arguments) == msgspec.convert(arguments, params)

    run()


@pytest.mark.parametrize("tool", TOOLS)
def test_any_arguments_are_read_or_refused_in_our_own_words(tool):
    params, text = OPERATIONS[tool].params, texts(["a", "[", '["\\ud83d"]', "NaN", "1e999", "[" * 5000])

    @seeded(40)
    @given(values_of(params, lambda name: text).flatmap(lambda arguments: damaged(arguments, json_values(text))))
    def run(arguments):
        try:
            result = read(tool, **arguments)
        except BadParams as error:
            result = str(error)
        assert isinstance(result, params) or any(words in result for words in ("must be", "is missing", "Unknown"))

    run()


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        ("query_memory", {"limit": "5", "explain": "False", "offset": 2.0}, {"limit": 5, "offset": 2}),
        ("query_memory", {"query": 404, "type": " Note", "tags": 7}, {"query": "404", "type": "note", "tags": ["7"]}),
        ("query_memory", {"query": "", "kind": [], "files": {}, "limit": " "}, {}),
        ("query_memory", {"tags": json.dumps('["a"]')}, {"tags": ["a"]}),
        ("remember", {**NOTE, "expires_at": "", "task": ""}, NOTE),
        ("remember", {**NOTE, "steps": '{"a": 1}'}, {**NOTE, "steps": ['{"a": 1}']}),
        ("remember", {**NOTE, "files": [], "tags": ""}, {**NOTE, "files": []}),
        ("edit_memory_page", {"command": "view", "view_range": '["1", 2]'}, {"command": "view", "view_range": [1, 2]}),
        (
            "edit_memory_page",
            {"command": "create", "file_text": "", "insert_text": "", "new_str": "", "old_str": ""},
            {"command": "create", "file_text": "", "insert_text": ""},
        ),
    ],
)
def test_what_is_sent_and_what_it_means(tool, sent, meant):
    assert read(tool, **sent) == msgspec.convert(meant, OPERATIONS[tool].params)


def test_one_refusal_names_every_wrong_field_and_what_it_takes():
    evidence = {"attempts": [{"action": "Floats", "outcome": "bad"}], "symptom": "Drift"}
    assert refusal("remember", title=None, body="B", kind="tip", priority=9, tags='["a", ', evidence=evidence) == (
        "[BAD_PARAMS] remember: `kind` must be one of decision, fact, goal, lesson, procedure, rule. "
        "`tags` must be a JSON list of at most 100 items, each non-empty text of at most 1,000 characters. "
        "`evidence.attempts[0].outcome` must be one of failed, partial, succeeded. "
        "Unknown: `evidence.symptom`; `evidence` takes symptoms, facts, hypotheses, attempts, changes, constraints, "
        "verification. `priority` must be a whole number from 0 up to 3. "
        "`title` is missing: give text of at most 500 characters. Correct that and try again."
    )


def test_a_refusal_is_short_and_holds_no_credential():
    evidence = {"x" * 40 + " " + TOKEN: 1, "attempts": [TOKEN] * 200}
    message = refusal("remember", **NOTE, kind=TOKEN, priority=TOKEN, evidence=evidence)
    assert "more mistakes" in message
    assert len(message) < 4000
    assert "ghp_" not in message + refusal("remember", **NOTE, trigger={"x" * 40 + " " + TOKEN: 1}, **{TOKEN: 1})


def test_a_blank_id_is_not_taken_for_every_note():
    assert "`ids[0]` must be non-empty text" in refusal("forget", ids=[""], purge=True)


def test_methods_that_are_not_tools_take_only_exact_types():
    assert "`limit`" in refusal("session/list", limit="5")


def test_blanks_change_nothing_in_a_note(scene):
    scene.project({"prices.py": TARIFF})
    sidecar = scene.sidecar()
    id = sidecar.request("remember", **NOTE, files='["prices.py:1"]', tags="money", draft="false")["id"]
    blanks = {"title": "", "body": "", "expires_at": "", "replacement": "", "task": "", "kind": None}
    sidecar.request("revise_memory", id=id, action="confirm", files=[], evidence={}, trigger={"when": {}}, **blanks)
    note = sidecar.request("revise_memory", id=id, action="edit", priority="2", files="", tags=None, **blanks)["note"]
    assert [note[name] for name in ("title", "body", "tags", "priority")] == [*NOTE.values(), ["money"], 2]
    assert [anchor["symbol"] for anchor in note["anchors"]] == ["compute_tariff"]

    note = sidecar.request("revise_memory", id=id, action="edit", files=[], body="", steps="Round first")["note"]
    assert (note["anchors"], note["body"], note["steps"]) == ([], "", ["Round first"])
    other = sidecar.request("remember", title="Zones", body="There are five.")["id"]
    revised = sidecar.request("revise_memory", id=id, action="supersede", replacement=other, body="", files=[])
    assert revised["replacement"] == other


def test_an_object_of_blanks_keeps_the_evidence_and_the_trigger(scene):
    client = scene.local({})
    kept = {"evidence": {"symptoms": ["slow"]}, "trigger": {"when": {"ops": ["git-push"]}}}
    id = client.request("remember", **NOTE, **kept)["id"]
    blanks = {"evidence": {"symptoms": None, "attempts": ""}, "trigger": {"when": {"ops": None}}}
    note = client.request("revise_memory", id=id, action="edit", title="Renamed", **blanks)["note"]
    assert (note["title"], note["evidence"]["symptoms"]) == ("Renamed", ["slow"])
    assert note["trigger"]["when"]["ops"] == ["git-push"]


@pytest.mark.parametrize("filler", [[], {}])
def test_only_empty_text_deletes_from_a_page(scene, filler):
    client = scene.local({})
    client.request("edit_memory_page", command="create", path="a.md", file_text="aa bb\n")
    with pytest.raises(BadParams, match="`new_str` must be text"):
        client.request("edit_memory_page", command="str_replace", path="a.md", old_str="bb", new_str=filler)
    client.request("edit_memory_page", command="str_replace", path="a.md", old_str=" bb", new_str="")
    assert client.request("read_memory", ref="a.md")["page"]["text"] == "aa\n"
