"""What a file says of its game: enough to make it again, or to recognise its rules."""

import ast
import hashlib
import inspect
from typing import Any

import networkx as nx

from ...graphs.game import Game
from ...graphs.sources.adapters.openspiel import OpenSpielGame
from ...graphs.sources.plain import GraphGame
from ...graphs.sources.tree import TreeGame
from .codec import decode, encode

BUILT_INS = "retrograph.games."


def describe(game: Game) -> dict[str, Any]:
    """Return the header's "game"."""
    kind = type(game)
    origin: dict[str, Any] = {"kind": "rules", "name": kind.__name__, "code": code_digest(game)}
    try:
        if isinstance(game, GraphGame):
            return {"kind": "graph", "data": _graph_data(game)}
        if isinstance(game, TreeGame):
            return {"kind": "tree", "data": encode(game.branches)}
        if isinstance(game, OpenSpielGame) and game.key is None:
            return {"kind": "openspiel", "name": str(game.source)}
        origin["parameters"] = encode(_parameters(game))
    except (TypeError, RecursionError):  # not plain data, so the caller has to supply the game
        return origin
    if kind.__module__.startswith(BUILT_INS):
        name = f"{kind.__module__.removeprefix(BUILT_INS)}.{kind.__name__}"
        return {"kind": "built-in", "name": name, "parameters": origin["parameters"]}
    return origin


def embedded_game(origin: dict[str, Any]) -> Game:
    """Return the graph or the tree that a header holds."""
    if origin["kind"] == "tree":
        branches = decode(origin["data"])
        trees: list[dict[Any, Any]] = [{} for _ in branches]
        for tree, branch in zip(trees, branches, strict=True):
            tree.update(
                {move: leaf if to is None else trees[to] for move, (to, leaf) in branch.items()}
            )
        return TreeGame(trees[0])
    graph: nx.DiGraph = nx.DiGraph()
    graph.graph.update(decode(origin["data"]["graph"]))
    graph.add_nodes_from(map(decode, origin["data"]["nodes"]))
    graph.add_edges_from(map(decode, origin["data"]["edges"]))
    return GraphGame(graph)


def code_digest(game: Game) -> str | None:
    """Return a digest of the files that define a game, comments aside, or None if it has none."""
    digest = hashlib.sha256()
    try:
        for kind in type(game).__mro__:
            if kind.__module__.partition(".")[0] not in ("retrograph", "builtins"):
                with open(inspect.getfile(kind), "rb") as file:
                    digest.update(ast.dump(ast.parse(file.read())).encode())
        digest.update(repr(encode(_parameters(game))).encode())
    except (AttributeError, OSError, TypeError, SyntaxError, ValueError, RecursionError):
        return None
    return digest.hexdigest()


def _parameters(game: Game) -> dict[str, Any]:
    """Return the arguments that the game was made with, defaults included, by name."""
    signature = inspect.signature(game.__init__)  # type: ignore[misc]
    positional, keywords = game._arguments
    bound = signature.bind(*positional, **keywords)
    bound.apply_defaults()
    named = dict(bound.arguments)
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            named.update(named.pop(name))
        elif (
            parameter.kind in (parameter.VAR_POSITIONAL, parameter.POSITIONAL_ONLY)
            and named.pop(name) != ()
        ):
            raise TypeError("an argument has no name")
    return named


def _graph_data(game: GraphGame) -> dict[str, Any]:
    graph = game.digraph()
    return {
        "graph": encode(_encodable(graph.graph) | {"start": game.start()}),
        "nodes": [encode((state, _encodable(data))) for state, data in graph.nodes.items()],
        "edges": [
            encode((*ends, _encodable(data) | {"moves": data["moves"]}))
            for ends, data in graph.edges.items()
        ],
    }


def _encodable(data: dict[str, Any]) -> dict[str, Any]:
    """Return attributes with any that is not plain data as its text."""

    def kept(value: Any) -> Any:
        try:
            encode(value)
        except TypeError:
            return str(value)
        return value

    return {key: kept(value) for key, value in data.items()}
