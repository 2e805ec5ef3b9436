"""The tools that a model is given, with their parameters as JSON Schema."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from postil.protocol.methods.hosts import Tool
from postil.protocol.operations import OPERATIONS

# A model pays for every word of a schema in every request. We check the limits ourselves.
_OMITTED_KEYWORDS = {"title", "default", "maxLength", "minLength", "maxItems", "pattern"}


@cache
def tools(toolset: str) -> list[Tool]:
    """Return the tools of a toolset. The list is cached, because a host asks for it before every step."""
    result = []
    for operation in OPERATIONS.values():
        if operation.audience == "agent" and operation.toolset in ("core", toolset):
            schema = _build_schema(operation.params)
            if toolset == "core":
                schema = _select_params(schema, operation.core_params)
            result.append(Tool(operation.name, operation.description, schema))
    return result


def _select_params(schema: dict[str, Any], paths: Sequence[str] | None) -> dict[str, Any]:
    """Return a schema with only the fields that the dotted paths name, or with all of them if `paths` is None.

    It does not forbid other fields, or a host that checks arguments would refuse those that are left out.
    """
    selected = {keyword: value for keyword, value in schema.items() if keyword != "additionalProperties"}
    if "items" in schema:
        selected["items"] = _select_params(schema["items"], paths)
    if "properties" in schema:
        selected["properties"] = {}
        for name, field in schema["properties"].items():
            if paths is None or name in paths:
                selected["properties"][name] = _select_params(field, None)
            elif inner_paths := [path.partition(".")[2] for path in paths if path.startswith(f"{name}.")]:
                selected["properties"][name] = _select_params(field, inner_paths)
    return selected


def _build_schema(params: type) -> dict[str, Any]:
    """Build the schema of a struct, without references or unions with null, which some models' APIs refuse."""
    schema = msgspec.json.schema(params)
    definitions = schema.pop("$defs")

    def simplify(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            target = definitions[node.pop("$ref").rpartition("/")[2]]
            # A definition's description is its class's docstring, which is not written for models.
            return simplify({name: value for name, value in target.items() if name != "description"} | node)
        if "anyOf" in node:
            options = [option for option in node.pop("anyOf") if option != {"type": "null"}]
            if all("enum" in option for option in options):
                node["enum"] = [value for option in options for value in option["enum"]]
            return simplify(dict(options[0]) | node)
        kept = {name: value for name, value in node.items() if name not in _OMITTED_KEYWORDS and value != []}
        if "enum" in kept:
            kept["type"] = "string"
        if "prefixItems" in kept:
            kept["items"] = kept.pop("prefixItems")[0]
        if "items" in kept:
            kept["items"] = simplify(dict(kept["items"]))
        if "properties" in kept:
            required_first = sorted(
                kept["properties"].items(), key=lambda item: item[0] not in kept.get("required", ())
            )
            fields = {name: simplify(dict(field)) for name, field in required_first}
            kept["properties"] = {name: field for name, field in fields.items() if not field.get("deprecated")}
        return kept

    return simplify(schema)
