"""Game trees, as nested lists or dicts."""

from collections.abc import Iterator
from typing import Any

from ..errors import InputError, RefusedError, brief
from ..game import Game, Move, Payoff
from ..rules import as_payoff
from ..support.text import read_number
from .traits import Converter, Traits

DEEPEST = 5_000  # levels of nesting
Path = tuple[Move, ...]


class TreeGame(Game, Traits):
    """A tree as a game. MAX is at the root, and a state is the tuple of moves that reaches it."""

    scored = True
    compilable = shows_states = False
    numbers_moves = leaves_are_estimates = True

    def __init__(self, tree: Any) -> None:
        del self._arguments  # the tree is read once, and not kept
        # Branches are numbered, so that nothing has to recurse to copy or pickle a deep tree.
        self.branches: list[dict[Move, tuple[int | None, Payoff | None]]] = []
        numbers: dict[int, int] = {}  # by id, since a subtree may be used many times
        path: list[Move] = []
        stack = [self._open(tree, numbers, path)]
        while stack:
            branch, children = stack[-1]
            for move, child in children:
                path.append(move)
                if not isinstance(child, list | tuple | dict):
                    branch[move] = None, _leaf(child, path)
                elif id(child) not in numbers:
                    branch[move] = len(self.branches), None
                    stack.append(self._open(child, numbers, path))
                    break
                elif any(self.branches[numbers[id(child)]] is above for above, _ in stack):
                    raise InputError(
                        f"The tree contains itself at {brief(tuple(path))}. Use a graph."
                    )
                else:
                    branch[move] = numbers[id(child)], None
                path.pop()
            else:
                stack.pop()
                del path[-1:]

    def _open(self, tree: Any, numbers: dict[int, int], path: list[Move]) -> tuple[dict, Iterator]:
        if not tree:
            raise InputError(
                f"The tree has an empty branch at {brief(tuple(path))}. Give it a value."
            )
        if len(path) >= DEEPEST:
            raise RefusedError(
                f"The tree is over {DEEPEST:,} levels deep at {brief(tuple(path))}. Use a graph."
            )
        numbers[id(tree)] = len(self.branches)
        self.branches.append({})
        return self.branches[-1], iter(tree.items()) if isinstance(tree, dict) else enumerate(tree)

    def start(self) -> Path:
        return ()

    def turn(self, state: Path) -> int:
        return len(state) % 2

    def result(self, state: Path) -> Payoff | None:
        return self._at(state)[1]

    def moves(self, state: Path) -> list[tuple[Move, Path]]:
        branch = self._at(state)[0]
        if branch is None:
            return []
        return [(move, (*state, move)) for move in self.branches[branch]]

    def origin(self, encode: Converter) -> dict[str, Any]:
        return {"kind": "tree", "data": encode(self.branches)}

    @staticmethod
    def from_origin(origin: dict[str, Any], decode: Converter) -> "TreeGame":
        branches = decode(origin["data"])
        trees: list[dict[Move, Any]] = [{} for _ in branches]
        for tree, branch in zip(trees, branches, strict=True):
            for move, (number, leaf) in branch.items():
                tree[move] = leaf if number is None else trees[number]
        return TreeGame(trees[0])

    def __contains__(self, state: Any) -> bool:
        try:
            return isinstance(state, tuple) and bool(self._at(state))
        except (KeyError, TypeError):
            return False

    def _at(self, state: Path) -> tuple[int | None, Payoff | None]:
        node: Any = 0, None
        for move in state:
            node = self.branches[node[0]][move]
        return node


def _leaf(value: Any, path: list[Move]) -> Payoff:
    payoff = read_number(value) if isinstance(value, str) else as_payoff(value)
    if payoff is None:
        raise InputError(
            f"The tree has {brief(value)} at {brief(tuple(path))}. A leaf is a number or ±inf."
        )
    return payoff
