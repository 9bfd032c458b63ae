"""The record of a search: its tree and its steps, for explanations and pictures."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product
from operator import gt, lt
from string import ascii_uppercase
from typing import Any, NamedTuple

import networkx as nx

from ...graphs.errors import UnknownLeafError
from ...graphs.game import CHANCE, MAX, Move, Payoff, State, overrides
from .algorithms import Children, Edge, Node
from .haste import plain, value_text
from .table import Entry
from .walk import FINISHED, REPEAT, REUSED, MetChanceError, Observer, Walk

MOST_FADED = 500  # nodes under the cuts; if there are more, only the cut arcs are kept
ENTER, LEAF, BACK_UP, CUT, LEAVE = "enter", "leaf", "back up", "cut", "leave"
SIGNS = {"exact": "", "lower": "≥ ", "upper": "≤ "}


@dataclass(eq=False, repr=False)
class Visit:
    """A node of the search tree. Under a cut it is not `visited`."""

    parent: "Visit | None"
    move: Move
    node: Node
    state: State
    turn: int
    ply: int
    low: Any  # the leaves seen put the true value between these two
    high: Any
    rank: int = 0  # its place in the order in which its parent tries the moves
    visited: bool = True
    kind: str | None = None  # of a leaf
    value: Any = None
    alpha: Any = None
    beta: Any = None
    alpha_from: "Visit | None" = None  # the ancestors that set them
    beta_from: "Visit | None" = None
    best: "Visit | None" = None
    chance: Any = None  # its probability, below a chance node
    reuses: "Visit | None" = None  # whose entry in the table gave its value
    repeats: "Visit | None" = None  # the ancestor that has the same state
    unread: str = ""  # "?" or "x", for a leaf under a cut whose value is not given
    unknown: bool = False  # its value comes only from repeats
    chosen: bool = False
    children: list["Visit"] = field(default_factory=list)

    @property
    def bound(self) -> str:
        if self.low == self.high == self.value:
            return "exact"
        return "upper" if self.high <= self.value else "lower"

    @property
    def is_cut(self) -> bool:
        """Whether the arc into this node is one that was cut."""
        return bool(not self.visited and self.parent and self.parent.visited)

    @property
    def text(self) -> str:
        """The value as it is shown: "3", "≤ 2" or "?"."""
        if self.unknown or self.value is None:
            return "?" if self.unknown else self.unread
        return SIGNS[self.bound] + value_text(self.value)


class Step(NamedTuple):
    """Something that happens at a node, and the node's best value and window afterwards."""

    action: str
    visit: Visit
    value: Any
    alpha: Payoff
    beta: Payoff
    child: Visit | None = None  # whose value is backed up
    improves: bool = False
    narrows: bool = False


