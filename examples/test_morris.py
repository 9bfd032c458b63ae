"""A user's tests of their own game. Run them with pytest."""

from pathlib import Path

import networkx as nx
import pytest

import retrograph as rg
from retrograph.testing import check_game

GAME = rg.load_game(Path(__file__).with_name("morris.py"), wait=1)


@pytest.fixture(scope="module")
def graph():
    return rg.solve(GAME).graph


@pytest.mark.big
def test_the_rules_are_sound():
    assert not check_game(GAME).sampled


def test_no_state_is_dead(graph):
    """From everywhere, some sequence of moves still ends the game."""
    finished = [state for state, result in graph.nodes(data="result") if result is not None]
    alive = {
        state for layer in nx.bfs_layers(graph.reverse(copy=False), finished) for state in layer
    }
    assert alive == set(graph)


def test_the_only_cycles_of_best_play_are_draws(graph):
    best = nx.DiGraph((u, v) for u, v, is_best in graph.edges(data="best") if is_best)
    cycles = [part for part in nx.strongly_connected_components(best) if len(part) > 1]
    assert {graph.nodes[state]["outcome"] for part in cycles for state in part} == {"draw"}


def test_three_plies_with_the_heuristic_never_misjudge_a_short_win(graph):
    for state, node in graph.nodes.items():
        if node["outcome"] == "win" and 0 < node["distance"] <= 3:
            _, after = rg.alphabeta(graph, 3, at=state).line[0]
            assert graph.nodes[after]["value"] == node["value"]
