"""A bounded cache that threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    """Drops what was used longest ago, once the weights add up to more than `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._lock = threading.Lock()
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()

    def get(self, key: K) -> V | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def drop(self, key: K) -> None:
        with self._lock:
            if dropped := self._entries.pop(key, None):
                self._room += dropped[1]

    def put(self, key: K, value: V, weight: int = 1) -> V:
        with self._lock:
            if replaced := self._entries.pop(key, None):
                self._room += replaced[1]
            self._entries[key] = value, weight
            self._room -= weight
            while self._room < 0 and len(self._entries) > 1:
                self._room += self._entries.popitem(last=False)[1][1]
        return value
