"""What kernels may call beside their own helpers. `native.py` has the compiled forms."""

from typing import TypeVar

from ..support.types import Function
from .arrays import Array

F = TypeVar("F", bound=Function)

AHEAD = 32  # how many items ahead of its use memory is prefetched

unregistered_helpers: list[Function] = []  # those that Numba has yet to be told of


def helper(function: F) -> F:
    """Mark a function that kernels call by its bare name, from any file."""
    unregistered_helpers.append(function)
    return function


@helper
def wide(item: int) -> int:
    """Return an array's item as a signed 64-bit integer.

    Compiled, an item keeps its array's narrow, unsigned type until arithmetic widens it.
    """
    return item + 0


def prefetch(array: Array, index: int) -> None:
    """Ask for an item that is needed soon. The index may be out of bounds."""


def prefetch_ahead(array: Array, indices: Array, place: int) -> None:
    """Ask for the item of `array` that a loop over `indices`, now at `place`, needs soon."""


def fetch_add(array: Array, index: int, amount: int) -> int:
    """Add to an item atomically, and return what it was."""
    before = array[index]
    array[index] = before + amount
    return before


def swap_if(array: Array, index: int, expected: int, new: int) -> bool:
    """Atomically replace an item if it is still `expected`, and return whether it was."""
    if array[index] != expected:
        return False
    array[index] = new
    return True


def acquire(array: Array, index: int) -> int:
    """Read an item that another thread may write, before anything that is read later."""
    return array[index]


def release(array: Array, index: int, item: int) -> None:
    """Write an item that another thread may read, after anything that was written earlier."""
    array[index] = item


def ask(port: Array, question: int, arrays: tuple[Array, ...]) -> int:
    """Call out of a kernel. As Python, a port is a function.

    Compiled, it is an array that begins with the address of one. That is given the port's own
    address, and finds there the question, and then each array's address and length.
    """
    return port(question, *arrays)


def accumulate(start: int, stop: int, counts: Array) -> None:
    """A kernel that turns `counts` into running totals, in place. Run it in order."""
    for index in range(max(start, 1), stop):
        counts[index] += counts[index - 1]
