"""What every embedding model offers."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from postil.protocol.calls import Job
from postil.protocol.errors import LayerFailed

Vectors = NDArray[np.float32]


class Model(Protocol):
    batch_size: int

    def embed(self, texts: Sequence[str], job: Job, *, is_query: bool = False) -> Vectors:
        """A row of length 1 for each text. Raises `LayerFailed`."""


def normalised(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise LayerFailed("The model gave a vector that is empty or not finite. Check that it is an embedding model.")
    return np.asarray(vectors / lengths, np.float32)
