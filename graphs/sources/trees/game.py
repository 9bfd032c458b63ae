"""A tree as a game."""

import copy
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import inf

from ...errors import InputError, UnknownLeafError, UnknownStateError, brief
from ...game import CHANCE, Game, Move, Payoff
from ...seeking import breadth_first
from ...support.typed import as_decimal
from ...support.types import Data, Fields
from ...traits import Converter, Traits
from ..vocabulary import ALTERNATING
from .chance import note_unmarked_chance, refuse_odds, with_chance
from .model import Node
from .unknown import Unknown

SHALLOW = 32  # plies, past which a state remembers its node, which is otherwise sought
Path = tuple[Move, ...]
Place = tuple[Node, int]  # with who moves there


class _DeepPath(tuple[Move, ...]):
    """A long path, which is neither followed from the root nor hashed more than once."""

    place: Place
    nodes: list[Node]  # of the tree in which that is its place

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Data, ...]:
        return tuple, (tuple(self),)


class TreeGame(Game, Traits):
    """A state is the tuple of moves that reaches it, and its label is its node's name."""

    scored = is_data = is_tree = True
    compilable = labels_differ = False
    numbers_moves = leaves_are_estimates = True
    supposed: tuple[Unknown, Payoff] | None = None

    def __init__(self, nodes: list[Node], levels: Sequence[int] | None = None) -> None:
        del self._arguments
        turns = {node.turn for node in nodes}
        if turns != {None} and levels:
            raise InputError("The tree says who moves, so leave out levels.")
        if not levels and nodes[0].turn is None:
            self.assumed = "Assumed: MAX moves first, and turns alternate (levels=max,min)."
        self.has_dice = CHANCE in (*turns, *(levels or ()))
        if self.has_dice:
            if not levels and any(node.children and node.turn is None for node in nodes):
                self.assumed = (
                    "Assumed: MAX and MIN take turns, MAX first, where the tree does not say."
                )
            nodes, levels = with_chance(nodes, levels), None
        else:
            refuse_odds(nodes)
        note_unmarked_chance(nodes)
        self.nodes, self.levels = nodes, levels
        self.names_nodes = any(node.name is not None for node in nodes)
        self.has_unknowns = any(isinstance(node.value, Unknown) for node in nodes)
        first = (levels or ALTERNATING)[0]
        self._root = nodes[0], first if nodes[0].turn is None else nodes[0].turn
        self._last: tuple[Path, Place] = (), self._root

    def start(self) -> Path:
        return ()

    def turn(self, state: Path) -> int:
        return self._at(state)[1]

    def result(self, state: Path) -> Payoff | None:
        node = self._at(state)[0]
        return None if node.children else self._value(node, state)

    def moves(self, state: Path) -> list[tuple[Move, Path]]:
        place = self._at(state)
        if len(state) < SHALLOW:
            return [(move, (*state, move)) for move in place[0].children]
        moves: list[tuple[Move, Path]] = []
        for move in place[0].children:
            child = _DeepPath(state + (move,))  # noqa: RUF005, which would copy it twice
            child.place, child.nodes = self._below(place, move, len(child)), self.nodes
            moves.append((move, child))
        return moves

    def odds(self, state: Path, move: Move) -> Payoff:
        return self.nodes[self._at(state)[0].children[move]].odds or 1

    def evaluate(self, state: Path) -> Payoff:
        value = self._value(self._at(state)[0], state)
        return 0 if value is None else value

    def label(self, state: Path) -> str:
        """A node with no name of its own goes by the nearest named one, and the moves from it."""
        if not self.names_nodes:
            return str(state)
        if (name := self._at(state)[0].name) is not None:
            return name
        node, words = self.nodes[0], [self.nodes[0].name or "root"]
        for move in state:
            node = self.nodes[node.children[move]]
            if node.name is not None:
                words.clear()
            words.append(str(move) if node.name is None else node.name)
        return ".".join(words)

    def aliases(self, state: object) -> list[str]:
        return [str(state)] if self.names_nodes else []

    def has_estimates(self) -> bool:
        return any(node.children and node.value is not None for node in self.nodes)

    def lacks_estimate(self, state: Path) -> bool:
        return self._at(state)[0].value is None

    def title(self, state: Path) -> str:
        return self._at(state)[0].name or ""

    def unknown_at(self, state: Path) -> str | None:
        value = self._at(state)[0].value
        return value.name if isinstance(value, Unknown) else None

    def has_unknown_below(self, state: Path) -> bool:
        nodes = self.nodes
        below = breadth_first(
            self._at(state)[0].children.values(), lambda n: nodes[n].children.values()
        )
        return any(isinstance(nodes[n].value, Unknown) for n in below)  # type: ignore[call-overload]

    def supposing(self, name: str, value: Payoff) -> "TreeGame":
        game = copy.copy(self)
        game.supposed = Unknown(name), value
        return game

    def essence(self) -> Fields:
        return {"nodes": self.nodes, "levels": self.levels}

    def origin(self, encode: Converter) -> Fields:
        nodes = [encode(tuple(node) if self.has_dice else node[:-1]) for node in self.nodes]
        return {"kind": "nodes", "data": nodes, "levels": encode(self.levels)}

    @staticmethod
    def from_origin(origin: Fields, decode: Converter) -> "TreeGame":
        return TreeGame([Node(*decode(node)) for node in origin["data"]], decode(origin["levels"]))

    @staticmethod
    def from_branches(origin: Fields, decode: Converter) -> "TreeGame":
        """Read the kind "tree": for each inner node, its moves to (a node's number, a payoff)."""
        branches = decode(origin["data"])
        nodes = [Node({}, None) for _ in branches]
        for number, branch in enumerate(branches):
            for move, (child, payoff) in branch.items():
                nodes[number].children[move] = len(nodes) if child is None else child
                if child is None:
                    nodes.append(Node({}, payoff))
        return TreeGame(nodes)

    def __contains__(self, state: object) -> bool:
        try:
            return isinstance(state, tuple) and bool(self._at(state))
        except UnknownStateError:
            return False

    def _value(self, node: Node, state: Path) -> Payoff | None:
        if isinstance(node.value, Unknown):
            if self.supposed and node.value == self.supposed[0]:
                return self.supposed[1]
            raise UnknownLeafError(self.label(state), node.value.name)
        if self.supposed and isinstance(node.value, float) and abs(node.value) < inf:
            return as_decimal(Fraction(repr(node.value)))  # so that the ranges' ends are exact
        return node.value

    def _at(self, state: Path) -> Place:
        last, place = self._last
        if state is last:  # its result, turn and moves are asked for in a row
            return place
        if isinstance(state, _DeepPath) and state.nodes is self.nodes:
            return state.place
        try:
            place = self._root
            for ply, move in enumerate(state, 1):
                place = self._below(place, move, ply)
        except (KeyError, TypeError):
            raise UnknownStateError(f"{brief(state)} is not a state of this tree.") from None
        self._last = state, place
        return place

    def _below(self, place: Place, move: Move, ply: int) -> Place:
        node = self.nodes[place[0].children[move]]
        if self.levels:
            return node, self.levels[ply % len(self.levels)]
        return node, 1 - place[1] if node.turn is None else node.turn
