"""The interface that every embedding model implements."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed

Vectors = NDArray[np.float32]


class EmbeddingModel(Protocol):
    """Turns texts into vectors."""

    batch_size: int
    """How many texts to give it at once."""

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        """Return a unit vector for each text, as the rows of a matrix. Raise `LayerFailed` on failure."""


def normalise(vectors: Vectors) -> Vectors:
    """Scale each row to a unit vector. Raise `LayerFailed` if one is zero or not finite."""
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(norms).all() and norms.all()):
        raise LayerFailed("The model gave a vector that is empty or not finite. Check that it is an embedding model.")
    return np.asarray(vectors / norms, np.float32)
