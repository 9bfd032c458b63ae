"""Reads each item of a tree by its shape: a number, a list, a named list, a dict or a record."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import brief
from ...rules import as_payoff
from ...support.notes import note_once
from ...support.types import Data
from ..vocabulary import (
    PAYOFF_KEYS,
    listed,
    mover_in,
    number_in,
    plain_key,
    turn_in,
    turn_mentioned,
)
from .calls import Named
from .model import FaultError, Node, Sketch, numbered
from .records import CONTAINERS, Records, is_record
from .unknown import leaf_in, named_leaf

NUMBER_LIKE = re.compile(r"[\W\d]*\d[\W\d]*")  # such as "- 3", which is a slip and no name
NO_MOVES = *PAYOFF_KEYS, "children", "depth", "tree", "leaves", "values", "branching", "root"


class Reader:
    """In a `table`, a name stands for the item that is defined there."""

    def __init__(self, table: Mapping[str, object] | None = None) -> None:
        self.table, self.records = table or {}, Records()
        self.remarks: dict[str, None] = {}
        self.stray: str | None = None  # a word that stood where a number should
        self._bottoms: list[Sequence[Data]] = []  # the lists of nothing but numbers
        self._has_own_values = False

    def nodes(self, top: object) -> list[Node]:
        self._has_own_values = _is_value_and_children(top)
        nodes = numbered(top, self._sketch)
        self._remark_on_shape(top, nodes)
        if remarks := [*self.remarks, *self.records.notes()]:
            note_once(" ".join(remarks))
        return nodes

    def _sketch(self, item: object, parent: Sketch) -> Sketch:
        sketch = self._read(item, parent)
        turn = (mover_in if sketch.children else turn_in)(sketch.name)
        if turn is not None:
            sketch = replace(sketch, name=None, turn=turn)
        elif (
            sketch.children
            and sketch.turn is None
            and (turn := turn_mentioned(sketch.name)) is not None
        ):
            sketch = replace(sketch, turn=turn)
            self.remarks["MAX or MIN in a node's name is read as who moves there."] = None
        if self.table:
            children = [self.table.get(_reference(child), child) for child in sketch.children]
            sketch = replace(sketch, children=children)
        return sketch

    def _read(self, item: object, parent: Sketch) -> Sketch:
        if isinstance(item, Sketch):
            return item
        if isinstance(item, Named):
            return self._named(item, parent)
        if isinstance(item, dict):
            is_node = is_record(item, parent.is_record)
            return self.records.sketch(item) if is_node else self._moves(item)
        if not isinstance(item, list | tuple):
            return self._leaf(item)
        if self._has_own_values:
            self.remarks["Each node is read as its value, and then a list of its children."] = None
            return Sketch(item[1], (number_in if item[1] else leaf_in)(item[0]))
        if item and self._is_name(item[0]):
            return self._named_list(item[0], item[1:])
        if item and as_payoff(item[0]) is not None and None not in map(as_payoff, item):
            self._bottoms.append(item)
        return Sketch(item)

    def _leaf(self, item: object) -> Sketch:
        name, value = named_leaf(item) if isinstance(item, str) else ("", as_payoff(item))
        if value is None:
            self.stray = item if isinstance(item, str) else None
            form = (
                f"Add a line such as {item} = 3" if self.table else "A leaf is a number, ±inf or ?"
            )
            raise FaultError(f"The tree has {brief(item, 40)} at {{}}. {form}.")
        return Sketch(value=value, name=name or None)

    def _named(self, named: Named, parent: Sketch) -> Sketch:
        item = named.item
        if isinstance(item, tuple) and len(item) == 1 and leaf_in(item[0]) is not None:
            item = item[0]  # as in D(3)
        is_list = isinstance(item, list | tuple) and not isinstance(item, Named)
        sketch = Sketch(item) if is_list and self.table else self._read(item, parent)
        if sketch.moves and not sketch.is_record and not self.table:  # so its keys are names too
            sketch = Sketch([Named(str(key), child) for key, child in item.items()])
        if sketch.name is not None and not sketch.is_record:  # it names itself, so it is a child
            return Sketch([item], name=named.name)
        return replace(sketch, name=sketch.name or named.name)

    def _named_list(self, name: str, rest: Sequence[Data]) -> Sketch:
        """`[name, value]`, `[name, child, …]`, `[name, children]` or `[name, value, children]`."""
        has_list = len(rest) in (1, 2) and self._is_unnamed_list(rest[-1])
        if len(rest) == 1 and not isinstance(rest[0], CONTAINERS):
            leaf = self._leaf(rest[0])
            return Sketch([leaf], name=name) if leaf.name else replace(leaf, name=name)
        if has_list and len(rest) == 1:
            return Sketch(rest[0], name=name)
        holds_named = has_list and all(self._is_named_list(child) for child in rest[1])
        own = number_in if holds_named and rest[1] else leaf_in
        if holds_named and (rest[0] is None or own(rest[0]) is not None):
            if rest[1] and rest[0] is not None:
                self.remarks["A number between a name and its children is an estimate."] = None
            return Sketch(rest[1], own(rest[0]), name)
        return Sketch(rest, name=name)

    def _moves(self, item: dict[Data, Data]) -> Sketch:
        if keys := [key for key in item if plain_key(key) in NO_MOVES]:
            self.remarks[
                f"{listed(keys)} is read as a move. To describe a node, give it a name, as in "
                '{"name": "B", "children": [{"value": 3}]}.'
            ] = None
        return Sketch(list(item.values()), moves=list(item))

    def _is_name(self, item: Data) -> bool:
        is_word = isinstance(item, str) and not NUMBER_LIKE.fullmatch(item)
        return is_word and item not in self.table and named_leaf(item)[1] is None

    def _is_named_list(self, item: object) -> bool:
        return isinstance(item, list | tuple) and bool(item) and self._is_name(item[0])

    def _is_unnamed_list(self, item: object) -> bool:
        return isinstance(item, list | tuple) and not self._is_named_list(item)

    def _remark_on_shape(self, top: object, nodes: list[Node]) -> None:
        """Some trees are sound as they stand, but were more likely meant otherwise."""
        root = nodes[0]
        if len(root.children) == 1 and root.name is None and root.turn is None:
            ((move, child),) = root.children.items()
            if below := list(nodes[child].children):
                self.remarks[
                    f"The root has one move, so {brief(move, 30)} is read as a move, and the other "
                    f"player chooses among {listed(below)}. If it is meant as the root, "
                    "leave out the outer brackets."
                ] = None
        count = len(root.children)
        is_power = any(count == size**plies for size in (2, 3) for plies in range(2, 20))
        if self._bottoms and self._bottoms[0] is top and is_power:
            self.remarks[
                f"A flat list is read as one ply of {count} moves. For the leaves of a full binary "
                'or ternary tree, nest them, or write {"branching": 2, "leaves": […]}.'
            ] = None
        inner = [list(node.children.values()) for node in nodes if node.children]
        if (
            len(inner) > 3
            and all(
                [bool(nodes[child].children) for child in some]
                == [False] + [True] * (len(some) - 1)
                for some in inner
            )
            and any(len(some) == 1 for some in inner)
        ):
            self.remarks[
                "The number that begins each list is read as a leaf, and not as its node's own "
                "value. For that, write nested lists of the leaves alone."
            ] = None
        kinds = {(type(bottom), len(bottom)) for bottom in self._bottoms}
        if len(kinds) == 1 < len(self._bottoms):
            ((kind, size),) = kinds
            are_all = size * len(self._bottoms) == sum(not node.children for node in nodes)
            are_set_off = kind is tuple and not isinstance(top, tuple) and size > 1
            are_opposite = size == 2 and all(one == -other for one, other in self._bottoms)
            if are_all and (are_set_off or are_opposite):
                self.remarks[
                    f"Each innermost group is read as a ply with {size} moves, and not as {size} "
                    "players' payoffs. For two players, give only MAX's payoff."
                ] = None


def _is_value_and_children(top: object) -> bool:
    """Return whether every node is `[value, [children]]`. Nothing else has empty lists."""
    pending, seen = [top], set()
    for item in pending:
        if id(item) not in seen:
            seen.add(id(item))
            match item:
                case [value, [*children]] if value is None or leaf_in(value) is not None:
                    pending += children
                case _:
                    return False
    return True


def _reference(child: object) -> str:
    return str(child) if isinstance(child, str | int) else ""
