"""How a state becomes a key, and a key a state."""

from collections.abc import Sequence
from numbers import Integral
from typing import Protocol

from ..game import State
from ..rules import Rules, as_key, require_integer


class Codec(Protocol):
    """Gives equal states equal keys, and no others."""

    @property
    def words(self) -> int:
        """The 64-bit words in a key. It may grow, but a key never changes its meaning."""

    def encode(self, state: State) -> int:
        """Return a state's key, or raise `CompileError` if it can have none."""

    def encode_all(self, states: Sequence[State]) -> list[int]: ...

    def find(self, state: State) -> int | None:
        """Return the key that a state, or one equal to it, has already been given, or None."""

    def decode(self, key: int) -> State: ...

    def decode_all(self, keys: list[int]) -> list[State]: ...


class IntegerCodec:
    """A state is its own key. One of NumPy's integers is stored as the int that it equals."""

    words = 1

    def encode(self, state: State) -> int:
        is_numpy = isinstance(state, Integral) and not isinstance(state, int)
        key = int(state) if is_numpy else state
        require_integer(key)
        return key

    def encode_all(self, states: Sequence[State]) -> list[int]:
        return list(map(self.encode, states))

    def find(self, state: State) -> int | None:
        return as_key(state)

    def decode(self, key: int) -> State:
        return key

    def decode_all(self, keys: list[int]) -> list[State]:
        return keys


def has_integer_states(rules: Rules) -> bool:
    """Return whether the start is its own key. Later states may yet prove otherwise."""
    return type(rules.start) is int and as_key(rules.start) is not None
