"""`load_game`: from whatever names a game to its rules."""

import os
from pathlib import Path
from typing import Any

import networkx as nx

from retrograph.games import REGISTRY, built_in
from retrograph.graphs.errors import InputError, RetrographError, RulesError, brief, suggest
from retrograph.graphs.expand import as_game
from retrograph.graphs.game import Game
from retrograph.parameters import check_names
from retrograph.rules_files import game_class, split_rules_spec


def load_game(spec: Any, /, **params: Any) -> Game:
    """Return a game, from a built-in's name, `file.py`, `file.py:Class`, a game file, a tree,
    a graph, or a game of another library. `params` go to the game's constructor.

    >>> load_game("nim", piles=(1, 2)).start()
    (1, 2)
    """
    if isinstance(spec, os.PathLike):
        spec = os.fspath(spec)
    if maker := find_class(spec):
        return construct(maker, spec if isinstance(spec, str) else maker.__name__, params)
    if isinstance(spec, str):
        return _from_text(spec, params)
    if not isinstance(spec, Game | nx.Graph | list | tuple | dict):
        pass
    return as_game(_without_parameters(spec, params))


def find_class(spec: Any) -> type[Game] | None:
    """Return the class that a spec names, or None if the game does not come from a class."""
    if isinstance(spec, type) and issubclass(spec, Game):
        return spec
    if not isinstance(spec, str):
        return None
    if spec in REGISTRY:
        return built_in(spec)
    rules_file = split_rules_spec(spec)
    return game_class(*rules_file) if rules_file else None


def construct(maker: type[Game], title: str, params: dict[str, Any]) -> Game:
    """Return `maker(**params)`, with errors that call the game `title`."""
    check_names(maker, title, params)
    try:
        return maker(**params)
    except RetrographError:
        raise
    except Exception as error:
        raise RulesError(f"{maker.__name__}() raised {type(error).__name__}: {error}") from error


def _from_text(spec: str, params: dict[str, Any]) -> Game:
    if spec.lstrip().startswith(("[", "{")) and not os.path.isfile(spec):
        from retrograph.graphs.tree import parse_tree

        return as_game(_without_parameters(parse_tree(spec), params))
    if Path(spec).suffix or os.path.isfile(spec):
        raise InputError(f"Cannot read {brief(spec)}.")
    raise InputError(f"There is no game {brief(spec)}. {suggest(spec, REGISTRY)}")


def _without_parameters(thing: Any, params: dict[str, Any]) -> Any:
    if params:
        raise InputError(f"Only rules take parameters, so leave out {', '.join(params)}.")
    return thing
