import csv
from math import inf
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from references import MAX, MIN, moves_of, values_of
from sample_games import Scatter, TakeAway, variant

import retrograph as rg
from retrograph.graphs.compilers.constants import returned_constants
from retrograph.graphs.rules import Rules
from retrograph.solver.verify.strategy import verify_strategy
from retrograph.testing import game_graphs


@settings(max_examples=100)
@given(game_graphs(max_states=10))
def test_it_is_exact_on_graphs_with_loops(graph):
    values, sign = values_of(graph), -1 if graph.graph["relative"] else 1
    for state in list(graph)[:3]:
        proof = rg.prove(graph, at=state)
        assert proof.value == values[state] and proof.states <= len(graph)
        if moves := dict(moves_of(graph, state)):
            assert sign * values[moves[proof.move]] == proof.value
        for player in MAX, MIN:
            assert proof.strategy(player)  # which is checked as it is made


@pytest.mark.parametrize("endless", [0, 2, -9])
def test_it_agrees_with_solve_on_larger_tangles(endless, monkeypatch):
    monkeypatch.setattr("retrograph.solver.proof.prover.FIRST_RESTART", 1)
    game = Scatter(1500, payoffs=15, endless=endless)
    solution = rg.solve(game)
    for state in list(solution)[:25]:
        proof = rg.prove(game, at=state)
        assert (proof.value, proof.outcome) == (solution[state].value, solution[state].outcome)
        rg.verify(proof)


@pytest.mark.parametrize(
    "name", ["tictactoe", "pong-hau-ki", "mu-torere", "kalah", "nim", "dodgem"]
)
def test_built_ins_in_any_orientation(name):
    solution = rg.solve(rg.load_game(name))
    for state in list(solution)[:6]:
        proof, position = rg.prove(solution.game, at=state, symmetry=True), solution[state]
        assert (proof.value, proof.winner) == (position.value, position.winner)
        assert position.move_values[proof.move][0] == proof.value
        rg.verify(proof)


def test_it_asks_for_few_states_and_counts_them():
    asked = set()

    class Watched(type(rg.load_game("connect-four"))):
        def moves(self, state):
            asked.add(state)
            return super().moves(state)

    proof = rg.prove(Watched(), engine="python")
    assert proof.value == 0 and len(asked) == proof.states < 161_029 / 8


def test_a_short_win_is_found_beside_a_branch_without_end():
    def moves(self, n):
        if n < 0:
            return [("on", n - 1)] * (n > -7)
        return [("in", 2), ("out", -1)] if n == 1 else [("a", 2 * n), ("b", 2 * n + 1)]

    assert rg.prove(variant(start=lambda self: 1, moves=moves), max_states=5000).move == "out"


def test_a_larger_win_is_not_missed_in_a_game_that_is_not_marked_as_scored():
    payoffs = {1: -1, 4: -5}
    game = variant(
        start=lambda self: 0,
        moves=lambda self, n: [("quick", 1), ("slow", 2)] if n == 0 else [("on", n + 1)],
        result=lambda self, n: payoffs.get(n),
    )
    assert (rg.prove(game).value, rg.prove(game).move) == (5, "slow")
    with pytest.raises(rg.InputError, match="outside payoff_range"):
        rg.prove(game, at=2, payoff_range=(-1, 1))


def test_at_a_limit_it_says_what_it_has():
    def moves(self, n):
        return [("stop", -1), ("a", 2 * n + 1), ("b", 2 * n + 2)] if n >= 0 else [("stay", n)]

    with pytest.raises(rg.TooLargeError, match=r"50 states.*at least a draw for MAX") as caught:
        rg.prove(variant(relative=False, turn=lambda self, n: MAX, moves=moves), max_states=50)
    assert (caught.value.bounds, caught.value.limit) == ((0, 1), 50)
    game = variant(
        moves=lambda self, n: moves(self, n)[n != 10 :], result=lambda self, n: {-1: -1}.get(n)
    )
    with pytest.raises(rg.TooLargeError, match=r"(?s)mover wins.*payoff_range=\(-1, 1\)") as caught:
        rg.prove(game, max_states=50)
    assert caught.value.bounds == (1, inf) and rg.prove(game, payoff_range=(-1, 1)).states == 1


