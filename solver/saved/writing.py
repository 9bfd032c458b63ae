"""Saving a solution: each state's key, in order, with its worth."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ...graphs.expansion.expand import expand
from ...graphs.graph import store_of
from ...graphs.kernels.arrays import Array
from ...graphs.store.store import Store
from ...graphs.support.memory import if_memory_runs_out, require_memory
from ...graphs.support.output import PathLike, check_output
from ...graphs.support.progress import report
from ...graphs.support.types import Fields
from ..chance.expectations import Expectations
from ..distances import Distances
from ..labels import Labelling, Worth, as_tiered
from ..methods import labelled
from . import SUFFIX
from .codec import digest, encode
from .keys import are_distinct, integers, key_order, layout_of
from .layouts import LayoutTexts
from .origins import describe
from .shards import Shard, write_shards

SHARD = 1 << 22  # states


def save(labelling: Labelling, path: PathLike) -> None:
    check_output(path, [SUFFIX])
    if tiered := as_tiered(labelling):
        tiered.save(path)
        return
    solved = labelling.in_memory()
    store, worths, rules = solved.store, solved.worths, solved.rules
    with if_memory_runs_out("There is too little memory left to sort the states for saving."):
        require_memory((17 if layout_of(store.states) else 9) * len(store))
    report("sorting", 0)
    if (keyed := _keys(store)) is None:
        if layout_of(store.states):  # which may number the states otherwise than the interpreter
            graph = expand(rules.game, symmetry=rules.symmetry, engine="python")
            save(labelled(store_of(graph), worths.tolerance), path)
            return
        places = np.arange(len(store), dtype=np.int64)
        keyed = {"keys": "order"}, places, places
    keying, keys, order = keyed
    header: Fields = {
        "game": describe(rules.game, store.fingerprint),
        "symmetry": rules.symmetry,
        "engine": store.engine,
        "counts": labelling.tally._asdict(),
        **keying,
    }
    if isinstance(worths, Expectations):
        facts = {"tolerance": worths.tolerance, "fractions": bool(worths.precise)}
        facts["unsettled"] = labelling.tally.unsettled
        header["chance"] = facts | {"stakes": encode(tuple(worths.stakes))}

    def shards() -> Iterator[Shard]:
        for first in range(0, len(order), SHARD):
            report("saving", first, len(order))
            states = order[first : first + SHARD]
            shard = Shard.of(0, keys[states])
            if isinstance(worths, Expectations):
                yield shard.labelled(np.asarray(worths.bounds).reshape(-1, 2)[states], None)
            else:
                assert isinstance(worths, Distances)
                yield shard.labelled(*coded(worths, states))

    write_shards(path, header, shards())


def coded(worths: Distances, states: Array) -> tuple[Array, list[Worth]]:
    """Return the place of some states' worths in a list of the distinct ones, and that list."""
    ranks, spans = (np.asarray(column)[states] for column in (worths.ranks, worths.spans))
    pairs = (ranks.astype(np.int64) << 32) | spans
    used = np.unique(pairs)
    parts = (divmod(pair, 1 << 32) for pair in used.tolist())
    listed = [(worths.values[rank], span - 1 if span else None) for rank, span in parts]
    return used.searchsorted(pairs), listed


def _keys(store: Store) -> tuple[Fields, Array, Array] | None:
    """Return how the states are keyed, their keys and the order that sorts those, or None."""
    states: Any = store.states
    if (keys := integers(states)) is not None:
        return {"keys": "integer"}, keys, key_order(keys)
    with suppress(TypeError, RecursionError):
        if layout := layout_of(states):
            text = LayoutTexts(store.rules.game).written(layout)
            return {"keys": "layout", "layout": text}, states.keys, key_order(states.keys)
    with suppress(TypeError, RecursionError):
        keys = np.fromiter(map(digest, states), np.int64, len(states))
        if are_distinct(keys, order := key_order(keys)):
            return {"keys": "digest"}, keys, order
    return None
