"""The one model of a tree: numbered nodes, of which the root is the first."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import InputError, RefusedError, brief
from ...game import Move, Payoff
from ...support.memory import require_memory
from ...support.types import Data
from .unknown import Unknown

DEEPEST = 5_000  # levels of nesting
STRIDE = 50_000  # nodes between two looks at memory


class Node(NamedTuple):
    children: dict[Move, int]
    value: Payoff | Unknown | None  # a leaf's payoff, or an inner node's estimate
    name: str | None = None
    turn: int | None = None
    odds: Data = None  # of the move that leads here


@dataclass(slots=True)
class Sketch:
    """A node as a notation gives it. Its children are still in whatever notation they have."""

    children: Sequence[Data] = ()
    value: Payoff | Unknown | None = None
    name: str | None = None
    turn: int | None = None
    move: Move = None  # that leads here
    moves: Sequence[Move] | None = None  # that lead to the children
    is_record: bool = False
    odds: Data = None
    odds_below: Sequence[Data] = ()  # of its children


class FaultError(Exception):
    """What is wrong with a node, in a sentence with {} for its place."""


class CycleError(Exception):
    """A tree that contains itself, which a table may."""


class _Open(NamedTuple):
    number: int
    sketch: Sketch
    rest: Iterator[Data]
    found: list[int]


def numbered(top: object, sketch_of: Callable[[Data, Sketch], Sketch]) -> list[Node]:
    """Return a tree's nodes. `sketch_of` reads one item, and is told its parent.

    Nothing recurses, and a subtree that is used many times is read once.
    """
    nodes: list[Node] = []
    arrivals: dict[int, Move] = {}  # the moves that nodes name for themselves
    seen: dict[int, tuple[int, Data]] = {}  # by id; the item is kept so that its id stays its own
    stack, above = [_Open(-1, Sketch(), iter([top]), [])], set()
    while stack:
        number, parent, rest, found = stack[-1]
        for item in rest:
            if id(item) in seen:
                if seen[id(item)][0] in above:
                    raise CycleError(f"The tree contains itself at {_place(stack)}. Use a graph.")
                found.append(seen[id(item)][0])
                continue
            try:
                sketch = sketch_of(item, parent)
                if not sketch.children and sketch.value is None:
                    what = "an empty branch" if sketch.name is None else brief(sketch.name, 40)
                    raise FaultError(
                        f"The tree has {what} at {{}}, with no children and no value. "
                        "Give it a value."
                    )
            except FaultError as fault:
                before, _, after = str(fault).rpartition("{}")
                raise InputError(f"{before}{_place(stack)}{after}") from None
            if len(nodes) % STRIDE == STRIDE - 1:
                require_memory(150 * len(nodes))
            if sketch.move is not None:
                arrivals[len(nodes)] = sketch.move
            nodes.append(Node({}, sketch.value, sketch.name, sketch.turn, sketch.odds))
            if sketch.children:
                if len(stack) > DEEPEST:
                    raise RefusedError(f"The tree is over {DEEPEST:,} levels deep. Use a graph.")
                seen[id(item)] = len(nodes) - 1, item
                above.add(len(nodes) - 1)
                stack.append(_Open(len(nodes) - 1, sketch, iter(sketch.children), []))
                break
            found.append(len(nodes) - 1)
        else:
            stack.pop()
            if stack:
                above.remove(number)
                stack[-1].found.append(number)
                moves = parent.moves or _moves([arrivals.get(n, nodes[n].name) for n in found])
                for place, odds in enumerate(parent.odds_below):  # a child may be shared
                    if nodes[found[place]].odds not in (None, odds):
                        raise InputError(f"Two odds are given below {_place(stack)}. Keep one.")
                    nodes.append(nodes[found[place]]._replace(odds=odds))
                    found[place] = len(nodes) - 1
                nodes[number].children.update(zip(moves, found, strict=True))
    return nodes


def _moves(names: list[Move]) -> list[Move]:
    """A move goes by its own name or its child's, and where that does not tell, by its index."""
    uses = Counter(names)
    moves = [n if name is None or uses[name] > 1 else name for n, name in enumerate(names)]
    return moves if len(set(moves)) == len(moves) else list(range(len(names)))


def _place(stack: list[_Open]) -> str:
    """Return the way to the item that is being read."""
    way = tuple(
        sketch.moves[len(found)] if sketch.moves else len(found)
        for _, sketch, _, found in stack[1:]
    )
    name = stack[-1].sketch.name
    return brief(way) + ("" if name is None else f", under {brief(name, 40)}")
