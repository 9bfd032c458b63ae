from fractions import Fraction
from math import inf

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import graph_from, labels_of
from sample_games import Scatter, TakeAway, variant

import retrograph as rg
from retrograph.testing import game_graphs


@pytest.mark.parametrize("mode", ["python", "compiled"])
@pytest.mark.parametrize("cycles", [True, False])
@settings(max_examples=250)
@given(data=st.data())
def test_random_graphs_agree_with_brute_force(kernels_as, mode, cycles, data):
    kernels_as(mode)
    graph = data.draw(game_graphs(cycles=cycles))
    solution = rg.solve(graph, threads=2)
    found = {s: (solution[s].value, solution[s].distance, solution[s].best_moves) for s in graph}
    assert found == labels_of(graph)
    rg.verify(solution)
    rg.verify(solution.graph.copy())


@given(game_graphs())
def test_lines_follow_best_moves_to_the_end_or_the_first_repeat(graph):
    solution = rg.solve(graph)
    for state in graph:
        position = solution[state]
        states = [state, *(after for _, after in position.line)]
        for before, (move, _) in zip(states, position.line, strict=False):
            assert move in solution[before].best_moves
        if position.distance is None:
            assert len(set(states)) == len(states) - 1
            assert states[-1] in states[:-1]
        else:
            assert len(position.line) == position.distance
        assert next(iter(position.move_values.values()), None) in (
            None,
            (position.value, position.distance),
        )


@pytest.mark.parametrize("mode", ["python", "compiled"])
@pytest.mark.parametrize(
    "options", [{}, {"payoffs": 1000, "endless": 17}, {"size": 300, "fan": 300}]
)
def test_larger_graphs_agree_with_value_iteration(kernels_as, mode, options):
    kernels_as(mode)
    solution = rg.solve(Scatter(**{"size": 150, **options}), threads=2)
    rg.verify(solution)
    if "fan" not in options:
        expected = labels_of(rg.expand(solution.game).copy())
        assert {s: (solution[s].value, solution[s].distance) for s in solution} == {
            state: label[:2] for state, label in expected.items()
        }


@pytest.mark.parametrize(
    ("text", "outcome", "distance", "best"),
    [
        ("r>a c; a>b t; b>a; c>b", "loss", 4, ("c",)),
        ("r>a w; a>r; w>x; x>t", "win", 3, ("w",)),
        ("r>a x; a>b; b>x; x>y; y>t", "win", 3, ("x",)),
        ("r>x y; x>t; y>u; u>v; v>t", "loss", 4, ("y",)),
        ("r>x x; x>t", "loss", 2, ("x", "x1")),
        ("r>r", "draw", None, ("r",)),
    ],
)
def test_faults_that_other_solvers_have_had(text, outcome, distance, best):
    solution = rg.solve(graph_from(text))
    assert (solution.outcome, solution.distance, solution.best_moves) == (outcome, distance, best)


@pytest.mark.parametrize("plies", [253, 254, 255, 256, 5_000, 66_000])
def test_distances_widen(plies):
    solution = rg.solve(nx.path_graph(plies + 1, nx.DiGraph))
    assert (solution.outcome, solution.distance) == ("win" if plies % 2 else "loss", plies)
    rg.verify(solution)


def test_turns_need_not_alternate():
    graph = nx.DiGraph([("r", "five"), ("r", "again"), ("again", "one"), ("again", "nine")])
    nx.set_node_attributes(graph, {"r": rg.MAX, "again": rg.MAX}, "turn")
    nx.set_node_attributes(graph, {"five": 5, "one": 1, "nine": 9}, "result")
    assert rg.solve(graph).value == 9


def test_the_example_of_a_game():
    solution = rg.solve(TakeAway())
    assert (solution.outcome, solution.best_moves, solution[8].distance) == ("win", (2,), 4)
    assert solution.winner == "mover"
    assert solution.move_values == {2: (1, 5), 1: (-1, 6), 3: (-1, 4)}
    assert 11 not in solution
    with pytest.raises(KeyError, match="11 is not a state"):
        solution[11]


def test_payoffs_stay_exact():
    third = Fraction(1, 3)
    assert rg.solve([third, float(third), -inf]).best_moves == (0,)
    assert rg.solve([2**70, 2**70 + 1]).value == 2**70 + 1
    assert rg.solve([[inf]]).summary()["value"] == "inf"


def test_answers_come_in_the_callers_orientation():
    game = rg.load_game("tictactoe")
    plain, reduced = rg.solve(game), rg.solve(game, symmetry=True)
    for state in plain:
        assert reduced[state].move_values == plain[state].move_values
    state = game.parse("..X/..O/...")
    assert reduced[state].line == plain[state].line


def test_rules_that_change_after_solving_are_noticed():
    game = variant()
    solution = rg.solve(game)
    game.moves = lambda state: [(9, 1)]
    with pytest.raises(rg.RulesError, match="not those that were expanded"):
        _ = solution[8].best_moves


def test_solving_leaves_the_expanded_graph_unlabelled():
    graph = rg.expand(TakeAway())
    assert rg.solve(graph).graph.nodes[8]["value"] == -1
    assert "value" not in graph.nodes[8]
