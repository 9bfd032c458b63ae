"""Keys as Python integers and as arrays of words.

A *key* is an integer that stands for a state. An array of keys is of int64: flat while keys fit
one word, and otherwise a row a key, lowest word first.
"""

from collections.abc import Sequence

import numpy as np

from ..kernels.arrays import Array, Column
from ..kernels.primitives import helper


def words_of(keys: Array) -> int:
    return 1 if keys.ndim == 1 else keys.shape[1]


def shaped(flat: Array, words: int) -> Array:
    """Return consecutive words as an array of keys."""
    return np.asarray(flat) if words == 1 else np.asarray(flat).reshape(-1, words)


def as_array(keys: list[int], words: int) -> Array:
    if words == 1:
        return np.array(keys, np.int64)
    raw = bytearray().join([key.to_bytes(8 * words, "little") for key in keys])
    return shaped(np.frombuffer(raw, np.int64), words)


def as_integers(keys: Array) -> list[int]:
    if keys.ndim == 1:
        return keys.tolist()
    return [int.from_bytes(row, "little") for row in map(bytes, keys)]


def rows_of(keys: Array) -> Array:
    """Return a flat view with an item for each key. NumPy picks and places those far quicker."""
    return keys if keys.ndim == 1 else keys.view(f"V{8 * keys.shape[1]}")[:, 0]


def picked(keys: Array, which: Array) -> Array:
    """Return `keys[which]`, for a mask, some places or a slice."""
    if keys.ndim == 1 or isinstance(which, slice):
        return keys[which]
    return keys.compress(which, axis=0) if which.dtype == bool else keys.take(which, axis=0)


def joined(arrays: Sequence[Array]) -> Array:
    """Return the keys of several arrays in one, as wide as the widest."""
    words = max(map(words_of, arrays))
    return np.concatenate([padded(keys, words) for keys in arrays])


def padded(keys: Array, words: int) -> Array:
    """Return the same keys in at least so many words."""
    if words <= words_of(keys):
        return keys
    wider = np.zeros((len(keys), words), np.int64)
    wider[:, : words_of(keys)] = keys.reshape(len(keys), words_of(keys))
    return wider


@helper
def copy_key(source: Array, item: int, target: Array, place: int) -> None:
    if source.ndim == 1:
        target[place] = source[item]
    elif source.shape[1] == 2:  # which a loop would make far slower
        target[place, 0], target[place, 1] = source[item, 0], source[item, 1]
    else:
        for word in range(source.shape[1]):
            target[place, word] = source[item, word]


class KeyBuffer:
    """An array of keys that grows at its end. Its parts need not be kept until they are joined."""

    def __init__(self) -> None:
        self._column, self._words = Column("q"), 1

    def __len__(self) -> int:
        return self._column.count // self._words

    @property
    def keys(self) -> Array:
        return shaped(self._column.filled, self._words)

    def add(self, keys: Array) -> None:
        if words_of(keys) > self._words:
            keys = joined([self.keys, keys])
            self._column, self._words = Column("q"), words_of(keys)
        self._column.extend(padded(keys, self._words).ravel())
