"""`as_game`: the rules behind whatever a function is given as its game."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import networkx as nx

from ..errors import InputError, brief
from ..game import Game


class HasGame(Protocol):
    """Such as a `GameGraph`, a solution or a search."""

    @property
    def game(self) -> Game: ...


GameLike: TypeAlias = Game | HasGame | nx.DiGraph | list[Any] | tuple[Any, ...] | dict[Any, Any]


def as_game(thing: GameLike, levels: Sequence[int] | None = None) -> Game:
    """Return the rules behind a game, a graph, a solution or a tree."""
    game = thing if isinstance(thing, Game) else getattr(thing, "game", None)
    if isinstance(game, Game):
        if levels:
            raise InputError("The game says who moves, so leave out levels.")
        return game
    # The readers are imported only now, since most games have rules and should start quickly.
    if isinstance(thing, nx.Graph):
        from .digraphs.diagram import diagram_of
        from .digraphs.game import GraphGame

        return GraphGame(diagram_of(thing), levels)
    if isinstance(thing, list | tuple | dict):
        from .data import game_in_data

        return game_in_data(thing, levels)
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
