"""What each toolset shows a model."""

import json

from postil.protocol import schemas
from postil.protocol.operations import OPERATIONS


def list_paths(schema, prefix=""):
    for name, field in schema.get("items", schema).get("properties", {}).items():
        yield prefix + name
        yield from list_paths(field, f"{prefix}{name}.")


def test_the_core_tools_are_small():
    tools = [[tool.name, tool.description, tool.parameters] for tool in schemas.tools("core")]
    assert len(json.dumps(tools, separators=(",", ":"))) <= 6500


def test_the_core_tools_show_what_they_declare_and_all_that_is_required():
    for tool in schemas.tools("core"):
        wanted = {*(OPERATIONS[tool.name].core_params or ()), *tool.parameters.get("required", ())}
        assert wanted <= set(list_paths(tool.parameters)), tool.name


def test_a_model_is_shown_how_to_save_attempts_symptoms_anchors_and_a_trigger():
    (remember,) = (tool for tool in schemas.tools("core") if tool.name == "remember")
    shown = set(list_paths(remember.parameters))
    assert {"evidence.attempts.outcome", "evidence.symptoms", "files", "symbols", "trigger.when.ops"} <= shown
    assert shown.isdisjoint({"confidence", "evidence.facts", "trigger.guard"})


def test_the_full_toolset_shows_every_parameter():
    for tool in schemas.tools("full"):
        assert set(tool.parameters["properties"]) == set(OPERATIONS[tool.name].params.__struct_fields__)
    assert {"active", "expired", "all"} <= set(schemas.tools("full")[0].parameters["properties"]["status"]["enum"])
