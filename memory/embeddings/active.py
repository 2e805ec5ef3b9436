"""The one model that all the projects of a process share. Nothing of it is loaded while embeddings are off."""

import threading
from typing import TYPE_CHECKING

from postil.protocol.settings import EmbeddingSettings

if TYPE_CHECKING:
    from postil.memory.embeddings.embedder import Embedder


class _Choice:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._embedder: Embedder | None = None

    def embedder_for(self, settings: EmbeddingSettings) -> "Embedder | None":
        """None while embeddings are off. One that the settings no longer name gives up its memory."""
        with self._lock:
            if self._embedder and not self._embedder.is_chosen(settings):
                self._embedder.retire()
                self._embedder = None
            if self._embedder is None and settings.provider != "off":
                from postil.memory.embeddings.embedder import Embedder

                self._embedder = Embedder(settings)
            return self._embedder


embedder_for = _Choice().embedder_for
