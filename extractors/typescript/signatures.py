"""Writing inferred types into a signature."""

import re

from postil.protocol.extracted.inferred import Inferred
from postil.protocol.secrets import redact
from postil.protocol.text import one_line

_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1""")


def with_types(signature: str, inferred: Inferred) -> str:
    """A signature that was cut short, or whose shape is not the expected one, stays as it is."""
    if inferred.type:
        name = re.search(rf"(?<![\w$]){re.escape(inferred.name)}(?= ?=)", signature)
        return f"{signature[: name.end()]}: {_safe(inferred.type)}{signature[name.end() :]}" if name else signature
    head = signature.removesuffix("=>").rstrip()
    is_arrow = head != signature
    if (start := _start_of_parameters(head, is_arrow=is_arrow)) is None or not (
        inferred.returns or inferred.parameters
    ):
        return signature
    parameters = _safe(inferred.parameters) or (head[start:] if head.endswith(")") else f"({head[start:]})")
    returns = f": {_safe(inferred.returns)}" if inferred.returns else ""
    return f"{head[:start]}{parameters}{returns}{' =>' * is_arrow}"


def _start_of_parameters(head: str, *, is_arrow: bool) -> int | None:
    if not head.endswith(")"):
        bare = re.search(r"[\w$]+$", head) if is_arrow else None
        return bare.start() if bare else None
    depth, head = 0, _STRING.sub(lambda string: " " * len(string[0]), head)
    for position in reversed(range(len(head))):
        depth += (head[position] == ")") - (head[position] == "(")
        if not depth:
            return position
    return None


def _safe(text: str) -> str:
    """A literal type can quote a key."""
    return one_line(redact(text), 600)
