"""Compiled rules give each outcome's odds as a further child after it. This parts the two."""

import numpy as np

from ..game import CHANCE
from ..kernels.arrays import Array
from .interface import Batch


def are_outcomes(batch: Batch) -> Array:
    """Return for each child whether it is a chance state's."""
    return (batch.turns == CHANCE).repeat(batch.degrees.clip(0))


def with_odds_apart(batch: Batch) -> Batch:
    places = np.flatnonzero(are_outcomes(batch))[1::2]
    is_child = np.ones(len(batch.children), bool)
    is_child[places] = False
    odds = batch.children[places] if batch.children.ndim == 1 else batch.children[places, 0]
    degrees = batch.degrees >> (batch.turns == CHANCE)  # DECLINED, being -1, stays
    return batch._replace(degrees=degrees, children=batch.children[is_child], odds=odds)
