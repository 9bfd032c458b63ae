"""Rules that several threads may ask at once."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from ...graphs.game import Game, State
from ...graphs.rules import Answers, Rules

T = TypeVar("T")


class LockedRules(Rules):
    """The user's code runs on one thread at a time, since it may work on a board of its own."""

    def __init__(self, game: Game, symmetry: bool) -> None:
        self.lock = threading.RLock()
        super().__init__(game, symmetry)

    def examine(self, state: State, thorough: bool = True, most: int | None = None) -> Answers:
        with self.lock:
            return super().examine(state, thorough, most)

    def examine_again(self, state: State) -> Answers:
        with self.lock:
            return super().examine_again(state)

    def labels(self, states: Sequence[State]) -> list[str]:
        with self.lock:
            return super().labels(states)

    def thaw(self, state: State) -> State:
        with self.lock:
            return super().thaw(state)

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        with self.lock:
            return super().call(function, *arguments)

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"lock": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, lock=threading.RLock())
