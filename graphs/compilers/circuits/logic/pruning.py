"""Finds the cases of a choice that the latest decisions rule out.

After `if 0 <= row < 8`, the table for `row` still has its case for −1. Left in, such cases breed:
a walk over the board would go on to consider −2, −3 and so on.
"""

from .gates import Bit, Gates
from .paths import Path

LOOK_BACK = 12  # decisions
EFFORT = 200  # gates that are worked through for one decision


class Cases:
    """Works out, for each of some guards, what other bits are if just that one holds.

    >>> gates = Gates(samples=1)
    >>> a, b, c = (gates.input(0) for _ in range(3))
    >>> bin(Cases(gates, (a, b, c)).possible(Path(gates).branch(gates.either(a, c))))
    '0b101'
    """

    def __init__(self, gates: Gates, guards: tuple[Bit, ...]) -> None:
        self._gates, self._oldest, self.all = gates, min(guards) >> 1, (1 << len(guards)) - 1
        # For each gate, masks of the cases in which it may be true, and may be false.
        self._masks: dict[int, tuple[int, int]] = {}
        for case, guard in enumerate(guards):
            masks = 1 << case, self.all ^ (1 << case)
            self._masks[guard >> 1] = masks[::-1] if guard & 1 else masks
        self._masks[0] = 0, self.all
        self._possible: dict[Path, int] = {}
        self._effort = 0

    def possible(self, path: Path) -> int:
        """Return a mask of the cases that states on a path may take."""
        below: list[Path] = []
        while path not in self._possible and path.depth and len(below) < LOOK_BACK:
            below.append(path)
            path = path.parent
        mask = self._possible.get(path, self.all)
        for path in reversed(below):
            self._effort = EFFORT
            mask = self._possible[path] = mask & self._of(path.bit)[0]
        return mask

    def _of(self, bit: Bit) -> tuple[int, int]:
        gate = bit >> 1
        if (masks := self._masks.get(gate)) is None:
            operands = self._gates.ands[gate]
            self._effort -= 1
            if operands is None or gate < self._oldest or self._effort < 0:
                return self.all, self.all
            (a, not_a), (b, not_b) = map(self._of, operands)
            masks = self._masks[gate] = a & b, not_a | not_b
        return masks[::-1] if bit & 1 else masks
