"""The way in for searches. It loads nothing while embeddings are off."""

from typing import TYPE_CHECKING

from postil.memory.embeddings.active import embedder_for
from postil.memory.request import Call

if TYPE_CHECKING:
    from postil.memory.features.semantic import Closeness


def closeness_to(call: Call, text: str, *, is_prompt: bool = False) -> "Closeness | None":
    """A hook has no time to load a model, or even an HTTP client."""
    if call.is_brief or not (embedder := embedder_for(call.settings.embeddings)) or not text.strip():
        return None
    from postil.memory.features.semantic import Closeness

    return Closeness(call, embedder, text, is_prompt=is_prompt)
