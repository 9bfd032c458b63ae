"""From rules to a `GameGraph`, interpreted or compiled."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import networkx as nx

from ..errors import InputError, brief, require_choice, require_count
from ..game import Game
from ..graph import GameGraph
from ..kernels.workers import thread_count
from ..rules import Rules
from ..sources.plain import GraphGame
from ..store.store import MOST_STATES, Store, too_large
from .choice import Choice
from .interpreted import Interpreter

ENGINES = ("auto", "python", "compiled")


def expand(
    game: Any,
    *,
    symmetry: bool = False,
    max_states: int | None = None,
    engine: str = "auto",
    threads: int | None = None,
) -> GameGraph:
    """Return the graph of every state that a game, a tree or a plain graph can reach.

    `symmetry` keeps one state of each class. `engine` is "auto", "python" or "compiled", and
    `threads` is by default one a core; neither changes the graph. Raises `TooLargeError` past
    `max_states` or the memory available, and `RulesError` for faulty rules.

    >>> import retrograph as rg
    >>> graph = rg.expand(rg.load_game("line"))
    >>> len(graph), sum(back for _, _, back in graph.edges(data="back"))
    (9, 2)
    """
    require_choice("engine", engine, ENGINES)
    if max_states is not None:
        require_count("max_states", max_states, 1)
    limit, threads = min(max_states or MOST_STATES, MOST_STATES), thread_count(threads)
    if isinstance(game, GameGraph) and (game.graph["symmetry"] or not symmetry):
        store = game._store
        if len(store) > limit:
            raise too_large(limit, len(store), store.layers)
    else:
        store = _expand(Rules(as_game(game), symmetry), limit, engine, threads)
    return GameGraph(replace(store, threads=threads))


def as_game(thing: Any) -> Game:
    """Return the rules behind a game, a graph, a solution or a tree."""
    if isinstance(thing, Game):
        return thing
    if isinstance(thing, nx.Graph) and not isinstance(thing, GameGraph):
        return GraphGame(thing)
    if isinstance(thing, list | tuple | dict):
        from ..sources.tree import TreeGame

        return TreeGame(thing)
    if isinstance(game := getattr(thing, "game", None), Game):
        return game
    if isinstance(thing, type) and issubclass(thing, Game):
        raise InputError(f"Pass a game, not its class: {thing.__name__}().")
    raise InputError(
        f"{brief(thing)} is not an rg.Game, a graph or a tree. "
        "For a name, a file or another library's game, pass rg.load_game(…)."
    )


def _expand(rules: Rules, limit: int, engine: str, threads: int) -> Store:
    interpreter = Interpreter(rules, limit)
    # Graphs, trees and other libraries' games have no rules that their user could make compile.
    wrapped = type(rules.game).__module__.startswith("retrograph.graphs.")
    with closing(Choice(interpreter, threads)) as choice:
        if engine == "compiled" and (store := choice.insist()) is not None:
            return store
        for work in interpreter.steps():
            if engine == "auto" and not wrapped and (store := choice.consider(work)) is not None:
                return store
    return interpreter.store()
