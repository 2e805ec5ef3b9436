"""An operation's parameters as the JSON Schema that a model is given."""

from functools import cache
from typing import Any

import msgspec

from postil.protocol.methods.hosts import Tool
from postil.protocol.operations import OPERATIONS

# A model pays for every word of a schema in every request. We check the limits ourselves.
_LEFT_OUT = {"title", "default", "maxLength", "minLength", "maxItems", "pattern"}


@cache
def tools(toolset: str) -> list[Tool]:
    """A host asks before every step, in case the toolset has changed."""
    return [
        Tool(operation.name, operation.description, _schema_of(operation.params))
        for operation in OPERATIONS.values()
        if operation.audience == "agent" and operation.toolset in ("core", toolset)
    ]


def _schema_of(params: type) -> dict[str, Any]:
    """Without references or unions with null, which some models' APIs refuse."""
    schema = msgspec.json.schema(params)
    definitions = schema.pop("$defs")

    def plain(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            target = definitions[node.pop("$ref").rpartition("/")[2]]
            return plain({name: value for name, value in target.items() if name != "description"} | node)
        if "anyOf" in node:
            options = [option for option in node.pop("anyOf") if option != {"type": "null"}]
            return plain(dict(options[0]) | node)
        kept = {name: value for name, value in node.items() if name not in _LEFT_OUT and value != []}
        if "enum" in kept:
            kept["type"] = "string"
        if "prefixItems" in kept:
            kept["items"] = kept.pop("prefixItems")[0]
        if "items" in kept:
            kept["items"] = plain(dict(kept["items"]))
        if "properties" in kept:
            required_first = sorted(
                kept["properties"].items(), key=lambda item: item[0] not in kept.get("required", ())
            )
            fields = {name: plain(dict(field)) for name, field in required_first}
            kept["properties"] = {name: field for name, field in fields.items() if not field.get("deprecated")}
        return kept

    return plain(schema)
