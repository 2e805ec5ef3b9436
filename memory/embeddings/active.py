"""Holds the one embedder that all the projects of a process share. Nothing of it is loaded while embeddings are off."""

import threading
from typing import TYPE_CHECKING

from postil.protocol.settings import EmbeddingSettings

if TYPE_CHECKING:
    from postil.memory.embeddings.embedder import Embedder


class _ActiveEmbedder:
    """The embedder for the latest settings. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._embedder: Embedder | None = None

    def get(self, settings: EmbeddingSettings) -> "Embedder | None":
        """Return the current embedder, after replacing one that was made for other settings."""
        with self._lock:
            if self._embedder and not self._embedder.matches(settings):
                self._embedder.close()
                self._embedder = None
            if self._embedder is None and settings.provider != "off":
                from postil.memory.embeddings.embedder import Embedder

                self._embedder = Embedder(settings)
            return self._embedder


_active = _ActiveEmbedder()


def get_embedder(settings: EmbeddingSettings) -> "Embedder | None":
    """Return the embedder for these settings, or None if embeddings are off.

    One that was made for other settings is closed, to free its model's memory.
    """
    return _active.get(settings)
