"""How much memory this process may still take."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

from ..errors import InputError, TooLargeError
from .container import memory_room
from .text import read_number

LIMIT_VARIABLE = "RETROGRAPH_MEMORY"  # gigabytes for the whole process
MARGIN = 64 << 20  # left over for the work between two checks, and for reporting the error
PERIOD, MOST_UNSEEN = 0.003, 128  # seconds, and pieces of work, between a `MemoryGauge`'s looks
SMALL_INPUT = 1 << 20
NUMBA_TAKES, NUMBA_MAPS = 250 << 20, 500 << 20


_limit: ContextVar[int | None] = ContextVar("limit", default=None)


@contextmanager
def limited_to(size: int | None) -> Iterator[None]:
    """Have the enclosed work keep the whole process within so many bytes, if any are given."""
    token = _limit.set(size)
    try:
        yield
    finally:
        _limit.reset(token)


def require_memory(size: int) -> None:
    """Raise `MemoryError` if taking `size` more bytes could mean swapping or being killed."""
    if size + MARGIN > available_memory():
        raise MemoryError


@contextmanager
def if_memory_runs_out(message: str) -> Iterator[None]:
    """Turn a `MemoryError` into a `TooLargeError`."""
    try:
        yield
    except MemoryError:
        raise TooLargeError(message) from None


class MemoryGauge:
    """Looks at the memory often enough, however large each piece of work is, and cheaply.

    Memory cannot be filled faster than it is written, so the clock tells when to look.
    """

    def __init__(self) -> None:
        import psutil

        self._process, self._stride = psutil.Process(), 1
        self._glanced = self._looked = perf_counter()
        self._held = self._process.memory_info().rss

    def glance(self) -> int:
        """Raise `MemoryError` near the limit. Return the pieces to do before the next glance."""
        before, self._glanced = self._glanced, perf_counter()
        self._stride = 1 if self._glanced - before > PERIOD else min(2 * self._stride, MOST_UNSEEN)
        if self._glanced - self._looked > PERIOD:
            self._looked = self._glanced
            if (held := self._process.memory_info().rss) > self._held + MARGIN // 8:
                self._held = held
                require_memory(0)
        return self._stride


def require_room_to_read(size: int, growth: int) -> None:
    """The same for an input that grows `growth` times, unless it is too small to look for."""
    if size > SMALL_INPUT:
        require_memory(growth * size)


def room_for_numba() -> bool:
    """Return whether Numba can be loaded. Short of address space it hangs rather than fails."""
    return "numba" in sys.modules or available_memory(NUMBA_MAPS) > NUMBA_TAKES


def available_memory(mapping: int = 0) -> int:
    """Return the least room that the machine, a container, `ulimit` and the user leave.

    `mapping` is address space that is about to be taken without taking memory.
    """
    import psutil

    machine, process = psutil.virtual_memory(), psutil.Process().memory_info()
    room = [machine.available - machine.total // 20, *memory_room()]
    if sys.platform == "linux":
        import resource

        for kind, used in (resource.RLIMIT_AS, process.vms), (resource.RLIMIT_DATA, process.data):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                room.append(limit - used - mapping)
    if size := _limit.get():
        room.append(size - process.rss)
    if text := os.environ.get(LIMIT_VARIABLE):
        gigabytes = read_number(text)
        if gigabytes is None or not 0 < gigabytes < 1e9:
            raise InputError(f"{LIMIT_VARIABLE} is {text!r}; give gigabytes, such as 8 or 0.5.")
        room.append(int(gigabytes * 1e9) - process.rss)
    return min(room)
