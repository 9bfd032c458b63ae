"""Games of easyAI."""

from collections.abc import Hashable
from typing import Any

from ...errors import InputError
from ...game import Payoff, State
from .keyed import Facts, KeyedGame, frozen

NOT_THE_POSITION = {"players", "nmove", "current_player", "AI_algo", "name", "move"}


class EasyAIGame(KeyedGame):
    """MAX is player 1, and `scoring` gives results and estimates.

    A state is who moves, with `ttentry()` or else the attributes of the game and its players.
    """

    interface = "possible_moves make_move is_over current_player"
    scored = True

    def initial(self) -> Any:
        if len(getattr(self.source, "players", None) or ()) > 2:
            raise InputError("The game cannot be solved: it has more than two players.")
        return self.source.copy()

    def facts(self, position: Any) -> Facts:
        turn = position.current_player - 1
        if position.is_over():
            return Facts(position, turn, self._score(position), {})
        return Facts(
            position, turn, None, {frozen(move): move for move in position.possible_moves()}
        )

    def after(self, position: Any, action: Any) -> Any:
        child = position.copy()
        child.make_move(action)
        child.switch_player()
        return child

    def default_key(self, position: Any) -> Hashable:
        if hasattr(position, "ttentry"):
            return frozen(position.ttentry()), position.current_player
        values = [
            value
            for owner in (position, *(getattr(position, "players", None) or ()))
            for name, value in sorted(getattr(owner, "__dict__", {}).items())
            if name not in NOT_THE_POSITION or (owner is position and name in ("name", "move"))
        ]
        return frozen([*values, position.current_player])

    def evaluate(self, state: State) -> Payoff:
        return self._score(self.known(state).position)

    def _score(self, position: Any) -> Payoff:
        if hasattr(position, "scoring"):
            for_mover = position.scoring()
        elif hasattr(position, "win") or hasattr(position, "lose"):
            won, lost = (bool(getattr(position, name, bool)()) for name in ("win", "lose"))
            for_mover = won - lost
        else:
            raise InputError("The game does not say who wins. Give it scoring, win or lose.")
        return for_mover if position.current_player == 1 else 0 - for_mover
