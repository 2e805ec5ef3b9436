"""Writing inferred types into a signature."""

import re

from postil.protocol.extracted.inferred import InferredTypes
from postil.protocol.secrets import redact
from postil.protocol.text import one_line

_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1""")


def add_inferred_types(signature: str, inferred: InferredTypes) -> str:
    """Add inferred types to a signature. One that was cut short, or has an unexpected shape, is returned as it is."""
    if inferred.type:
        name = re.search(rf"(?<![\w$]){re.escape(inferred.name)}(?= ?=)", signature)
        return (
            f"{signature[: name.end()]}: {_redact_type(inferred.type)}{signature[name.end() :]}" if name else signature
        )
    head = signature.removesuffix("=>").rstrip()
    is_arrow = head != signature
    start = _start_of_parameters(head, is_arrow=is_arrow)
    if start is None or not (inferred.returns or inferred.parameters):
        return signature
    parameters = _redact_type(inferred.parameters) or (head[start:] if head.endswith(")") else f"({head[start:]})")
    returns = f": {_redact_type(inferred.returns)}" if inferred.returns else ""
    arrow = " =>" if is_arrow else ""
    return f"{head[:start]}{parameters}{returns}{arrow}"


def _start_of_parameters(head: str, *, is_arrow: bool) -> int | None:
    if not head.endswith(")"):
        bare = re.search(r"[\w$]+$", head) if is_arrow else None
        return bare.start() if bare else None
    depth, head = 0, _STRING.sub(lambda string: " " * len(string[0]), head)
    for position in reversed(range(len(head))):
        if head[position] == ")":
            depth += 1
        elif head[position] == "(":
            depth -= 1
        if not depth:
            return position
    return None


def _redact_type(text: str) -> str:
    """Put a type on one line and remove secrets from it, since a literal type can quote a key."""
    return one_line(redact(text), 600)
