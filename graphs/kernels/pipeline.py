"""An ordered map over threads, whose consumer is one of them."""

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
        self._pool = ThreadPoolExecutor(max(threads - 1, 1))
        self._pending: deque[tuple[Future[Any], Any]] = deque()
        self._chores: deque[Future[object]] = deque()

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield `work(item)` for each item, in order."""
        remaining = iter(items)
        first = list(islice(remaining, 2))
        if self._threads == 1 or len(first) < 2:  # nothing would overlap
            yield from map(work, chain(first, remaining))
            return
        for item in chain(first, remaining):
            self._pending.append((self._pool.submit(work, item), item))
            if len(self._pending) > 2 * self._threads:
                yield self._next_result(work)
        while self._pending:
            yield self._next_result(work)

    def hand_over(self, chore: Callable[[], object]) -> None:
        """Spare the consumer some work that has no result. It is done by the next `pause`."""
        if not self._pending:
            chore()
            return
        while self._chores and self._chores[0].done():
            self._chores.popleft().result()
        self._chores.append(self._pool.submit(chore))

    def pause(self) -> None:
        """Wait until no work is under way. None starts before the next result is asked for."""
        wait(future for future, _ in self._pending)
        while self._chores:
            self._chores.popleft().result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _next_result(self, work: Callable[[Any], R]) -> R:
        """Rather than wait for it, do work that no other thread has begun."""
        for place, (future, item) in enumerate(list(self._pending)):
            if self._pending[0][0].done():
                break
            if future.cancel():
                self._pending[place] = (done := Future[R]()), item
                done.set_result(work(item))
        return self._pending.popleft()[0].result()
