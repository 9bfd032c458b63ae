"""What a researcher does with a solution, whether it is in memory or in a file."""

import csv
import math
import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from references import labels_of, moves_of
from sample_games import TakeAway, variant

import retrograph as rg
from retrograph.graphs.support.progress import listening
from retrograph.solver.saved import reading
from retrograph.testing import game_graphs


@pytest.fixture(params=["memory", "file"])
def solved(request, tmp_path, monkeypatch):
    """Solves a built-in, and in one case reads it back as a large file would be."""

    def solve(name, symmetry=False, **parameters):
        solution = rg.solve(rg.load_game(name, **parameters), symmetry=symmetry)
        if request.param == "memory":
            return solution
        monkeypatch.setattr(reading, "CHECKED_IN_FULL", 0)
        solution.save(tmp_path / "solution.rgs")
        return rg.load_solution(tmp_path / "solution.rgs")

    return solve


@given(game_graphs())
def test_options_and_steps_follow_the_reference(graph):
    solution, labels = rg.solve(graph), labels_of(graph)
    sign = -1 if graph.graph["relative"] else 1
    for state in graph:
        position, moves = solution[state], dict(moves_of(graph, state))
        assert position.moves == tuple(moves) and len(position.options) == len(moves)
        for move, after, value, distance, best in position.options:
            assert after == position.after(move) == solution[moves[move]]
            worth, plies, _ = labels[moves[move]]
            assert (value, distance) == (sign * worth, None if plies is None else plies + 1)
            assert best == (move in labels[state][2])
        gains = [option.value * (1 - 2 * position.turn) for option in position.options]
        flags = [option.best for option in position.options]
        assert gains == sorted(gains, reverse=True) and flags == sorted(flags, reverse=True)


@pytest.mark.parametrize("symmetry", [False, True])
def test_moves_labels_and_states_name_one_position(solved, symmetry):
    solution = solved("tictactoe", symmetry)
    position = solution.after(8, "5")
    assert position == solution.at(".../..O/..X") == solution[position.state]
    assert position.state == rg.locate(solution.game, after="8 5")
    assert (position.label, position.verdict) == (".../..O/..X", "X wins in 5")
    assert position.picture == [["", "", ""], ["", "", "O"], ["", "", "X"]]
    assert position.after(*position.line_labels).distance == 0
    assert solution.after() == solution != position and solution.symmetry == symmetry
    assert position != solved("tictactoe", symmetry).after(8, 5)
    assert len({position, solution.after(8).after(5)}) == 1


@pytest.mark.parametrize(
    ("moves", "complaint"),
    [
        (["left"], "'left' is not a move at '1,4,A'"),
        (["rigt"], "Did you mean 'right'"),
        ([["right"]], "is not a move"),
        (["right", "left", "right", "left"], "The game is over at '4,3,B'"),
    ],
)
def test_a_wrong_move(solved, moves, complaint):
    with pytest.raises(rg.InputError, match=complaint):
        solved("line").after(*moves)


