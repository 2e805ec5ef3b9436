"""The state of the optional layers, and the parameters and result of `embeddings/fill`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from postil.protocol.calls import Operation, Params, Result

LayerName = Literal["embeddings", "typescript", "expansion", "reflection"]
LayerState = Literal["off", "ready", "working", "failed"]


class Layer(Struct):
    """The state and progress of one optional layer."""

    name: LayerName
    state: LayerState
    using: str = ""
    """The model or the compiler."""
    done: int = 0
    """How many texts have a vector, or how many files have inferred types."""
    left: int = 0
    problem: str = ""


def layer_state(problem: str, *, is_busy: bool = False) -> LayerState:
    """Return the state of a layer that is switched on."""
    if problem:
        return "failed"
    return "working" if is_busy else "ready"


class Embed(Params):
    """The parameters of `embeddings/fill`."""

    rebuild: Annotated[bool, Meta(description="Compute all of this project's embeddings again.")] = False


class Embedded(Result):
    """The result of `embeddings/fill`."""

    model: str
    embedded: int
    left: int
    """How many texts still lack a vector. If there are any, `problem` says why."""
    problem: str = ""


EMBEDDINGS_FILL = Operation(
    "embeddings/fill",
    Embed,
    Embedded,
    "user",
    "Compute the missing embeddings of notes, pages and documents.",
)
