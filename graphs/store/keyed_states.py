"""The states of a graph that compiled rules expanded."""

from collections.abc import Iterator

from ..game import State
from ..kernels.arrays import Array
from ..kernels.workers import Workers, compiled
from ..keys.arrays import as_array, as_integers, words_of
from ..keys.codec import Codec
from . import probing
from .table import slots_for

BATCH = 512  # keys that are decoded together


class KeyedStates:
    """States that are held as keys. Their table is built only if one is looked for."""

    def __init__(self, keys: Array, codec: Codec) -> None:
        self.keys, self.codec = keys, codec
        self._slots: Array = None

    def __len__(self) -> int:
        return len(self.keys)

    def __iter__(self) -> Iterator[State]:
        for first in range(0, len(self), BATCH):
            yield from self.codec.decode_all(as_integers(self.keys[first : first + BATCH]))

    def __getitem__(self, index: int) -> State:
        key = self.keys[index]
        return self.codec.decode(int(key) if key.ndim == 0 else int.from_bytes(key, "little"))

    def find(self, state: State) -> int | None:
        if (key := self.codec.find(state)) is None:
            return None
        if self._slots is None:
            self._slots = slots_for(self.keys, Workers(len(self)))
        number = compiled(probing.find)(
            as_array([key], words_of(self.keys)), self._slots, self.keys
        )
        return None if number < 0 else number

    def __reduce__(self) -> tuple[type, tuple[Array, Codec]]:
        return KeyedStates, (self.keys, self.codec)
