"""The way in for searches. It loads nothing while embeddings are off."""

from typing import TYPE_CHECKING

from postil.memory.embeddings.active import embedder_for
from postil.memory.request import Request

if TYPE_CHECKING:
    from postil.memory.features.semantic import SemanticQuery


def semantic_query(request: Request, text: str, *, is_prompt: bool = False) -> "SemanticQuery | None":
    """A hook has no time to load a model, or even an HTTP client."""
    if request.one_shot or not (embedder := embedder_for(request.settings.embeddings)) or not text.strip():
        return None
    from postil.memory.features.semantic import SemanticQuery

    return SemanticQuery(request, embedder, text, is_prompt=is_prompt)
