"""Iterative deepening."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from math import inf

from ...graphs.errors import TooLargeError
from ...graphs.support.notes import note
from .haste import plain
from .table import Capacity
from .walk import OutOfTimeError, Run, Walk


def iterations(walk: Walk, deadline: float | None) -> Iterator[tuple[Walk, Run]]:
    """Yield each search that finishes, from one ply up. The first is never cut short.

    Each has a table of its own, since an entry holds only for the plies that it had left.
    """
    last = walk.depth
    may_stop_early = last is None or deadline is not None
    for depth in count(0 if last == 0 else 1):
        walk = replace(
            walk,
            depth=depth,
            table_capacity=walk.table_capacity and Capacity(walk.table_capacity.size),
        )
        try:
            run = walk.run(deadline=deadline if depth > 1 else None)
        except OutOfTimeError:
            return
        except TooLargeError:
            if deadline is None or depth == 1:
                raise
            note(f"Depth {depth:,} was too large, so the search stopped before its time was up.")
            return
        yield walk, run
        is_won = walk.wins_are_infinite and abs(plain(run.answer[0])) == inf
        if depth == last or (may_stop_early and (is_won or not walk.met_limit)):
            return
        ordering = walk.ordering and walk.ordering.for_next_iteration()
        walk = replace(walk, ordering=ordering, spent=walk.spent + run.nodes)
