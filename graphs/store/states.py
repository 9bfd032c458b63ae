"""The states of a graph, and how a state becomes a key."""

from collections.abc import Iterator
from typing import Protocol

from ..game import State


class States(Protocol):
    """Distinct states, numbered from 0."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[State]: ...
    def __getitem__(self, index: int, /) -> State: ...
    def find(self, state: State) -> int | None: ...


class Codec(Protocol):
    """Gives equal states equal keys, and no others."""

    @property
    def words(self) -> int:
        """The 64-bit words in a key. It may grow, but a key never changes its meaning."""

    def encode(self, state: State) -> int:
        """Return a state's key, or raise `CompileError` if it can have none."""

    def find(self, state: State) -> int | None:
        """Return the key that a state, or one equal to it, has already been given, or None."""

    def decode(self, key: int) -> State: ...


class HashedStates(list[State]):
    """States of any kind, with a dict from each to its number."""

    def __init__(self) -> None:
        self.numbers: dict[State, int] = {}

    def find(self, state: State) -> int | None:
        try:
            return self.numbers.get(state)
        except TypeError:  # unhashable
            return None
