"""Hypothesis strategies for small games."""

from collections.abc import Sequence
from math import inf
from typing import Any

import networkx as nx

from retrograph.graphs.errors import import_extra
from retrograph.graphs.game import MAX, MIN, Payoff

PAYOFFS = (0, 1, -1, 2, -2, 0.5, inf, -inf)  # few, so that ties are common


def game_graphs(
    *, max_states: int = 8, cycles: bool = True, payoffs: Sequence[Payoff] = PAYOFFS
) -> Any:
    """Return a Hypothesis strategy for digraphs that read as games, with the states 0, 1, 2…

    They have self-loops, parallel moves, extra turns, stuck and unreachable states, and any
    `endless`. Some are relative.

    Args:
        max_states: The most states in a graph.
        cycles: Whether play may loop.
        payoffs: The results to choose among.

    Raises:
        InputError: Hypothesis is not installed.
    """
    st = import_extra("hypothesis.strategies", "testing")

    @st.composite
    def graphs(draw: Any) -> nx.DiGraph:
        count, relative = draw(st.integers(1, max_states)), draw(st.booleans())
        graph: nx.DiGraph = nx.DiGraph()
        graph.graph.update(start=0, relative=relative, scored=True)
        graph.graph["stuck"] = draw(st.sampled_from(["loss", "win", "draw"]))
        graph.graph["endless"] = 0 if relative else draw(st.just(0) | st.sampled_from(payoffs))
        for state in range(count):
            graph.add_node(state, turn=MAX if relative else draw(st.sampled_from([MAX, MIN])))
        for state in range(count):
            first = 0 if cycles else state + 1
            degree = draw(st.sampled_from([2, 0, 1, 2, 3, 4])) if first < count else 0
            for name in "abcd"[:degree]:
                target = draw(st.integers(first, count - 1))
                earlier = graph.get_edge_data(state, target, {}).get("moves", ())
                graph.add_edge(state, target, moves=(*earlier, name))
            if not degree and (result := draw(st.sampled_from([*payoffs, None]))) is not None:
                graph.nodes[state]["result"] = result
        return graph

    return graphs()


def game_trees(
    *, max_depth: int = 4, max_branching: int = 3, payoffs: Sequence[Payoff] = PAYOFFS
) -> Any:
    """Return a Hypothesis strategy for trees as nested lists, with ragged depths and ties.

    Args:
        max_depth: The most plies.
        max_branching: The most moves at a node.
        payoffs: The leaves to choose among.

    Raises:
        InputError: Hypothesis is not installed.
    """
    st = import_extra("hypothesis.strategies", "testing")

    @st.composite
    def trees(draw: Any, depth: int) -> list[Any]:
        return [
            draw(
                trees(depth - 1)
                if depth > 1 and draw(st.integers(0, 3))
                else st.sampled_from(payoffs)
            )
            for _ in range(draw(st.integers(1, max_branching)))
        ]

    return trees(max_depth)
