"""Flat arrays of integers.

An array is a typed `memoryview`. Python reads plain ints from it without importing NumPy,
and NumPy and Numba use the same bytes without a copy.
"""

import mmap
from array import array
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from ..support.types import Fields

Array: TypeAlias = Any  # a memoryview, or inside a compiled kernel a NumPy array

INDEX = "i"  # the type of a state's number
LARGEST = {"B": 2**8 - 1, "H": 2**16 - 1, "i": 2**31 - 1, "q": 2**63 - 1}
HUGE_PAGE = 2 << 20
PRIVATE = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}


def narrowest(largest: int) -> str:
    """Return the narrowest type that holds the numbers from 0 to `largest`."""
    return next(code for code, limit in LARGEST.items() if largest <= limit)


def offset_type(moves: int) -> str:
    """Return the type of a position among so many moves."""
    return narrowest(max(moves, LARGEST[INDEX]))


def size_of(code: str) -> int:
    return array(code).itemsize


def zeros(count: int, code: str) -> Array:
    """Return an array of zeros. A large one takes memory only where it is written."""
    size = count * size_of(code)
    buffer: Any = memoryview(bytearray(size) if size < HUGE_PAGE else _pages(size))
    return buffer[:size].cast(code)


def packed(numbers: Sequence[int]) -> Array:
    """Return a list of non-negative integers as an array of the narrowest type."""
    return memoryview(array(narrowest(max(numbers, default=0)), numbers))


def widened(numbers: Array, largest: int) -> Array:
    """Return the array, copied to a wider type if it could not hold `largest`."""
    if largest <= LARGEST[numbers.format]:
        return numbers
    wider = zeros(len(numbers), narrowest(largest))
    if wider.nbytes < HUGE_PAGE:
        wider[:] = array(wider.format, numbers)
    else:
        import numpy as np

        np.asarray(wider)[:] = numbers
    return wider


class Column:
    """An array that grows at its end, in place where the system can remap pages."""

    def __init__(self, code: str) -> None:
        self.count = 0
        self._pages = _pages(1)
        self.room: Array = memoryview(self._pages).cast(code)  # type: ignore[call-overload]

    def reserve(self, count: int) -> None:
        """Make `room` hold `count` items. Views of the old room must be gone, or it is copied."""
        if count <= len(self.room):
            return
        code, used = self.room.format, self.count * self.room.itemsize
        size = _whole_pages((count + count // 8) * self.room.itemsize)
        self.room = None
        try:
            self._pages.resize(size)
        except (BufferError, OSError, SystemError, AttributeError):
            old, self._pages = memoryview(self._pages), _pages(size)
            self._pages[:used] = old[:used]
        _advise(self._pages)
        self.room = memoryview(self._pages).cast(code)

    def extend(self, items: Array, largest: int = 0) -> None:
        """Append a NumPy array, first widening the column if it could not hold `largest`."""
        import numpy as np

        if largest > LARGEST[self.room.format]:
            wider = Column(narrowest(largest))
            wider.extend(np.asarray(self.filled))
            vars(self).update(vars(wider))
        self.reserve(self.count + len(items))
        # NumPy lets other threads run while it copies, and while fresh pages are cleared for it.
        np.asarray(self.room)[self.count : self.count + len(items)] = items
        self.count += len(items)

    @property
    def filled(self) -> Array:
        return self.room[: self.count]


class HoldsArrays:
    """Lets an object with arrays among its attributes be pickled."""

    def __getstate__(self) -> Fields:
        return {
            name: array(item.format, item.tobytes()) if isinstance(item, memoryview) else item
            for name, item in vars(self).items()
        }

    def __setstate__(self, state: Fields) -> None:
        for name, item in state.items():
            vars(self)[name] = memoryview(item) if isinstance(item, array) else item


def _whole_pages(size: int) -> int:
    return -(-size // HUGE_PAGE) * HUGE_PAGE


def _pages(size: int) -> mmap.mmap:
    try:
        pages = mmap.mmap(-1, _whole_pages(size), **PRIVATE)
    except OSError:
        raise MemoryError from None
    _advise(pages)
    return pages


def _advise(pages: mmap.mmap) -> None:
    """Random access over gigabytes is bound by address translation, which huge pages relieve.
    But a small array would pay for clearing a whole one."""
    if len(pages) > HUGE_PAGE:
        with suppress(AttributeError, OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
