"""The way in for searches. It loads nothing while embeddings are off."""

from typing import TYPE_CHECKING

from postil.memory.call import Call

if TYPE_CHECKING:
    from postil.memory.meaning.closeness import Closeness


def closeness_to(call: Call, text: str, *, is_prompt: bool = False) -> "Closeness | None":
    """A hook has no time to load a model, or even an HTTP client."""
    if call.settings.embeddings.provider == "off" or call.is_brief or not text.strip():
        return None
    from postil.memory.meaning.closeness import Closeness

    return Closeness(call, text, is_prompt=is_prompt)
