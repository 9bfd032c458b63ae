"""`as_game`: the rules behind whatever a function is given as its game."""

from typing import Any, Protocol, TypeAlias

import networkx as nx

from ..errors import InputError, brief
from ..game import Game
from .plain import GraphGame
from .tree import TreeGame


class HasGame(Protocol):
    """Such as a `GameGraph`, a solution or a search."""

    @property
    def game(self) -> Game: ...


GameLike: TypeAlias = Game | HasGame | nx.DiGraph | list[Any] | tuple[Any, ...] | dict[Any, Any]


def as_game(thing: GameLike) -> Game:
    """Return the rules behind a game, a graph, a solution or a tree."""
    if isinstance(thing, Game):
        return thing
    if isinstance(game := getattr(thing, "game", None), Game):
        return game
    if isinstance(thing, nx.Graph):
        return GraphGame(thing)
    if isinstance(thing, list | tuple | dict):
        return TreeGame(thing)
    if isinstance(thing, type) and issubclass(thing, Game):
        raise InputError(f"Pass a game, not its class: {thing.__name__}().")
    if hasattr(thing, "state"):
        raise InputError(
            f"{brief(thing)} is one state, and not a game. Pass its solution; "
            "a search takes the position as at."
        )
    raise InputError(
        f"{brief(thing)} is not an rg.Game, a graph or a tree. "
        "For a name, a file or another library's game, pass rg.load_game(…)."
    )