def test_a_label_that_is_unknown_or_shared():
    with pytest.raises(rg.UnknownStateError, match="Labels look like '1,4,A'"):
        rg.solve(rg.load_game("line")).at("9,9,9")
    solution = rg.solve(
        variant(label=lambda self, s: str(s // 2), move_label=lambda self, s, m: "x")
    )
    assert solution.at("5").state == 10 and solution.after(2).state == 8
    with pytest.raises(rg.InputError, match="fits both"):
        solution.at("2")
    with pytest.raises(rg.InputError, match="Two moves"):
        solution.after("x")


@pytest.mark.parametrize(
    "typed", ["2,3 0,1", "(2,3) (0,1)", "2, 3  0, 1", "(2, 3) [0,1]", "2:3 0,1"]
)
def test_a_tuple_move_as_it_is_typed(cli, typed):
    assert cli("solve", "nim", "--after", typed, "--json").json["state"] == "2,4,2"


def test_nested_tuple_moves_and_moves_that_look_alike():
    moves = {((0, 1), ("a", 2)): 1, (1, 2): 2, "1,2": 3, (3, (4, 5)): 4, ((3, 4), 5): 5}
    game = variant(start=lambda self: 0, moves=lambda self, s: [] if s else moves.items())
    assert rg.locate(game, after="0,1,a,2") == rg.locate(game, after="(0,1),(a,2)") == 1
    assert (rg.locate(game, after="(1, 2)"), rg.locate(game, after="1,2")) == (2, 3)
    with pytest.raises(rg.InputError, match="Two moves"):
        rg.locate(game, after="3,4,5")


def test_the_default_parse_seeks_the_label():
    assert TakeAway().parse(" 7") == 7
    with pytest.raises(ValueError, match="No state is labelled '11'"):
        TakeAway().parse("11")


@pytest.mark.parametrize("name", ["line", "pong-hau-ki", "kalah"])
def test_the_three_tables_agree(solved, name, tmp_path):
    solution = solved(name)
    frame = solution.to_pandas()
    for suffix in "csv", "parquet":
        rg.export(solution, tmp_path / f"a.{suffix}")
    with open(tmp_path / "a.csv", newline="") as file:
        header, *rows = csv.reader(file)
    assert list(frame) == header and len(frame) == len(solution)
    for table in frame, pd.read_parquet(tmp_path / "a.parquet").astype({"distance": "Int64"}):
        cells = [
            ["" if pd.isna(cell) else str(cell) for cell in row] for row in table.itertuples(False)
        ]
        assert cells == rows


@pytest.mark.parametrize(
    ("leaves", "values"),
    [
        ([1, math.inf], [math.inf, 1, math.inf]),
        ([Fraction(1, 4), 0], [0.25, 0.25, 0]),
        ([2**62 + 1, 0], [2**62 + 1, 2**62 + 1, 0]),
        ([2**70 + 1, 0], [str(2**70 + 1), str(2**70 + 1), "0"]),
    ],
)
def test_values_in_a_table_are_not_changed(leaves, values, tmp_path):
    rg.export(solution := rg.solve(leaves), tmp_path / "a.parquet")
    assert list(pd.read_parquet(tmp_path / "a.parquet").value) == values
    assert list(solution.to_pandas().value) == values


def test_a_frame_holds_labels_as_they_are():
    assert list(rg.solve(nx.DiGraph([("=1+1", "007")])).to_pandas().state) == ["=1+1", "007"]


@pytest.mark.parametrize("name", ["tictactoe", "nim"])
def test_a_solution_pickles_and_needs_no_file_afterwards(solved, name, tmp_path):
    solution = solved(name, symmetry=True)
    pickled = pickle.dumps((solution, solution.options[0].position))
    (tmp_path / "solution.rgs").unlink(missing_ok=True)
    copy, position = pickle.loads(pickled)
    assert copy.summary() == solution.summary() and position == copy.options[0].position
    assert nx.utils.graphs_equal(copy.graph, solution.graph)


def test_solving_a_solution(solved):
    whole = solved("tictactoe")
    assert rg.solve(whole) is whole
    reduced = rg.solve(whole, symmetry=True)
    assert (len(whole), len(reduced), rg.analyze(whole, symmetry=True)["states"]) == (
        5478,
        765,
        765,
    )
    assert rg.solve(reduced) is rg.solve(reduced, symmetry=True) is reduced


def test_a_file_is_expanded_only_for_its_graph_and_says_so(tmp_path):
    rg.solve(rg.load_game("connect-four")).save(path := tmp_path / "four.rgs")
    phases = []
    with listening(lambda phase, *_: phases.append(phase)):
        solution = rg.load_solution(path)
        assert solution.after(0, 1).options and not phases
        assert len(solution.graph) == 161_029
    assert "a saved solution has no moves: expanding" in phases


def test_puzzles_know_their_total(solved):
    solution = solved("tictactoe")
    some = rg.puzzles(solution, 5, count=2)
    assert len(some) == 2 and some.total == len(rg.puzzles(solution, 5)) > 2
    assert some[0] == solution[some[0].state]


@pytest.mark.parametrize("use", [rg.solve, rg.expand, rg.analyze, rg.alphabeta, rg.locate])
def test_a_position_is_not_taken_for_the_whole_game(use):
    with pytest.raises(rg.InputError, match="one state, and not a game"):
        use(rg.solve(rg.load_game("tictactoe")).after(4, 1))


def test_a_position_serves_as_at():
    solution = rg.solve(rg.load_game("tictactoe"))
    position = solution.after(4, 1)
    assert rg.alphabeta(solution, at=position).value == solution.summary(position)["value"] == 1
    assert rg.draw(solution, at=position, depth=1).source == rg.draw(position, depth=1).source
    assert rg.draw(position.options[0]).source == rg.draw(position.after(0)).source


def test_after_can_be_repeated(cli):
    assert cli("solve", "tictactoe", "--after", 4, "--after", 1, "--json").json["value"] == 1


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda solution: solution.after("4 1"), "as an argument each"),
        (lambda solution: solution.after(np.array([4, 1])), "as an argument each"),
        (lambda solution: rg.locate(solution, after="4,1"), "with spaces between"),
        (lambda solution: solution[".../.X./..."], r"at\(label\)"),
        (lambda solution: rg.analyze(solution, plot=True), "the name of a file"),
        (lambda solution: rg.analyze(solution, show=True), "names the figures"),
        (lambda solution: rg.analyze(solution, search_depths="1..3"), "range"),
        (lambda solution: rg.sweep(solution.game, {"k": [2]}), "pass the class, TicTacToe"),
    ],
)
def test_a_mistake_gets_its_remedy(mistake, remedy):
    with pytest.raises(rg.InputError, match=remedy):
        mistake(rg.solve(rg.load_game("tictactoe")))
