"""How much memory this process may still take."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..errors import InputError
from .container import memory_room
from .text import read_number

LIMIT_VARIABLE = "RETROGRAPH_MEMORY"  # gigabytes for the whole process
MARGIN = 64 << 20  # left over for the work between two checks, and for reporting the error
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
