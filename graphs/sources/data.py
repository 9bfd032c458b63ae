"""A game from plain data, such as JSON holds: a nested tree, a table of children, or a digraph."""

from collections.abc import Callable, Sequence
from typing import Any

from ..errors import InputError
from ..game import Game
from ..support.notes import note
from .digraphs.game import GraphGame
from .digraphs.links import linked_diagram
from .trees.calls import Named
from .trees.game import TreeGame
from .trees.model import CycleError
from .trees.notations import Reader
from .trees.records import fields, is_record
from .trees.syntax import Lines
from .trees.tables import table_in
from .vocabulary import listed, plain_key

WRAPPERS = "tree", "root", "game", "gametree", "game_tree", "nodes"
DEPTHS, WIDTHS = ("depth", "height", "plies"), ("branching", "branchingfactor", "branches")


def game_in_data(
    data: Any,
    levels: Sequence[int] | None = None,
    blame: Callable[[str], InputError | None] = lambda word: None,
) -> Game:
    """`blame` may say where a word that should have been a number was typed."""
    data = _unwrapped(_without_description(data))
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


def _without_description(data: Any) -> Any:
    """Return the tree in `{"depth": 2, "tree": …}`, or that of `{"depth": 2, "leaves": …}`."""
    pairs = data.items() if isinstance(data, dict) else data if isinstance(data, Lines) else ()
    given = {plain_key(key): item for key, item in pairs}
    main = [key for key, item in given.items() if isinstance(item, list | tuple | dict)]
    if len(main) != 1 or given.keys().isdisjoint((*DEPTHS, *WIDTHS)):
        return data
    if main[0] in WRAPPERS:
        note(f"Not read: {listed([key for key in given if key not in main])}, beside the tree.")
        return given[main[0]]
    if main[0] not in ("leaves", "values", "scores", "leafvalues"):
        return data
    level = list(given[main[0]])
    depth, width = (next((given[k] for k in keys if k in given), None) for keys in (DEPTHS, WIDTHS))
    for plies in range(1, len(level).bit_length()):
        size = round(len(level) ** (1 / plies))
        if size**plies == len(level) and depth in (None, plies) and width in (None, size):
            for _ in range(plies - 1):
                level = [level[first : first + size] for first in range(0, len(level), size)]
            note(
                f"The leaves are read as a full tree, {plies} plies deep with {size} moves a node."
            )
            return level
    raise InputError(
        f"{len(level)} leaves make no full tree of that shape. Nest them, as in [[3, 12], [2, 4]]."
    )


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
