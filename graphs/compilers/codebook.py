"""What the numbers that compiled rules give for payoffs and for odds stand for."""

from collections.abc import Callable

import numpy as np

from ..kernels.arrays import Array
from ..kernels.primitives import helper
from ..kernels.workers import compiled

UNKNOWN = -1
NONE = np.empty(0, np.int32)


class Codebook:
    """Maps 64-bit *codes* to places in a list. Any thread may read it while one adds to it."""

    def __init__(self) -> None:
        # The sorted codes and their places. The last is there so that every search ends on one.
        self.columns = np.array([2**63 - 1]), np.array([UNKNOWN], np.int32)

    def places(self, codes: Array, ignored: Array = NONE) -> Array:
        """Return the place of each code, or `UNKNOWN`. It is 0 wherever `ignored` is not."""
        found = np.empty(len(codes), np.int32)
        compiled(_look_up)(*self.columns, codes, ignored, found)
        return found

    def learn(self, codes: Array, place_for: Callable[[int], int]) -> Array:
        """Return all their places. `place_for` is asked, in order, about each new code's index."""
        found = self.places(codes)
        if not len(indices := np.flatnonzero(found == UNKNOWN)):
            return found
        new, firsts = np.unique(codes[indices], return_index=True)
        answers = np.empty(len(new), np.int32)
        for number in firsts.argsort():
            answers[number] = place_for(int(indices[firsts[number]]))
        known, places = self.columns
        at = known.searchsorted(new)
        self.columns = np.insert(known, at, new), np.insert(places, at, answers)
        return self.places(codes)


def _look_up(known: Array, places: Array, codes: Array, ignored: Array, found: Array) -> None:
    for index, code in enumerate(codes):
        found[index] = 0 if len(ignored) and ignored[index] else place_of(known, places, code)


@helper
def place_of(known: Array, places: Array, code: int) -> int:
    low, size = 0, len(known)
    while size > 1:
        low += size // 2 if known[low + size // 2 - 1] < code else 0
        size -= size // 2
    return places[low] if known[low] == code else UNKNOWN
