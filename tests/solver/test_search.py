import copy
import sys
import tracemalloc
from itertools import product
from math import ceil, floor, inf

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from references import tree_minimax
from sample_games import TakeAway, variant

import retrograph as rg
from retrograph.testing import game_graphs, game_trees

CONVENTIONS = [
    {"fail": fail, "ties": ties, "root_window": window}
    for fail, ties, window in product(("soft", "hard"), ("prune", "keep"), ("shared", "fresh"))
]
TEXTBOOK = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
FINISHED = [[[4, inf, 2], [-inf, 6]], [[3, -inf], [8, 9]], [-inf, [7, 1]]]


def choice(search):
    return search.value, search.move, search.target, search.line


def subtree(tree, path):
    return subtree(tree[path[0]], path[1:]) if path else tree


@pytest.mark.parametrize(
    ("tree", "options", "value", "move", "leaves", "pruned"),
    [
        (TEXTBOOK, {}, 3, 0, 7, [(1, 1), (1, 2)]),
        (TEXTBOOK, {"root_window": "fresh"}, 3, 0, 9, []),
        (TEXTBOOK, {"order": "right"}, 3, 0, 9, []),
        (FINISHED, {}, 6, 0, 7, [(0, 0, 2), (1, 1), (2, 1)]),
        ([[4, 6], [4, 1]], {}, 4, 0, 3, [(1, 1)]),
        ([[4, 6], [4, 1]], {"ties": "keep"}, 4, 0, 4, []),
        ([5, [[[3, 99], 8], 9]], {}, 8, 1, 4, [(1, 0, 0, 1)]),
        ([[5, [7, 90]]], {}, 5, 0, 2, [(0, 1, 1)]),
        ([[-inf], [-inf]], {}, -inf, 0, 2, []),
        ({"a": {"x": 1, "y": 2}, "b": {"x": 0, "y": 5}}, {}, 1, "a", 3, [("b", "y")]),
    ],
)
def test_known_trees(tree, options, value, move, leaves, pruned):
    search = rg.alphabeta(tree, **options)
    assert (search.value, search.move, search.leaf_count, search.pruned) == (
        value,
        move,
        leaves,
        pruned,
    )


@settings(max_examples=200)
@given(game_trees(), st.sampled_from(["left", "right"]))
def test_alphabeta_chooses_as_minimax_on_trees(tree, order):
    plain = rg.minimax(tree, order=order)
    assert order == "right" or (plain.value, plain.target) == tree_minimax(tree)
    for conventions in CONVENTIONS:
        assert choice(rg.alphabeta(tree, order=order, **conventions)) == choice(plain)


@given(game_trees(), st.sampled_from(CONVENTIONS), st.data())
def test_nothing_under_a_cut_matters(tree, conventions, data):
    search, rewritten = rg.alphabeta(tree, **conventions), copy.deepcopy(tree)
    for *path, last in search.pruned:
        subtree(rewritten, path)[last] = data.draw(game_trees(max_depth=2) | st.integers(-9, 9))
    again = rg.alphabeta(rewritten, **conventions)
    assert (choice(again), again.pruned, again.node_count) == (
        choice(search),
        search.pruned,
        search.node_count,
    )
    assert choice(rg.minimax(rewritten)) == choice(search)


@settings(max_examples=200)
@given(game_trees(), st.sampled_from(CONVENTIONS))
def test_every_bound_in_the_tree_is_true(tree, conventions):
    search = rg.alphabeta(tree, **conventions)
    visited = {path: node for path, node in search.tree.nodes.items() if node["visited"]}
    assert len(visited) == search.node_count
    assert set(search.tree) - set(visited) == set(search.pruned)
    for path, node in visited.items():
        true, shown = tree_minimax(subtree(tree, path), len(path) % 2 == 0)[0], node["value"]
        assert {"exact": true == shown, "lower": true >= shown, "upper": true <= shown}[
            node["bound"]
        ]
    assert sum(step.startswith("Cut") for step in search.explain()) == len(
        {arc[:-1] for arc in search.pruned}
    )


@given(game_graphs(max_states=6), st.none() | st.integers(0, 4), st.sampled_from(["left", "right"]))
def test_searches_agree_on_graphs_with_loops(plain, depth, order):
    options = {"loops": "mark", "order": order, "evaluate": lambda state: state % 3 - 1}
    expected, graph = rg.minimax(plain, depth, **options), rg.expand(plain)
    for conventions in CONVENTIONS:
        on_rules, on_graph = (
            rg.alphabeta(g, depth, **options, **conventions) for g in (plain, graph)
        )
        assert choice(on_rules) == choice(on_graph) == choice(expected)
        assert on_rules.summary() == on_graph.summary()
    assert depth is not None or expected.value == rg.solve(plain).value


@given(game_graphs(cycles=False))
def test_full_depth_search_equals_solve(graph):
    solution = rg.solve(graph)
    assert all(rg.alphabeta(graph, at=state).value == solution[state].value for state in graph)


@pytest.mark.parametrize(("width", "depth"), [(2, 5), (3, 4), (4, 3), (5, 2)])
def test_perfect_ordering_reaches_knuth_and_moores_minimum(width, depth):
    def ordered(ply, value):
        step = (-1) ** (ply + 1) * width ** (depth - ply)
        return value if ply == depth else [ordered(ply + 1, value + i * step) for i in range(width)]

    assert (
        rg.alphabeta(ordered(0, 0)).leaf_count
        == width ** ceil(depth / 2) + width ** floor(depth / 2) - 1
    )


