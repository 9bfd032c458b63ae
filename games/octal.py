"""The octal games of Guy and Smith, such as Kayles (0.77) and Dawson's chess (0.137).

The digit in place k says how k counters may be taken from a heap. It adds 1 if that may be all of
the heap, 2 if it may leave one heap, and 4 if it may leave two. A 4 before the point lets a heap be
split without taking any. A state is the sizes of the heaps, in rising order.
"""

import re
from collections.abc import Iterator

from ..graphs.errors import InputError, brief, require_count
from ..graphs.game import Game, Rows
from ..graphs.traits import Traits

Heaps = tuple[int, ...]
Change = tuple[int, Heaps]  # a heap, and what is left of it
ALL, ONE, TWO = 1, 2, 4


class Octal(Game, Traits):
    """Take from a heap and perhaps split it, as an octal code allows; 0.77 is Kayles."""

    relative = True
    stuck = "loss"

    def __init__(self, code: str = "0.77", heap: int = 20) -> None:
        found = re.fullmatch(r"(?:([04]?)[.·])?([0-7]*)", str(code).strip())
        if not found or not (found[1] or found[2]):
            raise InputError(
                f"code must be an octal code, such as 0.77 or 4.07, not {brief(code)}."
            )
        require_count("heap", heap)
        self.digits = tuple(map(int, (found[1] or "0") + found[2].rstrip("0")))
        self.heap = heap

    def start(self) -> Heaps:
        return (self.heap,) if self.heap else ()

    def roots(self) -> Iterator[Heaps]:
        return ((heap,) if heap else () for heap in range(self.heap + 1))

    def moves(self, state: Heaps) -> Iterator[tuple[Change, Heaps]]:
        for place, heap in enumerate(state):
            if place == 0 or state[place - 1] != heap:
                others = state[:place] + state[place + 1 :]
                for left in self.remains(heap):
                    yield (heap, left), tuple(sorted(others + left)) if others else left

    def remains(self, heap: int) -> Iterator[Heaps]:
        for taken, digit in enumerate(self.digits):
            rest = heap - taken
            if digit & ALL and rest == 0:
                yield ()
            if digit & ONE and rest > 0:
                yield (rest,)
            if digit & TWO:
                for smaller in range(1, rest // 2 + 1):
                    yield smaller, rest - smaller

    def parts(self, state: Heaps) -> list[Heaps]:
        return [(heap,) for heap in state] or [state]

    def tier(self, state: Heaps) -> int:
        return self.heap - sum(state)

    def proves_period(self, period: int, first: int, count: int) -> bool:
        """Guy and Smith's test (1956). Without splits, a value needs only the few before it."""
        first, most_taken = max(first, 1), len(self.digits) - 1
        times = 2 if any(digit & TWO for digit in self.digits) else 1
        return type(self) is Octal and count >= times * (first + period) + most_taken

    def label(self, state: Heaps) -> str:
        return ",".join(map(str, state)) or "0"

    def parse(self, text: str) -> Heaps:
        heaps = [int(size) for size in re.split("[,+]", text.strip("(),"))]
        if min(heaps) < 0:
            raise ValueError(text)
        return tuple(sorted(filter(None, heaps)))

    def move_label(self, state: Heaps, move: Change) -> str:
        """Return "7:2+4" for making heaps of 2 and 4 out of one of 7."""
        return f"{move[0]}:{'+'.join(map(str, move[1])) or 0}"

    def picture(self, state: Heaps) -> Rows:
        return [[str(heap) for heap in state or (0,)]]
