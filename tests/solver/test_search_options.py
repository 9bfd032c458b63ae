"""Ordering, deepening, tables and quick wins, held to plain minimax."""

import io
import random
from itertools import product
from math import ceil, floor, inf

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import graph_from, labels_of
from sample_games import Scatter

import retrograph as rg
from retrograph.solver.search import table
from retrograph.testing import game_graphs

DEEPENING = """A: B C D E; B: F G; G: K L; C: H I; I: M N; E: J; J: O
B = 11; C = 2; D = 3; E = 6; F = 10; G = 12; H = 9; I = 12; J = 7
K = 7; L = 11; M = 12; N = 13; O = 8"""
DAWDLE = "from,to\nhome,yard\nhome,road\nyard,home\nroad,gate\ngate,out\n"
OPTIONS = {
    "fail": ["soft", "hard"],
    "ties": ["prune", "keep"],
    "root_window": ["shared", "fresh"],
    "order": ["left", "right", "best"],
    "prefer": ["first", "quick"],
    "table": [True, True, 3, False],
    "deepen": [False, False, True],
}


class Tangle(rg.Game):
    """A dense random graph with scores and extra turns, in two mirrored halves."""

    def __init__(self, seed):
        chance = random.Random(seed)
        self.relative, self.scored = chance.random() < 0.3, chance.random() < 0.7
        self.endless = 0 if self.relative else chance.choice([0, 0, 1, -2])
        size, back = chance.randint(4, 9), chance.choice([0, 0, 2, 3, 9])
        self.turns = [chance.randint(0, 1) for _ in range(size)]
        self.values = [chance.randint(-3, 3) for _ in range(size)]
        self.onward = [
            [
                (chance.randrange(max(n + 1 - back, 0), size), chance.choice([1, 1, -1]))
                for _ in range(chance.choice([1, 2, 2, 3]) if n < size - 2 else 0)
            ]
            for n in range(size)
        ]

    def start(self):
        return 0, 1

    def turn(self, state):
        return self.turns[state[0]]

    def result(self, state):
        return None if self.onward[state[0]] else self.values[state[0]]

    def moves(self, state):
        return [(n, (to, side * state[1])) for n, (to, side) in enumerate(self.onward[state[0]])]

    def canonical(self, state):
        return state[0], 1

    def evaluate(self, state):
        return self.values[state[0]]


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.big) for n in (2, 3))])
def test_every_combination_gives_the_value_of_plain_minimax(seed):
    chance, hits = random.Random(seed), 0
    for _ in range(1000):
        game, depth = Tangle(chance.random()), chance.choice([None, 2, 3, 4, 5, 6])
        loops = chance.choice(["mark", "error"]) if depth else "mark"
        shared = {"loops": loops, "symmetry": chance.random() < 0.3}
        options = {name: chance.choice(values) for name, values in OPTIONS.items()}
        options["deepen"] &= bool(depth)
        if chance.random() < 0.2:
            options = {name: options[name] for name in ("order", "prefer", "table", "deepen")}
        algorithm = rg.alphabeta if "fail" in options else rg.minimax
        search = algorithm(game, depth, **shared, **options)
        assert search.value == rg.minimax(game, depth, **shared).value, (vars(game), options)
        for one in search.iterations:
            assert one.value == rg.minimax(game, one.depth, **shared).value
        if options["order"] != "best":
            plain = rg.minimax(
                game, depth, **shared, order=options["order"], prefer=options["prefer"]
            )
            assert search.line == plain.line, (vars(game), options)
        hits += search.table_hits
    assert hits > 100


def test_every_combination_can_be_told_and_drawn():
    chance = random.Random(0)
    for number in range(150):
        options = {name: chance.choice(values) for name, values in OPTIONS.items()}
        game = Tangle(number)
        search = rg.alphabeta(rg.expand(game) if number % 2 else game, 4, **options)
        assert len(search.explain()) == len(search.trace()) + len(search.iterations)
        visited = {path: node for path, node in search.tree.nodes.items() if node["visited"]}
        assert len(visited) == [search, *search.iterations][-1].node_count
        for path, node in visited.items():
            assert node["state"] == visited[node.get("reuses", path)]["state"]
            if node.get("kind", "table") == "table":
                true = rg.minimax(game, 4 - len(path), at=node["state"]).value
                true *= -1 if game.relative and len(path) % 2 else 1
                bounds = {"exact": [true], "lower": [-inf, true], "upper": [true, inf]}
                assert bounds[node["bound"]][0] <= node["value"] <= bounds[node["bound"]][-1]
        assert rg.draw(search).source


def test_an_entry_is_not_used_below_its_own_descendants():
    graph = graph_from("0>3 4; 3>1; 4>1; 1>4")
    nx.set_node_attributes(graph, rg.MAX, "turn")
    graph.nodes["0"]["turn"] = rg.MIN
    options = {"loops": "mark", "evaluate": lambda state: int(state == "4"), "table": True}
    assert rg.minimax(graph, 3, **options).value == rg.alphabeta(graph, 3, **options).value == 0


@pytest.mark.parametrize("loops", ["error", "mark"])
def test_a_table_spares_most_of_tictactoe(loops):
    game = rg.load_game("tictactoe")
    assert rg.minimax(game, table=True, loops=loops).node_count == 16_168  # its moves, and the root
    assert rg.alphabeta(game, table=True, loops=loops).node_count < 18_297 * 0.6


