"""Turning the parameters that arrive as plain JSON values into an operation's typed ones."""

from collections.abc import Mapping
from typing import Any

from postil.protocol.arguments import read_arguments, read_exact_params
from postil.protocol.calls import Operation, P, R
from postil.protocol.errors import BadParams


def parse_params(operation: Operation[P, R], values: Mapping[str, object]) -> P:
    """Convert `values` to the operation's parameters, or raise `BadParams` saying what is at fault.

    A tool's arguments are read leniently, since a model wrote them. Other methods are called by programs.
    """
    if operation.audience == "agent":
        return read_arguments(operation, values)
    return read_exact_params(operation, values)


def require_named_params(operation: Operation[P, R], params: object) -> dict[str, Any]:
    """Return the `params` of a JSON-RPC request as a dictionary. They may be absent, but not positional."""
    if params is None:
        return {}
    if not isinstance(params, dict):
        raise BadParams(f"{operation.name} takes an object of named parameters.")
    return params
