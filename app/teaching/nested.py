"""Alpha-beta on plain nested lists.

Making an exercise tries hundreds of trees, and this is far quicker than reading each as a game.
The keys come from the real search.
"""

from math import inf
from typing import TypeAlias

from retrograph.graphs.game import MAX
from retrograph.graphs.support.types import Data
from retrograph.solver.search.algorithms import Answer, Conventions, alphabeta_value, minimax_value

Tree: TypeAlias = list[Data]  # of trees, or of leaves
Arc: TypeAlias = tuple[int, ...]  # the moves from the root


class NestedSearch:
    def __init__(self, tree: Tree, options: dict[str, str]) -> None:
        self.order, self.is_fresh = options["order"], options["root_window"] == "fresh"
        self.conventions = Conventions(options["fail"] == "hard", options["ties"] == "keep")
        self.cuts: list[Arc] = []
        self.leaves, self.has_deep_cut = 0, False
        self._windows = [(-inf, inf)]  # with which the open nodes were entered
        self._visit((), tree, -inf, inf)

    def _visit(self, path: Arc, node: Tree | float, alpha: float, beta: float) -> Answer:
        if not isinstance(node, list):
            self.leaves += 1
            return node, None
        turn, children = len(path) % 2, [((*path, move), child) for move, child in enumerate(node)]
        if self.order == "best":
            children.sort(key=lambda pair: true_value(pair[1], 1 - turn), reverse=turn == MAX)
        rest = reversed(children) if self.order == "right" else iter(children)
        search = minimax_value if self.is_fresh and not path else alphabeta_value
        self._windows.append((alpha, beta))
        answer = search(turn, rest, self._visit, alpha, beta, self.conventions)
        cause = self._windows.pop()[1 - turn]
        for arc, _ in rest:
            self.cuts.append(arc)
            self.has_deep_cut |= cause == self._windows[-1][1 - turn]
        return answer


def true_value(node: Tree | float, turn: int) -> float:
    if not isinstance(node, list):
        return node
    return (max if turn == MAX else min)(true_value(child, 1 - turn) for child in node)


def bottoms(tree: Tree) -> list[Tree]:
    """Return the lists of leaves, from the left."""
    return (
        [row for child in tree for row in bottoms(child)] if isinstance(tree[0], list) else [tree]
    )


def nested_text(tree: Tree) -> str:
    return str(tree).replace(" ", "").replace("'", "")
