"""A *shard*: the sorted keys of some states of one tier, and perhaps their labels, compressed.

It is cut into *blocks* that unpack alone. Its bytes are those of the keys' blocks, then those of
the labels' blocks, and then an index in JSON. Reading one needs NumPy, but not Numba.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import zstandard

from ...graphs.kernels.arrays import Array
from ...graphs.keys.arrays import KeyBuffer, as_integers, shaped, words_of
from ...graphs.support.output import PathLike
from ...graphs.support.types import Fields
from ..labels import Worth
from .codec import decode, encode
from .container import Container, write_container

BLOCK = 1 << 16  # states
LEVEL = 1  # of Zstandard: more is slower, and gains little here
MOST_UNPACKED = 1 << 28  # bytes, which no block or index of ours comes near


class Entry(NamedTuple):
    """What a file's header says of a shard."""

    tier: int
    states: int
    first: int  # key
    last: int
    size: int  # in bytes, with the index
    index_size: int


class Shard:
    """`content` is its bytes, or anything that gives them for a slice."""

    def __init__(self, entry: Entry, content: Any) -> None:
        self.entry, self.content = entry, content

    @staticmethod
    def of(tier: int, keys: Array) -> "Shard":
        """Return the shard of some keys, which are sorted."""
        frames = []
        for first in range(0, len(keys), BLOCK):
            block = keys[first : first + BLOCK]
            steps = np.zeros_like(block)
            np.subtract(block[1:], block[:-1], out=steps[1:])
            frames.append(_packed(steps))
        index = {
            "block": BLOCK,
            "words": words_of(keys),
            "firsts": as_integers(keys[::BLOCK]),
            "keys": list(map(len, frames)),
        }
        first, last = as_integers(keys[[0, -1]])
        return _assembled(Entry(tier, len(keys), first, last, 0, 0), frames, index)

    def labelled(self, labels: Array, worths: Sequence[Worth] | None) -> "Shard":
        """Return it with a label for each state: a place in `worths`, or else a low and a high."""
        size = self.index["block"]
        if worths is not None:
            labels = labels.astype(_label_type(len(worths)))
        frames = [_packed(labels[first : first + size]) for first in range(0, len(labels), size)]
        index = self.index | {"labels": list(map(len, frames))}
        if worths is not None:
            index["worths"] = [[encode(value), distance] for value, distance in worths]
        return _assembled(self.entry, [self.content[: sum(index["keys"])], *frames], index)

    def __len__(self) -> int:
        return self.entry.states

    @cached_property
    def index(self) -> Fields:
        *_, size, index_size = self.entry
        return json.loads(_decompressed(self.content[size - index_size : size]))

    @cached_property
    def worths(self) -> list[Worth]:
        return [(decode(value), distance) for value, distance in self.index["worths"]]

    @property
    def firsts(self) -> list[int]:
        """The first key of each block."""
        return self.index["firsts"]

    @property
    def blocks(self) -> range:
        return range(len(self.firsts))

    def block_of(self, key: int) -> int:
        """Return the one block that could have a key."""
        return max(bisect_right(self.firsts, key) - 1, 0)

    def keys(self, block: int) -> Array:
        words = self.index["words"]
        steps = shaped(self._unpacked(block, block, 8 * words).view("<i8"), words)
        first = self.firsts[block].to_bytes(8 * words, "little", signed=True)
        steps[:1] = np.frombuffer(first, "<i8")
        return np.cumsum(steps, axis=0)

    def labels(self, block: int) -> Array:
        frame = len(self.firsts) + block
        if "worths" not in self.index:
            return shaped(self._unpacked(frame, block, 16).view("<f8"), 2)
        kind = _label_type(len(self.index["worths"]))
        return self._unpacked(frame, block, kind.itemsize).view(kind)

    def tags(self, block: int) -> Array:
        """Return labels that are plain numbers of 32 bits, as only work in progress has."""
        return self._unpacked(len(self.firsts) + block, block, 4).view("<i4")

    def all_keys(self) -> Array:
        buffer = KeyBuffer()
        for block in self.blocks:
            buffer.add(self.keys(block))
        return buffer.keys

    def all_labels(self) -> Array:
        return np.concatenate([self.labels(block) for block in self.blocks])

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(self.index["keys"] + self.index.get("labels", []))]

    def _unpacked(self, frame: int, block: int, width: int) -> Array:
        """Return the bytes of a block's items, which have `width` each."""
        count = min(self.index["block"], len(self) - block * self.index["block"])
        raw = _decompressed(self.content[self._starts[frame] : self._starts[frame + 1]])
        used = np.flatnonzero(np.frombuffer(raw, np.uint8, width))
        planes = np.frombuffer(raw, np.uint8, offset=width).reshape(len(used), count)
        items = np.zeros((count, width), np.uint8)
        for place, plane in zip(used, planes, strict=True):
            items[:, place] = plane
        return items.reshape(-1)


def write_shards(path: PathLike, header: Fields, shards: Iterable[Shard]) -> None:
    """Write a file, whole or not at all. The header may be added to while the shards are made."""
    entries = header["shards"] = []

    def body() -> Iterator[bytes]:
        for shard in shards:
            entries.append(shard.entry)
            yield shard.content[: shard.entry.size]

    write_container(path, header, body())


def read_shards(container: Container, header: Fields) -> list[Shard]:
    entries = [Entry(*map(int, entry)) for entry in header["shards"]]
    return [Shard(entry, container.next_array(entry.size, "B")) for entry in entries]


def _assembled(entry: Entry, frames: list[bytes], index: Fields) -> Shard:
    tail = zstandard.compress(json.dumps(index, separators=(",", ":")).encode(), LEVEL)
    content = b"".join([*frames, tail])
    return Shard(entry._replace(size=len(content), index_size=len(tail)), content)


def _label_type(worths: int) -> np.dtype[Any]:
    return np.dtype("u1" if worths <= 1 << 8 else "<u2" if worths <= 1 << 16 else "<u4")


def _packed(items: Array) -> bytes:
    """Compress the first byte of every item, then the second, and so on: like bytes are alike.

    Before them is a byte for each such *plane*, which is 0 if it is all zeros and so left out.
    """
    rows = items.reshape(len(items), -1)
    is_used = np.bitwise_or.reduce(rows.view(f"u{rows.itemsize}")).view(np.uint8) != 0
    planes = rows.view(np.uint8).T
    parts = [is_used.data, *(planes[place].copy().data for place in np.flatnonzero(is_used))]
    return zstandard.compress(b"".join(parts), LEVEL)


def _decompressed(frame: bytes) -> bytes:
    if not 0 <= zstandard.frame_content_size(frame) <= MOST_UNPACKED:
        raise ValueError("no frame of ours")
    return zstandard.decompress(frame)
