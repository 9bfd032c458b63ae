"""Games with the interface of Russell and Norvig's textbook."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from typing import Any

from ...errors import InputError, brief
from ...game import MAX, MIN
from .keyed import Facts, KeyedGame, frozen


class AimaGame(KeyedGame):
    """MAX is whoever moves first. A state is the game's own, with lists and dicts as tuples."""

    interface = "initial actions result utility terminal_test to_move"

    def __init__(self, source: Any, key: Callable[[Any], Hashable] | None = None) -> None:
        super().__init__(source, key)
        if hasattr(source, "chances"):
            raise InputError("The game cannot be solved: it has chance.")
        self._names = [source.to_move(source.initial)]
        # The second player's name shows only once they are to move.
        line = [self.start()]
        while len(self._names) < 2 and len(line) < 100 and self.result(line[-1]) is None:
            line += [child for _, child in self.moves(line[-1])][:1] or line
        if len(self._names) == 2:
            self.players = str(self._names[MAX]), str(self._names[MIN])

    def initial(self) -> Any:
        return self.source.initial

    def facts(self, position: Any) -> Facts:
        game = self.source
        if game.terminal_test(position):
            turn = MAX if game.to_move(position) == self._names[MAX] else MIN
            return Facts(position, turn, game.utility(position, self._names[MAX]), {})
        if (mover := game.to_move(position)) not in self._names:
            self._names.append(mover)
        if len(self._names) > 2:
            raise InputError(
                f"The game cannot be solved: it has more than two players, {brief(self._names)}."
            )
        actions = {frozen(action): action for action in game.actions(position)}
        return Facts(position, self._names.index(mover), None, actions)

    def after(self, position: Any, action: Any) -> Any:
        return self.source.result(deepcopy(position), action)  # some change their argument

    def default_key(self, position: Any) -> Hashable:
        return frozen(position)
