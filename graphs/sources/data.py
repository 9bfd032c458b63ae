"""A game from plain data, such as JSON holds: a nested tree, a table of children, or a digraph."""

from collections.abc import Callable, Sequence
from typing import Any

from ..errors import InputError
from ..game import Game
from .digraphs.game import GraphGame
from .digraphs.links import linked_diagram
from .trees.game import TreeGame
from .trees.model import CycleError
from .trees.notations import Reader
from .trees.records import fields, is_record
from .trees.syntax import Lines, Named
from .trees.tables import table_in

WRAPPERS = "tree", "root", "game", "gametree", "game_tree", "nodes"


def game_in_data(
    data: Any,
    levels: Sequence[int] | None = None,
    blame: Callable[[str], InputError | None] = lambda word: None,
) -> Game:
    """`blame` may say where a word that should have been a number was typed."""
    data = _unwrapped(data)
    if (diagram := linked_diagram(data)) is not None:
        return GraphGame(diagram, levels)
    table = table_in(data)
    if table and not table.has_payoffs():
        return GraphGame(table.diagram(), levels)
    reader = Reader(table.items() if table else None)
    try:
        return TreeGame(reader.nodes(reader.table[table.root] if table else data), levels)
    except CycleError as error:
        if not table:
            raise InputError(str(error)) from None
        return GraphGame(table.diagram(), levels)
    except InputError as error:
        placed = None if table or reader.stray is None else blame(reader.stray)
        raise placed or error from None


def _unwrapped(data: Any) -> Any:
    """Return what `tree = …` or `{"tree": …}` holds, where that cannot be a move's name."""
    if isinstance(data, Lines) and len(data) == 1:
        name, item = data[0]
        is_nested = isinstance(item, dict | Named)
        if name.lower() in WRAPPERS:
            return item
        return data[0] if is_nested and not table_in(item) else data
    if isinstance(data, dict) and len(data) == 1:
        ((key, item),) = data.items()
        is_node = isinstance(item, dict) and is_record(item) and fields(item, "children")
        is_table = isinstance(item, list) and table_in(item)
        if (is_node or is_table) and str(key).lower() in WRAPPERS:
            return item
    return data
