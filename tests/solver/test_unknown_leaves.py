"""Leaves written as ? and ?x, tied moves, and odds as they were typed."""

import random
import re
from fractions import Fraction
from itertools import pairwise, product

import pytest
from references import tree_minimax

import retrograph as rg

OPTIONS = [
    dict(zip(("order", "fail", "ties", "root_window"), values, strict=True))
    for values in product(
        ("left", "right"), ("soft", "hard"), ("prune", "keep"), ("shared", "fresh")
    )
]


def random_tree(chance, depth, leaf):
    if not depth:
        return leaf()
    return [random_tree(chance, depth - 1, leaf) for _ in range(chance.randint(2, 3))]


def filled(tree, value):
    if isinstance(tree, list):
        return [filled(branch, value) for branch in tree]
    return value() if isinstance(tree, str) else tree


def test_the_courses_question(cli, tmp_path):
    run = cli("search", "[[3,12,8],[2,?,?],[14,5,2]]", "--names", "-o", "a.svg")
    assert run.out.startswith("Value 3.")
    assert "never reads I, J: C is worth at most 2" in run.out
    assert (tmp_path / "a.svg").read_text().count(">?<") == 3  # with the legend's


@pytest.mark.parametrize(
    "command",
    ["search [[3,12],[?,2]]", "search [[3],[2,?]] --algorithm minimax", "solve [[3],[2,?]]"],
)
def test_a_leaf_that_must_be_read_is_named(cli, command):
    run = cli(*command.split())
    assert run.status == 2 and "The leaf (1, " in run.err


@pytest.mark.parametrize(
    "text",
    [
        "((3 12) (2 {}))",
        "A(B(3, 12), C(2, {}))",
        "A: [B, C]; B: [3, 12]; C: [F, G]; F = 2; G = {}",
        "A\n  B\n    D: 3\n    E: 12\n  C\n    F: 2\n    G: {}",
        "A\n  B: 3 12\n  C: 2 {}",
        "['A', ['B', ('D', 3), ('E', 12)], ['C', ('F', 2), ('G', '{}')]]",
        '{{"children": [{{"children": [3, 12]}}, {{"children": [2, {{"value": "{}"}}]}}]}}',
        '{{"depth": 2, "leaves": [3, 12, 2, "{}"]}}',
        "[0, [[0, [[3, []], [12, []]]], [0, [[2, []], [{}, []]]]]]",
        "Node('A', [Node('B', [Node(3), Node(12)]), Node('C', [Node(2), Node('G', value={})])])",
    ],
)
def test_every_notation_has_unknown_leaves(text):
    search = rg.alphabeta(rg.load_game(text.format("?")))
    assert (search.value, search.leaf_count) == (3, 3)
    cases = rg.minimax(rg.load_game(text.format("?x")), order="right").cases
    assert [(str(case.range), case.value) for case in cases] == [("any x", 3)]


def test_cases_in_json(cli):
    cases = cli("search", "[[3,12,8],[?x,4,6],[14,5,2]]", "--json").json["cases"]
    assert [[case[key] for key in ("range", "value", "move", "pruned")] for case in cases] == [
        ["x ≤ 3", 3, "0", [["1", "1"], ["1", "2"]]],
        ["3 < x ≤ 4", "x", "1", []],
        ["x > 4", 4, "1", []],
    ]
    assert [case["example"] for case in cases] == [2, 3.5, 5]


def test_each_case_holds_throughout_its_range():
    chance, tried = random.Random(1), 0
    for options in OPTIONS * 3:
        tree = random_tree(
            chance, 3, lambda: "?x" if chance.random() < 0.15 else chance.randint(0, 5)
        )
        cases = rg.alphabeta(tree, **options).cases
        for x in (Fraction(n, 2) for n in range(-1, 12) if cases):
            (case,) = (case for case in cases if x in case.range)
            plain = rg.alphabeta(known := filled(tree, lambda x=x: x), **options)
            assert (x if case.value == "x" else case.value) == tree_minimax(known, True)[0]
            assert (case.move, case.pruned) == (plain.move, plain.pruned)
            tried += 1
        answers = [case[2:5] for case in cases]
        assert all(one != other for one, other in pairwise(answers))
    assert tried > 300


def test_an_unknown_under_chance():
    game = rg.load_game("max(chance(0.9: 2, 0.1: ?x), chance(0.9: 1.5, 0.1: 4))")
    assert [(str(case.range), str(case.value), case.move) for case in rg.minimax(game).cases] == [
        ("x < −0.5", "7/4", 1),
        ("x ≥ −0.5", "0.1x + 1.8", 0),
    ]
    bounded = rg.alphabeta(game, payoff_range=(0, 5)).cases
    assert str(bounded[0].range).startswith("0 ≤ x") and bounded[-1].range.high == 5


def test_a_second_unknown_that_is_read_is_refused():
    with pytest.raises(rg.InputError, match=r"\(1, 1\).*just one unknown"):
        rg.alphabeta([[3], ["?x", "?y"]])


@pytest.mark.parametrize("extra", [{}, {"table": True}, {"prefer": "quick"}])
def test_ties_are_known_or_possible(extra):
    chance = random.Random(2)
    for options in OPTIONS * 4:
        tree = random_tree(chance, chance.randint(1, 3), lambda: chance.randint(0, 2))
        values = [tree_minimax(branch, False)[0] for branch in tree]
        best = {move for move, value in enumerate(values) if value == max(values)}
        assert set(rg.minimax(tree, **extra).best_moves) == best
        search = rg.alphabeta(tree, **options, **extra)
        assert {search.move} <= set(search.best_moves) <= best
        assert best <= {*search.best_moves, *search.possible_ties}
        if not search.pruned:
            assert not search.possible_ties


def test_ties_are_named(cli):
    out = cli("search", "[[3,12],[3,4],[4,3],[2,9]]").out
    assert "Just as good: 2\nNo better, but perhaps as good: 1\n" in out


@pytest.mark.parametrize(
    ("one", "other", "value"), [("0.9", "0.1", "2.1"), ("90%", "10%", "2.1"), ("4/6", "2/6", "7/3")]
)
def test_odds_appear_as_they_were_typed(cli, tmp_path, write, one, other, value):
    tree = f"max(chance({one}: 2, {other}: 3), 1)"
    out = cli("search", tree, "--explain", "-o", "a.svg").out
    assert f"{one} × 2 + {other} × 3 = {value}." in out
    write("a.csv", f"from,to,turn,odds,result\ns,a,CHANCE,{one},2\ns,b,CHANCE,{other},3")
    assert one in cli("solve", "a.csv", "-o", "b.svg").out
    assert cli("solve", tree, "-o", "c.svg", "-o", "c.rgs").status == 0
    for name in "abc":
        assert f"{one}<" in (tmp_path / f"{name}.svg").read_text()


@pytest.mark.parametrize("tree", ["[[5,8],[?x,9]]", "[[3,12],[2,?]]"])
def test_hidden_values_are_in_no_caption(cli, tmp_path, tree):
    for flags, is_told in ([], True), (["--hide", "values"], False):
        cli("search", tree, "-o", "a.dot", *flags)
        assert bool(re.search("value 5|at most 2", (tmp_path / "a.dot").read_text())) == is_told
