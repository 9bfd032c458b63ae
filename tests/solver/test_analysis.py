import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from references import depths_of, labels_of, moves_of, random_play_of
from sample_games import Scatter, TakeAway, variant

import retrograph as rg
from retrograph.solver.analysis import random_play
from retrograph.solver.analysis.figures import FIGURES
from retrograph.testing import game_graphs


def chances(figures):
    return [figures[f"random_{end}"] for end in ("max", "min", "draw")]


@pytest.mark.parametrize("symmetry", [False, True])
def test_random_tictactoe(symmetry):
    figures = rg.analyze(rg.load_game("tictactoe"), symmetry=symmetry)
    assert chances(figures) == pytest.approx([737 / 1260, 121 / 420, 8 / 63], abs=1e-12)
    assert list(figures) == FIGURES


@pytest.mark.parametrize("mode", ["python", "compiled"])
@settings(max_examples=150)
@given(graph=game_graphs(max_states=6))
def test_figures_follow_their_definitions(kernels_as, monkeypatch, mode, graph):
    kernels_as(mode)
    monkeypatch.setattr(random_play, "SMALL", -1 if mode == "compiled" else 1000)
    figures, labels, depths = rg.analyze(graph), labels_of(graph), depths_of(graph)
    relative = graph.graph["relative"]
    side = {state: 1 - 2 * turn for state, turn in graph.nodes(data="turn")}
    values = {
        s: [labels[c][0] * (-1 if relative else 1) for _, c in moves_of(graph, s)] for s in graph
    }
    winning = [sum(side[s] * v > 0 for v in values[s]) for s in graph]
    wins = [labels[s][1] for s in graph if side[s] * labels[s][0] > 0 and labels[s][1] is not None]
    cyclic = [(u, v) for u, v in graph.edges if nx.has_path(graph, v, u)]
    moves = sum(map(len, values.values()))
    expected = {
        "max_wins": None if relative else sum(label[0] > 0 for label in labels.values()),
        "min_wins": None if relative else sum(label[0] < 0 for label in labels.values()),
        "branching": moves / sum(map(bool, values.values())) if moves else None,
        "max_depth": max(depths.values()),
        "back_edges": sum(depths[v] <= depths[u] for u, v in cyclic),
        "cyclic_states": len(dict(cyclic)),
        "longest_win": max(wins, default=None),
        "mistake_share": sum(v != labels[s][0] for s in graph for v in values[s]) / moves
        if moves
        else None,
        "only_move_share": winning.count(1) / sum(map(bool, winning)) if any(winning) else None,
    }
    assert {key: figures[key] for key in expected} == expected
    assert chances(figures) == pytest.approx(random_play_of(graph), abs=1e-9)


@pytest.mark.parametrize(
    "game", [rg.load_game("line", squares=40), Scatter(1500), rg.load_game("mu-torere")]
)
def test_random_play_in_games_too_large_for_fractions(game):
    """After enough plies, next to all the probability has come to an end."""
    graph = rg.expand(game)
    number = {state: place for place, state in enumerate(graph)}
    step = np.zeros((len(graph), len(graph)))
    for state, child, moves in graph.edges(data="moves"):
        step[number[state], number[child]] = len(moves)
    step += np.diag(step.sum(axis=1) == 0)
    step /= step.sum(axis=1, keepdims=True)
    ends = np.linalg.matrix_power(step, 2**20)[0]
    results = np.array([result or 0 for _, result in graph.nodes(data="result")])
    expected = [ends[results > 0].sum(), ends[results < 0].sum(), ends[results == 0].sum()]
    assert chances(rg.analyze(game)) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("mode", ["python", "compiled"])
@given(graph=game_graphs(max_states=7) | game_graphs(max_states=9, cycles=False))
def test_games_are_counted_as_by_playing_them_all(kernels_as, mode, graph):
    def games_from(state, path):
        if state in path:
            return math.inf
        moves = moves_of(graph, state)
        return sum(games_from(child, {*path, state}) for _, child in moves) if moves else 1

    kernels_as(mode)
    expected = games_from(graph.graph["start"], set())
    assert rg.analyze(graph)["games"] == (None if expected == math.inf else expected)


