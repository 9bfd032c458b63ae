"""`grade`, against a plain recursion over every reply."""

import random
from fractions import Fraction
from functools import cache

import networkx as nx
import pytest

import retrograph as rg

GAMES = [("tictactoe", {}), ("nim", {"piles": (2, 3, 4)}), ("kalah", {"holes": 2, "seeds": 2})]


def agent_for(solution, seed, share):
    """It plays best, but at a share of the states it has some other move of its own."""

    def agent(state):
        chance, position = random.Random(f"{seed}{state}"), solution[state]
        return chance.choice(position.moves if chance.random() < share else position.best_moves)

    return cache(agent)


def best_reply(solution, agent, side):
    game = solution.game

    @cache
    def value(state, mover):
        position = solution[state]
        if not position.moves:
            return -position.value if game.relative and mover else position.value
        after = dict(game.moves(state))
        children = [after[agent(state)]] if mover == side else after.values()
        values = [value(to, 1 - mover if game.relative else game.turn(to)) for to in children]
        return min(values) if mover else max(values)

    return value(game.start(), solution.turn)


@pytest.mark.parametrize(("name", "parameters"), GAMES)
@pytest.mark.parametrize("share", [0, 0.05, 0.5])
def test_against_every_reply(name, parameters, share):
    solution = rg.solve(game := rg.load_game(name, **parameters))
    marks = rg.grade(solution, agent := agent_for(solution, 1, share))
    playing = [one for state in solution if (one := solution[state]).moves]
    wrong = [one for one in playing if one.move_values[agent(one.state)][0] != one.value]
    assert marks["keeps_value"] == (len(playing) - len(wrong)) / len(playing)
    counts = {row["distance"]: row["mistakes"] for row in marks["mistakes"]}
    assert counts == {
        one.distance: [w.distance for w in wrong].count(one.distance) for one in wrong
    }
    assert not (marks["random"] or marks["sampled"] or marks["faults"])
    for side, found in enumerate((marks["as_max"], marks["as_min"])):
        assert (found["value"], found["exact"]) == (best_reply(solution, agent, side), True)
        position, sign = solution, 1
        for label in found["line"]:
            if (int(sign < 0) if game.relative else position.turn) == side:
                assert label == position.move_label(agent(position.state))
            position, sign = position.after(label), -sign if game.relative else 1
        assert not position.moves and sign * position.value == found["value"]


def test_a_large_game_is_sampled(monkeypatch, tmp_path):
    monkeypatch.setattr("retrograph.solver.analysis.grading.SAMPLE", 8)
    (solution := rg.solve(rg.load_game("tictactoe"))).save(tmp_path / "s.rgs")
    for seed in range(6):
        agent = agent_for(solution, seed, 0.1)
        marks = rg.grade(rg.load_solution(tmp_path / "s.rgs"), agent)
        assert (marks["states"], marks["sampled"]) == (8, True)
        found, true = marks["as_min"], best_reply(solution, agent, rg.MIN)
        assert found["value"] == true if found["exact"] else found["value"] <= true
        assert solution.after(*found["line"]).moves == ()


def test_an_agent_that_keeps_the_win_and_never_takes_it():
    graph = nx.DiGraph(["ab", "ba", "ac"])
    marks = rg.grade(graph, lambda state: "b" if state == "a" else "a")
    assert (marks["keeps_value"], marks["plays_best"]) == (1, 0.5)
    found = marks["as_max"]
    assert (found["value"], found["perfect"], found["endless"]) == (0, 1, True)


@pytest.mark.parametrize(
    ("agent", "words"),
    [
        (lambda state: None, "returns None"),
        (lambda state: [1, 2], "no legal move"),
        (lambda state: 1 / 0, "ZeroDivisionError: division by zero (test_grading.py, line "),
        (lambda state: exit(), "raises SystemExit"),
    ],
)
def test_faults_forfeit(agent, words):
    marks = rg.grade(rg.load_game("line"), agent)
    assert marks["keeps_value"] == 0 and words in marks["faults"][0]["fault"]
    assert (marks["as_max"]["value"], marks["as_min"]["value"]) == (-1, 1)
    assert words in marks["as_min"]["fault"] and marks["as_min"]["line"] == ["right"]


def test_a_random_agent():
    solution, chance = rg.solve(rg.load_game("hexapawn")), random.Random(0)
    marks = rg.grade(solution, lambda state: chance.choice(solution[state].moves))
    playing = [one for state in solution if (one := solution[state]).moves]
    shares = [
        Fraction(sum(o.value == one.value for o in one.options), len(one.moves)) for one in playing
    ]
    assert marks["random"] and not marks["as_min"]["exact"]
    assert marks["keeps_value"] == pytest.approx(float(sum(shares) / len(shares)), abs=0.03)
    assert -1 < marks["as_min"]["value"] <= 1


def test_a_random_agent_in_a_large_game_is_judged_by_whole_games(monkeypatch):
    """It wins only by the right one of two moves, three times over, after a wide opening."""
    monkeypatch.setattr("retrograph.solver.analysis.grading.SAMPLE", 8)
    monkeypatch.setattr("retrograph.solver.analysis.exploiting.DRAWS", 0.02)  # for more games
    graph, chance = nx.DiGraph(start="start"), random.Random(0)
    for way in range(50):
        nx.add_path(graph, ["start", *((way, ply) for ply in range(1, 8))])
        for ply in 2, 4, 6:
            nx.add_path(graph, [(way, ply), "slip", "lost"])
    marks = rg.grade(graph, lambda state: chance.choice(list(graph[state])))["as_max"]
    assert marks["value"] == pytest.approx(1 / 8 - 7 / 8, abs=0.15)
    assert marks["perfect"] == 1 and not marks["complete"] and marks["line"][-1] == "lost"


def test_with_dice():
    solution = rg.solve(rg.load_game("pig", goal=4))
    perfect = rg.grade(solution, lambda state: solution[state].best_moves[0])
    assert perfect["keeps_value"] == 1
    assert perfect["as_max"]["value"] == pytest.approx(float(solution.value))
    worst = rg.grade(solution, lambda state: solution[state].options[-1].move)
    assert worst["as_max"]["value"] < float(solution.value) - 0.01


def test_the_command(cli, write):
    write("mine.py", "def centre(state):\n    print('thinking')\n    return 'right'\n")
    marks = cli("grade", "line", "--agent", "mine.py:centre", "--json").json
    assert marks["as_max"]["value"] == 1 and marks["faults"]
    assert (
        "As B, against the best reply, it gets −1"
        in cli("grade", "line", "--agent", "mine.py:centre").out
    )
    assert "Did you mean 'centre'" in cli("grade", "line", "--agent", "mine.py:center").err
    assert "player.py:choose" in cli("grade", "line", "--agent", "mine.py").err
