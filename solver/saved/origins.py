"""What a file says of its game: enough to make it again, or to recognise its rules."""

import ast
import hashlib
import inspect
from typing import Any

from ...graphs.game import Game, arguments_of
from ...graphs.sources.digraphs.game import GraphGame
from ...graphs.sources.traits import traits_of
from ...graphs.sources.trees.game import TreeGame
from .codec import decode, encode

BUILT_INS = "retrograph.games."
READERS: dict[str, Any] = {
    "graph": GraphGame.from_origin,
    "nodes": TreeGame.from_origin,
    "tree": TreeGame.from_branches,
}


def describe(game: Game) -> dict[str, Any]:
    """Return the header's "game"."""
    kind = type(game)
    origin: dict[str, Any] = {"kind": "rules", "name": kind.__name__, "code": code_digest(game)}
    try:
        if whole := traits_of(game).origin(encode):
            return whole
        origin["parameters"] = encode(_parameters(game))
    except (TypeError, RecursionError):  # not plain data, so the caller has to supply the game
        return origin
    if kind.__module__.startswith(BUILT_INS):
        name = f"{kind.__module__.removeprefix(BUILT_INS)}.{kind.__name__}"
        return {"kind": "built-in", "name": name, "parameters": origin["parameters"]}
    return origin


def embedded_game(origin: dict[str, Any]) -> Game:
    """Return the graph or the tree that a header holds."""
    return READERS[origin["kind"]](origin, decode)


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
    positional, keywords = arguments_of(game)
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
