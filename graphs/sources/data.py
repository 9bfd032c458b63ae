"""A game from plain data, such as JSON holds: a nested tree, a table of children, or a digraph."""

from collections.abc import Callable, Sequence
from numbers import Number

import networkx as nx

from ..errors import InputError
from ..game import MAX, MIN, Game
from ..rules import is_state
from ..support.notes import note
from ..support.types import Data, Fields
from .digraphs.diagram import diagram_of
from .digraphs.game import GraphGame
from .digraphs.links import linked_diagram
from .trees.calls import Named
from .trees.game import TreeGame
from .trees.model import CycleError
from .trees.notations import Reader
from .trees.records import ROLES, fields, is_record
from .trees.syntax import Lines
from .trees.tables import table_in
from .trees.unknown import leaf_in
from .vocabulary import (
    IS_MAX_KEYS,
    listed,
    plain_key,
    read_levels,
    refuse_unread,
    turn_in,
)

WRAPPERS = "tree", "root", "game", "gametree", "game_tree", "nodes"
LEAVES = "leaves", "values", "scores", "leafvalues"
DEPTHS, WIDTHS = ("depth", "height", "plies"), ("branching", "branchingfactor", "branches")


def game_in_data(
    data: object,
    levels: Sequence[int] | None = None,
    blame: Callable[[str], InputError | None] = lambda word: None,
) -> Game:
    """`blame` may say where a word that should have been a number was typed."""
    data, first = _without_description(data)
    data, levels = _unwrapped(data), levels or first
    if _lists_compound_states(data):
        return GraphGame(diagram_of(nx.DiGraph(data)), levels)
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


def _lists_compound_states(data: object) -> bool:
    """Return whether it is a table of successors, whose states are such as tuples."""
    if not isinstance(data, dict) or not all(
        isinstance(x, list | tuple | set) for x in data.values()
    ):
        return False
    children = [child for some in data.values() for child in some]
    is_listed = (not isinstance(child, str | Number) and child in data for child in children)
    return all(map(is_state, children)) and any(is_listed)


def _without_description(data: object) -> tuple[Data, Sequence[int] | None]:
    """Return the tree in `{"title": …, "tree": …}` or `{"depth": 2, "leaves": …}`, and levels."""
    pairs = data.items() if isinstance(data, dict) else data if isinstance(data, Lines) else ()
    given = {plain_key(key): item for key, item in pairs}
    main = [key for key, item in given.items() if isinstance(item, list | tuple | dict)]
    rest = {key: item for key, item in given.items() if key not in main}
    has_shape = not rest.keys().isdisjoint((*DEPTHS, *WIDTHS))
    # A text is no leaf, so beside one the keys are not moves.
    has_text = any(key in ROLES["name"] or leaf_in(item) is None for key, item in rest.items())
    if len(main) != 1:
        return data, None
    tree = given[main[0]]
    is_node = isinstance(data, dict) and fields(data, "children") and not table_in(tree)
    if main[0] in WRAPPERS and (has_shape or has_text) and not is_node:
        return tree, _levels_in(rest, unless=())
    if main[0] in LEAVES and has_shape:
        return _full_tree(list(tree), rest), _levels_in(rest, unless=(*DEPTHS, *WIDTHS))
    return data, None


def _levels_in(description: Fields, unless: Sequence[str]) -> Sequence[int] | None:
    """Return the levels, if something beside a tree says that MIN begins, and note the rest."""
    levels, unread = None, []
    for key, item in description.items():
        if key == "levels" and isinstance(item, str):
            levels = read_levels(item)
        elif (turn := (MAX if item else MIN) if key in IS_MAX_KEYS else turn_in(item)) is not None:
            levels = (MIN, MAX) if turn == MIN else levels
        elif key not in unless:
            unread.append(key)
    refuse_unread(unread, "beside the tree")
    if unread:
        note(f"Not read: {listed(unread)}, beside the tree.")
    return levels


def _full_tree(level: list[Data], given: Fields) -> Data:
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


def _unwrapped(data: object) -> Data:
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
