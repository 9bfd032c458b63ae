"""What the adapters share: another library's states, known to us by hashable keys."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from enum import Enum
from typing import Any, NamedTuple

from ...errors import InputError, RulesError, UnknownStateError, brief
from ...game import Game, Move, Payoff, State
from ..traits import Traits


class Facts(NamedTuple):
    """What the other library says of one of its states."""

    position: Any
    turn: int
    result: Payoff | None
    actions: Mapping[Move, Any]  # each hashable move, to the library's own


class KeyedGame(Game, Traits):
    """Positions with equal keys are one state, so transpositions merge."""

    compilable = False
    interface = ""  # the attributes by which the library's games are recognised

    def __init__(self, source: Any, key: Callable[[Any], Hashable] | None = None) -> None:
        if key is not None and not callable(key):
            raise InputError("key must be a function from a position to what identifies it.")
        self.source, self.key = source, key
        self._known: dict[State, Facts] = {}

    def initial(self) -> Any:
        raise NotImplementedError

    def facts(self, position: Any) -> Facts:
        raise NotImplementedError

    def after(self, position: Any, action: Any) -> Any:
        raise NotImplementedError

    def default_key(self, position: Any) -> Hashable:
        raise NotImplementedError

    def start(self) -> State:
        return self._meet(self.initial())

    def turn(self, state: State) -> int:
        return self.known(state).turn

    def result(self, state: State) -> Payoff | None:
        return self.known(state).result

    def moves(self, state: State) -> Iterator[tuple[Move, State]]:
        facts = self.known(state)
        for move, action in facts.actions.items():
            yield move, self._meet(self.after(facts.position, action))

    def known(self, state: State) -> Facts:
        if state not in self._known:
            raise UnknownStateError(f"{brief(state)} has not been reached. Play the moves to it.")
        return self._known[state]

    def _meet(self, position: Any) -> State:
        state = frozen(self.key(position)) if self.key else self.default_key(position)
        new = self.facts(position)
        old = self._known.setdefault(state, new)
        differences = {
            "result": old.result != new.result,
            "turn": old.turn != new.turn and new.result is None,
            "moves": old.actions.keys() != new.actions.keys(),
        }
        for what in filter(differences.get, differences):
            raise RulesError(
                f"Two positions have the key {brief(state)} but differ in their {what}. "
                "Pass load_game a key= that holds all that matters."
            )
        return state


def frozen(value: Any) -> Hashable:
    """Return a hashable value that is equal for equal contents.

    >>> frozen({"b": [1, 2], "a": {3}})
    (('a', (3,)), ('b', (1, 2)))
    """
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping | Set) and not isinstance(value, frozenset):
        return tuple(
            sorted(map(frozen, value.items() if isinstance(value, Mapping) else value), key=repr)
        )
    if isinstance(value, list | tuple | bytearray):
        return tuple(map(frozen, value))
    by_identity = type(value).__hash__ in (None, object.__hash__) and not callable(value)
    if by_identity and hasattr(value, "__dict__") and not isinstance(value, Enum):
        return frozen(vars(value))
    return value
