import copy
import csv

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import MAX, MIN, moves_of, result_of, values_of

import retrograph as rg
from retrograph.solver.saved import reading
from retrograph.testing import game_graphs


@settings(max_examples=300)
@given(game_graphs(), st.sampled_from([MAX, MIN]))
def test_a_strategy_secures_the_value_against_anything(graph, player):
    plan, value = rg.solve(graph).strategy(player), values_of(graph)[0]
    relative, sign = graph.graph["relative"], 1 if player == MAX else -1
    assert nx.descendants(plan, plan.graph["start"]) | {plan.graph["start"]} == set(plan)
    for node in plan:
        state, mover = node if relative else (node, graph.nodes[node]["turn"])
        legal = {(move, (to, 1 - mover) if relative else to) for move, to in moves_of(graph, state)}
        played = {(move, to) for to in plan[node] for move in plan.edges[node, to]["moves"]}
        assert played == legal if mover != player else played <= legal
        assert mover != player or len(played) == min(len(legal), 1)
        if not legal:
            payoff = result_of(graph, state) * (-1 if relative and mover == MIN else 1)
            assert sign * payoff >= sign * value
    if not nx.is_directed_acyclic_graph(plan):
        assert sign * graph.graph["endless"] >= sign * value


def test_it_is_the_winners_by_default_and_reuses_states():
    pawns = rg.solve(rg.load_game("hexapawn"))
    assert pawns.strategy().graph["player"] == MIN
    solution = rg.solve(rg.load_game("tictactoe"), symmetry=True)
    for player, most in (MAX, 60), (MIN, 140):
        plan = solution.strategy(player)
        assert len(plan) <= most
        assert all(solution.game.canonical(state) == state for state in plan)
    with pytest.raises(rg.InputError, match=r"rg\.MAX"):
        solution.strategy("X")


@pytest.mark.parametrize(("name", "options"), [("tictactoe", {}), ("nim", {"piles": (1, 2, 4)})])
def test_the_picture_has_the_strategys_states_and_no_others(name, options):
    plan = rg.solve(rg.load_game(name, **options), symmetry=True).strategy()
    source = rg.draw(copy.deepcopy(plan), direction="down").source
    assert (source.count(" id=n"), source.count(" -> ")) == (len(plan), len(plan.edges))


def test_it_comes_from_a_file_without_expanding_it(tmp_path, monkeypatch):
    solution = rg.solve(rg.load_game("tictactoe"))
    solution.save(tmp_path / "a.rgs")
    monkeypatch.setattr(reading, "CHECKED_IN_FULL", 0)
    monkeypatch.setattr(reading, "expand", None)
    plan = rg.load_solution(tmp_path / "a.rgs").after(4, 1).strategy()
    assert nx.utils.edges_equal(plan.edges, solution.after(4, 1).strategy().edges)
    assert rg.draw(plan).source
    rg.export(plan, tmp_path / "a.parquet")


def test_the_command(cli, tmp_path):
    answer = cli("solve", "line", "--strategy", "-o", "a.csv", "-o", "a.html", "--json").json
    assert answer["strategy"] == {"player": "A", "states": 4, "moves": 3}
    with (tmp_path / "a.csv").open() as file:
        rows = [(row["state"], row["best_moves"]) for row in csv.DictReader(file)]
    assert rows == [("1,4,A", "right"), ("2,3,A", "right")]
    assert "strategy for B" in cli("solve", "line", "--strategy", "--side", "second").out
    assert ".csv, .parquet" in cli("solve", "line", "--strategy", "-o", "a.json").err
