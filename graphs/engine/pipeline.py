"""An ordered map over threads that can be paused."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Pipeline:
    """Works a few items ahead of its consumer, so that results take little memory."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads)
        self._pending: deque[Future[Any]] = deque()

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield `work(item)` for each item, in order."""
        remaining = iter(items)
        first = list(islice(remaining, 2))
        if self._threads == 1 or len(first) < 2:  # nothing would overlap
            yield from map(work, chain(first, remaining))
            return
        for item in chain(first, remaining):
            self._pending.append(self._pool.submit(work, item))
            if len(self._pending) > self._threads + 1:
                yield self._pending.popleft().result()
        while self._pending:
            yield self._pending.popleft().result()

    def pause(self) -> None:
        """Wait until no work is under way. None starts before the next result is asked for."""
        wait(self._pending)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
