"""A cache that many users share. When it is full, whoever has most of it gives way."""

import time
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Lock
from typing import Any

GONE_SECONDS = 3600  # an entry that nobody has used for this long goes before any other

_request = ContextVar("request", default=("", float("inf")))  # whose it is, and when it began


@contextmanager
def on_behalf_of(user: str) -> Iterator[None]:
    """What is used meanwhile stays, as long as anything else can go."""
    token = _request.set((user, time.monotonic()))
    try:
        yield
    finally:
        _request.reset(token)


@dataclass(slots=True)
class _Entry:
    value: Any
    cost: int
    owner: str
    used: float


class FairCache:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._lock = Lock()
        self.clear()

    def clear(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._oldest_first = defaultdict[str, OrderedDict[Hashable, _Entry]](OrderedDict)
        self._costs = Counter[str]()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if entry := self._entries.get(key):
                entry.used = time.monotonic()
                self._oldest_first[entry.owner].move_to_end(key)
        return entry and entry.value

    def put(self, key: Hashable, value: Any, cost: int) -> None:
        """A key always has the same value."""
        if self.get(key) is not None:
            return
        user, began = _request.get()
        with self._lock:
            if key in self._entries:
                return
            entry = _Entry(value, cost, user, time.monotonic())
            self._entries[key] = self._oldest_first[user][key] = entry
            self._costs[user] += cost
            while self._costs.total() > self.capacity:
                self._drop_one(user, began)

    def _drop_one(self, user: str, began: float) -> None:
        def readiness(owner: str) -> tuple[bool, bool, int]:
            used = next(iter(self._oldest_first[owner].values())).used
            gone = time.monotonic() - used > GONE_SECONDS
            return gone, owner != user or used < began, self._costs[owner]

        owner = max(self._oldest_first, key=readiness)
        key, entry = self._oldest_first[owner].popitem(last=False)
        del self._entries[key]
        self._costs[owner] -= entry.cost
        if not self._oldest_first[owner]:
            del self._oldest_first[owner], self._costs[owner]
