"""What one project has asked of the host's model, has yet to ask, and has been told."""

from collections.abc import Hashable
from threading import Lock
from typing import Generic, TypeVar

from postil.protocol.methods.layers import LayerName

_KEPT = 64
K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Recent(Generic[K, V]):
    """The latest few, since a host may never come back for the others."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._values: dict[K, V] = {}

    def put(self, key: K, value: V) -> None:
        with self._lock:
            self._values[key] = value
            if len(self._values) > _KEPT:
                del self._values[next(iter(self._values))]

    def get(self, key: K) -> V | None:
        return self._values.get(key)

    def take(self, key: K) -> V | None:
        with self._lock:
            return self._values.pop(key, None)


class PendingPrompts:
    def __init__(self) -> None:
        self.asked: Recent[str, tuple[LayerName, str]] = Recent()
        """By prompt id: the layer, and the query or the task."""
        self.left_tasks: Recent[str, dict[str, bool]] = Recent()
        """By session: the tasks to reflect on, and whether the session had worked on each."""
        self.variants: Recent[str, list[str]] = Recent()
        self.expansion_rests_until = 0.0
