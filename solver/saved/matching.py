"""Pairs the states of a graph with those of a file, to give the graph the file's worths."""

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from ...graphs.game import State
from ...graphs.kernels.arrays import Array, narrowest, zeros
from ...graphs.keys.arrays import as_array, padded
from ...graphs.keys.layout import Layout
from ...graphs.store.keyed_states import KeyedStates
from ...graphs.store.store import Store
from ..chance.intervals import survey
from ..distances import Distances
from ..labels import Worths, values_of
from .file import SavedFile
from .keys import are_distinct, fingerprints, integers, key_order, layout_of


def worths_for(
    store: Store, file: SavedFile, layout: Layout | None, key_of: Callable[[State], int | None]
) -> Worths | None:
    """Return the file's worths as the graph numbers the states, or None if those are others."""
    ours, theirs = _comparable_keys(store, file, layout, key_of)
    if ours is None:
        return None
    our_order, their_order = key_order(ours), key_order(theirs)
    if not np.array_equal(ours[our_order], theirs[their_order]):
        return None
    del ours, theirs

    def moved(column: Array, code: str, width: int = 1) -> Array:
        target, source = zeros(width * len(store), code), np.reshape(column, (-1, width))
        np.asarray(target).reshape(-1, width)[our_order] = source[their_order]
        return target

    if file.chance:
        bounds, ranks = moved(file.sharded.all_bounds(), "d", 2), zeros(len(store), "B")
        store.workers().run(survey, 0, len(store), bounds, ranks)
        return replace(file.chance, bounds=bounds, ranks=ranks)
    saved = file.table.all_worths()
    if np.max(saved.ranks) >= len(saved.values):
        raise file.container.damaged()
    values = sorted({*values_of(store.payoffs, store), *saved.values})
    code = narrowest(len(values))
    ranks = np.array([bisect_left(values, value) for value in saved.values], code)[saved.ranks]
    return Distances(values, moved(ranks, code), moved(saved.spans, narrowest(np.max(saved.spans))))


def _comparable_keys(
    store: Store, file: SavedFile, layout: Layout | None, key_of: Callable[[State], int | None]
) -> tuple[Array, Array]:
    """Return keys for the graph's states and for the file's, which are equal if the states are."""
    states, theirs = store.states, file.table.all_keys()
    if file.keying == "integer" and (ours := integers(states)) is not None:
        return ours, theirs
    with suppress(TypeError):  # a value has no fingerprint
        if file.keying == "fingerprint":
            return fingerprints(states, file.salt), theirs
        if layout and layout_of(states):  # another one, which gives other keys
            for salt in count():  # two of a billion states share a fingerprint once in 37 tries
                prints = fingerprints(KeyedStates(theirs, layout), salt)
                if are_distinct(prints, key_order(prints)):
                    return fingerprints(states, salt), prints
    keys, words = (
        [key for key in map(key_of, states) if key is not None],
        layout.words if layout else 1,
    )
    return as_array(keys, words) if len(keys) == len(states) else None, padded(theirs, words)
