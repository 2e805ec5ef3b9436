"""Reporting the state of the optional layers."""

from postil.memory.features.indexing.embeddings import report_embeddings
from postil.memory.request import Request
from postil.memory.typescript.types import report_typescript_layer
from postil.protocol.methods.layers import Layer, LayerName, layer_state


def check_layers(request: Request, *, probe: bool = False) -> list[Layer]:
    """Return the state of every layer. With `probe`, try those that this process can, however long that takes."""
    settings = request.settings
    embeddings = report_embeddings(request, probe=probe)
    if settings.typescript.enabled:
        typescript = report_typescript_layer(request.project.type_inferrer, probe=probe)
    else:
        typescript = Layer("typescript", "off")
    return [
        embeddings,
        typescript,
        _check_host_model_layer(request, "expansion", is_on=settings.host_model.expansion),
        _check_host_model_layer(request, "reflection", is_on=settings.host_model.reflection),
    ]


def describe_layer(layer: Layer) -> str:
    """Say what state a layer is in, what it uses, how far it has got and what went wrong."""
    text = layer.state.capitalize()
    if layer.using:
        text += f" with {layer.using}"
    if layer.done or layer.left:
        text += f"; {layer.done:,} done, {layer.left:,} left"
    return f"{text}. {layer.problem}".strip()


def _check_host_model_layer(request: Request, name: LayerName, *, is_on: bool) -> Layer:
    """Return the state of a layer that only the host can run, as its last recorded error shows it."""
    if not is_on:
        return Layer(name, "off")
    problem = request.project.layer_errors.last_error(name)
    return Layer(name, layer_state(problem), problem=problem)
