"""A game as a nested tree, or as JSON in NetworkX's node-link form."""

import json
import re
from typing import Any

from ...errors import InputError, RefusedError, brief
from ...game import Game
from ..tree import TreeGame
from ..tree_text import parse_tree
from .builder import UNDIRECTED, Builder

DEEPEST = 100  # lists within a node-link state or move


def read(text: str) -> Game:
    listed = set(re.findall(r'"(nodes|edges|links)"\s*:\s*\[\s*(?:\{\s*"|\])', text))
    if "nodes" not in listed or len(listed) < 2:
        return TreeGame(parse_tree(text))
    try:
        data = json.loads(text)
    except RecursionError:
        raise RefusedError(f"The JSON nests over {DEEPEST} deep. Use flatter states.") from None
    except ValueError as error:
        raise InputError(f"This is not JSON: {error}. Check that the file is whole.") from None
    return _node_link(data)


def _node_link(data: Any) -> Game:
    if not isinstance(data, dict) or not isinstance(data.get("graph", {}), dict):
        raise InputError("Node-link JSON is one object, with graph, nodes and edges.")
    if data.get("directed") is False:
        raise InputError(UNDIRECTED)
    builder, settings = Builder(), data.get("graph", {})
    builder.settings({**settings, "start": _hashable(settings.get("start"))})
    for node in _entries(data, "nodes", "id"):
        builder.state(_hashable(node.pop("id")), node)
    for edge in _entries(data, "edges" if "edges" in data else "links", "source", "target"):
        ends = _hashable(edge.pop("source")), _hashable(edge.pop("target"))
        names = {key: _hashable(edge[key]) for key in ("moves", "move", "label") if key in edge}
        builder.move(*ends, edge | names)
    return builder.game()


def _entries(data: dict[str, Any], name: str, *needed: str) -> list[dict[str, Any]]:
    entries = data.get(name)
    for entry in entries if isinstance(entries, list) else [entries]:
        if not isinstance(entry, dict) or any(entry.get(key) is None for key in needed):
            raise InputError(f"{brief(entry, 60)} in {name} needs {' and '.join(needed)}.")
    return entries  # type: ignore[return-value]


def _hashable(value: Any, depth: int = 0) -> Any:
    """Return lists as the tuples that they were before they became JSON."""
    if depth > DEEPEST or isinstance(value, dict):
        raise InputError(f"A state or move is an object, or over {DEEPEST} deep. Use a text.")
    return tuple(_hashable(item, depth + 1) for item in value) if isinstance(value, list) else value
