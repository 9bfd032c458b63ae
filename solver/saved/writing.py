"""Saving a solution: each state's key, in order, with its label."""

from collections.abc import Iterator

import numpy as np

from retrograph.graphs.engine.arrays import Array
from retrograph.graphs.engine.kernels import sorting_order
from retrograph.graphs.engine.memory import require_memory
from retrograph.graphs.engine.store import Store
from retrograph.graphs.errors import TooLargeError
from retrograph.graphs.output import PathLike, check_output
from retrograph.graphs.progress import report
from retrograph.solver.saved import SUFFIX
from retrograph.solver.saved.codec import digest, encode
from retrograph.solver.saved.container import write_container
from retrograph.solver.saved.origins import describe
from retrograph.solver.solution import Solution

CHUNK = 1 << 22  # states


def save_solution(solution: Solution, path: PathLike) -> None:
    check_output(path, [SUFFIX])
    store, labels = solution._solved.store, solution._solved.labels
    try:
        require_memory(9 * len(store))
    except MemoryError:
        raise TooLargeError(
            "There is too little memory left to sort the states for saving."
        ) from None
    report("sorting", 0)
    keying, keys, order = _keys(store)
    header = {
        "game": describe(solution.game),
        "symmetry": store.rules.symmetry,
        "counts": solution._tally._asdict(),
        "values": [encode(value) for value in labels.values],
        "keys": keying,
        "ranks": labels.ranks.format,
        "lengths": labels.lengths.format,
    }

    def body() -> Iterator[bytes]:
        for name, column in (
            ("states", keys),
            ("values", labels.ranks),
            ("distances", labels.lengths),
        ):
            for first in range(0, len(order), CHUNK):
                report(f"saving {name}", first, len(order))
                yield np.asarray(column)[order[first : first + CHUNK]].tobytes()

    write_container(path, header, body())


def _keys(store: Store) -> tuple[str, Array, Array]:
    """Return how the states are keyed, their keys, and the order that sorts those."""
    keys = getattr(store.states, "keys", None)
    if keys is None and all(
        type(state) is int and state.bit_length() < 64 for state in store.states
    ):
        keys = np.fromiter(store.states, np.int64, len(store))
    if keys is not None:
        return "integer", keys, sorting_order(keys)
    try:
        keys = np.fromiter(map(digest, store.states), np.int64, len(store))
        order = sorting_order(keys)
        if np.diff(keys[order]).all():
            return "digest", keys, order
    except (TypeError, RecursionError):
        pass
    order = np.arange(len(store), dtype=np.int64)
    return "order", order, order