class Trace(Observer):
    """Runs a search and records it."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.rules = walk, walk.space.rules
        self.steps: list[Step] = []
        self._open: list[Visit] = []
        self._cut: list[Visit] = []
        self._met: list[Visit] = []  # in the order of their visits
        self._chances: dict[Visit, list[Payoff]] = {}
        walk.run(self)
        self.root = self.steps[0].visit
        self._add_faded()
        self.visits = [self.root]
        """Every node, level by level and from the left."""
        for visit in self.visits:
            if walk.from_right:
                visit.children.reverse()
            elif walk.ordering and visit.children:
                self._restore_order(visit)
            self.visits += visit.children
        self.target = self.root
        self.root.chosen = True
        while self.target.best:
            self.target = self.target.best
            self.target.chosen = True

    @cached_property
    def letters(self) -> dict[Visit, str]:
        """A, B, … Z, AA, AB, … for the nodes, level by level."""
        words = (word for size in count(1) for word in product(ascii_uppercase, repeat=size))
        return dict(zip(self.visits, map("".join, words), strict=False))

    def lettered(self) -> dict[str, list[str]]:
        """Return the chosen "line" and the "pruned" arcs, in letters."""
        letter, line = self.letters, [self.root]
        while onward := (line[-1].reuses or line[-1]).best:
            line.append(onward)
        return {
            "line": [letter[visit] for visit in line],
            "pruned": [
                f"{letter[v.parent]}–{letter[v]}" for v in self.visits if v.parent and v.is_cut
            ],
        }

    def has_window(self, visit: Visit) -> bool:
        """Whether α and β mean anything at this node."""
        if not (conventions := self.walk.conventions) or not visit.visited or visit.kind:
            return False
        return visit.turn != CHANCE or conventions.payoff_range is not None

    def move_label(self, visit: Visit) -> str:
        return self.rules.move_label(visit.parent.state, visit.move) if visit.parent else ""

    def digraph(self) -> nx.DiGraph:
        tree: nx.DiGraph = nx.DiGraph()
        paths: dict[Visit | None, tuple[Move, ...]] = {}
        for visit in self.visits:
            if not (visit.visited or visit.is_cut):
                continue
            path = paths[visit] = (*paths[visit.parent], visit.move) if visit.parent else ()
            data = {"state": visit.state, "turn": visit.turn, "visited": visit.visited}
            if visit.visited:
                data.update(value=plain(visit.value), bound=visit.bound, unknown=visit.unknown)
                data.update({"kind": visit.kind} if visit.kind else {})
            if self.has_window(visit):
                data.update(alpha=plain(visit.alpha), beta=plain(visit.beta))
            tree.add_node(path, **data)
            if visit.parent:
                marks = {"move": visit.move, "pruned": visit.is_cut, "chosen": visit.chosen}
                marks |= {} if visit.chance is None else {"probability": visit.chance}
                tree.add_edge(paths[visit.parent], path, **marks)
        for visit in self.visits:
            for key, other in ("reuses", visit.reuses), ("repeats", visit.repeats):
                if other:
                    tree.nodes[paths[visit]][key] = paths[other]
        return tree

    def leaf(self, move: Edge, node: Node, turn: int, value: Payoff, kind: str) -> None:
        visit = self._meet(move, node, turn)
        visit.kind, visit.unknown = kind, kind == REPEAT
        visit.value = visit.low = visit.high = value
        if kind == REPEAT:
            visit.repeats = next(above for above in self._open if above.node == node)
        self._step(LEAF, visit)
        self._back_up(visit)

    def reuse(self, move: Edge, node: Node, entry: Entry) -> None:
        source = self._met[entry.entered - 1]
        visit = self._meet(move, node, source.turn)
        visit.kind, visit.value, visit.reuses = REUSED, entry.value, source
        if entry.bound != "upper" or source.bound == "exact":
            visit.low = entry.value
        if entry.bound != "lower" or source.bound == "exact":
            visit.high = entry.value
        self._step(LEAF, visit)
        self._back_up(visit)

    def enter(self, move: Edge, node: Node, turn: int, alpha: Payoff, beta: Payoff) -> None:
        visit = self._meet(move, node, turn)
        visit.alpha, visit.beta = alpha, beta
        if parent := visit.parent:
            visit.alpha_from, visit.beta_from = parent.alpha_from, parent.beta_from
            if parent.turn == CHANCE:
                visit.alpha_from = visit.beta_from = parent
        self._open.append(visit)
        self._step(ENTER, visit)

    def leave(self, value: Payoff, unvisited: Children) -> None:
        visit = self._open.pop()
        givers = [child for child in visit.children if child.value == visit.value]
        if cut := [self._unvisited(visit, move, node) for move, node in unvisited]:
            self._cut += cut
            self._step(CUT, visit)
        if visit.turn == CHANCE:
            if all(child.visited and child.bound == "exact" for child in visit.children):
                visit.low = visit.high = visit.value  # the sum, before any clamping
            else:
                visit.low = value if value > visit.alpha else visit.low
                visit.high = value if value < visit.beta else visit.high
        else:
            pick, (lowest, highest) = max if visit.turn == MAX else min, self.walk.window
            visit.low = pick(child.low if child.visited else lowest for child in visit.children)
            visit.high = pick(child.high if child.visited else highest for child in visit.children)
            visit.unknown = bool(visit.parent) and all(child.unknown for child in givers)
        visit.value = value
        self._step(LEAVE, visit)
        self._back_up(visit)

    def _back_up(self, child: Visit) -> None:
        if not (visit := child.parent):
            return
        if visit.turn == CHANCE:
            visit.value = (visit.value or 0) + child.chance * child.value
            self._step(BACK_UP, visit, child)
            return
        is_better, conventions = gt if visit.turn == MAX else lt, self.walk.conventions
        improves = visit.best is None or is_better(child.value, visit.value)
        if improves:
            visit.best, visit.value = child, child.value
        windowed = bool(conventions and (visit.parent or not conventions.fresh_root))
        window = visit.alpha, visit.beta
        if windowed and visit.turn == MAX and child.value > visit.alpha:
            visit.alpha, visit.alpha_from = child.value, visit
        elif windowed and visit.turn != MAX and child.value < visit.beta:
            visit.beta, visit.beta_from = child.value, visit
        self._step(BACK_UP, visit, child, improves, window != (visit.alpha, visit.beta))

    def _step(self, action: str, visit: Visit, *details: Any) -> None:
        self.steps.append(Step(action, visit, visit.value, visit.alpha, visit.beta, *details))

    def _child(self, parent: Visit | None, move: Edge, node: Node, turn: int) -> Visit:
        space, window = self.walk.space, self.walk.window
        if not parent:
            return Visit(None, None, node, space.state(node), turn, 0, *window)
        facts = space.move(parent.node, move), node, space.state(node), turn, parent.ply + 1
        parent.children.append(Visit(parent, *facts, *window, rank=len(parent.children)))
        if parent.turn == CHANCE:
            if parent not in self._chances:
                outcomes = list(self.walk.look_at(parent.node, parent.ply, False)[2])
                self._chances[parent] = self.walk.chances(parent.node, outcomes)
            parent.children[-1].chance = self._chances[parent][len(parent.children) - 1]
        return parent.children[-1]

    def _meet(self, move: Edge, node: Node, turn: int) -> Visit:
        self._met.append(self._child(self._open[-1] if self._open else None, move, node, turn))
        return self._met[-1]

    def _restore_order(self, visit: Visit) -> None:
        """Put a node's children as the rules have them, so that its picture and names stay."""
        waiting: dict[Node, deque[Visit]] = defaultdict(deque)
        for child in visit.children:
            waiting[child.node].append(child)
        moves = self.walk.look_at(visit.node, visit.ply, False)[2]
        visit.children = [waiting[node].popleft() for _, node in moves]

    def _unvisited(self, parent: Visit, move: Edge, node: Node) -> Visit:
        try:
            turn, value, _, kind = self.walk.look_at(node, parent.ply + 1, False)
        except MetChanceError:  # only under a cut, where it does not matter
            turn, value, kind = CHANCE, None, FINISHED
        except UnknownLeafError as leaf:
            visit = self._child(
                parent, move, node, self.rules.game.turn(self.walk.space.state(node))
            )
            visit.visited, visit.kind, visit.unread = False, FINISHED, leaf.name or "?"
            return visit
        visit = self._child(parent, move, node, turn)
        visit.visited = False
        if value is not None:
            visit.kind, visit.value, visit.low, visit.high = kind, value, value, value
        return visit

    def _add_faded(self) -> None:
        """Add what lies under the cuts, if it is small enough to be shown faded."""
        if overrides(self.rules.game, "picture"):  # boards would crowd out the search itself
            return
        faded = list(self._cut)
        for visit in faded:  # grows as children are added
            if len(faded) > len(self._cut) + MOST_FADED:
                for cut in self._cut:
                    cut.children.clear()
                return
            if not visit.kind and (visit.turn != CHANCE or self.walk.has_chance):
                moves = self.walk.look_at(visit.node, visit.ply, False)[2]
                faded += [self._unvisited(visit, move, node) for move, node in moves]