@pytest.mark.parametrize("symmetry", [False, True])
def test_the_games_of_tictactoe(symmetry):
    assert rg.analyze(rg.load_game("tictactoe"), symmetry=symmetry)["games"] == 255_168


@pytest.mark.parametrize("mode", ["python", "compiled"])
def test_counts_of_games_past_64_bits_are_exact(kernels_as, mode):
    kernels_as(mode)
    tribonacci = [1, 1, 2]
    while len(tribonacci) <= 500:
        tribonacci.append(sum(tribonacci[-3:]))
    assert rg.analyze(TakeAway(500))["games"] == tribonacci[500] > 2**400


def test_a_count_too_long_to_print_is_left_out_with_a_note(caplog):
    ten_ways = variant(
        start=lambda self: 4000, moves=lambda self, s: [(n, s - 1) for n in range(10) if s]
    )
    assert rg.analyze(ten_ways)["games"] is None
    assert "over 4,000 digits" in caplog.text
    ten_ways.start = lambda: 3999
    assert rg.analyze(ten_ways)["games"] == 10**3999


def test_play_that_takes_astronomically_long_to_end():
    game = variant(
        relative=False,
        start=lambda self: 0,
        turn=lambda self, s: 0,
        result=lambda self, s: {800: 1, 801: -1}.get(s),
        moves=lambda self, s: [("on", s + 1), ("restart", 0)] + [("aside", 801)] * (s == 799),
    )
    assert chances(rg.analyze(game)) == pytest.approx([0.5, 0.5, 0])


def test_search_is_graded_against_the_solution():
    solution = rg.solve(rg.load_game("tictactoe"), symmetry=True)
    figures, game = rg.analyze(solution, search_depths=[1, 6]), solution.game
    shallow, deep = figures["search"]
    assert (figures["sampled"], deep["states"], deep["keeps_value"], deep["example"]) == (
        False,
        627,
        1,
        None,
    )
    assert deep["alphabeta_nodes"] < deep["minimax_nodes"]
    state = game.parse(shallow["example"]["state"])
    assert (
        solution[state].move_values[rg.minimax(game, 1, at=state).move][0] != solution[state].value
    )
    samples = [rg.analyze(solution, search_depths=[2], sample=50, seed=seed) for seed in (1, 1, 2)]
    assert samples[0]["sampled"]
    assert samples[0]["search"] == samples[1]["search"] != samples[2]["search"]


def test_puzzles_are_won_in_exactly_so_many_by_one_move():
    solution = rg.solve(rg.load_game("tictactoe"))
    expected = [
        one.state
        for one in map(solution.__getitem__, solution)
        if (one.outcome, one.distance) == ("win", 5)
        and [value for value, _ in one.move_values.values()].count(one.value) == 1
    ]
    assert [puzzle.state for puzzle in rg.puzzles(solution, 5)] == expected != []


def test_the_commands(cli, tmp_path):
    report = cli(
        "analyze", "tictactoe", "--search-depths", "1..2", "--sample", 30, "-o", "report.svg"
    ).out
    assert "58.5% X, 28.8% O, 12.7% drawn" in report
    assert "a sample of 30" in report
    assert "Lengths of wins" in (tmp_path / "report.svg").read_text()
    assert cli("analyze", "[1]", "-o", "tiny.png", "--json").json["longest_win"] == 1
    listed = cli("puzzles", "line", "--win-in", 3, "-o", "puzzles.dot", "--json").json
    assert listed["puzzles"][0] == {
        "state": "1,4,A",
        "move": "right",
        "line": ["right", "left", "right"],
    }
    assert "right, left, right" in (tmp_path / "puzzles.dot").read_text()
    assert cli("puzzles", "line", "--win-in", 2).out.startswith("0 states")