def test_all_of_tictactoe():
    search = rg.minimax(rg.expand(rg.load_game("tictactoe")))
    assert (search.value, search.node_count, search.leaf_count) == (0, 549_946, 255_168)


@pytest.mark.parametrize("source", ["rules", "graph", "reduced graph"])
@pytest.mark.parametrize(
    ("label", "values", "move", "leaves"),
    [
        (".../.../...", {0: -1, 1: -2, 4: 1}, 4, 12),
        (".O./.X./...", {0: 1, 3: 0, 6: 1, 7: 0}, 0, 21),
    ],
)
def test_two_plies_of_tictactoe(source, label, values, move, leaves):
    game = rg.load_game("tictactoe")
    thing = game if source == "rules" else rg.expand(game, symmetry=source == "reduced graph")
    search = rg.minimax(thing, 2, at=game.parse(label), symmetry=True)
    assert {path[0]: search.tree.nodes[path]["value"] for path in search.tree[()]} == values
    assert (search.move, search.leaf_count) == (move, leaves)


def test_no_estimate_outranks_a_win_unless_the_game_is_scored():
    assert rg.alphabeta(TakeAway(3), 1, evaluate=lambda state: -100).value == inf
    assert rg.alphabeta(TakeAway(3), 1).value == 1
    assert rg.alphabeta(variant(scored=True), 1, at=3, evaluate=lambda state: -100).value == 100


def test_a_loop_is_an_error_that_lists_the_cycle():
    with pytest.raises(rg.LoopError, match=r'(?s)loops="mark".*solve') as caught:
        rg.minimax(rg.load_game("line"))
    cycle, graph = caught.value.cycle, rg.expand(rg.load_game("line"))
    assert nx.is_path(graph, [*cycle, cycle[0]])
    assert rg.minimax(rg.load_game("line"), 9).value == 1


def test_marked_loops_leave_one_unknown_state():
    search = rg.minimax(rg.load_game("line"), loops="mark")
    unknown = [
        node["state"]
        for node in search.tree.nodes.values()
        if node["unknown"] and "kind" not in node
    ]
    assert (search.value, unknown) == (1, [(3, 4, "A")])


def test_very_long_lines():
    limit, tree = sys.getrecursionlimit(), 7
    for _ in range(5_000):
        tree = [tree]
    search = rg.alphabeta(nx.path_graph(5_001, nx.DiGraph))
    assert (search.value, len(search.line), len(search.explain())) == (-1, 5_000, 15_001)
    assert rg.minimax(tree).value == 7
    with pytest.raises(rg.TooLargeError, match="100,000 plies"):
        rg.minimax(variant(moves=lambda self, s: [(1, s + 1)]))
    assert sys.getrecursionlimit() == limit


def test_a_huge_search_stops_and_keeps_no_tree():
    game = rg.load_game("connect-four", width=7, height=6)
    with pytest.raises(rg.TooLargeError, match=r"1,000 nodes.*option depth.*solve"):
        rg.alphabeta(game, max_nodes=1000)
    tracemalloc.start()
    search = rg.minimax(game, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * search.node_count


def test_an_explanation_says_when_a_value_is_clamped():
    assert not any("clamped" in step for step in rg.alphabeta(TEXTBOOK).explain())
    steps = rg.alphabeta(TEXTBOOK, fail="hard").explain(names=True)
    assert "C is worth at most 3: its best, 2, is clamped to α." in steps


def test_a_cut_is_explained_by_its_bound_and_ancestor():
    (cut,) = (
        s for s in rg.alphabeta([5, [[[3, 99], 8], 9]]).explain(names=True) if s.startswith("Cut")
    )
    assert "F is worth at most 3" in cut
    assert "MAX already has α = 5 at A" in cut


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("[[3, +∞], [−∞, 9],]", 3),
        ("{a: [1, 2.5], 'b c': 1/2}", 1),
        ('[["inf"], -Infinity]', inf),
        ("([1],(2,3))", 2),
    ],
)
def test_trees_as_typed(text, value):
    assert rg.solve(rg.load_game(text)).value == value


@pytest.mark.parametrize(
    ("tree", "complaint"),
    [
        ("[[1,2],[3", r"never closed, at column 8"),
        ("[[1,2],[]]", r"empty branch at \(1,\)"),
        ("[1,nan]", r"'nan' is not a number.*column 4"),
        ("[1,\n 2 3]", r"comma missing.*line 2, column 2"),
        ("[1]]", "nothing more"),
        ("[1}", r"Expected a comma or \]"),
        ("{a: 1, a: 2}", "named twice"),
        ("[__import__('os')]", "'os' .* no value"),
        ("[" * 100_000, "over 5,000 levels deep.*column 5001"),
        ([[1], [2, []]], r"empty branch at \(1, 1\)"),
        ([[1, float("nan")]], r"nan at \(0, 1\)"),
        ([True], r"True at \(0,\)"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_trees_show_the_place(tree, complaint):
    with pytest.raises(rg.InputError, match=complaint):
        rg.load_game(tree)
