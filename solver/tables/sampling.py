"""Choosing states of a solution at random."""

from collections.abc import Callable, Collection, Iterable
from random import Random
from typing import get_args

import numpy as np

from ...graphs.errors import require_choice, require_count
from ...graphs.game import CHANCE, MAX, MIN
from ...graphs.kernels.arrays import Array
from ...graphs.rules import Rules
from ...graphs.support.progress import report
from ..labels import Labelling, Outcome, Worth, outcome_of, shown
from .blocks import BLOCK, Block, ListedBlock, blocks_of

Wanted = Callable[[Worth, int], bool]  # of a state's worth and its turn


def wanted_by(
    rules: Rules, outcome: str | Iterable[str] | None, distance: int | Iterable[int | None] | None
) -> Wanted | None:
    """Return the test that the keywords of `sample` stand for."""
    outcomes, distances = _several(outcome), _several(distance)
    for one in outcomes or ():
        require_choice("outcome", one, get_args(Outcome))
    for one in () if isinstance(distances, range) else distances or ():
        require_count("A distance", 0 if one is None else one)

    def wanted(worth: Worth, turn: int) -> bool:
        has_outcome = outcomes is None or outcome_of(worth[0], turn) in outcomes
        return has_outcome and (distances is None or _is_among(shown(rules, worth)[1], distances))

    return None if outcomes is None and distances is None else wanted


def _several(given: object) -> Collection[object] | None:
    if given is None or isinstance(given, range):
        return given
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _is_among(distance: int | None, distances: Collection[object]) -> bool:
    """A range would go through all its numbers in search of None."""
    return not (distance is None and isinstance(distances, range)) and distance in distances


def sampled(labelling: Labelling, count: int, seed: int, wanted: Wanted | None = None) -> list[int]:
    """Return the numbers of so many distinct states that are wanted, or of all if there are fewer.

    Each such list, in each order, is as likely as any other. The labelling must be `listed`.
    """
    chance, total = Random(seed), len(labelling)
    if wanted is None or not count:
        return chance.sample(range(total), min(count, total))
    # Trying states at random reads a block for each, so past some number it is cheaper to read all.
    tries = 3 * count + 20
    while tries < total // BLOCK:
        drawn = chance.sample(range(total), tries)
        block = ListedBlock(labelling, sorted(drawn))
        kept = {block.indices[place] for place in _fitting(block, wanted).tolist()}
        if len(kept) >= count:
            return [index for index in drawn if index in kept][:count]
        tries *= 4
    return _from_all(labelling, count, np.random.default_rng(chance.getrandbits(64)), wanted)


def _from_all(
    labelling: Labelling, count: int, chance: np.random.Generator, wanted: Wanted
) -> list[int]:
    """Each state draws a lot, and the lowest win. The rules are asked only about low ones."""
    indices, lots, limit = [np.empty(0, np.int64)], [np.empty(0)], 1.0
    for block in (make() for make in blocks_of(labelling)):
        report("sampling", block.indices[0], len(labelling))
        own = chance.random(len(block.indices))
        places = _fitting(block, wanted, own < limit)
        indices.append(block.indices[0] + places)
        lots.append(own[places])
        if sum(map(len, lots)) > 2 * count:
            kept, lowest = _lowest(indices, lots, count)
            indices, lots, limit = [kept], [lowest], lowest[-1]
    return _lowest(indices, lots, count)[0].tolist()


def _lowest(indices: list[Array], lots: list[Array], count: int) -> tuple[Array, Array]:
    order = np.argsort(all_lots := np.concatenate(lots))[:count]
    return np.concatenate(indices)[order], all_lots[order]


def _fitting(block: Block, wanted: Wanted, among: Array = True) -> Array:
    """Return the places in a block of the states that are wanted."""
    fits: Array = np.array(
        [[wanted(worth, turn) for turn in (MAX, MIN, CHANCE)] for worth in block.worths]
    )
    if not fits.any():
        return np.empty(0, np.int64)
    places = np.flatnonzero(fits.any(axis=1)[block.codes] & among)
    if (fits.all(axis=1) == fits.any(axis=1)).all():  # the turn makes no difference
        return places
    return places[fits[block.codes[places], block.turns(places)]]