def test_it_keeps_to_the_memory_bound(monkeypatch):
    monkeypatch.setenv("RETROGRAPH_MEMORY", "0.01")
    with pytest.raises(rg.TooLargeError, match="memory available"):
        rg.prove(TakeAway())


def test_the_check_of_a_strategy_can_fail():
    game = rg.load_game("line")

    def complaint(change, value=1):
        plan = rg.prove(game, at=(1, 4, "A")).strategy()
        change(plan)
        with pytest.raises(rg.VerificationError) as caught:
            verify_strategy(plan, Rules(game), (1, 4, "A"), MAX, value)
        return str(caught.value)

    assert "not 2" in complaint(lambda plan: None, 2)
    assert "leaves out a reply" in complaint(lambda plan: plan.remove_node((2, 3, "A")))
    assert "rules do not give" in complaint(lambda plan: plan.add_edge((1, 4, "A"), (2, 3, "A")))
    circling = variant(moves=lambda self, n: [("stay", n)])
    with pytest.raises(rg.VerificationError, match="for ever"):
        verify_strategy(rg.prove(circling).strategy(), Rules(circling), 10, MAX, 1)


def test_the_command(cli, tmp_path):
    found = cli("prove", "hexapawn", "--verify", "-o", "a.svg", "-o", "a.csv", "--json").json
    assert (found["value"], found["winner"], found["verified"]) == (-1, "O", True)
    rows = list(csv.DictReader((tmp_path / "a.csv").open()))
    assert rows and all(row["best_moves"] and not row["distance"] for row in rows)
    assert "O wins" in (tmp_path / "a.svg").read_text()
    assert "prove" in cli("solve", "tictactoe", "--max-states", 9).err
    assert "prove" in cli("search", "tictactoe", "--max-nodes", 9).err
    assert "least payoff" in cli("prove", "line", "--payoff-range", "1").err


def in_a_loop(n):
    for row in range(n):
        for column in range(n):
            if row * column == 6:
                return 1 if row > column else -1
    return None if n else 0


def from_a_loop(n):
    for payoff in 1, 7:
        if payoff == n:
            return payoff
    return 0


def from_a_handler(n):
    try:
        return 1 if 1 / n else 2
    except ZeroDivisionError:
        return n


def test_payoffs_are_known_only_where_they_are_constants():
    assert set(returned_constants(in_a_loop)) == {1, -1, 0, None}
    for unclear in from_a_loop, from_a_handler, abs, lambda n: n and 1, lambda n: -n if n else 0:
        assert returned_constants(unclear) is None


def test_a_game_with_very_many_moves_needs_little_memory(monkeypatch):
    monkeypatch.setattr("retrograph.solver.proof.probes.require_memory", at_most := Mock())
    proof = rg.prove(rg.load_game("nim", piles=(150, 100)), engine="compiled")
    assert proof.outcome == "win"
    assert max((size for (size,), _ in at_most.call_args_list), default=0) < 500e6


def test_dice_are_refused_only_where_they_are_met():
    def game(dice):
        return variant(relative=False, turn=lambda self, s: rg.CHANCE if s == dice else s % 2)

    assert rg.prove(game(None)).value == rg.solve(game(None)).value
    with pytest.raises(rg.InputError, match="use solve"):
        rg.prove(game(10))


def test_a_limit_tells_of_the_moves_that_are_proved():
    game = rg.load_game("connect-four", width=7, height=6)
    at = rg.locate(game, after="3 3 2 2")
    with pytest.raises(rg.TooLargeError, match=r"X wins, by 1\. Of the moves, [14] is a win"):
        rg.prove(game, at=at, all_moves=True, max_states=2000)
