"""A cache that is bounded in bytes and shared between threads."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T")
_ENTRY_BYTES = 256


class Lru(Generic[T]):
    def __init__(self, capacity: int) -> None:
        self.capacity, self.nbytes = capacity, 0
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get_all(self, keys: Iterable[Hashable]) -> list[T | None]:
        found: list[T | None] = []
        with self._lock:
            for key in keys:
                if entry := self._entries.get(key):
                    self._entries.move_to_end(key)
                found.append(entry[0] if entry else None)
        return found

    def get(self, key: Hashable) -> T | None:
        return self.get_all([key])[0]

    def put(self, key: Hashable, value: T, size: int) -> None:
        self.put_all([(key, value, size)])

    def values(self) -> list[T]:
        with self._lock:
            return [value for value, _ in self._entries.values()]

    def put_all(self, entries: Iterable[tuple[Hashable, T, int]]) -> None:
        """Each is a key, a value and its size."""
        with self._lock:
            for key, value, size in entries:
                if key not in self._entries:
                    self._entries[key] = value, size
                    self.nbytes += size
            while self.nbytes + _ENTRY_BYTES * len(self._entries) > self.capacity:
                self.nbytes -= self._entries.popitem(last=False)[1][1]