def test_a_table_shrinks_when_memory_is_short(monkeypatch):
    def refuse(size):
        raise MemoryError

    roomy = rg.minimax(rg.load_game("tictactoe"), table=True)
    monkeypatch.setattr(table, "require_memory", refuse)
    tight = rg.minimax(rg.load_game("tictactoe"), table=True)
    monkeypatch.undo()
    assert tight.line == roomy.line and roomy.node_count < tight.node_count == len(tight.tree)


def test_the_course_problems():
    tree = [[7, 11, 3, 10], [4, 9, 14, 8], [5, 2, 12, 16], [15, 6, 1, 3]]
    first, second = rg.alphabeta(tree), rg.alphabeta(rg.load_game(tree, levels=("min", "max")))
    assert [(one.value, one.leaf_count) for one in (first, second)] == [(4, 13), (11, 11)]
    search = rg.alphabeta(rg.load_game(DEEPENING), 3, deepen=True)
    found = [(one.depth, one.value, one.leaf_count) for one in search.iterations]
    assert found == [(1, 11, 4), (2, 10, 5), (3, 10, 6)] and search.leaf_count == 15


@pytest.mark.parametrize(("width", "depth"), list(product((2, 3, 4), (1, 2, 3, 4))))
def test_best_order_is_the_best_case(width, depth):
    chance = random.Random(width * depth)

    def tree(plies):
        return [tree(plies - 1) for _ in range(width)] if plies else chance.randint(0, 9)

    search = rg.alphabeta(tree(depth), order="best")
    assert search.leaf_count == width ** ceil(depth / 2) + width ** floor(depth / 2) - 1
    assert search.summary()["ordered_by"] == "true values"


def test_ordering_keeps_the_names_of_the_nodes(cli):
    out = cli("search", "[[2,4],[12,3]]", "--order", "best", "--names", "--explain").out
    assert "Try C, B, best first by their true values" in out and "Cut 1 arc: B–E" in out


@settings(max_examples=300)
@given(game_graphs(cycles=False), st.booleans())
def test_quick_play_is_as_long_as_best_play(graph, with_table):
    value, distance, best = labels_of(graph)[0]
    search = rg.alphabeta(graph, prefer="quick", table=with_table)
    assert search.value == value and (search.move in best or not best)
    assert len(search.line) == distance or value == 0 == graph.graph["endless"]


def test_a_quick_search_ends_a_won_game(write):
    game = rg.load_game("tictactoe")
    at = game.parse("XO./.XO/...")
    assert rg.alphabeta(game, at=at).move != 8 == rg.alphabeta(game, at=at, prefer="quick").move
    dawdle = rg.load_game(write("dawdle.csv", DAWDLE))
    assert [rg.alphabeta(dawdle, 6, prefer=way).move for way in ("first", "quick")] == [
        "yard",
        "road",
    ]
    scatter = Scatter(200, payoffs=3)
    solution = rg.solve(scatter)
    won = [solution[s] for s in solution if solution[s].value and 1 < solution[s].distance <= 5]
    assert len(won) > 10
    for position in won:
        move = rg.alphabeta(scatter, 5, at=position, prefer="quick", table=True).move
        assert move in position.best_moves


def test_deepening_stops_by_the_clock_or_at_the_end_of_the_game(monkeypatch):
    ticks = iter(range(10**9))
    for module in "walk", "textbook":
        monkeypatch.setattr(f"retrograph.solver.search.{module}.perf_counter", lambda: next(ticks))
    game = rg.load_game("connect-four", width=7, height=6)
    shallow, deep = (rg.alphabeta(game, seconds=seconds).depth for seconds in (0.001, 100))
    assert shallow == 1 and 3 <= deep <= 7
    assert rg.alphabeta([[1, [2, 3]], 0], deepen=True).depth == 3
    with pytest.raises(rg.LoopError):
        rg.minimax(rg.load_game("line"), deepen=True)


def test_the_trace(cli):
    rows = cli("search", "[[3,12],[2,4]]", "--names", "--trace", "--json").json["trace"]
    (cut,) = (row for row in rows if row["cut"])
    assert cut == {
        "step": "cut",
        "node": "C",
        "alpha": "3",
        "beta": "2",
        "value": "2",
        "cut": ["G"],
    }
    assert cli("search", "[1]", "--trace").out.split()[:6] == [
        "step",
        "node",
        *"αβ",
        "value",
        "cut",
    ]


@pytest.mark.parametrize("limit", [("--depth", 4), ("--seconds", 0.05)])
def test_playing_by_search(cli, monkeypatch, limit):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n0\n"))
    out = cli("play", "connect-four", "width=7", "height=6", "--after", "3 0 3 0 3 1", *limit).out
    assert "3  you win in 1" in out and "I play 3." in out


@pytest.mark.parametrize(
    "options",
    [{"prefer": "slow"}, {"table": -1}, {"table": "yes"}, {"seconds": 0}, {"seconds": "1"}],
)
def test_bad_options(options):
    with pytest.raises(rg.InputError, match=next(iter(options))):
        rg.alphabeta([1], **options)
