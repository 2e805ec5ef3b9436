"""The bounded cache that all of `memory` uses."""

import threading
from collections.abc import Hashable, MutableMapping
from operator import itemgetter
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    """A least-recently-used cache that threads can share. Its entries' weights add up to at most `capacity`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._lock = threading.Lock()
        self._entries: MutableMapping[K, tuple[V, int]] = {}

    def get(self, key: K) -> V | None:
        """Return the value under this key, or None."""
        with self._lock:
            entry = self._entries.get(key)
        return entry[0] if entry else None

    def pop(self, key: K) -> V | None:
        """Remove the value under this key and return it, or None."""
        with self._lock:
            entry = self._entries.pop(key, None)
        return entry[0] if entry else None

    def put(self, key: K, value: V, weight: int = 1) -> V:
        """Store the value and return it. One that is heavier than the whole cache is kept alone."""
        with self._lock:
            if not self._entries:
                from cachetools import LRUCache  # On first use, since most hooks cache nothing.

                self._entries = LRUCache(self._capacity, getsizeof=itemgetter(1))
            self._entries[key] = value, min(weight, self._capacity)
        return value
