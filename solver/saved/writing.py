"""Saving a solution: each state's key, in order, with its worth."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ...graphs.errors import TooLargeError
from ...graphs.expansion.expand import expand
from ...graphs.graph import store_of
from ...graphs.kernels.arrays import Array
from ...graphs.kernels.workers import sorting_order
from ...graphs.store.states import States
from ...graphs.support.memory import require_memory
from ...graphs.support.output import PathLike, check_output
from ...graphs.support.progress import report
from ..expectations import Expectations
from ..labels import Labelling
from ..methods import TOLERANCE, labelled
from . import SUFFIX
from .codec import digest, encode
from .container import write_container
from .keys import fingerprints, integers, layout_of
from .origins import describe

CHUNK = 1 << 22  # states
SALTS = 8  # that are tried; two of a billion states share a fingerprint once in 37 tries


def save(labelling: Labelling, path: PathLike) -> None:
    check_output(path, [SUFFIX])
    solved = labelling.in_memory()
    store, worths, rules = solved.store, solved.worths, solved.rules
    try:
        require_memory((17 if layout_of(store.states) else 9) * len(store))
    except MemoryError:
        raise TooLargeError(
            "There is too little memory left to sort the states for saving."
        ) from None
    report("sorting", 0)
    if (keyed := _keys(store.states)) is None:
        if layout_of(store.states):  # which may number the states otherwise than the interpreter
            graph = expand(rules.game, symmetry=rules.symmetry, engine="python")
            save(labelled(store_of(graph), getattr(worths, "tolerance", TOLERANCE)), path)
            return
        places = np.arange(len(store), dtype=np.int64)
        keyed = {"keys": "order"}, places, places
    keying, keys, order = keyed
    header: dict[str, Any] = {
        "game": describe(rules.game, store.fingerprint),
        "symmetry": rules.symmetry,
        "counts": labelling.tally._asdict(),
        **keying,
    }
    version, columns = 2 if "salt" in header else 1, {"states": keys}
    if isinstance(worths, Expectations):
        facts = {"tolerance": worths.tolerance, "fractions": bool(worths.precise)}
        version, header["chance"] = 3, facts | {"stakes": encode(tuple(worths.stakes))}
        columns["bounds"] = np.asarray(worths.bounds).reshape(-1, 2)
    else:
        header["values"] = [encode(value) for value in worths.values]
        header |= {"ranks": worths.ranks.format, "lengths": worths.spans.format}
        columns |= {"values": worths.ranks, "distances": worths.spans}

    def body() -> Iterator[bytes]:
        for name, column in columns.items():
            for first in range(0, len(order), CHUNK):
                report(f"saving {name}", first, len(order))
                yield np.asarray(column)[order[first : first + CHUNK]].tobytes()

    write_container(path, version, header, body())


def _keys(states: States) -> tuple[dict[str, Any], Array, Array] | None:
    """Return how the states are keyed, their keys and the order that sorts those, or None."""
    if (keys := integers(states)) is not None:
        return {"keys": "integer"}, keys, sorting_order(keys)
    ways: list[dict[str, Any]] = [{"keys": "digest"}]
    if layout_of(states):
        ways = [{"keys": "fingerprint", "salt": salt} for salt in range(SALTS)]
    with suppress(TypeError, RecursionError):
        for way in ways:
            if "salt" in way:
                keys = fingerprints(states, way["salt"])
            else:
                keys = np.fromiter(map(digest, states), np.int64, len(states))
            if _are_distinct(keys, order := sorting_order(keys)):
                return way, keys, order
    return None


def _are_distinct(keys: Array, order: Array) -> bool:
    chunks = (order[first : first + CHUNK + 1] for first in range(0, len(order), CHUNK))
    return all(np.diff(keys[chunk]).all() for chunk in chunks)
