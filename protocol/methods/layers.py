"""The state of the optional layers, and the parameters and result of `embeddings/fill`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result

LayerName = Literal["embeddings", "typescript", "expansion", "reflection"]
LayerState = Literal["off", "ready", "working", "failed"]


class Layer(Struct):
    name: LayerName
    state: LayerState
    using: str = ""
    """The model or the compiler."""
    done: int = 0
    """Texts that have a vector, or files that have been enriched."""
    left: int = 0
    problem: str = ""


def state_of(problem: str, *, is_busy: bool = False) -> LayerState:
    """Of a layer that is on."""
    return "failed" if problem else "working" if is_busy else "ready"


class Embed(Params):
    rebuild: Annotated[bool, Meta(description="Drop this project's vectors first.")] = False


class Embedded(Result):
    model: str
    embedded: int
    left: int
    """Texts that still lack a vector. If there are any, `problem` says why."""
    problem: str = ""


EMBEDDINGS_FILL = Operation(
    "embeddings/fill",
    Embed,
    Embedded,
    "user",
    "Give a vector to every note, page entry and document section that lacks one.",
)
