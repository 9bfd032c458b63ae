"""How many states a game has, from how three independent beams overlap.

This is capture and recapture, as animals are counted. If fᵢ states were found by i of the beams,
at least f₁² ÷ 3f₂ were found by none (Chao, 1987). Some states are far likelier to be found than
others, which makes that low. If their chances are log-normal, f₃f₁³ ÷ f₂³ were missed, as in
Fienberg's (1972) model with no three-way interaction. Both are summed over groups of steps.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...graphs.kernels.arrays import Array
from .beams import Beam

FEWEST = 60, 12  # states of a group that one other beam found too, and that both did
BELOW, ABOVE = 1.4, 1.7  # the margins of a range, even where all agrees
WIDEST, STEEPEST = 15, 3  # the spread and the rise past which no high is given
MIXED = 0.25  # see `_has_mixed`


class Estimate(NamedTuple):
    seen: int  # by any beam, so there are surely as many
    least: float  # Chao's
    likely: float | None  # Fienberg's, if the beams met often enough
    branching: float  # moves for each state
    is_settled: bool  # whether further steps would only find more of the same


def estimate_from(beams: Sequence[Beam]) -> Estimate:
    own, second, third = beams
    keys = own.table.keys
    numbers = second.numbers_of(keys)
    others = (numbers >= 0).astype(np.int8) + (third.numbers_of(keys) >= 0)
    counts = np.array([np.bincount(others[a:b], minlength=3) for a, b in pairwise(own.ends)], float)
    firsts = _groups(counts)
    once, twice, thrice = (np.add.reduceat(counts, firsts) * (3, 3 / 2, 1)).T  # as if by all beams
    least = once + twice + thrice + once**2 / (3 * (twice + 1))
    likely = np.maximum(least, once + twice + thrice + thrice * (once / (twice + 1)) ** 3)
    examined, moves = (np.add.reduceat([*one, 0], firsts) for one in (own.examined, own.moves))
    branching = np.average(moves / np.maximum(examined, 1), weights=likely)
    has_met = not once.any() or (counts[:, 1:].sum() >= FEWEST[0] and thrice.sum() >= FEWEST[1])
    is_settled = all(beam.is_finished for beam in beams) or _has_mixed(own, second, numbers)
    seen = max(len(beam.table) for beam in beams)
    return Estimate(seen, least.sum(), likely.sum() if has_met else None, branching, is_settled)


def range_of(found: Estimate, before: Estimate | None) -> tuple[float, float | None, float | None]:
    """Return the low, the likely and the high, given also what smaller beams found `before`.

    The range is wider where the two estimates disagree, or the likely one is still rising.
    """
    lowest = max(found.seen, found.least / (2 * BELOW))
    if not (found.likely and found.is_settled and before and before.likely):
        return lowest, None, None
    spread, rise = found.likely / found.least, max(found.likely / before.likely, 1)
    if spread > WIDEST or rise > STEEPEST:
        return lowest, None, None
    low = max(found.seen, found.least * spread ** (1 / 3) / BELOW)
    return low, max(low, found.likely), found.likely * ABOVE * (spread * rise) ** (2 / 3)


def _groups(counts: Array) -> list[int]:
    """Return where each group of steps begins. The last takes in any that are too few."""
    firsts, total = [0], np.zeros(3)
    for step, row in enumerate(counts, 1):
        total += row
        if not total[0] or (total[1:] >= FEWEST).all():
            firsts, total = [*firsts, step], np.zeros(3)
    return firsts[:-1] if firsts[1:] and (total[0] or firsts[-1] == len(counts)) else firsts


def _has_mixed(own: Beam, other: Beam, numbers: Array) -> bool:
    """Return whether the states that one beam found late were often found early by the other.

    If not, play is still moving on, to parts of the game of which nothing is known.
    """
    late = numbers[own.ends[3 * len(own.examined) // 4] :]
    late = late[late >= 0]
    return len(late) >= FEWEST[0] and np.mean(late < other.ends[len(other.ends) // 2]) >= MIXED
