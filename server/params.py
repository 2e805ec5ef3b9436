"""Turning the parameters that arrive as plain JSON values into an operation's typed ones."""

from typing import Any

from postil.protocol.calls import Operation, P, R, convert_params
from postil.protocol.errors import BadParams


def parse_params(operation: Operation[P, R], values: object) -> P:
    """Convert `values` to the operation's parameters, or raise `BadParams` naming the field at fault."""
    return convert_params(values, operation.params, operation.name)


def require_named_params(operation: Operation[P, R], params: object) -> dict[str, Any]:
    """Return the `params` of a JSON-RPC request as a dictionary. They may be absent, but not positional."""
    if params is None:
        return {}
    if not isinstance(params, dict):
        raise BadParams(f"{operation.name} takes an object of named parameters.")
    return params
