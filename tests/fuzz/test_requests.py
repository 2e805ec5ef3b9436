"""Every method, with parameters of the right shape and of the wrong one, over the wire."""

import re
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postil.protocol.operations import OPERATIONS
from support.fuzzing import damaged, json_values, seeded, texts, values_of
from support.scene import TARIFF, Scene
from support.sidecar import RpcError

OUR_FAULTS = ("[INTERNAL]", "[STORE_DAMAGED]", "[STORAGE_FAILED]")
AGENTS = st.fixed_dictionaries({"session": texts(["s"])}, optional={"subagent": st.booleans(), "parent": texts(["s"])})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A sidecar that holds a little of everything, and the texts that mean something to it, by parameter."""
    with ExitStack() as stack:
        scene = Scene(tmp_path_factory.mktemp("requests").resolve(), stack, None)
        scene.project({"tariff.py": TARIFF, "docs/a.md": "# Prices\n\nSee `compute_tariff`.\n"})
        scene.configure("[host_model]\nexpansion = true\nreflection = true")
        sidecar = scene.sidecar()
        sidecar.request("edit_memory_page", command="create", path="a.md", file_text="one\ntwo\n")
        trigger = {"when": {"ops": ["git-push"], "writes": ["*.py"]}}
        ids = [
            sidecar.request("remember", title="Cents", body="Floats", files=["tariff.py:2"], trigger=trigger)["id"],
            sidecar.request("remember", title="Zones", body="There are five")["id"],
            sidecar.request("add_rule", kind="must", text="Test")["id"],
            sidecar.request("manage_task", action="select", title="Look", _meta={"session": "s"})["task"]["id"],
        ]
        known = {
            "id ids ref related supersedes replacement task": ids,
            "path files old_path new_path cwd paths writes": ["tariff.py", "tariff.py:2", "a.md", "b.md", "docs"],
            "symbols query message": ["compute_tariff", "all cents"],
            "expires_at": ["2030-01-01", "never"],
            "tool command ops": ["bash", "read", "edit", "git push", "git-push"],
            "name input": ["task", "insight", "a.md", "show ", "save ", "new ", f"edit {ids[0]} "],
            "changes": ["prompt.rules", "notes.match_weight"],
        }
        yield sidecar, {name: texts(values) for names, values in known.items() for name in names.split()}


@pytest.mark.parametrize("method", OPERATIONS)
def test_odd_parameters_get_a_result_or_an_error(served, method):
    sidecar, known = served
    other = texts(["one", "\ud83d"] if method != "panel/import" else ["# Never\n- a"])
    shaped = values_of(OPERATIONS[method].params, lambda name: known.get(name, other))
    misshapen = shaped.flatmap(lambda params: damaged(params, json_values(other)))

    @seeded(15, keeps_state=True)
    @given(st.one_of(shaped, misshapen), st.sampled_from([{}, {"session": "s"}]) | AGENTS)
    def run(params, caller):
        assert_answered(sidecar, method, {**params, "_meta": caller})

    run()


def test_odd_requests_of_an_editor_get_a_result_or_an_error(scene):
    scene.project({"tariff.py": TARIFF})
    sidecar, uri = scene.sidecar(), (scene.root / "tariff.py").as_uri()
    id = sidecar.request("remember", title="Cents", body="Floats", files=["tariff.py:2"])["id"]
    sidecar.notify("textDocument/didOpen", textDocument={"uri": uri, "languageId": "", "version": 1, "text": TARIFF})
    position = {"line": 0, "character": 5}
    place = {"textDocument": {"uri": uri}, "position": position, "range": {"start": position, "end": position}}
    place["context"] = {"includeDeclaration": True, "diagnostics": []}
    features = ("hover", "definition", "references", "inlayHint", "codeLens", "codeAction")
    requests = [(f"textDocument/{feature}", place) for feature in features] + [("workspace/symbol", {"query": "a"})]
    for name in ("addNote", "editNote", "showNote", "confirmNote"):
        arguments = [{"uri": uri, "id": id, "line": 0}]
        requests.append(("workspace/executeCommand", {"command": f"postil.{name}", "arguments": arguments}))
    values = json_values(texts(["a", "untitled:a"]) | texts(["a", "%00", "%ff"]).map(lambda end: uri + end))

    @seeded(120, keeps_state=True)
    @given(st.sampled_from(requests), st.data())
    def run(request, data):
        assert_answered(sidecar, request[0], data.draw(damaged(request[1], values)))

    run()


def assert_answered(sidecar, method, params):
    error_text = "[NONE] "
    try:
        sidecar.request(method, **params)
    except RpcError as error:
        error_text = str(error)
    assert re.match(r"\[[A-Z_]+\] ", error_text)
    assert not error_text.startswith(OUR_FAULTS)
