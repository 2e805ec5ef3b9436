"""The state of the optional layers."""

from postil.memory.features.indexing.embeddings import embeddings_state
from postil.memory.request import Request
from postil.memory.typescript.types import types_state
from postil.protocol.methods.layers import Layer, LayerName, state_of


def layers_of(request: Request, *, probe: bool = False) -> list[Layer]:
    """With `probe`, what can be tried from this process is tried, however long that takes."""
    settings = request.settings
    return [
        embeddings_state(request, probe=probe),
        types_state(request.project.type_inferrer, probe=probe)
        if settings.typescript.enabled
        else Layer("typescript", "off"),
        _switch(request, "expansion", is_on=settings.host_model.expansion),
        _switch(request, "reflection", is_on=settings.host_model.reflection),
    ]


def described(layer: Layer) -> str:
    using = f" with {layer.using}" * bool(layer.using)
    counts = f"; {layer.done:,} done, {layer.left:,} left" * bool(layer.done or layer.left)
    return f"{layer.state.capitalize()}{using}{counts}. {layer.problem}".strip()


def _switch(request: Request, name: LayerName, *, is_on: bool) -> Layer:
    problem = request.project.layer_errors.of(name) if is_on else ""
    return Layer(name, state_of(problem) if is_on else "off", problem=problem)
