import json
import re

import pytest
from references import labels_of, tree_minimax

import retrograph as rg
from retrograph.teaching.exercises import GraphMaker, distinct_exercises


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("flags", "options"),
    [("", {}), ("--ties keep --order right", {"ties": "keep", "order": "right"})],
)
def test_trees_meet_the_request_and_the_key_is_right(cli, tmp_path, flags, options):
    request = f"exercise --depth 3 --branching 2..3 --cuts 2..4 --count 12 --format dot {flags}"
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        assert cli(*request.split(), "--seed", seed, "-o", folder).status == 0
    assert files(tmp_path / "a") == files(tmp_path / "b") != files(tmp_path / "c")
    rows = re.findall(r"`(\[.*\])` \| (\d+) \| (\d)", (tmp_path / "a/key.md").read_text())
    assert (len({text for text, _, _ in rows}), len(files(tmp_path / "a"))) == (12, 25)
    for text, value, move in rows:
        tree = json.loads(text)
        values = [tree_minimax(branch, False)[0] for branch in tree]
        assert sorted(values)[-2] < values[int(move)] == int(value)
        assert 2 <= len(rg.alphabeta(tree, **options).pruned) <= 4


def test_a_deep_cut_is_one_that_the_parent_alone_would_not_make(cli, tmp_path):
    def leaves_with_shallow_cuts(tree, sign, limit):
        if not isinstance(tree, list):
            return sign * tree, 1
        best, leaves = -99, 0
        for child in tree:
            value, count = leaves_with_shallow_cuts(child, -sign, -best)
            best, leaves = max(best, -value), leaves + count
            if best >= limit:
                break
        return best, leaves

    cli(
        "exercise",
        "--depth",
        4,
        "--branching",
        2,
        "--deep-cut",
        "--count",
        5,
        "--format",
        "dot",
        "-o",
        "a",
    )
    trees = [
        json.loads(text) for text in re.findall(r"`(\[.*\])`", (tmp_path / "a/key.md").read_text())
    ]
    assert len(trees) == 5
    assert all(
        rg.alphabeta(tree).leaf_count < leaves_with_shallow_cuts(tree, 1, 99)[1] for tree in trees
    )


def test_graphs_loop_and_their_questions_are_blank(cli, tmp_path):
    assert cli("exercise", "--kind", "graph", "--count", 2, "-o", "a").status == 0
    question, answer = (
        (tmp_path / f"a/{name}-02.svg").read_text() for name in ("question", "answer")
    )
    assert ("stroke-dasharray" in question, "wins in" in question, "wins in" in answer) == (
        True,
        False,
        True,
    )


def test_more_exercises_than_exist_are_refused(cli):
    assert (
        "Only 380 of 400"
        in cli("exercise", "--depth", 1, "--branching", 2, "--count", 400, "-o", "a").err
    )


def test_graph_exercises_take_thought():
    for graph in distinct_exercises(GraphMaker([6, 7, 8]).attempts, 20, 0):
        labels = labels_of(rg.expand(graph).copy())
        value, distance, _ = labels["A"]
        assert distance is None or distance >= 3
        assert any(-labels[child][0] < value for child in graph["A"])
